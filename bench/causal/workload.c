#include "workload.h"

#include "support/check.h"
#include "support/clock.h"

#include <prof/causal.h>
#include <pthread.h>

const char *const part_names[PARTS] = {"prepare", "decode", "filter", "checksum"};
static const unsigned milliseconds[PARTS] = {5, 7, 3, 8};
static uint64_t steps_per_millisecond;

struct run {
    uint64_t frames;
    uint64_t steps[PARTS];
    pthread_barrier_t barrier;
};

/* One chain of dependent operations, which a sibling hardware thread hardly slows down. The
 * increment keeps the compiler from folding the four functions into one. */
__attribute__((always_inline)) static inline void compute(uint64_t steps, uint64_t increment)
{
    uint64_t state = steps;
    for (uint64_t i = 0; i < steps; i++)
        state = (state ^ state >> 29) * UINT64_C(6364136223846793005) + increment;
    __asm__ __volatile__("" : : "r"(state));
}

#define DEFINE_PART(function, part)                                 \
    __attribute__((noinline)) static void function(struct run *run) \
    {                                                               \
        PROF_BEGIN(#function);                                      \
        compute(run->steps[part], 2 * (part) + 1);                  \
        PROF_END();                                                 \
    }

DEFINE_PART(prepare, PREPARE)
DEFINE_PART(decode, DECODE)
DEFINE_PART(filter, FILTER)
DEFINE_PART(checksum, CHECKSUM)

void workload_calibrate(void)
{
    const uint64_t steps = 20000000;
    uint64_t start_ns = bench_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    compute(steps, 1);
    steps_per_millisecond = steps * 1000000 / (bench_clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns);
}

double workload_frame_ns(void)
{
    return 1e6 * (milliseconds[PREPARE] + milliseconds[DECODE] + milliseconds[FILTER]);
}

double workload_share_of_cpu(enum part part)
{
    double total = 0;
    for (int i = 0; i < PARTS; i++)
        total += milliseconds[i];
    return milliseconds[part] / total;
}

static void *run_second_thread(void *argument)
{
    struct run *run = argument;
    for (uint64_t frame = 0; frame < run->frames; frame++) {
        pthread_barrier_wait(&run->barrier);
        checksum(run);
        pthread_barrier_wait(&run->barrier);
    }
    return NULL;
}

double workload_run(uint64_t frames, enum part faster, unsigned percent)
{
    struct run run = {.frames = frames};
    for (int i = 0; i < PARTS; i++)
        run.steps[i] = milliseconds[i] * steps_per_millisecond;
    run.steps[faster] -= run.steps[faster] * percent / 100;

    pthread_t second;
    if (pthread_barrier_init(&run.barrier, NULL, 2) ||
        pthread_create(&second, NULL, run_second_thread, &run))
        bench_fail("cannot start the second thread");
    uint64_t start_ns = bench_wall_ns();
    for (uint64_t frame = 0; frame < frames; frame++) {
        prepare(&run);
        pthread_barrier_wait(&run.barrier);
        decode(&run);
        filter(&run);
        pthread_barrier_wait(&run.barrier);
        prof_progress("frame");
    }
    uint64_t elapsed_ns = bench_wall_ns() - start_ns;
    pthread_join(second, NULL);
    pthread_barrier_destroy(&run.barrier);
    return (double)elapsed_ns / (double)frames;
}
