/* One module's symbols and debug information, through elfutils. */
#ifndef PROF_ANALYSIS_SYMBOL_FILE_H
#define PROF_ANALYSIS_SYMBOL_FILE_H

#include "analysis/symbols.h"

enum {
    PROF_MOST_INLINED = 64
};

struct prof_symbol_file;

/** Loads elfutils if need be. NULL, or why no file can be opened. */
const char *prof_symbol_files_prepare(void);

/** NULL unless `path` is an ELF file with this build id, which may be NULL for "none". Its debug
 *  file is looked for in `folders`, as prof_symbol_search() does. The strings must outlive it. */
struct prof_symbol_file *prof_symbol_file_open(const char *path, const char *build_id,
                                               const char *folders);
void prof_symbol_file_close(struct prof_symbol_file *file);

/** Fills at least one location, but for `module`. Functions are mangled, and NULL if unknown. */
size_t prof_symbol_file_locate(struct prof_symbol_file *file, uint64_t address,
                               struct prof_location locations[PROF_MOST_INLINED]);

/** Offers the places where a copy of a module or its debug file may be, until `accept` gives true:
 *  by build id and by name, in each of the colon-separated `folders` and the system's. */
bool prof_symbol_search(const char *path, const char *build_id, const char *folders,
                        bool (*accept)(const char *candidate, void *context), void *context);

#endif
