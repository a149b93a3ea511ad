/* A loaded module's tables for dynamic linking. Use them within dl_iterate_phdr(), which keeps the
 * module loaded, and lets one thread at a time change it. */
#ifndef PROF_BASE_LINKAGE_H
#define PROF_BASE_LINKAGE_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

struct prof_relocations {
    const ElfW(Rela) * at;
    size_t count;
};

/* What a module lacks is zero. */
struct prof_linkage {
    ElfW(Sym) * symbols;
    size_t symbol_count;
    const char *names;
    size_t names_size;
    struct prof_relocations data;  /* resolved as the module is loaded */
    struct prof_relocations calls; /* of its procedure linkage table, maybe at their first use */
};

struct prof_linkage prof_linkage_of(const struct dl_phdr_info *module);

/* Writes a word of a module, also where it is read-only. False if the system refuses. */
bool prof_linkage_patch(const struct dl_phdr_info *module, uintptr_t *word, uintptr_t value);

#endif
