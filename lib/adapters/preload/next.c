/* Finds the functions that this library stands in for. */
#include "preload.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <string.h>

void *prof_next_definition(void *_Atomic *cache, const char *name)
{
    /* Relaxed: every thread finds the same address, and the code there is loaded already. */
    void *function = atomic_load_explicit(cache, memory_order_relaxed);
    if (function)
        return function;
    int saved_errno = errno;
    /* On x86-64, dlsym() may give the condition variables of before glibc 2.3.2. */
    static const char versioned[] = "pthread_cond_";
    if (strncmp(name, versioned, sizeof versioned - 1) == 0)
        function = dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2");
    if (!function)
        function = dlsym(RTLD_NEXT, name);
    atomic_store_explicit(cache, function, memory_order_relaxed);
    errno = saved_errno;
    return function;
}
