/* What the ids of one part mean, from its descriptions. A later description replaces an earlier. */
#ifndef PROF_ANALYSIS_CATALOG_H
#define PROF_ANALYSIS_CATALOG_H

#include "analysis/string_pool.h"

#include <prof/record.h>

struct prof_catalog_process {
    uint32_t pid;
    int64_t rank; /**< -1 if it has none */
};

struct prof_catalog_thread {
    uint32_t id;
    uint32_t process;
    uint32_t tid;
    const char *name;
};

/** A kernel or counter. */
struct prof_catalog_label {
    const char *name;
    const char *unit;
};

/** Set the first two members, and the rest to zero. */
struct prof_catalog {
    struct prof_strings *strings; /**< keeps the texts, which so outlive the catalog */
    int32_t launcher_rank;        /**< prof_part_info.rank */
    struct prof_keyed_list processes;
    struct prof_keyed_list threads;
    struct prof_keyed_list labels;
};

/** Takes any record, and ignores those that it has no use for. 0 or -ENOMEM. */
int prof_catalog_add(struct prof_catalog *catalog, const prof_record *record);

/* An id that was never described gives zeros and NULLs. */
struct prof_catalog_thread prof_catalog_thread(const struct prof_catalog *catalog, uint32_t id);
struct prof_catalog_label prof_catalog_label(const struct prof_catalog *catalog, uint32_t kind,
                                             uint32_t id);

/** The process of a thread, or the part's first if that is unknown. The launcher's rank counts
 *  before the described one. */
struct prof_catalog_process prof_catalog_process_of(const struct prof_catalog *catalog,
                                                    uint32_t thread);

void prof_catalog_free(struct prof_catalog *catalog);

#endif
