/* Usage: by_handle LIBRARY
 * Takes MPI's functions from the handle of a library that links MPI, as ctypes does. The loader
 * passes preloaded libraries by for those. */
#include <dlfcn.h>
#include <stddef.h>

int main(int argc, char **argv)
{
    void *library = argc == 2 ? dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL) : NULL;
    if (!library)
        return 2;
    int (*init)(int *, char ***) = dlsym(library, "MPI_Init");
    int (*finalize)(void) = dlsym(library, "MPI_Finalize");
    return !init || !finalize || init(NULL, NULL) != 0 || finalize() != 0;
}
