/* Sessions and buffers as most tests want them. */
#ifndef TESTS_SUPPORT_LISTENER_H
#define TESTS_SUPPORT_LISTENER_H

#include "gate.h"
#include "tally.h"
#include "trace.h"

#include <prof/prof.h>
#include <stdatomic.h>

/** Options with their size set, as in SESSION_OPTS(.store = path). */
#define SESSION_OPTS(...) (&(prof_session_opts){.size = sizeof(prof_session_opts), __VA_ARGS__})
#define BUFFER_OPTS(...) (&(prof_buffer_opts){.size = sizeof(prof_buffer_opts), __VA_ARGS__})
#define QUERY(...) (&(prof_query){.size = sizeof(prof_query), __VA_ARGS__})
#define ANNOTATION(...) (&(prof_annotation){.size = sizeof(prof_annotation), __VA_ARGS__})

enum {
    SMALLEST_CAPACITY = 4096,
    /** Enough regions to fill a thread's ring of 1 MiB more than twice. */
    RING_FILLING_REGIONS = 80000,
    /** How long to watch for something that must not happen: twice the default flush interval. */
    QUIET_MS = 400
};

/** A buffer, and what its callback has seen. It lasts until exit. */
struct listener {
    prof_session *session;
    prof_buffer *buffer;
    struct trace *trace; /**< NULL if it only counts */
    struct gate gate;    /**< every call passes it first; open unless the test closes it */
    /** Runs in every call, after the gate. Set it before the session starts. */
    prof_callback *hook;
    void *hook_user;
    atomic_uint_fast64_t events;
    atomic_uint calls;
    atomic_bool running;
    pthread_mutex_t tally_lock;
    struct tally tally;
};

/** A stopped session. `opts` may be NULL. */
prof_session *create_session(const prof_session_opts *opts);

/** Adds a buffer that keeps its records, or one that only counts them. `opts` may be NULL. */
struct listener *add_listener(prof_session *session, const prof_buffer_opts *opts);
struct listener *add_counter(prof_session *session, const prof_buffer_opts *opts);

/** A started session with these settings and no store, and its one listener. */
struct listener *listen_with(const char *settings, const prof_buffer_opts *opts);

struct tally listener_tally(struct listener *listener);
prof_stats listener_stats(struct listener *listener);
prof_stats session_stats(prof_session *session);

/** A session with a store and a listener. */
struct recording {
    prof_session *session;
    struct listener *listener;
    const char *store;
};

struct recording recording_start(void);

/** Destroys the session, checks that the callback and the store got the same events and losses
 *  and that nothing was dropped, and returns the callback's records. */
struct trace *recording_finish(struct recording recording);
void assert_stored_as_heard(struct recording recording);

/** A recorded time lies between two readings of the clock, but for the error of conversion. */
void assert_between(uint64_t before_ns, uint64_t recorded_ns, uint64_t after_ns);

/** Records empty regions named "work" on the calling thread. */
void record_work(uint64_t count);

/** A thread function that records the mark named by its argument. */
void *mark_on_thread(void *name);

#endif
