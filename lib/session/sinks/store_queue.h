/* A session's part of the store, behind a queue and a thread, so that no worker waits for a write.
 * A part of another process has no thread of its own, and is written by those of store_pool.h. */
#ifndef PROF_SESSION_SINKS_STORE_QUEUE_H
#define PROF_SESSION_SINKS_STORE_QUEUE_H

#include "base/sync.h"
#include "session/engine/backpressure.h"
#include "session/sinks/store_pool.h"
#include "store/write/part_writer.h"
#include "store/write/summary.h"

struct prof_store_queue {
    /* Fixed. */
    uint64_t timeout_ns;
    bool is_summary;
    bool is_crash_safe;
    pthread_t thread;
    struct prof_store_job job; /* in place of the thread, if it has a function */

    pthread_mutex_t mutex;
    struct prof_event work;
    struct prof_event progressed;
    const struct prof_part_opts *opts; /* until the thread has tried to create the part */
    struct prof_frame *frames;
    struct prof_frame **frames_end;
    size_t queued_bytes; /* including those being written */
    struct prof_chunk descriptions;
    /* Where the size is bounded, threads and metadata past the allowance go in evictable frames. */
    struct prof_chunk late_descriptions;
    uint64_t description_allowance;
    struct prof_list pins;
    bool pins_are_full;
    bool is_running;
    uint64_t end_ns;       /* when it stopped running, if that is not now */
    bool is_posted;        /* its job is waiting or running */
    uint64_t requested_ns; /* when that was last posted */
    bool is_ending;
    bool is_abandoned; /* its thread was stuck at the end, and frees it */
    bool discards;
    bool wants_sync;
    bool wants_summary;
    uint64_t requested; /* rounds of writing that have been asked for, and that are done */
    uint64_t finished;
    uint64_t rounds;
    uint64_t stalled_at; /* one more than the round that timed out */
    uint64_t warned_at;  /* the `stalled_at` of the last warning */
    struct prof_stall_timer stall_timer;
    int error;
    prof_stats stats;
    uint64_t unframed_drops; /* that no frame could be made for; the status takes them */
    uint64_t summarised;     /* the sum of the stats when a summary was last asked for */

    /* Its own lock, since workers hold it for long. It comes after the queue's. */
    pthread_mutex_t summary_mutex;
    struct prof_summary_table summary;

    struct prof_part_writer part; /* the thread's; `directory` and then `message` stay fixed */
};

/* Fails with a message. */
int prof_store_queue_create(const struct prof_part_opts *opts, uint64_t timeout_ns,
                            struct prof_store_queue **result);
void prof_store_queue_destroy(struct prof_store_queue *queue, bool discard);

enum prof_when_full {
    PROF_WHEN_FULL_WAIT,
    PROF_WHEN_FULL_OVERFILL, /* take it, until the disk has timed out */
    PROF_WHEN_FULL_DROP,
    PROF_WHEN_FULL_STRETCH, /* take up to twice the limit, then drop */
    PROF_WHEN_FULL_TAKE /* the same as overfilling, but past the timeout up to four times the limit
                         */
};

/* Returns 0 if it has taken the frame, or the prof_loss_cause. */
uint32_t prof_store_queue_push(struct prof_store_queue *queue, struct prof_frame *frame,
                               enum prof_when_full when_full);

/* Whether it is at its limit, and the disk has not timed out yet. */
bool prof_store_queue_is_full(struct prof_store_queue *queue);

/* Under the queue's lock: asks for a round of writing, and returns its number. */
uint64_t prof_store_queue_request(struct prof_store_queue *queue);

/* Under the queue's lock. Without a thread, the status shows life only if this is called often. */
void prof_store_queue_beat(struct prof_store_queue *queue);

/* Waits until all so far is written and, if `durably`, synced. Fails with a message. */
int prof_store_queue_wait(struct prof_store_queue *queue, bool durably);

#endif
