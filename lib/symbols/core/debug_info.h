/* Functions, inlined calls and source lines from DWARF. A unit is indexed when it is first needed.
 */
#ifndef PROF_SYMBOLS_CORE_DEBUG_INFO_H
#define PROF_SYMBOLS_CORE_DEBUG_INFO_H

#include "base/bytes.h"
#include "base/list.h"
#include "symbols/core/elfutils.h"
#include "symbols/location.h"

/** Starts as all zero, and then knows no address. */
struct prof_debug_info {
    Dwarf *dwarf;
    Elf *shared_file; /**< what dwz has moved out of it */
    Dwarf *shared;
    struct prof_list units;
    struct prof_list unit_ranges;
    struct prof_keyed_list parents; /**< of functions, classes and namespaces */
    char problem[512];              /**< the first thing that could not be read, or empty */
};

/** A function that an address lies in. The strings belong to elfutils, and each may be NULL. */
struct prof_debug_function {
    Dwarf_Die entry;
    const char *name;
    const char *linkage_name;
    const char *declared_file;
    const char *file; /**< with `line`: where the address, or the inlined call that holds it, is */
    uint32_t declared_line;
    uint32_t line;
    bool has_entry;
    bool is_fortran;
    bool is_static;
};

/** `elf` is the file at `path`, and must outlive `info`. The .dwo files of split DWARF are opened
 *  now if `opens_all`, and else when they are needed. 0, or -ENOMEM and no address is known. */
int prof_debug_info_read(struct prof_debug_info *info, Elf *elf, const char *path, bool opens_all);
void prof_debug_info_free(struct prof_debug_info *info);

/** The inlined functions, innermost first, and last the real one, which may be all zero. Returns
 *  their number, or -ENOMEM. */
int prof_debug_info_locate(struct prof_debug_info *info, uint64_t address,
                           struct prof_debug_function functions[PROF_MOST_INLINED]);

/** The source line alone, which needs no index of the unit; or 0. */
uint32_t prof_debug_info_line(struct prof_debug_info *info, uint64_t address, const char **file);

/** The line with which the function at this address begins, or 0. */
uint32_t prof_debug_info_first_line(const struct prof_debug_info *info, uint64_t address);

/** Appends the function's name, after those of the modules, classes and functions around it. */
void prof_debug_info_put_name(const struct prof_debug_info *info,
                              const struct prof_debug_function *function, struct prof_bytes *text);

/** Keeps "SUBJECT: REASON", unless there is a problem already. */
void prof_debug_info_note(struct prof_debug_info *info, const char *subject, const char *reason);

#endif
