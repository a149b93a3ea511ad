/* Usage: workload DISPATCHES_PER_THREAD [STORE]
 * Launches empty kernels from four threads, each on a queue of its own, and prints the wall time
 * and the host's CPU time in ns. With LATER_RUNTIME set, each ring of the doorbell is for a batch.
 * The threads that simulate the GPUs do not count as the host. */
#include "workload.h"

#include "host/gpus.h"
#include "programs/later_runtime.h"
#include "support/check.h"
#include "support/clock.h"
#include "support/team.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

/* A thread waits after this many, as a solver does after each step. */
#define BATCH 100

static struct gpu_queue queues[LAUNCHING_THREADS];

/* The runtime's own wait spins at first, and that would drown what is measured. */
static void sleep_until_done(hsa_signal_t signal)
{
    const struct timespec pause = {.tv_nsec = 500000};
    while (hsa_signal_load_scacquire(signal) > 0)
        nanosleep(&pause, NULL);
}

static void launch_all(unsigned thread_index, const void *count)
{
    hsa_signal_t done = gpus_signal(0);
    for (uint64_t left = *(const uint64_t *)count; left-- > 0;) {
        if (left % BATCH) {
            LAUNCH(queues[thread_index], .kernel = STENCIL);
        } else {
            hsa_signal_store_relaxed(done, 1);
            LAUNCH(queues[thread_index], .kernel = PLAIN, .signal = done);
            sleep_until_done(done);
        }
    }
}

static void launch_batches(unsigned thread_index, const void *count)
{
    struct launch launches[BATCH];
    for (unsigned i = 0; i < BATCH; i++)
        launches[i] = (struct launch){.kernel = STENCIL};
    const hsa_signal_t done = launches[BATCH - 1].signal = gpus_signal(0);
    for (uint64_t left = *(const uint64_t *)count, size; left; left -= size) {
        size = left < BATCH ? left : BATCH;
        hsa_signal_store_relaxed(done, 1);
        gpus_launch(queues[thread_index], launches + BATCH - size, (unsigned)size);
        sleep_until_done(done);
    }
}

static uint64_t host_cpu_ns(void)
{
    uint64_t (*device_cpu_ns)(void) =
        (uint64_t(*)(void))dlsym(RTLD_DEFAULT, "simulated_gpu_cpu_ns");
    uint64_t device_ns = device_cpu_ns ? device_cpu_ns() : 0;
    return bench_cpu_ns() - device_ns;
}

int main(int argc, char **argv)
{
    if (argc < 2)
        bench_fail("this program is for bench-hsa to run");
    const uint64_t count = strtoull(argv[1], NULL, 10);
    gpus_open();
    if (gpus_count() == 0)
        bench_fail("there is no %s GPU", GPU_ARCHITECTURE);
    for (unsigned i = 0; i < LAUNCHING_THREADS; i++)
        queues[i] = gpus_queue(i % gpus_count(), DEFAULT_QUEUE_SLOTS);

    uint64_t wall_ns = bench_wall_ns();
    uint64_t cpu_ns = host_cpu_ns();
    tool_start(argv[2]);
    bench_team_run(LAUNCHING_THREADS, getenv(LATER_RUNTIME) ? launch_batches : launch_all, &count);
    tool_finish(count * LAUNCHING_THREADS);
    cpu_ns = host_cpu_ns() - cpu_ns;
    wall_ns = bench_wall_ns() - wall_ns;

    gpus_close();
    printf("%llu %llu\n", (unsigned long long)wall_ns, (unsigned long long)cpu_ns);
    return 0;
}
