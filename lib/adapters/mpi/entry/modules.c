#include "modules.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

struct prof_mpi_module prof_mpi_module_extent(const struct dl_phdr_info *module)
{
    uintptr_t start = UINTPTR_MAX;
    uintptr_t end = 0;
    for (int i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type != PT_LOAD)
            continue;
        if (segment->p_vaddr < start)
            start = segment->p_vaddr;
        if (segment->p_vaddr + segment->p_memsz > end)
            end = segment->p_vaddr + segment->p_memsz;
    }
    return (struct prof_mpi_module){module->dlpi_addr + start, end ? end - start : 0,
                                    module->dlpi_name};
}

/* `result` comes with the address in `start`. */
static int find_address(struct dl_phdr_info *module, size_t size, void *result)
{
    (void)size;
    struct prof_mpi_module *found = result;
    struct prof_mpi_module extent = prof_mpi_module_extent(module);
    if (!prof_mpi_module_holds(extent, (const void *)found->start))
        return 0;
    *found = extent;
    return 1;
}

struct prof_mpi_module prof_mpi_module_at(const void *address)
{
    struct prof_mpi_module found = {.start = (uintptr_t)address, .size = 1};
    dl_iterate_phdr(find_address, &found);
    return found;
}

void *prof_mpi_module_open(struct prof_mpi_module module)
{
    return module.path && *module.path ? dlopen(module.path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
}

void *prof_mpi_module_symbol(struct prof_mpi_module module, const char *name)
{
    void *handle = prof_mpi_module_open(module);
    if (!handle)
        return NULL;
    void *symbol = dlsym(handle, name);
    dlclose(handle);
    return symbol;
}

struct search {
    unsigned to_skip;
    char path[PATH_MAX];
};

static int find_name(struct dl_phdr_info *module, size_t size, void *result)
{
    (void)size;
    struct search *search = result;
    const char *file = module->dlpi_name ? strrchr(module->dlpi_name, '/') : NULL;
    if (!file || !strcasestr(file, "mpi") || search->to_skip--)
        return 0;
    snprintf(search->path, sizeof search->path, "%s", module->dlpi_name);
    return 1;
}

/* Opening a module runs its constructors if they are still to come, so not all are tried. The list
 * is walked anew for each, because dlopen() inside dl_iterate_phdr() can deadlock. */
void *prof_mpi_modules_search(const char *name)
{
    void *symbol = NULL;
    struct search search = {0};
    for (unsigned tried = 0; !symbol && dl_iterate_phdr(find_name, &search);
         search.to_skip = ++tried)
        symbol = prof_mpi_module_symbol((struct prof_mpi_module){.path = search.path}, name);
    return symbol;
}
