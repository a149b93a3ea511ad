#include "sources/cuda/libraries.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#define DRIVER_NAME "libcuda.so.1"

struct prof_cuda_functions prof_cuda;

static pthread_mutex_t opening = PTHREAD_MUTEX_INITIALIZER;
static bool has_driver;
static bool has_cupti;

static bool bind_or_explain(void *library, const char *name, const char *functions, void *table,
                            struct prof_source_status *status)
{
    const char *missing = prof_bind_functions(library, functions, table);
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
    return bind_or_explain(library, DRIVER_NAME, PROF_CUDA_DRIVER_FUNCTIONS(PROF_FUNCTION_NAME),
                           &prof_cuda.cuInit, status);
}

static bool open_cupti(struct prof_source_status *status)
{
    const char *const toolkits[] = {secure_getenv("CUDA_HOME"), secure_getenv("CUDA_PATH"),
                                    PROF_CUPTI_FOLDER, "/usr/local/cuda"};
    static const char *const folders[] = {"lib64", "extras/CUPTI/lib64", "lib", ".", NULL};
    void *library =
        prof_find_library(PROF_CUPTI_NAME, toolkits, sizeof toolkits / sizeof *toolkits, folders);
    if (!library) {
        prof_source_status_set(status, PROF_SOURCE_UNAVAILABLE, "cannot load " PROF_CUPTI_NAME,
                               "add its folder to LD_LIBRARY_PATH, or set CUDA_HOME");
        return false;
    }
    prof_cuda.has_profiler =
        !prof_bind_functions(library, PROF_CUPTI_PROFILER_FUNCTIONS(PROF_FUNCTION_NAME),
                             &prof_cuda.cuptiProfilerInitialize);
    if (bind_or_explain(library, PROF_CUPTI_NAME, PROF_CUPTI_FUNCTIONS(PROF_FUNCTION_NAME),
                        &prof_cuda.cuptiGetResultString, status))
        return true;
    /* This CUPTI is too old, and would stand in the way of a newer one that the program loads
     * later. */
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
