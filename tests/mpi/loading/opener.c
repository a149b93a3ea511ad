/* Usage: opener LIBRARY...
 * Opens each as Python opens an extension, for itself alone, and calls its run(). */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        void *library = dlopen(argv[i], RTLD_NOW | RTLD_LOCAL);
        int (*run)(void) = library ? dlsym(library, "run") : NULL;
        if (!run || run() != 0 || dlerror()) {
            fprintf(stderr, "%s failed\n", argv[i]);
            return 1;
        }
    }
    return 0;
}
