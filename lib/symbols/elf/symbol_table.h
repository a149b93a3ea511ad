/* A module's function symbols, sorted by address. */
#ifndef PROF_SYMBOLS_ELF_SYMBOL_TABLE_H
#define PROF_SYMBOLS_ELF_SYMBOL_TABLE_H

#include "symbols/core/elfutils.h"
#include "symbols/core/ranges.h"

struct prof_symbol {
    struct prof_address_range range;
    const char *name;
    const char *source; /**< the file name that the table gives a static function, or NULL */
    uint32_t object;    /**< numbers the object files, for a static function; else 0 */
    uint32_t index;     /**< in the ELF table */
    uint8_t binding;
    bool has_size;
};

/** Starts as all zero. */
struct prof_symbol_table {
    struct prof_list symbols; /**< without overlaps */
    struct prof_keyed_list names;
    struct prof_keyed_list statics; /**< the names and objects of static functions but clones */
};

/** 0 or -ENOMEM. The names belong to `module`. */
int prof_symbol_table_read(struct prof_symbol_table *table, Dwfl_Module *module);
void prof_symbol_table_free(struct prof_symbol_table *table);

static inline const struct prof_symbol *prof_symbol_at(const struct prof_symbol_table *table,
                                                       uint64_t address)
{
    return prof_ranges_find(&table->symbols, address, sizeof(struct prof_symbol));
}

/** How many functions have this name: 0, 1, or 2 for more. The clones of one count once. */
unsigned prof_symbol_table_count(const struct prof_symbol_table *table, const char *name,
                                 size_t length);

/** False for a global function, and for its clones, though their symbols are local. */
bool prof_symbol_is_static(const struct prof_symbol_table *table, const struct prof_symbol *symbol);

#endif
