/* What the sources of a run could do. Parts that agree on a source share a row. */
#ifndef PROF_ANALYSIS_RUN_SOURCE_STATES_H
#define PROF_ANALYSIS_RUN_SOURCE_STATES_H

#include "analysis/profile/packing.h"
#include "analysis/run/catalog.h"

struct prof_source_state_row {
    struct prof_source_outcome {
        const char *name;
        const char *reason;
        const char *remedy;
        uint64_t state; /**< so wide that the struct has no padding, and can be a key */
    } source;
    uint32_t parts;
};

/** Starts as all zero. */
struct prof_source_states {
    struct prof_keyed_list rows;
};

/** Call it once a part has been read, as a source's last word counts. 0 or -ENOMEM. */
int prof_source_states_add(struct prof_source_states *states, const struct prof_catalog *catalog);

void prof_source_states_pack(const struct prof_source_states *states, struct prof_bytes *bytes);
void prof_source_states_absorb(struct prof_source_states *states, struct prof_unpacking *from);

static inline void prof_source_states_free(struct prof_source_states *states)
{
    prof_keyed_free(&states->rows);
}

#endif
