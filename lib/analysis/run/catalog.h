/* What the ids of one part mean, from its descriptions. A later description replaces an earlier. */
#ifndef PROF_ANALYSIS_RUN_CATALOG_H
#define PROF_ANALYSIS_RUN_CATALOG_H

#include "base/string_pool.h"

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
    uint32_t parent;
    uint64_t start_ns;
    uint64_t end_ns;
};

struct prof_catalog_agent {
    const char *address; /**< what tells it apart: its PCI address, else as in "gpu0", else name */
    const char *name;
};

struct prof_catalog_source {
    const char *name;
    const char *reason;
    const char *remedy;
    uint64_t state; /**< so wide that the struct has no padding, and can be a key */
};

/** A kernel, code object or counter. */
struct prof_catalog_label {
    const char *name;
    const char *unit;
    uint32_t agent;
    bool cumulative;
};

/** Set the first two members, and the rest to zero. */
struct prof_catalog {
    struct prof_strings *strings; /**< keeps the texts, which so outlive the catalog */
    int32_t launcher_rank;        /**< prof_part_info.rank */
    struct prof_keyed_list processes;
    struct prof_keyed_list threads;
    struct prof_keyed_list labels;
    struct prof_keyed_list counter_ids; /**< by the address of the name */
    struct prof_keyed_list agents;
    struct prof_keyed_list sources;
    const char *mpi_unrecorded; /**< why the part lacks MPI calls that it made, or NULL */
    uint32_t ending_signal;     /**< the signal that killed the process, or 0 */
    bool has_mpi_adapter;       /**< an adapter took its MPI, so that it lacks only some */
};

/** Takes any record, and ignores those that it has no use for. 0 or -ENOMEM. */
int prof_catalog_add(struct prof_catalog *catalog, const prof_record *record);

/* An id that was never described gives zeros and NULLs. */
struct prof_catalog_thread prof_catalog_thread(const struct prof_catalog *catalog, uint32_t id);
struct prof_catalog_label prof_catalog_label(const struct prof_catalog *catalog, uint32_t kind,
                                             uint32_t id);
struct prof_catalog_label prof_catalog_counter_named(const struct prof_catalog *catalog,
                                                     const char *name);
struct prof_catalog_agent prof_catalog_agent(const struct prof_catalog *catalog, uint32_t id);

/** The process of a thread, or the part's first if that is unknown. The launcher's rank counts
 *  before the described one. */
struct prof_catalog_process prof_catalog_process_of(const struct prof_catalog *catalog,
                                                    uint32_t thread);

/** Whether a process has been described with a rank. */
bool prof_catalog_has_rank(const struct prof_catalog *catalog);

void prof_catalog_free(struct prof_catalog *catalog);

#endif
