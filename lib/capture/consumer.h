/* The contract between recording threads and the consumer of their rings in this process. Under
 * `prof run`, a recorder outside it reads the same rings; see client.h. */
#ifndef PROF_CAPTURE_CONSUMER_H
#define PROF_CAPTURE_CONSUMER_H

#include "capture/emit.h"
#include "capture/thread.h"

#include <prof/record.h>

/* The bits of prof_inline_enabled. The first two send a first annotation to the library. */
enum {
    PROF_ENABLED_FOR_TOOLS = 1,
    PROF_ENABLED_TO_CONNECT = 2,
    PROF_ENABLED_FOR_SESSIONS = 4,
    PROF_ENABLED_FOR_RECORDER = 8,
    PROF_ENABLED_TO_RECORD = PROF_ENABLED_FOR_SESSIONS | PROF_ENABLED_FOR_RECORDER
};

#define PROF_MAX_OBSERVERS 4

/* Set by the consumer, read by recording threads off their fast path. */
struct prof_capture_control {
    _Atomic(const struct prof_consumer *) consumer;
    /* Grows when threads should call the consumer's place_ring() again. */
    _Atomic uint32_t generation;
    /* Grows when recording resumes: the nesting from before means nothing then. */
    _Atomic uint32_t epoch;
    /* How long to wait for room while nothing moves. 0: drop at once. */
    _Atomic uint64_t longest_wait_ns;
    /* Grows when a slow consumer shows that it is alive. */
    _Atomic uint64_t progress;
    _Atomic uint32_t starts;
    _Atomic uint32_t context_users;
    _Atomic int observer_count;
    _Atomic(const struct prof_region_observer *) observers[PROF_MAX_OBSERVERS];
    _Atomic bool journals_names;
    /* Of threads that could not be given a state or a ring. */
    struct prof_loss_counts stray_losses;
};

extern struct prof_capture_control prof_capture;

void prof_capture_enable(uint32_t bit, bool on);

static inline bool prof_capture_is_enabled(uint32_t bits)
{
    /* Acquire pairs with the release in prof_capture_enable(): the clock and the control are set.
     */
    return __atomic_load_n(&prof_inline_enabled, __ATOMIC_ACQUIRE) & bits;
}

/* After a change of generation: makes the thread's next event notice it. */
void prof_capture_interrupt(struct prof_thread *thread);

/* Lets the thread reuse the slots before `position`. */
void prof_capture_release(struct prof_thread *thread, uint64_t position);

/* What a recording thread asks of the consumer. */
struct prof_consumer {
    void (*start_tools)(void);
    /* Connects to the recorder of `prof run`, if there is one and that has not been tried. */
    void (*connect)(void);
    /* Before the process's first thread state exists. */
    void (*prepare)(void);
    /* Gives the thread a ring, or moves it to where it now belongs. False if it has none. */
    bool (*place_ring)(struct prof_thread *thread);
    /* Asks for the ring to be drained. Unless `may_wait`, false if that cannot be done at once. */
    bool (*notice)(struct prof_thread *thread, bool may_wait);
    /* While no session listens, passes over what the thread has written for the recorder alone. */
    void (*skip)(struct prof_thread *thread);
    /* Takes over the state of a thread that has a ring and is exiting. */
    void (*thread_exits)(struct prof_thread *thread);
    /* Describes the thread, which has a ring, to the sessions that do not know it yet. */
    void (*announce)(struct prof_thread *thread);
    /* Starts a new generation, and interrupts every thread. */
    void (*interrupt_all)(void);
    /* Takes over `name`. */
    void (*rename)(struct prof_thread *thread, char *name);
    /* The record has interned names. False if out of memory. */
    bool (*describe)(const prof_record *record);
    /* Makes all names so far survive a kill. */
    void (*journal_names)(void);
};

/* NULL until api/recorder.c has joined the layers. Annotations are ignored until then. */
static inline const struct prof_consumer *prof_consumer(void)
{
    /* Relaxed: the table is constant. */
    return atomic_load_explicit(&prof_capture.consumer, memory_order_relaxed);
}

#endif
