/* The recorder's shared state, and the one lock over it.
 *
 * A tracee is one process of the tree. The main thread follows tracees and keeps time, the hub's
 * thread answers clients, and workers drain and write. Only workers may wait for the store.
 *
 * Lock order: the unwinder's, a part's, the tracer's. What is not marked is under the tracer's.
 */
#ifndef PROF_RECORDER_TRACER_H
#define PROF_RECORDER_TRACER_H

#include "base/map.h"
#include "base/perf_buffer.h"
#include "base/proc.h"
#include "capture/protocol.h"
#include "recorder/pool.h"
#include "recorder/recorder.h"
#include "session/sinks/sink.h"
#include "session/source.h"

/* A perf event that wakes the main thread. Zeroed, it is closed. */
struct prof_tracee_event {
    struct prof_perf_buffer buffer;
    int descriptor;
    uint64_t position;
};

struct prof_thread_creation {
    uint64_t time_ns;
    uint32_t child;
    const char *region;
    uint64_t correlation;
};

struct prof_tracee_thread {
    struct prof_work pass;
    struct prof_tracee *tracee;
    struct prof_tracee_thread *next;
    struct prof_tracee_thread **previous_next;
    uint64_t key; /* never reused, unlike an address or a tid */
    uint32_t id;
    uint32_t tid;
    uint32_t parent;
    char system_name[PROF_COMM_SIZE];
    char *name; /* what it calls itself */
    uint64_t start_ns;
    uint64_t end_ns; /* 0 while it lives */
    bool is_cut_off; /* it lived on when the recorder left */
    bool is_described;
    bool is_named; /* /proc has been asked, so notices tell of any other name */
    bool is_profs_own;

    uint64_t excluded_ns; /* since when it must not be sampled, or 0 */
    bool was_born_excluded;
    bool excludes_children;

    struct prof_tracee_event notices; /* of forks, execs, names, mappings and its end */
    struct prof_tracee_event samples; /* the position is the worker's */
    struct prof_list creations;       /* that no pass has taken yet */
    struct prof_shared_ring *shared;
    struct prof_mailbox *move; /* asks to move the ring */

    enum prof_urgency urgency; /* for the next pass */
    bool owes_flush;
    bool has_backlog;
    uint64_t flushed_head;
    uint64_t flushed_losses;

    struct prof_drain *drain; /* the worker's */
};

/* What a tracee runs, and with which settings. A child has its parent's until it is read anew. */
struct prof_identity {
    struct prof_bytes command;     /* words that each end in a NUL */
    struct prof_bytes environment; /* likewise; only variables that prof or a launcher may set */
    const struct prof_settings *settings; /* valid for ever */
    int32_t rank;
    bool is_under_launcher;
    bool is_left_out;
};

struct prof_tracee {
    struct prof_work upkeep;
    struct prof_tracee *next;
    struct prof_tracee **previous_next;
    uint32_t pid;
    uint32_t parent_pid;
    uint64_t start_time; /* as /proc has it */
    uint64_t start_ns;
    uint64_t end_ns; /* 0 while it lives */
    uint64_t last_exit_ns;
    int pidfd;        /* of a rank; 0 for none */
    int wait_status;  /* of a rank that has ended; else -1 */
    bool leads_rank;  /* a launcher has started it as a rank */
    bool is_replaced; /* another tracee stands for its process now */
    char name[PROF_COMM_SIZE];
    struct prof_identity identity;
    uint64_t exec_ns; /* of an exec that has ended its client, and has yet to be acted on */
    uint64_t missed_creations; /* that its part has yet to hear of */
    bool needs_identity;
    bool may_have_missed_threads;
    bool has_lost_notices;
    bool is_described;

    /* Until it has something to record, no worker sees it and it has no part. */
    bool is_engaged;
    struct prof_tracee_part *part;

    struct prof_tracee_thread *threads;
    struct prof_map living_by_tid;
    struct prof_map own_thread_ids;
    uint32_t last_thread_id;
    unsigned exclusion_scopes;

    const struct prof_sampling *sampling; /* NULL unless it is sampled */
    struct prof_bytes new_code;           /* mappings that the unwinder has yet to hear of */
    struct prof_source_status sampling_trouble;
    /* NULL unless they are sampled. Its store is sequentially consistent with workers' loads. */
    _Atomic(struct prof_tracee_counters *) counters;
    unsigned runtimes; /* those that it has loaded; see runtimes.h */

    /* If it is a client. */
    struct prof_link *link;
    uint64_t hello_ns;
    uint64_t flush_interval_ns; /* if the program has set one */
    struct prof_bytes inbox;    /* taken from the log */
    struct prof_list segments;
    struct prof_list spare_rings;

    uint64_t waiting_mailboxes; /* a bit for each that is answered after the flush */
    bool wants_sync;
    unsigned threads_to_flush;
    uint64_t next_flush_ns;
};

struct prof_tracer {
    pthread_mutex_t mutex;
    struct prof_recorder_opts opts;
    int epoll;
    int wake; /* an eventfd that has the main thread look at the state again */
    int descriptor_limit;
    bool has_notices;
    uint64_t pid_namespace;

    struct prof_tracee *tracees;
    struct prof_map living_by_pid;
    struct prof_map thread_by_key;
    uint64_t last_key;
    size_t sampled_threads;
    uint64_t next_tick_ns;

    bool command_has_ended;
    struct prof_command_end end;
    _Atomic bool root_has_part;
    _Atomic bool has_part;
    /* Events of tracees whose part could not be made. Another part tells of them. */
    _Atomic uint64_t unstored;
};

extern struct prof_tracer prof_tracer;

static inline void prof_tracer_lock(void)
{
    prof_lock(&prof_tracer.mutex);
}

static inline void prof_tracer_unlock(void)
{
    prof_unlock(&prof_tracer.mutex);
}

void prof_tracer_wake(void);

static inline struct prof_tracee *prof_tracee_find(uint32_t pid)
{
    return (struct prof_tracee *)(uintptr_t)prof_map_get(&prof_tracer.living_by_pid, pid);
}

static inline struct prof_tracee_thread *prof_tracee_find_thread(const struct prof_tracee *tracee,
                                                                 uint32_t tid)
{
    return (struct prof_tracee_thread *)(uintptr_t)prof_map_get(&tracee->living_by_tid, tid);
}

static inline bool prof_tracee_is_root(const struct prof_tracee *tracee)
{
    return tracee->pid == prof_tracer.opts.pid;
}

#endif
