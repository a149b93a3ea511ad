#include "sources/cuda/libraries.h"

#include "base/module.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DRIVER_NAME "libcuda.so.1"

/* The indirection lets cuda.h's macros choose a function's version before its name is quoted. */
#define QUOTED(name) #name
#define SYMBOL(name) {QUOTED(name), &prof_cuda.name},

struct symbol {
    const char *name;
    void *pointer;
};

struct prof_cuda_functions prof_cuda;

static const struct symbol driver_symbols[] = {PROF_CUDA_DRIVER_FUNCTIONS(SYMBOL){0}};
static const struct symbol cupti_symbols[] = {PROF_CUPTI_FUNCTIONS(SYMBOL){0}};
static const struct symbol profiler_symbols[] = {PROF_CUPTI_PROFILER_FUNCTIONS(SYMBOL){0}};

static pthread_mutex_t opening = PTHREAD_MUTEX_INITIALIZER;
static bool has_driver;
static bool has_cupti;

/* Returns the name of the first that is missing, or NULL. */
static const char *resolve(void *library, const struct symbol *symbols)
{
    for (; symbols->name; symbols++) {
        void *address = dlsym(library, symbols->name);
        if (!address)
            return symbols->name;
        memcpy(symbols->pointer, &address, sizeof address);
    }
    return NULL;
}

static bool resolve_or_explain(void *library, const char *name, const struct symbol *symbols,
                               struct prof_source_status *status)
{
    const char *missing = resolve(library, symbols);
    if (missing) {
        prof_source_status_set(status, PROF_SOURCE_UNAVAILABLE, NULL, "install a newer one");
        snprintf(status->reason, sizeof status->reason, "%s lacks %s", name, missing);
    }
    return !missing;
}

static bool open_driver(struct prof_source_status *status)
{
    void *library = prof_load_library(DRIVER_NAME, RTLD_LAZY);
    if (!library) {
        prof_source_status_set(status, PROF_SOURCE_UNAVAILABLE, NULL, NULL);
        snprintf(status->reason, sizeof status->reason, "there is no NVIDIA driver (%s)",
                 prof_library_error());
        return false;
    }
    return resolve_or_explain(library, DRIVER_NAME, driver_symbols, status);
}

static void *open_cupti_in(const char *toolkit)
{
    static const char *const folders[] = {"lib64", "extras/CUPTI/lib64", "lib", "."};
    void *library = NULL;
    for (size_t i = 0; i < sizeof folders / sizeof *folders && toolkit && !library; i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%s/" PROF_CUPTI_NAME, toolkit, folders[i]);
        library = prof_load_library(path, RTLD_LAZY);
    }
    return library;
}

static bool open_cupti(struct prof_source_status *status)
{
    const char *const toolkits[] = {secure_getenv("CUDA_HOME"), secure_getenv("CUDA_PATH"),
                                    PROF_CUPTI_FOLDER, "/usr/local/cuda"};
    /* By its name first, which gives the copy that the program has loaded, from wherever. */
    void *library = prof_load_library(PROF_CUPTI_NAME, RTLD_LAZY);
    for (size_t i = 0; i < sizeof toolkits / sizeof *toolkits && !library; i++)
        library = open_cupti_in(toolkits[i]);
    if (!library) {
        prof_source_status_set(status, PROF_SOURCE_UNAVAILABLE, "cannot load " PROF_CUPTI_NAME,
                               "add its folder to LD_LIBRARY_PATH, or set CUDA_HOME");
        return false;
    }
    prof_cuda.has_profiler = !resolve(library, profiler_symbols);
    if (resolve_or_explain(library, PROF_CUPTI_NAME, cupti_symbols, status))
        return true;
    /* It would stand in the way of a newer one that the program loads later. */
    dlclose(library);
    return false;
}

static bool open_once(bool *is_open, bool (*open)(struct prof_source_status *),
                      struct prof_source_status *status)
{
    pthread_mutex_lock(&opening);
    bool result = *is_open || open(status);
    *is_open = result;
    pthread_mutex_unlock(&opening);
    return result;
}

bool prof_cuda_open_driver(struct prof_source_status *status)
{
    return open_once(&has_driver, open_driver, status);
}

bool prof_cuda_open(struct prof_source_status *status)
{
    return prof_cuda_open_driver(status) && open_once(&has_cupti, open_cupti, status);
}

void prof_cuda_libraries_forget(void)
{
    pthread_mutex_init(&opening, NULL);
}
