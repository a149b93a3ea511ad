/* An open module, for the files of this folder. */
#ifndef PROF_SYMBOLS_ELF_FILE_INSIDE_H
#define PROF_SYMBOLS_ELF_FILE_INSIDE_H

#include "symbols/core/debug_info.h"
#include "symbols/elf/symbol_table.h"
#include "symbols/elf_file.h"

struct prof_elf_file {
    struct prof_elf_request request;
    Elf *elf;
    Elf *debug_file; /**< or NULL */
    Dwfl *session;   /**< for the symbols alone */
    struct prof_symbol_table table;
    struct prof_debug_info debug_info;
    struct prof_keyed_list bodies; /**< the names of OpenMP bodies, by their address */
};

/** The address of an instruction that calls the function or takes its address; 0 if none is found.
 *  Only x86-64 code is searched. */
uint64_t prof_elf_file_find_reference(const struct prof_elf_file *file,
                                      const struct prof_symbol *function);

#endif
