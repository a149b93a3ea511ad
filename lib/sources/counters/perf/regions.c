#include "sources/counters/perf/regions.h"

#include "base/bytes.h"
#include "base/sanitizers.h"
#include "sources/counters/perf/thread_events.h"
#include "sources/counters/problems.h"

#include <prof/annotate.h>

#include <errno.h>
#include <stdlib.h>

enum {
    MAX_DEPTH = 4096
};

struct thread {
    struct thread *next;
    /* Held by the thread while it measures, and by another that closes its files. Nobody waits. */
    atomic_flag is_held;
    uint32_t generation; /* of the set of events that the rest is for; 0 for none */
    struct prof_thread_events events;
    struct prof_bytes starts; /* for each open region, the counts at its start */
    uint64_t unmeasured;      /* open regions inside the innermost one that has a start */
};

static pthread_mutex_t changing = PTHREAD_MUTEX_INITIALIZER;
static unsigned users[PROF_PERF_EVENT_COUNT];
static bool has_exit_key;
static pthread_key_t exit_key;

static _Atomic uint32_t wanted_events;
static _Atomic uint32_t generation;
static _Atomic bool has_warned;

static pthread_mutex_t listing = PTHREAD_MUTEX_INITIALIZER;
static struct thread *threads;

static PROF_THREAD_LOCAL struct thread *this_thread;
/* Set while measuring, since the host's malloc or logger may have regions too, and from the
 * thread's exit on. */
static PROF_THREAD_LOCAL bool is_off_limits;

static void close_files(struct thread *thread)
{
    prof_thread_events_close(&thread->events);
    prof_bytes_clear(&thread->starts);
    thread->unmeasured = 0;
    thread->generation = 0;
}

static void end_thread(void *opaque)
{
    struct thread *thread = opaque;
    prof_sanitizer_enter_unordered();
    is_off_limits = true;
    this_thread = NULL;
    prof_lock(&listing);
    struct thread **link = &threads;
    while (*link != thread)
        link = &(*link)->next;
    *link = thread->next;
    prof_unlock(&listing);
    close_files(thread);
    prof_bytes_free(&thread->starts);
    free(thread);
    prof_sanitizer_leave_unordered();
}

static struct thread *add_thread(void)
{
    struct thread *thread = calloc(1, sizeof *thread);
    if (!thread || pthread_setspecific(exit_key, thread) != 0) {
        free(thread);
        return NULL;
    }
    prof_lock(&listing);
    thread->next = threads;
    threads = thread;
    prof_unlock(&listing);
    return thread;
}

static void warn_once(size_t event, int error)
{
    if (atomic_exchange(&has_warned, true))
        return;
    struct prof_obstacle refusal = prof_perf_explain(event, error);
    struct prof_source_status status = {.state = PROF_SOURCE_AVAILABLE};
    /* Each event could be opened alone, so EINVAL means that the group is too big.
     */
    if (error == -EINVAL)
        refusal.reason = "the CPU cannot count them all at once";
    prof_counter_problem(&status, "a thread has no region-counters", refusal.reason,
                         refusal.remedy ? refusal.remedy : "choose fewer counters");
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    prof_source_report("counters", &status);
    pthread_setcancelstate(cancel_state, NULL);
}

static void open_files(struct thread *thread)
{
    int error = prof_thread_events_open(&thread->events, atomic_load(&wanted_events));
    if (error)
        warn_once(thread->events.events[0], error);
}

static size_t start_size(const struct thread *thread)
{
    return thread->events.count * sizeof(struct prof_perf_count);
}

static bool push_start(struct thread *thread)
{
    size_t size = start_size(thread);
    if (thread->unmeasured || thread->starts.size >= MAX_DEPTH * size)
        return false;
    void *start = prof_bytes_room(&thread->starts, size);
    if (!start || !prof_thread_events_read(&thread->events, start))
        return false;
    thread->starts.size += size;
    return true;
}

static void measure_begin(struct thread *thread, uint32_t inner)
{
    (void)inner;
    uint32_t current = atomic_load(&generation);
    if (thread->generation != current) {
        close_files(thread);
        open_files(thread);
        thread->generation = current;
    }
    if (!push_start(thread))
        thread->unmeasured++;
}

static void measure_end(struct thread *thread, uint32_t inner)
{
    if (thread->generation != atomic_load(&generation))
        close_files(thread);
    if (thread->unmeasured > inner) {
        thread->unmeasured--;
        return;
    }
    size_t above = (inner - thread->unmeasured) * start_size(thread);
    /* The region began before counting did. */
    if (thread->starts.size <= above)
        return;
    /* Only the innermost region takes arguments, so an outer one goes without its counts. */
    if (inner) {
        prof_bytes_remove(&thread->starts, thread->starts.size - above, start_size(thread));
        return;
    }
    thread->starts.size -= start_size(thread);
    const struct prof_perf_count *start = (void *)(thread->starts.data + thread->starts.size);
    struct prof_perf_count end[PROF_PERF_EVENT_COUNT];
    if (!prof_thread_events_read(&thread->events, end))
        return;
    for (size_t i = 0; i < thread->events.count; i++) {
        uint64_t growth;
        if (prof_perf_growth(start[i], end[i], &growth))
            prof_local_add_arg(&(prof_arg){
                prof_perf_events[thread->events.events[i]].name, PROF_ARG_UINT, {.u = growth}});
    }
}

/* Another thread that holds this thread's state is emptying its stack of starts, so the step can be
 * skipped. */
static void measure(void (*step)(struct thread *, uint32_t), uint32_t inner)
{
    if (is_off_limits || prof_holds_lock())
        return;
    is_off_limits = true;
    prof_sanitizer_enter_unordered();
    if (!this_thread)
        this_thread = add_thread();
    struct thread *thread = this_thread;
    if (thread && !atomic_flag_test_and_set(&thread->is_held)) {
        step(thread, inner);
        atomic_flag_clear(&thread->is_held);
    }
    prof_sanitizer_leave_unordered();
    is_off_limits = false;
}

static void began(const char *name)
{
    (void)name;
    measure(measure_begin, 0);
}

static void ending(uint32_t inner)
{
    measure(measure_end, inner);
}

static const struct prof_region_observer observer = {began, ending};

/* A thread that is measuring just now closes its own, at its next region or its exit. */
static void close_idle_threads(void)
{
    prof_lock(&listing);
    for (struct thread *thread = threads; thread; thread = thread->next) {
        if (!atomic_flag_test_and_set(&thread->is_held)) {
            close_files(thread);
            atomic_flag_clear(&thread->is_held);
        }
    }
    prof_unlock(&listing);
}

static void count_users(uint32_t events, bool adds)
{
    uint32_t wanted = 0;
    for (unsigned event = 0; event < PROF_PERF_EVENT_COUNT; event++) {
        if (events >> event & 1)
            users[event] = adds ? users[event] + 1 : users[event] - 1;
        if (users[event])
            wanted |= UINT32_C(1) << event;
    }
    if (atomic_exchange(&wanted_events, wanted) == wanted)
        return;
    atomic_fetch_add(&generation, 1);
    atomic_store(&has_warned, false);
    close_idle_threads();
}

bool prof_region_counters_add(uint32_t events)
{
    prof_lock(&changing);
    if (!has_exit_key)
        has_exit_key = pthread_key_create(&exit_key, end_thread) == 0;
    bool is_observing = atomic_load(&wanted_events) ||
                        (has_exit_key && prof_capture_observe_regions(&observer, true));
    if (is_observing)
        count_users(events, true);
    prof_unlock(&changing);
    return is_observing;
}

void prof_region_counters_remove(uint32_t events)
{
    prof_lock(&changing);
    count_users(events, false);
    if (!atomic_load(&wanted_events))
        prof_capture_observe_regions(&observer, false);
    prof_unlock(&changing);
}

void prof_region_counters_forget(void)
{
    pthread_mutex_init(&changing, NULL);
    pthread_mutex_init(&listing, NULL);
    atomic_store(&wanted_events, 0);
    memset(users, 0, sizeof users);
    /* A child inherits neither the events' pages nor their descriptors. The entries stay, as the
     * parent's threads never exit here. */
    for (struct thread *thread = threads; thread; thread = thread->next) {
        thread->events = (struct prof_thread_events){0};
        close_files(thread);
    }
}
