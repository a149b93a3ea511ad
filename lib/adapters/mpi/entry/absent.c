#include "absent.h"

#include "modules.h"

#include <dlfcn.h>

struct hidden {
    void *const *functions;
    size_t count;
};

struct tables {
    const ElfW(Sym) * symbols;
    const ElfW(Rela) * relocations;
    size_t relocation_count;
};

/* The loader has added the module's base to these addresses, unless they are in read-only memory.
 */
static const void *address_in(const struct dl_phdr_info *module, uintptr_t address)
{
    return (const void *)(address < module->dlpi_addr ? address + module->dlpi_addr : address);
}

static struct tables tables_of(const struct dl_phdr_info *module)
{
    const ElfW(Dyn) *entry = NULL;
    for (int i = 0; i < module->dlpi_phnum; i++)
        if (module->dlpi_phdr[i].p_type == PT_DYNAMIC)
            entry = (const void *)(module->dlpi_addr + module->dlpi_phdr[i].p_vaddr);
    struct tables tables = {0};
    for (; entry && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_SYMTAB)
            tables.symbols = address_in(module, entry->d_un.d_ptr);
        else if (entry->d_tag == DT_RELA)
            tables.relocations = address_in(module, entry->d_un.d_ptr);
        else if (entry->d_tag == DT_RELASZ)
            tables.relocation_count = entry->d_un.d_val / sizeof *tables.relocations;
    }
    return tables;
}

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
    struct tables tables = tables_of(module);
    for (size_t i = 0; tables.symbols && tables.relocations && i < tables.relocation_count; i++) {
        const ElfW(Rela) *relocation = &tables.relocations[i];
        const ElfW(Sym) *symbol = &tables.symbols[ELF64_R_SYM(relocation->r_info)];
        uintptr_t *word = (uintptr_t *)(module->dlpi_addr + relocation->r_offset);
        if (ELF64_ST_BIND(symbol->st_info) == STB_WEAK && symbol->st_shndx == SHN_UNDEF &&
            (uintptr_t)word % sizeof *word == 0 && is_hidden(hidden, *word))
            prof_mpi_module_patch(module, word, 0);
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
    prof_mpi_module_patch(module, &symbol->st_value, 0);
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
