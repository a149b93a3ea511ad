/* The functions of elfutils that this folder calls. The command runs without the library too. */
#ifndef PROF_SYMBOLS_ELF_ELFUTILS_H
#define PROF_SYMBOLS_ELF_ELFUTILS_H

#include "base/libdw.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>

/* clang-format off */
#define PROF_ELFUTILS_FUNCTIONS(X)                                                              \
    X(elf_begin) X(elf_end) X(elf_rawfile) X(elf_getscn) X(elf_nextscn) X(elf_getshdrstrndx)    \
    X(elf_strptr) X(elf_getdata) X(gelf_getehdr) X(gelf_getshdr) X(dwelf_elf_gnu_build_id)      \
    X(dwfl_begin) X(dwfl_end) X(dwfl_report_elf) X(dwfl_report_end) X(dwfl_errmsg)              \
    X(dwfl_module_info) X(dwfl_module_getelf) X(dwfl_module_getdwarf) X(dwfl_module_getsymtab)  \
    X(dwfl_module_getsym_info) X(dwarf_errmsg) X(dwarf_get_units) X(dwarf_cu_info)              \
    X(dwarf_ranges) X(dwarf_getsrc_die) X(dwarf_getsrclines) X(dwarf_onesrcline)                \
    X(dwarf_linesrc) X(dwarf_lineno) X(dwarf_lineaddr) X(dwarf_lineendsequence) X(dwarf_tag)    \
    X(dwarf_child) X(dwarf_siblingof) X(dwarf_haspc) X(dwarf_attr) X(dwarf_attr_integrate)      \
    X(dwarf_formstring) X(dwarf_formudata) X(dwarf_formref_die) X(dwarf_getsrcfiles)            \
    X(dwarf_filesrc) X(dwarf_srclang)
/* clang-format on */

/** Filled by prof_elf_files_prepare(). */
extern struct prof_elfutils {
    PROF_ELFUTILS_FUNCTIONS(PROF_LIBDW_MEMBER)
} prof_dw;

#endif
