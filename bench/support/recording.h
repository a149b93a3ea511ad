/* Cases that record empty regions in a lossless session. */
#ifndef BENCH_RECORDING_H
#define BENCH_RECORDING_H

#include "support/rounds.h"
#include "support/team.h"

#include <prof/session.h>

/* Each records as many regions as the uint64_t at `count` says. */
void bench_literal_regions(unsigned thread_index, const void *count);
void bench_run_time_regions(unsigned thread_index, const void *count);

typedef struct bench_recording {
    bench_work *loop;
    uint32_t session_flags;
    bool to_callback; /* to a callback that counts, in place of the store */
} bench_recording;

/* Wall time is the recording threads' mean. CPU time is the whole process's, from before the
 * session is created until it is destroyed, and so includes the final flush. */
bench_case bench_recording_case(const char *name, const bench_recording *recording,
                                unsigned threads, uint64_t regions);

/* Creates and starts a session. `store` and `callback` may each be NULL. */
prof_session *bench_session_start(const char *store, uint32_t flags, prof_callback *callback,
                                  void *user);

/* Stops and destroys it. */
void bench_session_finish(prof_session *session);

#endif
