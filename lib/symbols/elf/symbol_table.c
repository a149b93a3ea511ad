#include "symbols/elf/symbol_table.h"

#include "symbols/mangling.h"

#include <errno.h>
#include <string.h>

/* Names are kept by their hash alone. A collision would only add a file name to a function's. */
struct name {
    uint64_t first_function;
    uint8_t functions;
    bool has_global;
};

/* The end of the symbol's section, or 0 if that holds no code. */
static uint64_t end_of_code(Elf *elf, GElf_Word section)
{
    GElf_Shdr header;
    bool is_code = prof_dw.gelf_getshdr(prof_dw.elf_getscn(elf, section), &header) &&
                   header.sh_flags & SHF_EXECINSTR;
    return is_code ? header.sh_addr + header.sh_size : 0;
}

static bool may_be_code(const char *name, const GElf_Sym *entry)
{
    const int type = GELF_ST_TYPE(entry->st_info);
    /* On Arm, $x and $d mark code and data. */
    const bool is_label = type == STT_NOTYPE && *name != '$';
    return *name && entry->st_shndx != SHN_UNDEF &&
           (type == STT_FUNC || type == STT_GNU_IFUNC || is_label);
}

static int collect(struct prof_list *symbols, Dwfl_Module *module)
{
    const char *source = NULL;
    uint32_t object = 0;
    for (int i = 1, count = prof_dw.dwfl_module_getsymtab(module); i < count; i++) {
        GElf_Sym entry;
        GElf_Addr address;
        GElf_Word section;
        Elf *elf;
        Dwarf_Addr bias;
        const char *name =
            prof_dw.dwfl_module_getsym_info(module, i, &entry, &address, &section, &elf, &bias);
        if (!name)
            continue;
        if (GELF_ST_TYPE(entry.st_info) == STT_FILE) {
            /* GNU ld lists hidden functions after a file without a name. */
            source = *name ? name : NULL;
            object = *name ? (uint32_t)i : 0;
        }
        if (!may_be_code(name, &entry))
            continue;
        address -= bias;
        const uint64_t end = entry.st_size ? address + entry.st_size : end_of_code(elf, section);
        if (end <= address)
            continue;
        struct prof_symbol *symbol = prof_list_append(symbols, sizeof *symbol);
        if (!symbol)
            return -ENOMEM;
        const uint8_t binding = GELF_ST_BIND(entry.st_info);
        const bool is_static =
            binding == STB_LOCAL && GELF_ST_VISIBILITY(entry.st_other) == STV_DEFAULT;
        *symbol = (struct prof_symbol){.range = {address, end},
                                       .name = name,
                                       .source = is_static ? source : NULL,
                                       .object = is_static ? object : 0,
                                       .index = (uint32_t)i,
                                       .binding = binding,
                                       .has_size = entry.st_size != 0};
    }
    return 0;
}

/* Of several names for one address, the one that callers write: malloc, not __libc_malloc. */
static bool is_better(const struct prof_symbol *symbol, const struct prof_symbol *other)
{
    if (symbol->has_size != other->has_size)
        return symbol->has_size;
    if ((symbol->binding == STB_LOCAL) != (other->binding == STB_LOCAL))
        return other->binding == STB_LOCAL;
    const size_t underscores = strspn(symbol->name, "_");
    if (underscores != strspn(other->name, "_"))
        return underscores < strspn(other->name, "_");
    if (symbol->binding != other->binding)
        return symbol->binding == STB_GLOBAL;
    if (strlen(symbol->name) != strlen(other->name))
        return strlen(symbol->name) < strlen(other->name);
    return symbol->index < other->index;
}

/* A symbol without a size ends at the next one. A label within a function is dropped. */
static void remove_overlaps(struct prof_list *list)
{
    struct prof_symbol *symbols = list->items;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < list->count; i++) {
        struct prof_symbol *last = kept ? &symbols[kept - 1] : NULL;
        if (last && last->range.start == symbols[i].range.start) {
            if (is_better(&symbols[i], last))
                *last = symbols[i];
        } else if (!last || !last->has_size || symbols[i].range.start >= last->range.end ||
                   (symbols[i].has_size && symbols[i].range.end > last->range.end)) {
            if (last && last->range.end > symbols[i].range.start)
                last->range.end = symbols[i].range.start;
            symbols[kept++] = symbols[i];
        }
    }
    list->count = kept;
}

static uint64_t key_in_object(const struct prof_symbol *symbol, size_t length)
{
    return prof_key_of_bytes(symbol->name, length) + prof_mix(symbol->object);
}

static int count_names(struct prof_symbol_table *table, bool of_clones)
{
    const struct prof_symbol *symbols = table->symbols.items;
    for (uint32_t i = 0; i < table->symbols.count; i++) {
        const struct prof_symbol *symbol = &symbols[i];
        const struct prof_symbol_parts parts = prof_symbol_split(symbol->name);
        if (parts.is_clone != of_clones || parts.is_outlined)
            continue;
        const uint64_t function = key_in_object(symbol, parts.stem);
        struct name *name = prof_keyed_obtain(
            &table->names, prof_key_of_bytes(symbol->name, parts.name), sizeof *name);
        if (!name ||
            (symbol->object && !of_clones && !prof_keyed_obtain(&table->statics, function, 1)))
            return -ENOMEM;
        if (!name->functions)
            *name = (struct name){.first_function = function, .functions = 1};
        else if (function != name->first_function && !(of_clones && name->has_global))
            name->functions = 2;
        name->has_global |= !symbol->object && parts.stem == parts.name;
    }
    return 0;
}

int prof_symbol_table_read(struct prof_symbol_table *table, Dwfl_Module *module)
{
    if (collect(&table->symbols, module))
        return -ENOMEM;
    prof_ranges_sort(&table->symbols, sizeof(struct prof_symbol));
    remove_overlaps(&table->symbols);
    /* A stripped library has only global symbols, each with a name of its own. */
    const struct prof_symbol *symbols = table->symbols.items;
    for (uint32_t i = 0; i < table->symbols.count; i++)
        if (symbols[i].binding == STB_LOCAL)
            return count_names(table, false) || count_names(table, true) ? -ENOMEM : 0;
    return 0;
}

void prof_symbol_table_free(struct prof_symbol_table *table)
{
    prof_list_free(&table->symbols);
    prof_keyed_free(&table->names);
    prof_keyed_free(&table->statics);
}

static const struct name *find_name(const struct prof_symbol_table *table, const char *name,
                                    size_t length)
{
    return prof_keyed_find(&table->names, prof_key_of_bytes(name, length), sizeof(struct name));
}

unsigned prof_symbol_table_count(const struct prof_symbol_table *table, const char *name,
                                 size_t length)
{
    const struct name *found = find_name(table, name, length);
    return found ? found->functions : 0;
}

bool prof_symbol_is_static(const struct prof_symbol_table *table, const struct prof_symbol *symbol)
{
    const struct prof_symbol_parts parts = prof_symbol_split(symbol->name);
    if (parts.stem != parts.name)
        return true;
    const struct name *name = find_name(table, symbol->name, parts.name);
    return symbol->object &&
           (!name || !name->has_global ||
            prof_keyed_find(&table->statics, key_in_object(symbol, parts.stem), 1));
}
