/* What prof run hands to its command. */
#include "base/file.h"
#include "cli/run/run.h"
#include "report/text/output.h"
#include "store/job.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define BUILD_TREE_FOLDER "../lib/prof"
#ifndef PROF_PRELOAD_FOLDER
#define PROF_PRELOAD_FOLDER BUILD_TREE_FOLDER
#endif

bool prof_run_find_library(const char *file, char path[PATH_MAX])
{
    static const char *const places[] = {PROF_PRELOAD_FOLDER, BUILD_TREE_FOLDER};
    char own[PATH_MAX];
    char preload[PATH_MAX];
    const char *folder = realpath("/proc/self/exe", own) ? dirname(own) : NULL;
    for (size_t i = 0; folder && i < PROF_LENGTH_OF(places); i++) {
        if (snprintf(path, PATH_MAX, "%s/%s/" PROF_PRELOAD_NAME, folder, places[i]) < PATH_MAX &&
            realpath(path, preload))
            return snprintf(path, PATH_MAX, "%s/%s", dirname(preload), file) < PATH_MAX &&
                   access(path, R_OK) == 0;
    }
    *path = '\0';
    return false;
}

int prof_run_set(const char *name, const char *value, bool replaces)
{
    if (setenv(name, value, replaces) != 0)
        return prof_fail("cannot set %s: %s", name, strerror(errno));
    return PROF_EXIT_DONE;
}

/* Last, since a sanitizer's runtime or an allocator that is there already wants to be first. */
static int append(const char *name, const char *item)
{
    const char *before = getenv(name);
    if (!before || !*before)
        return prof_run_set(name, item, true);
    char *list;
    if (asprintf(&list, "%s:%s", before, item) < 0)
        return prof_fail("out of memory");
    int status = prof_run_set(name, list, true);
    free(list);
    return status;
}

/* GCC's AddressSanitizer refuses to start behind any preloaded library, though ours leave its
 * functions alone. Of two values it takes the later, so the user's own stands. */
static int allow_preload_before_asan(void)
{
    static const char option[] = "verify_asan_link_order=0";
    const char *before = getenv("ASAN_OPTIONS");
    if (before && strstr(before, option))
        return PROF_EXIT_DONE;
    int status = prof_run_set("ASAN_OPTIONS", option, true);
    return status || !before || !*before ? status : append("ASAN_OPTIONS", before);
}

int prof_run_preload(const char *path)
{
    const char *name = strrchr(path, '/') + 1;
    if (strpbrk(path, ":;$"))
        return prof_fail("the loader cannot preload %s: move prof to a path without : ; or $",
                         path);
    int status = allow_preload_before_asan();
    /* Two copies would record twice, as under a prof run inside another. */
    const char *before = getenv("LD_PRELOAD");
    if (status || (before && strstr(before, name)))
        return status;
    if (!strchr(path, ' '))
        return append("LD_PRELOAD", path);
    /* LD_PRELOAD is split at spaces, but the search path is not. */
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s", (int)(name - 1 - path), path);
    status = append("LD_LIBRARY_PATH", folder);
    return status ? status : append("LD_PRELOAD", name);
}

static int name_run(const char *store)
{
    const char *given = getenv("PROF_RUN_ID");
    if (given && *given)
        return PROF_EXIT_DONE;
    /* Under a launcher each rank has a prof run of its own, and the job's id unites them. The run
     * is settled here, or the second program of a script would take the first for an earlier job.
     */
    char directory[PATH_MAX];
    if (prof_job_next_run(store, directory))
        return prof_run_set(PROF_RUN_FOLDER_VARIABLE, directory, true);
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    char name[64];
    snprintf(name, sizeof name, "%jd-%d-%05lx", (intmax_t)now.tv_sec, (int)getpid(),
             now.tv_nsec & 0xfffff);
    return prof_run_set("PROF_RUN_ID", name, true);
}

/* Absolute, since children may start in other folders. */
int prof_run_set_store(const char *store, char absolute[PATH_MAX])
{
    int error = -prof_make_directories(store);
    if (!error && (!realpath(store, absolute) || access(absolute, W_OK | X_OK) != 0))
        error = errno;
    if (error)
        return prof_fail("cannot create the store %s: %s", store, strerror(error));
    int status = prof_run_set(PROF_RUN_STORE_VARIABLE, absolute, true);
    return status ? status : name_run(absolute);
}

int prof_run_set_settings(const struct prof_run_request *request)
{
    int status = prof_run_set(PROF_SETTING_PREFIX "THREADS", "on", false);
    for (size_t i = 0; prof_setting_at(i) && !status; i++) {
        char variable[PROF_LONGEST_SETTING];
        prof_setting_variable(prof_setting_at(i), variable);
        if (request->values[i])
            status = prof_run_set(variable, request->values[i], true);
    }
    return status;
}

static int set_hub(struct prof_hub **hub)
{
    char address[PROF_HUB_ADDRESS_SIZE];
    if (prof_hub_create(hub, address) == 0)
        return prof_run_set(PROF_RECORDER_VARIABLE, address, true);
    prof_tell("%s, so only threads and CPU samples are recorded", prof_last_error());
    *hub = NULL;
    unsetenv(PROF_RECORDER_VARIABLE);
    return PROF_EXIT_DONE;
}

int prof_run_prepare(const struct prof_run_request *request, struct prof_run_launch *launch)
{
    /* It is not for the command's children, and its text stays where it is. */
    const char *program = getenv(PROF_RUN_PROGRAM_VARIABLE);
    launch->program = program ? program : request->command[0];
    unsetenv(PROF_RUN_PROGRAM_VARIABLE);
    int status = prof_run_set_settings(request);
    if (!status)
        status = prof_run_offer_libraries(request->command);
    if (!status)
        status = prof_run_set_store(request->store, launch->store);
    if (!status)
        status = set_hub(&launch->hub);
    if (status)
        return status;
    prof_run_warn_if_unreachable(launch->program);
    launch->command = prof_run_reach_other_nodes(request->command);
    return launch->command ? PROF_EXIT_DONE : prof_fail("out of memory");
}
