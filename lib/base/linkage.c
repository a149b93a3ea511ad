#include "base/linkage.h"

#include <sys/mman.h>
#include <unistd.h>

/* The loader has added the module's base to these addresses, unless they are in read-only memory.
 */
static void *address_in(const struct dl_phdr_info *module, uintptr_t address)
{
    return (void *)(address < module->dlpi_addr ? address + module->dlpi_addr : address);
}

/* The table has a header of four words, a filter, the buckets, and a word for each symbol that it
 * holds. An odd word ends a bucket's chain, and the last chain ends the symbols. */
static size_t count_by_gnu_hash(const uint32_t *table)
{
    const uint32_t bucket_count = table[0];
    const uint32_t first_hashed = table[1];
    const uint32_t *buckets = (const uint32_t *)((const ElfW(Addr) *)(table + 4) + table[2]);
    uint32_t last = 0;
    for (uint32_t i = 0; i < bucket_count; i++)
        last = buckets[i] > last ? buckets[i] : last;
    if (!last)
        return first_hashed;
    while (buckets[bucket_count + last - first_hashed] % 2 == 0)
        last++;
    return (size_t)last + 1;
}

static void take_entry(struct prof_linkage *linkage, const ElfW(Dyn) * entry, void *address)
{
    switch (entry->d_tag) {
    case DT_SYMTAB:
        linkage->symbols = address;
        break;
    case DT_HASH:
        linkage->symbol_count = ((const uint32_t *)address)[1];
        break;
    case DT_GNU_HASH:
        linkage->symbol_count = count_by_gnu_hash(address);
        break;
    case DT_STRTAB:
        linkage->names = address;
        break;
    case DT_STRSZ:
        linkage->names_size = entry->d_un.d_val;
        break;
    case DT_RELA:
        linkage->data.at = address;
        break;
    case DT_RELASZ:
        linkage->data.count = entry->d_un.d_val / sizeof(ElfW(Rela));
        break;
    case DT_JMPREL:
        linkage->calls.at = address;
        break;
    case DT_PLTRELSZ:
        linkage->calls.count = entry->d_un.d_val / sizeof(ElfW(Rela));
        break;
    default:
        break;
    }
}

struct prof_linkage prof_linkage_of(const struct dl_phdr_info *module)
{
    const ElfW(Dyn) *entry = NULL;
    for (int i = 0; i < module->dlpi_phnum; i++)
        if (module->dlpi_phdr[i].p_type == PT_DYNAMIC)
            entry = (const void *)(module->dlpi_addr + module->dlpi_phdr[i].p_vaddr);
    struct prof_linkage linkage = {0};
    for (; entry && entry->d_tag != DT_NULL; entry++)
        take_entry(&linkage, entry, address_in(module, entry->d_un.d_ptr));
    return linkage;
}

static int protection_at(const struct dl_phdr_info *module, uintptr_t address, uintptr_t page_size)
{
    int protection = PROT_READ;
    for (int i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        uintptr_t start = module->dlpi_addr + segment->p_vaddr;
        uintptr_t end = start + segment->p_memsz;
        /* The loader leaves a last page writable that is only partly in this segment. */
        if (segment->p_type == PT_GNU_RELRO && address >= start && address < end - end % page_size)
            return PROT_READ;
        if (segment->p_type == PT_LOAD && address >= start && address < end)
            protection |= (segment->p_flags & PF_W ? PROT_WRITE : 0) |
                          (segment->p_flags & PF_X ? PROT_EXEC : 0);
    }
    return protection;
}

bool prof_linkage_patch(const struct dl_phdr_info *module, uintptr_t *word, uintptr_t value)
{
    uintptr_t page_size = (uintptr_t)sysconf(_SC_PAGESIZE);
    void *page = (void *)((uintptr_t)word - (uintptr_t)word % page_size);
    int protection = protection_at(module, (uintptr_t)word, page_size);
    if (mprotect(page, page_size, protection | PROT_WRITE) != 0)
        return false;
    /* The change of protection has ordered this after all earlier writes. Other threads may be
     * reading the word. */
    __atomic_store_n(word, value, __ATOMIC_RELAXED);
    mprotect(page, page_size, protection);
    return true;
}
