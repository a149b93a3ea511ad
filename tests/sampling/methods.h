#ifndef TESTS_SAMPLING_METHODS_H
#define TESTS_SAMPLING_METHODS_H

#include "samples.h"

#define NOT_INLINED __attribute__((noinline))
/* After a call, so that it is no jump and the caller stays on the stack. */
#define KEEP_FRAME() __asm__ __volatile__("" ::: "memory")

/* Samples at 1 kHz by "perf" or "timer", or skips the test if that cannot be done here. */
struct listener *sample_by(const char *method);

void need_elfutils(void);

#define TEST_BOTH_METHODS(suite, name)    \
    static void name(const char *method); \
    Test(suite, name##_by_perf)           \
    {                                     \
        name("perf");                     \
    }                                     \
    Test(suite, name##_by_timer)          \
    {                                     \
        name("timer");                    \
    }                                     \
    static void name(const char *method)

#endif
