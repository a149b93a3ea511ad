/* The threads that are sampled, kept in step with the roster. For the sampler's thread. */
#ifndef PROF_SOURCES_SAMPLING_TARGETS_H
#define PROF_SOURCES_SAMPLING_TARGETS_H

#include "base/map.h"
#include "sources/sampling/method.h"
#include "sources/sampling/target.h"

/* Set `request`, and the rest to zero. */
struct prof_targets {
    struct prof_sample_request request;
    struct prof_target *first;
    struct prof_map open_by_thread;
    uint64_t roster_version;
    struct prof_list roster;
    uint64_t checked_ns;
    /* The level is 0 until a thread could not be sampled as requested, and rises with worse news.
     */
    unsigned problem_level;
    struct prof_source_status problem;
};

/* Begins to sample new threads, and sets `end_ns` for those that have ended or are excluded. */
void prof_targets_update(struct prof_targets *targets);

void prof_targets_free(struct prof_targets *targets);

#endif
