/* The names in one module's ELF file and its debug file. elf/ has the code, which uses elfutils. */
#ifndef PROF_SYMBOLS_ELF_FILE_H
#define PROF_SYMBOLS_ELF_FILE_H

#include "base/string_pool.h"
#include "symbols/location.h"

struct prof_elf_file;

struct prof_elf_request {
    struct prof_file_identity identity;
    uint64_t newest_unix_ns; /**< a file that has no other proof must not have changed after this */
    const char *folders;     /**< further ones to search, split by colons */
    const char *copy;        /**< the last place to look: where the store would have it; or NULL */
    struct prof_strings *strings; /**< keeps names, and must outlive the file */
    bool is_isolated; /**< the opening has a descriptor table of its own, and no later call opens */
};

/** Looks for the file that ran, once elfutils is loaded. -ENOENT if there is none, -ENOMEM, or
 *  why a candidate could not be opened. */
int prof_elf_file_open(const struct prof_elf_request *request, struct prof_elf_file **result);
void prof_elf_file_close(struct prof_elf_file *file);

/** Fills at least one location, innermost first, but for `module`. An unknown function is NULL.
 *  Returns their number, or -ENOMEM. */
int prof_elf_file_locate(struct prof_elf_file *file, uint64_t address,
                         struct prof_location locations[PROF_MOST_INLINED]);

/** Why debug information that should be there could not be read so far, or NULL. */
const char *prof_elf_file_problem(const struct prof_elf_file *file);

#endif
