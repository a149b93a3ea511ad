#include "sources/hsa/hip/redirection.h"

#include "base/linkage.h"
#include "base/module.h"
#include "sources/hsa/hip/wrappers.h"

#include <string.h>

/* By the start of its name, since Python packages ship copies with a suffix. */
#define LIBRARY_STEM "/libamdhip64"

struct progress {
    size_t count;     /* of prof_hip_functions */
    uintptr_t lowest; /* of their addresses */
    uintptr_t highest;
    bool has_too_many;
    bool was_refused;
};

static bool is_hip(const struct dl_phdr_info *module)
{
    const char *file = module->dlpi_name ? strrchr(module->dlpi_name, '/') : NULL;
    return file && strncmp(file, LIBRARY_STEM, strlen(LIBRARY_STEM)) == 0;
}

static int find_hip(struct dl_phdr_info *module, size_t size, void *address)
{
    (void)size;
    for (int i = 0; i < module->dlpi_phnum; i++)
        if (module->dlpi_phdr[i].p_type == PT_LOAD)
            *(uintptr_t *)address = module->dlpi_addr + module->dlpi_phdr[i].p_vaddr;
    return is_hip(module);
}

bool prof_hip_is_loaded(void)
{
    uintptr_t address;
    return dl_iterate_phdr(find_hip, &address);
}

static int redirect_symbols(struct dl_phdr_info *module, size_t size, void *data)
{
    (void)size;
    struct progress *progress = data;
    if (!is_hip(module))
        return 0;
    const struct prof_linkage linkage = prof_linkage_of(module);
    for (size_t i = 0; i < linkage.symbol_count && !progress->has_too_many; i++) {
        ElfW(Sym) *symbol = &linkage.symbols[i];
        struct prof_hip_function function = {.symbol = linkage.names + symbol->st_name,
                                             .address = module->dlpi_addr + symbol->st_value};
        if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC || symbol->st_shndx == SHN_UNDEF ||
            !prof_hip_describe(&function))
            continue;
        progress->has_too_many = progress->count == PROF_HIP_MAX_FUNCTIONS;
        if (progress->has_too_many)
            break;
        prof_hip_functions[progress->count] = function;
        if (function.address < progress->lowest)
            progress->lowest = function.address;
        if (function.address > progress->highest)
            progress->highest = function.address;
        const uintptr_t wrapper = prof_hip_wrapper_of(progress->count++);
        if (!prof_linkage_patch(module, &symbol->st_value, wrapper - module->dlpi_addr))
            progress->was_refused = true;
    }
    return 1;
}

/* By name too, since a linker may give functions with the same code one address. */
static uintptr_t wrapper_for(const struct progress *progress, uintptr_t address, const char *symbol)
{
    if (address < progress->lowest || address > progress->highest)
        return 0;
    for (size_t i = 0; i < progress->count; i++)
        if (prof_hip_functions[i].address == address &&
            strcmp(prof_hip_functions[i].symbol, symbol) == 0)
            return prof_hip_wrapper_of(i);
    return 0;
}

/* The program may be writing to a variable that started as a symbol's address. */
__attribute__((no_sanitize("address", "thread"))) static uintptr_t peek(const uintptr_t *word)
{
    return *(const volatile uintptr_t *)word;
}

static void rewrite(const struct dl_phdr_info *module, const struct prof_linkage *linkage,
                    struct prof_relocations relocations, struct progress *progress)
{
    for (size_t i = 0; i < relocations.count; i++) {
        const size_t index = ELF64_R_SYM(relocations.at[i].r_info);
        uintptr_t *word = (uintptr_t *)(module->dlpi_addr + relocations.at[i].r_offset);
        if (!index || linkage->symbols[index].st_shndx != SHN_UNDEF ||
            (uintptr_t)word % sizeof *word)
            continue;
        const uintptr_t wrapper =
            wrapper_for(progress, peek(word), linkage->names + linkage->symbols[index].st_name);
        if (wrapper && !prof_linkage_patch(module, word, wrapper))
            progress->was_refused = true;
    }
}

static int redirect_references(struct dl_phdr_info *module, size_t size, void *progress)
{
    (void)size;
    const struct prof_linkage linkage = prof_linkage_of(module);
    rewrite(module, &linkage, linkage.data, progress);
    rewrite(module, &linkage, linkage.calls, progress);
    return 0;
}

void prof_hip_redirect(struct prof_source_status *status)
{
    struct progress progress = {.lowest = UINTPTR_MAX};
    uintptr_t in_hip = 0;
    if (dl_iterate_phdr(find_hip, &in_hip))
        prof_pin_module((const void *)in_hip);
    dl_iterate_phdr(redirect_symbols, &progress);
    /* This also waits for another thread's dlopen() to end, whose pages must not be made read-only
     * while the loader still writes to them. A later one has no reference to rewrite. */
    prof_pin_module(prof_hip_functions);
    dl_iterate_phdr(redirect_references, &progress);

    if (!progress.count)
        prof_source_status_set(status, PROF_SOURCE_UNAVAILABLE,
                               "libamdhip64 exports no function that prof takes for one of HIP's",
                               "use a newer prof");
    else if (progress.was_refused)
        prof_source_status_set(status, PROF_SOURCE_DEGRADED,
                               "calls are missing, because the system refuses changes to the "
                               "tables of loaded libraries",
                               "let the process make their pages writable with mprotect");
    else if (progress.has_too_many)
        prof_source_status_set(status, PROF_SOURCE_DEGRADED,
                               "calls are missing, because HIP has more functions than prof has "
                               "wrappers",
                               "use a newer prof");
    else
        prof_source_status_set(status, PROF_SOURCE_AVAILABLE, NULL, NULL);
}
