/* A buffer as a sink: it copies records into blocks, and queues full blocks on its callback
 * thread. */
#ifndef PROF_SESSION_SINKS_BUFFER_H
#define PROF_SESSION_SINKS_BUFFER_H

#include "session/engine/backpressure.h"
#include "session/sinks/callback_thread.h"
#include "session/sinks/filter.h"
#include "session/sinks/postponed.h"
#include "session/sinks/sink.h"

struct prof_buffer_state {
    /* Fixed. */
    struct prof_sink sink;
    struct prof_session_state *session;
    uint64_t handle;
    const void *owner;
    struct prof_callback_runner *runner;
    prof_callback *callback;
    void *user;
    size_t capacity;
    size_t watermark;
    uint64_t timeout_ns;
    struct prof_buffer_filter filter;

    /* Under the runner's lock. */
    struct prof_block *filling;
    struct prof_block *spare;
    size_t spare_bytes;
    size_t held_bytes;   /* filling or queued */
    size_t excess_bytes; /* of descriptions and losses, taken since there was last room */
    struct prof_postponed postponed;
    uint64_t blocks_queued;
    uint64_t blocks_finished;
    uint64_t batches_with_events;
    uint64_t unreported_drops;
    uint64_t stalled_at; /* one more than the runner's count of batches when we gave up */
    uint64_t warned_at;  /* the `stalled_at` of the last warning */
    struct prof_stall_timer stall_timer;
    bool is_overfull; /* it has taken events without room */
    bool must_shed;   /* and these have waited out the timeout */
    bool is_due;      /* publish when the queue has emptied */
    bool is_orphan;   /* destroyed during its callback; the runner frees it */
    bool is_muted;
    prof_stats stats;
};

/* `opts` is in this version's layout. Fails with a message. */
int prof_buffer_state_create(const prof_buffer_opts *opts, uint64_t timeout_ns,
                             struct prof_buffer_state **result);

/* NULL if the sink is no buffer. */
struct prof_buffer_state *prof_sink_as_buffer(struct prof_sink *sink);

/* No callback starts after this, and one that runs is waited for, up to the timeout. */
void prof_buffer_mute(struct prof_buffer_state *buffer);

bool prof_buffer_is_idle(struct prof_buffer_state *buffer);
prof_stats prof_buffer_state_stats(struct prof_buffer_state *buffer);

/* On the runner, with its lock, which it lets go of during the callback. */
void prof_buffer_deliver(struct prof_block *block);

#endif
