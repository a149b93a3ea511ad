#include "base/allocator.h"

#include "base/clock.h"
#include "base/isolation.h"

#include <malloc.h>
#include <stdlib.h>
#include <time.h>

#define TIMEOUT (250 * PROF_MILLISECOND)
#define SLICE (10 * PROF_MILLISECOND)

enum {
    /* More than allocators keep in the caches of threads, which need no lock. */
    TRIAL_BYTES = 64 * 1024,
    PROBE_COUNT = 2
};

/* mallinfo() under a name that is not deprecated: its figures, which overflow, are not used. It is
 * weak, or a static program with an allocator of its own would get glibc's as well. */
__attribute__((weak, visibility("default"))) struct mallinfo
prof_visit_arenas(void) __asm__("mallinfo");

/* The requests are static, since one that hangs outlives its caller. There is one for each thread,
 * as either may be busy. */
static struct probe {
    struct prof_request request;
    _Atomic clockid_t cpu_clock; /* of its thread; 0 until malloc has answered it */
} probes[PROBE_COUNT];

/* In a program with an allocator of its own, mallinfo() is the first use of glibc's, whose set-up
 * crashes if two threads come at once. */
static pthread_mutex_t visit_mutex = PTHREAD_MUTEX_INITIALIZER;

static void try_allocator(void *argument)
{
    struct probe *probe = argument;
    void *volatile block = malloc(TRIAL_BYTES);
    free(block);
    clockid_t cpu_clock = 0;
    pthread_getcpuclockid(pthread_self(), &cpu_clock);
    atomic_store(&probe->cpu_clock, cpu_clock);
    /* That malloc() locked only this thread's arena. glibc's mallinfo() takes the lock of each in
     * turn. */
    pthread_mutex_lock(&visit_mutex);
    if (prof_visit_arenas)
        prof_visit_arenas();
    pthread_mutex_unlock(&visit_mutex);
}

/* Whether it is under way. */
static bool launch(struct probe *probe, struct prof_request_queue *queue)
{
    if (probe->request.run && !prof_request_is_done(&probe->request))
        return true;
    probe->request = (struct prof_request){.run = try_allocator, .argument = probe};
    atomic_store(&probe->cpu_clock, 0);
    if (!prof_requests_post(queue, &probe->request))
        probe->request.run = NULL;
    return probe->request.run != NULL;
}

static uint64_t cpu_time_of_probes(void)
{
    uint64_t total_ns = 0;
    for (struct probe *probe = probes; probe < probes + PROBE_COUNT; probe++) {
        clockid_t cpu_clock = atomic_load(&probe->cpu_clock);
        total_ns += cpu_clock ? prof_read_clock(cpu_clock) : 0;
    }
    return total_ns;
}

bool prof_allocator_is_locked(struct prof_request *awaited)
{
    if (!launch(&probes[0], prof_isolated_queue()) || !launch(&probes[1], prof_unisolated_queue()))
        return false;
    /* Going through the arenas of a large heap takes long too, but it takes CPU time. */
    uint64_t cpu_ns = 0;
    for (uint64_t idle_ns = 0; idle_ns < TIMEOUT;) {
        if (prof_request_await(&probes[0].request, SLICE) ||
            prof_request_is_done(&probes[1].request) || (awaited && prof_request_is_done(awaited)))
            return false;
        uint64_t latest_ns = cpu_time_of_probes();
        idle_ns = latest_ns == cpu_ns ? idle_ns + SLICE : 0;
        cpu_ns = latest_ns;
    }
    return true;
}

void prof_allocator_forget(void)
{
    pthread_mutex_init(&visit_mutex, NULL);
    for (struct probe *probe = probes; probe < probes + PROBE_COUNT; probe++)
        *probe = (struct probe){0};
}
