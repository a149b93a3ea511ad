#include "random.h"

/* SplitMix64 (Steele, Lea and Flood). */
uint64_t rng_next(struct rng *rng)
{
    rng->state += UINT64_C(0x9e3779b97f4a7c15);
    uint64_t mixed = rng->state;
    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
    return mixed ^ mixed >> 31;
}

uint64_t rng_below(struct rng *rng, uint64_t bound)
{
    return rng_next(rng) % bound;
}

bool rng_one_in(struct rng *rng, uint64_t chances)
{
    return rng_below(rng, chances) == 0;
}

uint64_t rng_extreme(struct rng *rng)
{
    uint64_t shift = rng_below(rng, 64);
    switch (rng_below(rng, 4)) {
    case 0:
        return rng_below(rng, 5) - 2; /* around zero, and so around the maximum */
    case 1:
        return (UINT64_C(1) << shift) + rng_below(rng, 3) - 1;
    default:
        return rng_next(rng) >> shift;
    }
}
