#include "base/libdw.h"

#include "base/module.h"

#include <dlfcn.h>
#include <elf.h>
#include <string.h>

bool prof_libdw_load(void *table, const char *const *names, size_t count)
{
    void *library = prof_load_helper_library("libdw.so.1");
    unsigned (*agree_on_version)(unsigned) = NULL;
    bool is_complete = library && (*(void **)&agree_on_version = dlsym(library, "elf_version"));
    for (size_t i = 0; i < count && is_complete; i++) {
        void *function = dlsym(library, names[i]);
        memcpy((char *)table + i * sizeof function, &function, sizeof function);
        is_complete = function != NULL;
    }
    /* The host's next dlerror() must not be about us. */
    dlerror();
    /* libelf opens nothing before this. */
    return is_complete && agree_on_version(EV_CURRENT) != EV_NONE;
}
