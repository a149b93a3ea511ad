/* elfutils' libdw and libelf, opened at run time so that no program has to link them. */
#ifndef PROF_SYMBOLS_CORE_ELFUTILS_H
#define PROF_SYMBOLS_CORE_ELFUTILS_H

#include "base/module.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>

/* clang-format off */
#define PROF_ELFUTILS_FUNCTIONS(X)                                                              \
    X(elf_begin) X(elf_end) X(elf_rawfile) X(elf_getscn) X(elf_nextscn) X(elf_getshdrstrndx)    \
    X(elf_strptr) X(elf_getdata) X(gelf_getehdr) X(gelf_getshdr) X(dwelf_elf_gnu_build_id)      \
    X(dwfl_begin) X(dwfl_end) X(dwfl_report_module) X(dwfl_report_end)                          \
    X(dwfl_module_info) X(dwfl_module_getsymtab) X(dwelf_elf_gnu_debuglink) X(dwarf_getalt)     \
    X(dwfl_module_getsym_info) X(dwarf_errmsg) X(dwarf_get_units) X(dwarf_cu_info)              \
    X(dwarf_ranges) X(dwarf_getsrc_die) X(dwarf_getsrclines) X(dwarf_onesrcline)                \
    X(dwarf_linesrc) X(dwarf_lineno) X(dwarf_lineaddr) X(dwarf_lineendsequence) X(dwarf_tag)    \
    X(dwarf_child) X(dwarf_siblingof) X(dwarf_haspc) X(dwarf_attr) X(dwarf_attr_integrate)      \
    X(dwarf_formstring) X(dwarf_formudata) X(dwarf_formref_die) X(dwarf_getsrcfiles)            \
    X(dwarf_filesrc) X(dwarf_srclang) X(elf_version) X(elf_memory) X(elf_cntl)                  \
    X(dwarf_begin_elf) X(dwarf_end) X(dwarf_setalt) X(dwelf_dwarf_gnu_debugaltlink)             \
    X(dwarf_getcfi_elf) X(dwarf_cfi_end) X(dwarf_cfi_addrframe) X(dwarf_frame_info)             \
    X(dwarf_frame_cfa) X(dwarf_frame_register)
/* clang-format on */

/** Filled by prof_elfutils_load(). */
extern struct prof_elfutils {
    PROF_ELFUTILS_FUNCTIONS(PROF_FUNCTION_POINTER)
} prof_dw;

/** Whether prof_elfutils_load() has succeeded. Takes no lock. */
bool prof_elfutils_is_loaded(void);

/** `wanted` is in hexadecimal, or NULL for a file that is to have none. */
bool prof_elf_has_build_id(Elf *elf, const char *wanted);

bool prof_elf_has_section(Elf *elf, const char *name);

static inline bool prof_elf_has_debug_section(Elf *elf)
{
    return prof_elf_has_section(elf, ".debug_info") || prof_elf_has_section(elf, ".zdebug_info");
}

/** Maps the file, and closes the descriptor, which may be negative. NULL on failure. */
Elf *prof_elf_map(int descriptor);

/** Maps the file with this build id, from `path` or the places for debug files; or NULL. */
Elf *prof_elf_find(const char *path, const void *id, ssize_t id_size, bool needs_debug_section);

#endif
