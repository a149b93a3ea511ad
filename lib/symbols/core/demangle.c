#include "symbols/core/demangle.h"

#include "base/module.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stddef.h>
#include <string.h>

typedef char *demangler(const char *name, char *buffer, size_t *size, int *status);

static demangler *demangle;
static pthread_once_t demangle_once = PTHREAD_ONCE_INIT;

/* By file name first, so that it stays loaded. A program may also have it linked in. */
static void find_demangler(void)
{
    static const char *const runtimes[] = {"libstdc++.so.6", "libc++abi.so.1", NULL};
    for (size_t i = 0; i < sizeof runtimes / sizeof *runtimes && !demangle; i++) {
        void *runtime =
            runtimes[i] ? prof_load_helper_library(runtimes[i]) : dlopen(NULL, RTLD_LAZY);
        prof_bind_functions(runtime, "__cxa_demangle\0", &demangle);
    }
}

void prof_demangle_prepare(void)
{
    pthread_once(&demangle_once, find_demangler);
}

char *prof_demangle(const char *name)
{
    /* Without the prefix, a function named "f" would be read as the type float. */
    if (strncmp(name, "_Z", 2) != 0)
        return strdup(name);
    prof_demangle_prepare();
    int status = 0;
    char *demangled = demangle ? demangle(name, NULL, NULL, &status) : NULL;
    return demangled ? demangled : strdup(name);
}
