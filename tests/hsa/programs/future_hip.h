/* A stand-in for a release of HIP that prof has never seen. */
#ifndef TESTS_HSA_PROGRAMS_FUTURE_HIP_H
#define TESTS_HSA_PROGRAMS_FUTURE_HIP_H

#include <stdint.h>

struct future_parcel {
    uint64_t words[12];
};

/* Leaves the sum of its other arguments in *sum, sets errno to EDOM, and returns `result`. */
typedef int future_sum_function(double *sum, int result, float a, uint64_t b, uint64_t c,
                                uint64_t d, uint64_t e, double f, struct future_parcel parcel,
                                uint64_t last);

/* Calls `graph`. */
typedef int future_launch_function(void (*graph)(void), void *stream);

#endif
