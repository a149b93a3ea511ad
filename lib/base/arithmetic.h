/* Sums and differences that stop at the ends of the range: a store may hold any numbers. */
#ifndef PROF_BASE_ARITHMETIC_H
#define PROF_BASE_ARITHMETIC_H

#include <stdint.h>

static inline uint64_t prof_capped_sum(uint64_t a, uint64_t b)
{
    uint64_t sum = a + b;
    return sum < a ? UINT64_MAX : sum;
}

static inline void prof_capped_add(uint64_t *sum, uint64_t more)
{
    *sum = prof_capped_sum(*sum, more);
}

static inline uint64_t prof_floored_difference(uint64_t a, uint64_t b)
{
    return a > b ? a - b : 0;
}

#define PROF_LENGTH_OF(array) (sizeof(array) / sizeof((array)[0]))

static inline uint64_t prof_lesser(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

static inline uint64_t prof_greater(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

#endif
