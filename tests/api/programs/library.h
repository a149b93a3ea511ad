/* A shared library with its own copy of libprof.a. Its users load it with dlopen(). */
#ifndef TESTS_API_LIBRARY_H
#define TESTS_API_LIBRARY_H

#include <dlfcn.h>
#include <prof/prof.h>
#include <stdio.h>
#include <stdlib.h>

struct library {
    /** Records the region "library", with the mark "inside" in it. */
    void (*work)(void);
    /* This copy's own entry points. */
    int (*create)(const prof_session_opts *opts, prof_session **session);
    int (*start)(prof_session *session);
    int (*destroy)(prof_session *session);
    uint64_t (*correlation_pop)(void);
    const char *(*last_error)(void);
};

static inline const struct library *library_load(const char *path, void **handle)
{
    *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const struct library *library = *handle ? dlsym(*handle, "test_library") : NULL;
    if (!library) {
        fprintf(stderr, "%s\n", dlerror());
        abort();
    }
    return library;
}

#endif
