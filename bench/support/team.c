#include "support/team.h"

#include "support/check.h"
#include "support/clock.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef struct member {
    pthread_t thread;
    pthread_barrier_t *barrier;
    bench_work *work;
    const void *context;
    unsigned index;
    uint64_t start_ns;
    uint64_t end_ns;
} member;

static void *run_member(void *argument)
{
    member *self = argument;
    pthread_barrier_wait(self->barrier);
    self->start_ns = bench_wall_ns();
    self->work(self->index, self->context);
    self->end_ns = bench_wall_ns();
    pthread_barrier_wait(self->barrier);
    return NULL;
}

static bench_team_times sum_up(const member *members, unsigned count)
{
    uint64_t first_start = UINT64_MAX;
    uint64_t last_end = 0;
    uint64_t total = 0;
    for (unsigned i = 0; i < count; i++) {
        if (members[i].start_ns < first_start)
            first_start = members[i].start_ns;
        if (members[i].end_ns > last_end)
            last_end = members[i].end_ns;
        total += members[i].end_ns - members[i].start_ns;
    }
    return (bench_team_times){.mean_ns = (double)total / count,
                              .span_ns = (double)(last_end - first_start)};
}

bench_team_times bench_team_run(unsigned threads, bench_work *work, const void *context)
{
    pthread_barrier_t barrier;
    member *members = calloc(threads, sizeof *members);
    if (!members || pthread_barrier_init(&barrier, NULL, threads) != 0)
        bench_fail("cannot set up %u threads", threads);

    for (unsigned i = 0; i < threads; i++) {
        members[i] = (member){.barrier = &barrier, .work = work, .context = context, .index = i};
        int error = pthread_create(&members[i].thread, NULL, run_member, &members[i]);
        if (error)
            bench_fail("starting a thread: %s", strerror(error));
    }
    for (unsigned i = 0; i < threads; i++)
        pthread_join(members[i].thread, NULL);

    bench_team_times times = sum_up(members, threads);
    pthread_barrier_destroy(&barrier);
    free(members);
    return times;
}
