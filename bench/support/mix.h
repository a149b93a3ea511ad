/* A repeatable mix of regions: 64 names in random order, with durations of 50 ns to 5 us. */
#ifndef BENCH_MIX_H
#define BENCH_MIX_H

#include <stdint.h>

#define BENCH_MIX_NAMES 64

typedef enum bench_distribution {
    BENCH_UNIFORM,
    BENCH_LOG_UNIFORM
} bench_distribution;

typedef struct bench_mix_region {
    uint8_t name;
    uint8_t gap_ns; /* since the previous end: 20 to 50, as annotations in a row leave */
    uint16_t duration_ns;
} bench_mix_region;

/* Made ahead of the work, so that drawing the numbers is not timed. */
typedef struct bench_mix {
    char names[BENCH_MIX_NAMES][24];
    uint64_t count;
    bench_mix_region regions[];
} bench_mix;

/* For the caller to free. */
bench_mix *bench_mix_create(uint64_t count, bench_distribution distribution);

typedef struct bench_span {
    uint64_t start_ns;
    uint64_t end_ns;
} bench_span;

/* What precedes the first region: a day after boot. */
#define BENCH_MIX_ORIGIN ((bench_span){.end_ns = UINT64_C(86400000000000)})

static inline bench_span bench_mix_span_after(bench_span previous, bench_mix_region region)
{
    uint64_t start_ns = previous.end_ns + region.gap_ns;
    return (bench_span){.start_ns = start_ns, .end_ns = start_ns + region.duration_ns};
}

#endif
