/* Usage: hip_loader [STORE [hsa]]
 * Opens hip_program.hip, and HIP with it, as Python does for PyTorch. Before that, it starts a
 * session if it is given a store, and then the HSA runtime if it is told to. */
#include <prof/prof.h>

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static void *function_of(const char *path, const char *name)
{
    void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    void *function = library ? dlsym(library, name) : NULL;
    if (!function) {
        fprintf(stderr, "%s\n", dlerror());
        exit(1);
    }
    return function;
}

int main(int argc, char **argv)
{
    prof_session_opts opts = {.size = sizeof opts, .store = argv[1], .settings = "gpu-api"};
    prof_session *session;
    if (argc > 1 && (prof_session_create(&opts, &session) || prof_session_start(session)))
        return 1;
    if (argc > 2 && ((int (*)(void))function_of("libhsa-runtime64.so.1", "hsa_init"))())
        return 1;
    ((void (*)(void))function_of(HIP_LIBRARY, "use_hip"))();
    return 0;
}
