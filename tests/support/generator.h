/* Random records of any kind that a writer must accept, made from the kind's schema. */
#ifndef TESTS_SUPPORT_GENERATOR_H
#define TESTS_SUPPORT_GENERATOR_H

#include "random.h"
#include "tally.h"

#include <prof/prof.h>

enum {
    GENERATOR_IDS = 8
};

/** Set the seed, and leave the rest zero. */
struct generator {
    struct rng rng;
    /** Ids of the descriptions made so far, for later records to refer to. */
    uint32_t ids[TALLY_KINDS][GENERATOR_IDS];
    uint32_t id_counts[TALLY_KINDS];
};

/** The record lasts until exit. It must be put before any that is generated later. */
prof_record *generate_record(struct generator *generator, uint32_t kind);

#endif
