/* Which regions the threads of one part are inside, or were when they were last seen. */
#ifndef PROF_ANALYSIS_RUN_STACKS_H
#define PROF_ANALYSIS_RUN_STACKS_H

#include "analysis/run/filter.h"
#include "analysis/run/health.h"

struct prof_stack_frame {
    uint32_t thread;
    uint32_t depth;
    uint64_t start_ns;
    uint64_t seen_ns; /**< when it was last known to be open; not before start_ns */
    const char *name;
    const char *category;
    const char *file;
    uint32_t line;
};

/** It points into itself, so it must not be copied. */
struct prof_stacks {
    struct prof_strings strings;
    struct prof_catalog catalog;
    struct prof_list frames; /**< by thread, and the outermost first */
};

/** Adds what it learns of damage to `health`. 0 or -ENOMEM; free the stacks either way. */
int prof_stacks_read(struct prof_stacks *stacks, prof_reader *reader, uint32_t part,
                     int32_t launcher_rank, const struct prof_filter *filter,
                     struct prof_health *health);

/** How many frames, from this one on, belong to its thread. */
uint32_t prof_stacks_height(const struct prof_stacks *stacks, uint32_t first);

void prof_stacks_free(struct prof_stacks *stacks);

#endif
