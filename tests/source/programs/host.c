/* Takes each argument as a step. */
#include "device.h"

#include <dlfcn.h>
#include <prof/prof.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static prof_session *session;

static int start_session(const char *store)
{
    prof_session_opts opts = {
        .size = sizeof opts, .store = store, .settings = getenv("TEST_SETTINGS")};
    return prof_session_create(&opts, &session) || prof_session_start(session);
}

static int register_and_close(const char *path)
{
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    void *symbol = library ? dlsym(library, "device_register") : NULL;
    int (*function)(void);
    memcpy(&function, &symbol, sizeof function);
    return !symbol || function() || dlclose(library);
}

/* The child takes the remaining steps, and the parent ends after it. */
static int leave_to_child(void)
{
    pid_t child = fork();
    int status;
    if (child > 0)
        exit(waitpid(child, &status, 0) != child || status != 0);
    return child;
}

static int take_step(const char *step)
{
#ifdef LINKS_DEVICE
    if (strcmp(step, "register") == 0)
        return device_register();
#endif
    if (strncmp(step, "session=", 8) == 0)
        return start_session(step + 8);
    if (strncmp(step, "close=", 6) == 0)
        return register_and_close(step + 6);
    if (strcmp(step, "flush") == 0)
        return prof_flush_all();
    if (strcmp(step, "destroy") == 0)
        return prof_session_destroy(session);
    if (strcmp(step, "fork") == 0)
        return leave_to_child();
    prof_mark(step);
    return strcmp(step, "mark") != 0;
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        if (take_step(argv[i])) {
            fprintf(stderr, "%s: %s\n", argv[i], prof_last_error());
            return 1;
        }
    }
    return 0;
}
