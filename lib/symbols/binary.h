/* The symbolizer's state, which symbols.c and saved_names.c share. */
#ifndef PROF_SYMBOLS_BINARY_H
#define PROF_SYMBOLS_BINARY_H

#include "symbols/elf_file.h"
#include "symbols/perf_map.h"
#include "symbols/symbols.h"

#include <stdlib.h>
#include <string.h>

struct prof_resolved {
    struct prof_location *locations; /**< malloc'ed */
    int count;
    bool has_source; /**< false if there was no file to ask */
};

/** Copies the locations. False without memory. */
static inline bool prof_resolved_set(struct prof_resolved *resolved,
                                     const struct prof_location *locations, int count,
                                     bool has_source)
{
    const size_t size = (size_t)count * sizeof *locations;
    struct prof_location *copy = malloc(size);
    if (copy)
        *resolved = (struct prof_resolved){memcpy(copy, locations, size), count, has_source};
    return copy != NULL;
}

/** A file that ran, which the parts of a run mostly have in common, or one process's generated
 *  code. */
struct prof_binary {
    struct prof_file_identity identity;
    uint32_t part;  /**< the last that has it */
    bool is_in_use; /**< a frame has been asked for */
    bool is_generated;
    bool was_sought;
    const char *problem; /**< what its names lack, or NULL */
    struct prof_elf_file *file;
    struct prof_perf_map perf_map;
    struct prof_keyed_list resolved; /**< by address */
};

struct prof_symbols {
    const char *folders;
    prof_isolator *isolate; /**< or NULL */
    const char *run_folder; /**< NULL before the first part */
    bool sought_saved_names;
    struct prof_strings strings; /**< has all texts of locations, so equal ones have one address */
    struct prof_location unknown;
    struct prof_keyed_list parts;
    struct prof_keyed_list binaries;  /**< by identity */
    struct prof_map binary_by_module; /**< its index plus 1; module 0 is generated code */
    struct prof_strings problems;
};

static inline struct prof_binary *prof_binary_at(const struct prof_symbols *symbols, uint64_t index)
{
    return (struct prof_binary *)symbols->binaries.list.items + index;
}

static inline struct prof_binary *prof_binary_obtain(struct prof_symbols *symbols,
                                                     struct prof_file_identity identity)
{
    return prof_keyed_match(&symbols->binaries, &identity, sizeof identity,
                            sizeof(struct prof_binary));
}

/** Takes the frames in the run's saved names as resolved. 0, also if there is no such file;
 *  -ENOMEM; or another negative errno value if it cannot be read or is damaged. */
int prof_saved_names_load(struct prof_symbols *symbols);

#endif
