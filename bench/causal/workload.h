/* A program of two threads, whose hottest part is off the critical path. Each frame is:
 *
 *     first thread    prepare 5 ms | decode 7 ms, filter 3 ms |
 *     second thread                | checksum 8 ms            |
 *
 * Each part is a function and a region of its name, and the progress point is the frame's end.
 */
#ifndef BENCH_CAUSAL_WORKLOAD_H
#define BENCH_CAUSAL_WORKLOAD_H

#include <stdint.h>

enum part {
    PREPARE,
    DECODE,
    FILTER,
    CHECKSUM,
    PARTS
};

extern const char *const part_names[PARTS];

/* Finds how much arithmetic takes a millisecond here. */
void workload_calibrate(void);

/* What a frame takes if nothing else runs. */
double workload_frame_ns(void);

double workload_share_of_cpu(enum part part);

/* Leaves out `percent` of the work of one part. Returns the nanoseconds for a frame. */
double workload_run(uint64_t frames, enum part faster, unsigned percent);

#endif
