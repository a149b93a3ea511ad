/* Finds a store's runs and parts. */
#include "store/read/reader.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/file.h"
#include "base/map.h"
#include "base/sized.h"
#include "store/format/frame.h"
#include "store/format/status.h"
#include "store/job.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct run {
    char *directory;
    const char *name;
    uint64_t start_unix_ns;
    uint32_t part_count;
    uint32_t format;
};

struct prof_reader {
    struct run *runs;
    uint32_t run_count;
    uint32_t selected;
    struct prof_listing parts; /* as whole paths */
    struct prof_status status; /* behind the strings of the last prof_part_info */
};

void prof_local_reader_close(prof_reader *reader)
{
    if (!reader)
        return;
    for (uint32_t i = 0; i < reader->run_count; i++)
        free(reader->runs[i].directory);
    free(reader->runs);
    prof_listing_free(&reader->parts);
    free(reader);
}

/* Others' files, such as notes or a file manager's, may lie beside the parts. */
static int list_parts(const char *run_directory, struct prof_listing *parts)
{
    int error = prof_list_directory(run_directory, "", parts);
    size_t kept = 0;
    for (size_t i = 0; i < parts->count; i++) {
        char *name = parts->names[i];
        bool is_part = strncmp(name, "main", 4) == 0 || strncmp(name, "rank-", 5) == 0;
        char *path = is_part ? prof_path_join(run_directory, name) : NULL;
        free(name);
        if (path)
            parts->names[kept++] = path;
        else if (is_part)
            error = -ENOMEM;
    }
    parts->count = kept;
    return error;
}

/* Whether prof may have given the name, as it does main and rank-3-pid-4711-2. */
static bool has_own_name(const char *path)
{
    const char *name = strrchr(path, '/') + 1;
    const char *pid = strstr(name, "-pid-");
    const char *end = name + (*name == 'm' ? strlen("main") : strlen("rank-"));
    end += *name == 'm' ? 0 : strspn(end, "0123456789");
    if (end == pid)
        end += strlen("-pid-") + strspn(end + strlen("-pid-"), "0123456789-");
    return !*end;
}

/* A part that a user has copied, as to main.bak, must not count twice. Reading every status is slow
 * at scale, so only a name that is not ours leads to it. */
static int leave_out_copies(struct prof_listing *parts)
{
    bool has_suspects = false;
    for (size_t i = 0; i < parts->count; i++)
        has_suspects |= !has_own_name(parts->names[i]);
    struct prof_map seen = {0};
    int error = 0;
    for (int own = 1; has_suspects && own >= 0; own--) {
        size_t kept = 0;
        for (size_t i = 0; i < parts->count; i++) {
            struct prof_status status = {0};
            if (has_own_name(parts->names[i]) == own)
                prof_status_read(parts->names[i], &status);
            /* No process begins two parts in one nanosecond. */
            uint64_t key = status.start_unix_ns ^ (uint64_t)status.pid << 40 ^ status.pid_space;
            bool is_copy = !own && key && prof_map_get(&seen, key);
            if (key && !prof_map_set(&seen, key, 1))
                error = -ENOMEM;
            if (is_copy)
                free(parts->names[i]);
            else
                parts->names[kept++] = parts->names[i];
        }
        parts->count = kept;
    }
    prof_map_free(&seen);
    return error;
}

/* The first readable part dates the run: reading all would be slow at scale. */
static int survey_run(struct run *run)
{
    struct prof_listing parts;
    int error = list_parts(run->directory, &parts);
    run->part_count = (uint32_t)parts.count;
    for (size_t i = 0; i < parts.count && !run->start_unix_ns; i++) {
        struct prof_status status;
        uint32_t format = prof_status_read(parts.names[i], &status);
        run->format = format ? format : run->format;
        run->start_unix_ns = status.start_unix_ns;
    }
    struct stat directory;
    if (!run->start_unix_ns && stat(run->directory, &directory) == 0)
        run->start_unix_ns = prof_ns_of(directory.st_mtim);
    prof_listing_free(&parts);
    return error == -ENOTDIR || error == -ENOENT ? 0 : error;
}

static int compare_runs(const void *left, const void *right)
{
    const struct run *a = left;
    const struct run *b = right;
    if (a->start_unix_ns != b->start_unix_ns)
        return a->start_unix_ns < b->start_unix_ns ? -1 : 1;
    return strverscmp(a->name, b->name);
}

static bool has_run_prefix(const char *name)
{
    return strncmp(name, PROF_RUN_PREFIX, strlen(PROF_RUN_PREFIX)) == 0;
}

/* Takes `directory`. One that a user has renamed is known by a part's status. */
static int add_if_run(prof_reader *reader, char *directory)
{
    if (!directory)
        return -ENOMEM;
    struct run run = {.directory = directory, .name = strrchr(directory, '/') + 1};
    int error = survey_run(&run);
    bool is_named_so = has_run_prefix(run.name);
    if (!error && run.part_count && (is_named_so || run.format))
        reader->runs[reader->run_count++] = run;
    else
        free(directory);
    return is_named_so || error == -ENOMEM ? error : 0;
}

static int find_runs(prof_reader *reader, const char *store)
{
    /* Absolute, since the host may change its working directory. */
    char path[PATH_MAX];
    struct prof_listing listing = {0};
    int error = realpath(store, path) ? prof_list_directory(path, "", &listing) : -errno;
    if (error == -ENOTDIR)
        return PROF_FAIL(EINVAL, "%s is not a prof store: a store is a directory", store);
    if (!error && !(reader->runs = calloc(listing.count + 1, sizeof *reader->runs)))
        error = -ENOMEM;
    for (size_t i = 0; i < listing.count && !error; i++)
        if (listing.names[i][0] != '.')
            error = add_if_run(reader, prof_path_join(path, listing.names[i]));
    prof_listing_free(&listing);
    /* The path may be that of a run itself. */
    if (!error && !reader->run_count)
        error = add_if_run(reader, strdup(path));
    if (error)
        return PROF_FAIL_SYSTEM(-error, "cannot open the store %s", store);
    if (!reader->run_count)
        return PROF_FAIL(EINVAL, "%s is not a prof store: it holds no run", store);
    qsort(reader->runs, reader->run_count, sizeof *reader->runs, compare_runs);
    return 0;
}

static int select_run(prof_reader *reader, const char *store, const char *wanted)
{
    reader->selected = reader->run_count - 1;
    if (!wanted)
        return 0;
    char key[PROF_RUN_KEY_SIZE];
    prof_run_key(wanted, key);
    for (uint32_t i = 0; i < reader->run_count; i++) {
        const char *name = reader->runs[i].name;
        if (strcmp(name, wanted) == 0 ||
            (has_run_prefix(name) && strcmp(name + strlen(PROF_RUN_PREFIX), key) == 0)) {
            reader->selected = i;
            return 0;
        }
    }
    char *end;
    unsigned long number = strtoul(wanted, &end, 10);
    if (*end || number < 1 || number > reader->run_count)
        return PROF_FAIL(ENOENT, "the store %s has no run \"%s\"; its runs are numbered 1 to %u",
                         store, wanted, reader->run_count);
    reader->selected = (uint32_t)number - 1;
    return 0;
}

static int open_run(prof_reader *reader)
{
    const struct run *run = &reader->runs[reader->selected];
    if (run->format > PROF_STORE_FORMAT)
        return PROF_FAIL(ENOTSUP,
                         "%s has format version %u, which is newer than this prof reads (%d): use "
                         "a newer prof",
                         run->directory, run->format, PROF_STORE_FORMAT);
    int error = list_parts(run->directory, &reader->parts);
    if (!error)
        error = leave_out_copies(&reader->parts);
    return error ? PROF_FAIL_SYSTEM(-error, "cannot read %s", run->directory) : 0;
}

int prof_local_reader_open(const char *store, const prof_reader_opts *opts, prof_reader **result)
{
    if (result)
        *result = NULL;
    if (!store || !result)
        return PROF_FAIL(EINVAL, "prof_reader_open needs a path and a place for the reader");
    prof_reader_opts own;
    int error = prof_sized_read(&own, sizeof own, opts, "prof_reader_opts");
    if (error)
        return error;
    prof_reader *reader = calloc(1, sizeof *reader);
    if (!reader)
        return PROF_FAIL_SYSTEM(ENOMEM, "cannot open the store %s", store);
    error = find_runs(reader, store);
    if (!error)
        error = select_run(reader, store, own.run);
    if (!error)
        error = open_run(reader);
    if (error)
        prof_local_reader_close(reader);
    else
        *result = reader;
    return error;
}

int prof_local_reader_run(prof_reader *reader, uint32_t index, prof_run_info *info)
{
    if (!reader)
        return PROF_FAIL(EINVAL, "the reader is NULL");
    if (index >= reader->run_count)
        return PROF_FAIL(ERANGE, "the store has only %u runs", reader->run_count);
    const struct run *run = &reader->runs[index];
    bool selected = index == reader->selected;
    prof_run_info own = {.name = run->name,
                         .start_unix_ns = run->start_unix_ns,
                         .part_count = selected ? (uint32_t)reader->parts.count : run->part_count,
                         .selected = selected};
    return prof_sized_write(info, &own, sizeof own, "prof_run_info");
}

const char *prof_reader_part_directory(const prof_reader *reader, uint32_t index)
{
    return index < reader->parts.count ? reader->parts.names[index] : NULL;
}

static uint64_t bytes_in(const char *directory)
{
    struct prof_listing listing;
    uint64_t bytes = 0;
    prof_list_directory(directory, "", &listing);
    for (size_t i = 0; i < listing.count; i++) {
        char path[PATH_MAX];
        struct stat status;
        snprintf(path, sizeof path, "%s/%s", directory, listing.names[i]);
        if (stat(path, &status) == 0)
            bytes += (uint64_t)status.st_size;
    }
    prof_listing_free(&listing);
    return bytes;
}

int prof_local_reader_part(prof_reader *reader, uint32_t index, prof_part_info *info)
{
    if (!reader)
        return PROF_FAIL(EINVAL, "the reader is NULL");
    const char *directory = prof_reader_part_directory(reader, index);
    if (!directory)
        return PROF_FAIL(ERANGE, "the run has only %zu parts", reader->parts.count);
    const struct prof_status *status = &reader->status;
    uint32_t format = prof_status_read(directory, &reader->status);
    prof_part_info own = {.path = directory,
                          .hostname = status->hostname,
                          .problem = status->problem[0] ? status->problem : NULL,
                          .state = status->state,
                          .format = format,
                          .layout = status->layout,
                          .flags = status->flags,
                          .pid = status->pid,
                          .rank = status->rank,
                          .start_unix_ns = status->start_unix_ns,
                          .start_ns = status->start_ns,
                          .last_ns = status->last_ns,
                          .bytes = bytes_in(directory)};
    /* Without a status, the directory's name still tells whose part is missing. */
    const char *name = strrchr(directory, '/') + 1;
    if (own.rank < 0 && strncmp(name, "rank-", 5) == 0)
        own.rank = (int32_t)strtol(name + 5, NULL, 10);
    return prof_sized_write(info, &own, sizeof own, "prof_part_info");
}
