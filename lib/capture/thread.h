/* What the recorder keeps for each thread of the host, and the guard around calls that use it. */
#ifndef PROF_CAPTURE_THREAD_H
#define PROF_CAPTURE_THREAD_H

#include "base/sync.h"
#include "capture/protocol.h"
#include "capture/shadow.h"
#include "model/site_cache.h"
#include "model/slots.h"

/* The padding keeps its two writers on separate cache lines. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding) */
struct prof_thread {
    /* Shared with the consumer. It sets the first three, on this thread and under its lock. */
    struct prof_ring *ring; /* NULL until the first event */
    struct prof_feed *feed;
    char *name;
    struct prof_shared_ring *shared; /* the recorder's side of the ring, if it has one */
    prof_inline_ring *producer;
    uint32_t id;
    uint32_t tid;
    uint64_t start_ns;
    _Atomic uint32_t parent;
    _Atomic bool is_proxy; /* it has only emitted records for others, and is not described */
    _Atomic uint64_t correlation;
    _Atomic uint64_t epoch_position; /* its head when recording last resumed */
    struct prof_loss_counts losses;
    _Alignas(64) _Atomic uint64_t tail; /* slots before this may be overwritten */
    struct prof_event room;

    /* The thread's own. */
    _Alignas(64) uint32_t generation;
    uint32_t epoch;
    uint32_t attach_backoff;
    uint32_t announced_start;
    bool exit_was_put_off;
    bool has_gap;
    struct prof_slot_gap gap;
    uint64_t next_notice; /* the position at which to call the consumer */
    uint64_t gave_up_at;  /* one more than the tail that it waited for in vain */
    struct prof_bytes correlations;
    uint64_t unkept_correlations;
    struct prof_range_block *ranges;
    struct prof_bytes scratch;
    struct prof_bytes imported_args;
    struct prof_shadow shadow;
    struct prof_site_cache site_cache;
};

extern PROF_THREAD_LOCAL struct prof_thread *prof_this_thread;

/* The names of this process. */
extern struct prof_names prof_process_names;

struct prof_call {
    struct prof_thread *thread; /* NULL if there was no memory for it */
    int saved_errno;
};

/* False if the call must be ignored: on our own threads, and when it comes from within prof, as
 * through a signal handler or an instrumented malloc. Unless `always`, this starts the tools, and
 * is also false when nothing is recording. After true, prof_capture_leave() must follow. */
bool prof_capture_enter(struct prof_call *call, bool always);
/* The same for emitting a source's records, which our own threads may do too. */
bool prof_capture_enter_as_proxy(struct prof_call *call);
void prof_capture_leave(const struct prof_call *call);

/* Has the thread write to `ring` from its head on. */
void prof_thread_use_ring(struct prof_thread *thread, struct prof_ring *ring);

/* The oldest position that a consumer has yet to read. */
uint64_t prof_thread_tail(const struct prof_thread *thread);

void prof_thread_destroy(struct prof_thread *thread);

/* Before the process records anything, so that a child that is made without the fork handlers, as
 * by _Fork(), can tell that it is one. */
void prof_capture_claim_process(void);

/* Around fork, so that other libraries' handlers cannot record while we hold our locks. */
void prof_capture_before_fork(void);
void prof_capture_after_fork(bool in_child);

#endif
