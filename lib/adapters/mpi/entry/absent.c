#include "absent.h"

#include "modules.h"

#include "base/linkage.h"

#include <dlfcn.h>

struct hidden {
    void *const *functions;
    size_t count;
};

static bool is_hidden(const struct hidden *hidden, uintptr_t address)
{
    for (size_t i = 0; i < hidden->count; i++)
        if ((uintptr_t)hidden->functions[i] == address)
            return true;
    return false;
}

static int clear_weak_references(struct dl_phdr_info *module, size_t size, void *hidden)
{
    (void)size;
    struct prof_linkage linkage = prof_linkage_of(module);
    for (size_t i = 0; linkage.symbols && linkage.data.at && i < linkage.data.count; i++) {
        const ElfW(Rela) *relocation = &linkage.data.at[i];
        const ElfW(Sym) *symbol = &linkage.symbols[ELF64_R_SYM(relocation->r_info)];
        uintptr_t *word = (uintptr_t *)(module->dlpi_addr + relocation->r_offset);
        if (ELF64_ST_BIND(symbol->st_info) == STB_WEAK && symbol->st_shndx == SHN_UNDEF &&
            (uintptr_t)word % sizeof *word == 0 && is_hidden(hidden, *word))
            prof_linkage_patch(module, word, 0);
    }
    return 0;
}

/* The loader takes a symbol without a value for one that is not defined. */
static int clear_value(struct dl_phdr_info *module, size_t size, void *own_symbol)
{
    (void)size;
    ElfW(Sym) *symbol = own_symbol;
    if (!prof_mpi_module_holds(prof_mpi_module_extent(module), symbol))
        return 0;
    prof_linkage_patch(module, &symbol->st_value, 0);
    return 1;
}

void prof_mpi_hide(void *const *functions, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        Dl_info info;
        void *symbol = NULL;
        if (dladdr1(functions[i], &info, &symbol, RTLD_DL_SYMENT) && symbol &&
            info.dli_saddr == functions[i])
            dl_iterate_phdr(clear_value, symbol);
    }
    if (count)
        dl_iterate_phdr(clear_weak_references, &(struct hidden){functions, count});
}
