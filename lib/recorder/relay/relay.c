/* Preloaded into a job that `prof run` has started from before the launcher. A rank on another node
 * is out of the recorder's reach, so it starts itself again under a `prof run` of its own. */
#include "base/sanitizers.h"
#include "base/text.h"
#include "capture/protocol.h"
#include "store/job.h"

#include <errno.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <unistd.h>

static bool has_recorder(const char *address)
{
    struct prof_hub *hub = prof_hub_attach(address);
    if (hub)
        shmdt(hub);
    return hub != NULL;
}

/* For a script that is its interpreter, which the kernel has put first among the words. */
static const char *own_program(char **words)
{
    const char *given = (const char *)getauxval(AT_EXECFN);
    struct stat named;
    struct stat running;
    bool is_script = given && stat(given, &named) == 0 && stat("/proc/self/exe", &running) == 0 &&
                     (named.st_ino != running.st_ino || named.st_dev != running.st_dev);
    return given && !is_script ? given : words[0];
}

static void start_again(int count, char **words, char **environment)
{
    const char *prof = prof_variable_in(environment, PROF_RUN_PROF_VARIABLE);
    const char *store = prof_variable_in(environment, PROF_RUN_STORE_VARIABLE);
    if (!prof || !store)
        return;
    const char *before[] = {prof, "run", "-o", store, "--"};
    const size_t added = sizeof before / sizeof *before;
    const char *command[added + (size_t)count + 1];
    memcpy(command, before, sizeof before);
    memcpy(command + added, words, ((size_t)count + 1) * sizeof *words);

    /* The program's path takes the place of the recorder's address, so this happens only once. */
    char program[PATH_MAX + sizeof PROF_RUN_PROGRAM_VARIABLE];
    snprintf(program, sizeof program, PROF_RUN_PROGRAM_VARIABLE "=%s", own_program(words));
    char **entry = environment;
    while (strncmp(*entry, PROF_RECORDER_VARIABLE "=", sizeof PROF_RECORDER_VARIABLE) != 0)
        entry++;
    char *address = *entry;
    *entry = program;
    execve(prof, (char **)command, environment);
    *entry = address;
}

void prof_tsan_init(void) PROF_OF_SANITIZER("__tsan_init");

/* This library's constructors run even before a sanitizer's. Clang's ThreadSanitizer stands in for
 * functions of the C library that they call, and crashes there unless it has been started. */
__attribute__((constructor(101))) static void start_sanitizer(void)
{
    if (prof_tsan_init)
        prof_tsan_init();
}

/* glibc passes a constructor these. The library is linked to be initialised before all others, so
 * that none runs its constructors twice; `environ` is not set yet. */
__attribute__((constructor)) static void relay(int count, char **words, char **environment)
{
    int saved_errno = errno;
    const char *address = prof_variable_in(environment, PROF_RECORDER_VARIABLE);
    if (count > 0 && address && prof_job_rank_in(environment) >= 0 && !has_recorder(address))
        start_again(count, words, environment);
    errno = saved_errno;
}
