#include "support/clock.h"

double bench_ticks_per_ns(void)
{
    const struct timespec pause = {.tv_nsec = 50000000};

    /* The first call of clock_gettime pays for page faults. */
    (void)bench_wall_ns();
    uint64_t start_ns = bench_wall_ns();
    uint64_t start_ticks = bench_ticks();
    nanosleep(&pause, NULL);
    uint64_t elapsed_ns = bench_wall_ns() - start_ns;
    return (double)(bench_ticks() - start_ticks) / (double)elapsed_ns;
}
