/* Loads and unloads an instrumented library, and then does all that could run what it left
 * behind: a thread that had recorded ends, the process forks, and it exits.
 *
 *   loader LIBRARY none|destroyed|abandoned DIRECTORY
 *
 * The second word says what becomes of the library's own session. Only with LOADER_RECORDS does
 * this program contain prof. It prints whether the library really left its address space.
 */
#include "board.h"
#include "library.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const struct library *library;
static pthread_barrier_t turn;

static void expect(bool condition, const char *what)
{
    if (!condition) {
        fprintf(stderr, "the loader could not %s\n", what);
        _exit(EXIT_FAILURE);
    }
}

static void *work_and_outlive_library(void *unused)
{
    library->work();
    pthread_barrier_wait(&turn);
    pthread_barrier_wait(&turn);
    return unused;
}

static void use_library(const char *path, const char *fate, const char *store)
{
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    expect(handle, dlerror());
    library = dlsym(handle, "library");
    expect(library, "find the library's table");
    if (strcmp(fate, "none") != 0)
        expect(library->start(store) == 0, "start the library's session");

    pthread_t thread;
    expect(pthread_create(&thread, NULL, work_and_outlive_library, NULL) == 0, "start a thread");
    pthread_barrier_wait(&turn);
    library->work();
    if (strcmp(fate, "destroyed") == 0)
        expect(library->finish() == 0, "destroy the library's session");
    expect(dlclose(handle) == 0, "unload the library");
    pthread_barrier_wait(&turn);
    pthread_join(thread, NULL);
}

static void fork_and_wait(void)
{
    pid_t child = fork();
    if (child == 0)
        _exit(0);
    int status = 0;
    expect(waitpid(child, &status, 0) == child && status == 0, "fork");
}

#ifdef LOADER_RECORDS
/* It never flushes before exit, so the library's events are delivered after it has gone. */
static void start_own_session(const char *directory)
{
    char store[PATH_MAX];
    snprintf(store, sizeof store, "%s/loader.prof", directory);
    prof_session_opts opts = {.size = sizeof opts, .store = store, .flush_interval_ms = PROF_NEVER};
    prof_session *session = NULL;
    expect(prof_session_create(&opts, &session) == 0, "create its session");
    expect(prof_session_start(session) == 0, "start its session");
    PROF_BEGIN("in the loader");
    prof_arg_string("directory", directory);
    PROF_END();
}
#endif

int main(int argc, char **argv)
{
    expect(argc == 4, "understand its arguments");
#ifdef LOADER_RECORDS
    start_own_session(argv[3]);
#endif
    pthread_barrier_init(&turn, NULL, 2);
    for (unsigned load = 0; load < LIBRARY_LOADS; load++) {
        char store[PATH_MAX];
        snprintf(store, sizeof store, "%s/library-%u.prof", argv[3], load);
        use_library(argv[1], argv[2], store);
        fork_and_wait();
    }
    puts(dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD) ? "resident" : "unloaded");
    return VICTIM_STATUS;
}
