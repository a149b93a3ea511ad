#include "base/module.h"

#include <dlfcn.h>
#include <link.h>
#include <stddef.h>

void prof_pin_module(const void *address)
{
    Dl_info info;
    struct link_map *module = NULL;
    /* The program itself has no name here, and needs no pin. */
    if (dladdr1(address, &info, (void **)&module, RTLD_DL_LINKMAP) && module && module->l_name[0])
        dlopen(module->l_name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}
