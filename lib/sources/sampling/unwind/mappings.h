/* Which code was at an address at a time. Samples are looked at some milliseconds late, by when a
 * library may have gone and another taken its place. */
#ifndef PROF_SOURCES_SAMPLING_UNWIND_MAPPINGS_H
#define PROF_SOURCES_SAMPLING_UNWIND_MAPPINGS_H

#include "base/list.h"
#include "base/perf_buffer.h"
#include "sources/sampling/unwind/modules.h"

struct prof_mapping {
    uint64_t start;
    uint64_t end;
    uint64_t file_offset;
    uint64_t inode;
    uint64_t since_ns;
    struct prof_module *module; /* NULL for generated code */
};

static inline struct prof_mapping prof_mapping_of(const struct prof_perf_mapping *notice)
{
    return (struct prof_mapping){.start = notice->start,
                                 .end = notice->start + notice->size,
                                 .file_offset = notice->file_offset,
                                 .inode = notice->inode,
                                 .since_ns = notice->time_ns};
}

/* All zero for the calling process. For another, set the first two. */
struct prof_mappings {
    uint32_t pid;
    /* The id for a module's frames, or 0. It describes the module first. */
    uint32_t (*id_of_module)(struct prof_mappings *mappings, struct prof_module *module);

    struct prof_list settled; /* by address, without overlaps */
    struct prof_list recent;  /* those that samples still to come may be older than */
    uint64_t next_reading_ns;
};

void prof_mappings_add(struct prof_mappings *mappings, struct prof_mapping mapping,
                       const char *path);

/* Adds the lines of a /proc/PID/maps that was read at that time. It cuts them up. */
void prof_mappings_add_listed(struct prof_mappings *mappings, char *lines, uint64_t time_ns);

/* Adds what /proc shows now, unless that was read very lately. */
void prof_mappings_refresh(struct prof_mappings *mappings);

/* Valid until the next call. NULL if no code is known to have been there. */
const struct prof_mapping *prof_mappings_find(struct prof_mappings *mappings, uint64_t address,
                                              uint64_t time_ns);

/* No sample from before this time will come any more. */
void prof_mappings_settle(struct prof_mappings *mappings, uint64_t time_ns);

void prof_mappings_free(struct prof_mappings *mappings);

#endif
