#include "support/recording.h"

#include "support/check.h"
#include "support/clock.h"
#include "support/readback.h"
#include "support/scratch.h"

#include <prof/annotate.h>
#include <stdio.h>

void bench_literal_regions(unsigned thread_index, const void *count)
{
    (void)thread_index;
    for (uint64_t left = *(const uint64_t *)count; left > 0; left--) {
        PROF_BEGIN("solve");
        PROF_END();
    }
}

void bench_run_time_regions(unsigned thread_index, const void *count)
{
    /* In writable memory, so the library cannot take the same address for the same name. */
    char name[32];
    snprintf(name, sizeof name, "smooth_level_%03u", thread_index);
    for (uint64_t left = *(const uint64_t *)count; left > 0; left--) {
        prof_begin(name);
        prof_end();
    }
}

prof_session *bench_session_start(const char *store, uint32_t flags, prof_callback *callback,
                                  void *user)
{
    prof_session *session = NULL;
    prof_session_opts opts = {.size = sizeof opts, .store = store, .flags = flags};
    bench_check_prof(prof_session_create(&opts, &session), "creating a session");
    if (callback) {
        prof_buffer_opts buffer = {.size = sizeof buffer, .callback = callback, .user = user};
        bench_check_prof(prof_buffer_create(session, &buffer, NULL), "creating a buffer");
    }
    bench_check_prof(prof_session_start(session), "starting the session");
    return session;
}

void bench_session_finish(prof_session *session)
{
    bench_check_prof(prof_session_destroy(session), "stopping the session");
}

static void count_regions(const prof_batch *batch, void *total)
{
    uint64_t regions = 0;
    PROF_BATCH_FOREACH (record, batch)
        regions += record->kind == PROF_KIND_REGION;
    *(uint64_t *)total += regions;
}

static bench_sample run_recording(const bench_case *self)
{
    const bench_recording *recording = self->variant;
    const uint64_t regions = self->events * self->threads;
    const uint32_t flags = recording->session_flags;
    bench_path store = bench_path_join(bench_scratch(), "run.prof");
    uint64_t delivered = 0;

    uint64_t cpu_start = bench_cpu_ns();
    prof_session *session = recording->to_callback
                                ? bench_session_start(NULL, flags, count_regions, &delivered)
                                : bench_session_start(store.text, flags, NULL, NULL);
    bench_team_times times = bench_team_run(self->threads, recording->loop, &self->events);
    bench_session_finish(session);
    bench_sample sample = {.wall_ns = times.mean_ns / (double)self->events,
                           .cpu_ns = (double)(bench_cpu_ns() - cpu_start) / (double)regions};

    if (recording->to_callback) {
        bench_check_count("regions given to the callback", delivered, regions);
    } else {
        bench_store_expect(store.text, flags, (bench_counts){.regions = regions});
        sample.bytes = (double)bench_bytes_under(store.text) / (double)regions;
    }
    return sample;
}

bench_case bench_recording_case(const char *name, const bench_recording *recording,
                                unsigned threads, uint64_t regions)
{
    bench_case made = {
        .run = run_recording, .variant = recording, .events = regions, .threads = threads};
    snprintf(made.name, sizeof made.name, "%s", name);
    return made;
}
