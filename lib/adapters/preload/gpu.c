/* What GPU runtimes call as they start, in a library that they load themselves. It is not the
 * preloaded one, where a name such as OnLoad could take the place of the program's own. */
#include "sources/gpu/gpu.h"
#include "base/error.h"
#include "base/module.h"
#include "capture/protocol.h"

#include <dlfcn.h>
#include <stdlib.h>

/* The table of the copy of the archive that records, which may be of another release. */
static const struct prof_gpu_api *gpu_api(void)
{
    const struct prof_gpu_api *api = prof_gpu_serving_api();
    size_t needed = offsetof(struct prof_gpu_api, runtime_ends) + sizeof api->runtime_ends;
    return api && api->size >= needed ? api : NULL;
}

/* The user's library starts before prof's tracing, so that it works as it would without prof: CUPTI
 * serves only its first client. */
static void inject_users_library(void)
{
    const char *path = secure_getenv(PROF_RUN_CUDA_INJECTION_VARIABLE);
    if (!path)
        return;
    void *library = prof_load_library(path, RTLD_NOW);
    int (*initialize)(void) = library ? (int (*)(void))dlsym(library, "InitializeInjection") : NULL;
    if (initialize)
        initialize();
    else
        prof_warn(PROF_CUDA_INJECTION_VARIABLE ": %s", prof_library_error());
}

/* From the first cuInit(). 1 is success. */
PROF_API int InitializeInjection(void)
{
    inject_users_library();
    const struct prof_gpu_api *api = gpu_api();
    if (api)
        api->runtime_starts("cuda", NULL);
    return 1;
}

/* From each hsa_init() that starts the runtime. */
PROF_API bool OnLoad(void *table, uint64_t version, uint64_t failure_count,
                     const char *const *failed_tools)
{
    (void)version, (void)failure_count, (void)failed_tools;
    const struct prof_gpu_api *api = gpu_api();
    if (api)
        api->runtime_starts("hsa", table);
    return true;
}

PROF_API void OnUnload(void)
{
    const struct prof_gpu_api *api = gpu_api();
    if (api)
        api->runtime_ends("hsa");
}
