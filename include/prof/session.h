/* Sessions, their buffers, and the threads that run the buffers' callbacks.
 *
 * A started session receives what every thread records, and passes it to its store and to each
 * of its buffers. Any number may run at once. One that still runs at exit is stopped then, also
 * if exit() is called from a signal handler. A session takes none of the program's descriptors.
 *
 * Handles are never reused: a call on a destroyed one returns -EBADF. In the child of a fork,
 * inherited sessions are off: stop, flush and destroy do nothing and succeed, and the rest return
 * -EBADF. The child may create sessions of its own.
 */
#ifndef PROF_SESSION_H
#define PROF_SESSION_H

#include <prof/record.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct prof_session prof_session;
typedef struct prof_buffer prof_buffer;
typedef struct prof_callback_thread prof_callback_thread;

/** What happens when a buffer or the store is behind. */
enum prof_policy {
    PROF_POLICY_LOSSLESS = 0, /**< recording threads wait; other buffers and stores do not */
    PROF_POLICY_DROP = 1      /**< events are dropped and counted */
};

/** How a process's data lies on disk. Readers take either. */
enum prof_layout {
    PROF_LAYOUT_AUTO = 0, /**< LMDB where it is built in and safe, else the log */
    PROF_LAYOUT_LMDB = 1,
    PROF_LAYOUT_LOG = 2 /**< an append-only file, which needs neither mmap nor locks */
};

enum prof_session_flag {
    /** Keep the threads' rings in files of the store, so that a kill loses no finished event.
     *  One started session at a time may have this. */
    PROF_SESSION_CRASH_SAFE = 1,
    /** Store totals by call path (prof_summary) in place of events. */
    PROF_SESSION_SUMMARY = 2
};

#define PROF_NEVER UINT32_MAX

/** A field left zero takes its value from `settings`, else from its PROF_* environment variable,
 *  else the default. */
typedef struct prof_session_opts {
    size_t size;
    const char *store;          /**< a directory, created if need be; NULL for none */
    uint32_t flags;             /**< enum prof_session_flag */
    uint32_t store_policy;      /**< enum prof_policy */
    uint32_t store_layout;      /**< enum prof_layout */
    uint32_t flush_interval_ms; /**< default 200; PROF_NEVER turns periodic flushing off */
    /** How long to wait for a callback or disk that makes no progress, before its events are
     *  dropped and counted. Default 10000; PROF_NEVER waits for ever. */
    uint32_t timeout_ms;
    uint32_t reserved;
    uint64_t disk_budget; /**< bytes for this process, at least 1 MiB; the oldest events make way */
    const char *settings; /**< by name, as in "flush-interval = 50 ms; disk-budget = 2 GiB" */
} prof_session_opts;

/** Creates a stopped session, and its store. `opts` may be NULL. */
PROF_API int prof_session_create(const prof_session_opts *opts, prof_session **session);

/** Starts or restarts. Starting a started session does nothing. -EBUSY from a callback while
 *  the session is still stopping, and for a second crash-safe session. */
PROF_API int prof_session_start(prof_session *session);

/** Waits until everything that any thread finished recording before this call has been delivered
 *  to the callbacks and is on the disk, where it survives a power cut. Returns the store's error if
 *  a write or sync has failed, -ENOENT if the store was deleted, -ETIMEDOUT after the timeout, and
 *  -EDEADLK at once from a callback. */
PROF_API int prof_session_flush(prof_session *session);

/** Flushes every started session of the process, for code that is about to end it without exit().
 *  Returns the first error. */
PROF_API int prof_flush_all(void);

/** Stops, delivers the regions and ranges that are still open, flushes, and marks the store
 *  complete. The session is stopped even if this fails as flush does. From a callback it returns
 *  at once: later annotations are left out, and the rest follows. Stopping a stopped session only
 *  flushes. */
PROF_API int prof_session_stop(prof_session *session);

/** Stops, then frees the session and its buffers, and returns what stopping did. No callback of
 *  theirs starts afterwards. From a callback it does nothing and returns -EBUSY. NULL is fine. */
PROF_API int prof_session_destroy(prof_session *session);

/** Keeps the events of a time window, past or future, from being replaced under the disk budget.
 *  Pinned events may fill half the budget; then, and past 1024 pins, this returns -ENOSPC. */
PROF_API int prof_session_pin(prof_session *session, uint64_t from_ns, uint64_t to_ns);

/** Events since creation; exact after a flush or stop. */
typedef struct prof_stats {
    size_t size;
    uint64_t delivered;
    uint64_t dropped;
    uint64_t extra_ends;
    uint64_t missing_ends;
    uint64_t truncated;
} prof_stats;

/** What reached the session's store, and what did not. -ENOENT if it has none. */
PROF_API int prof_session_stats(prof_session *session, prof_stats *stats);

/** Runs on a callback thread, and never concurrently with itself for one buffer. */
typedef void prof_callback(const prof_batch *batch, void *user);

typedef struct prof_buffer_opts {
    size_t size;
    prof_callback *callback; /**< required */
    void *user;
    /** Bytes that may wait for the callback, 4 KiB to 4 GiB. Default 1 MiB. */
    size_t capacity;
    /** A batch is handed over once it holds this many bytes, and at every flush.
     *  Default: a quarter of the capacity. */
    size_t watermark;
    prof_callback_thread *thread; /**< NULL: the default thread, shared by all such buffers */
    uint32_t policy;              /**< enum prof_policy */
    uint32_t reserved;

    /* A record must pass all three filters. Zero passes everything. Categories and agents
     * filter events only, and an event that has none does not pass. Losses of events that
     * would not have passed are left out, unless `kinds` names no kind of event. */
    uint64_t kinds; /**< PROF_KIND_BIT()s */
    const char *const *categories;
    size_t category_count;
    const uint32_t *agents;
    size_t agent_count;
} prof_buffer_opts;

/** Adds a buffer to a stopped session (-EBUSY otherwise). `buffer` may be NULL. */
PROF_API int prof_buffer_create(prof_session *session, const prof_buffer_opts *opts,
                                prof_buffer **buffer);

/** -EBUSY while its session is started, or its callback runs or has batches to come.
 *  NULL is fine. */
PROF_API int prof_buffer_destroy(prof_buffer *buffer);

/** What reached the buffer's callback, and what passed its filters but did not. */
PROF_API int prof_buffer_stats(prof_buffer *buffer, prof_stats *stats);

/** Adds a thread to the pool, for prof_buffer_opts.thread. Its buffers' callbacks run one at a
 *  time. It blocks all asynchronous signals, and has the program's descriptors. */
PROF_API int prof_callback_thread_create(prof_callback_thread **thread);

/** -EBUSY while a buffer is assigned to it. NULL is fine. */
PROF_API int prof_callback_thread_destroy(prof_callback_thread *thread);

#ifdef __cplusplus
}
#endif

#endif
