/* A seeded generator, so that property tests repeat exactly. */
#ifndef TESTS_SUPPORT_RANDOM_H
#define TESTS_SUPPORT_RANDOM_H

#include <stdbool.h>
#include <stdint.h>

/** Seed it with any number: struct rng rng = {42}. */
struct rng {
    uint64_t state;
};

uint64_t rng_next(struct rng *rng);

/** From 0 up to, but not including, `bound`, which is not 0. */
uint64_t rng_below(struct rng *rng, uint64_t bound);

bool rng_one_in(struct rng *rng, uint64_t chances);

/** Any 64-bit value, with every magnitude and the edges of powers of two likely. */
uint64_t rng_extreme(struct rng *rng);

#endif
