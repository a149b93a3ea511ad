/* Emits REGIONS pairs of tracepoints, and prints the wall time and the CPU time of that in ns. */
#include "peers/lttng_tracepoints.h"
#include "support/clock.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    if (argc != 2) {
        fprintf(stderr, "Usage: lttng-workload REGIONS\nbench-peers runs this program.\n");
        return 2;
    }

    uint64_t cpu_start = bench_cpu_ns();
    uint64_t wall_start = bench_wall_ns();
    for (uint64_t left = strtoull(argv[1], NULL, 10); left > 0; left--) {
        lttng_ust_tracepoint(bench, begin, 1);
        lttng_ust_tracepoint(bench, end);
    }
    uint64_t wall_ns = bench_wall_ns() - wall_start;
    printf("%" PRIu64 " %" PRIu64 "\n", wall_ns, bench_cpu_ns() - cpu_start);
    return 0;
}
