#include "sources/causal/delays.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/sanitizers.h"
#include "sources/causal/ledger.h"
#include "sources/causal/pause.h"

#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A smaller debt is left for later, or a thread would never stop pausing while delay keeps coming.
 */
#define TOLERATED_DEBT_NS 2000

/* A shorter wait did not block, and must not push out the memory of one that did. */
#define SHORTEST_BLOCK_NS 20000

/* Collecting samples more often would cost more than their lateness does. */
#define SAMPLES_FRESH_NS 500000

#define MAX_THREADS 4096
#define MAX_DEPTH 64

/* A thread that takes part in experiments. */
struct member {
    uint32_t tid; /* 0 while the place is free */
    struct prof_account account;

    /* The latest wait of some length that another thread ended. */
    uint64_t blocked_from_ns;
    uint64_t blocked_to_ns;

    /* The rest is the thread's own, which uses it without a lock. */
    struct member_view {
        uint64_t start;      /* the start of the source that this was filled under */
        uint64_t revision;   /* of the ledger, when the thread last owed nothing */
        const char *target;  /* at that time */
        bool is_earning;     /* at that time */
        uint64_t waiting_ns; /* since when; 0 if it is not waiting */
        uint32_t depth;
        const char *regions[MAX_DEPTH];
    } own;
};

typedef void sample_collector(void);

static struct {
    pthread_mutex_t mutex; /* for the ledger, the members' accounts and what follows here */
    struct prof_ledger ledger;
    /* Threads join from inside the host's allocator, so all places are reserved at once, for ever.
     */
    struct member *members;
    size_t places_used;
    uint64_t published_ns;
    const char *target;
    bool missed_a_thread;
    bool has_exit_key;
    pthread_key_t exit_key;

    /* Written under the mutex, and read without it to see that there is nothing to do. A thread
     * that reads an old value pays at its next chance. */
    _Atomic uint64_t start; /* counts the source's starts; 0 while it is stopped */
    _Atomic uint64_t revision;
    _Atomic bool is_flowing;
    _Atomic uint64_t samples_due_ns; /* when to collect them next; 0 if no target needs them */

    _Atomic(sample_collector *) collect_samples;
    uint64_t start_count;
    struct prof_event experiment_ended;
} shared = {.mutex = PTHREAD_MUTEX_INITIALIZER};

static PROF_THREAD_LOCAL struct {
    struct member *member;
    uint32_t scope_depth;
    volatile bool is_busy; /* against our own pthread calls, and those of a signal handler */
    bool is_left_out;
    volatile bool passed_interposer; /* libc declares that its functions do not call back */
} self;

static void lock_ledger(void)
{
    prof_lock(&shared.mutex);
    prof_ledger_advance(&shared.ledger, prof_local_now());
}

static void unlock_ledger(void)
{
    if (shared.published_ns != shared.ledger.issued_ns) {
        shared.published_ns = shared.ledger.issued_ns;
        atomic_fetch_add(&shared.revision, 1);
    }
    /* This is done whatever the speed-up, so that a baseline has the same overhead. */
    atomic_store(&shared.is_flowing, shared.ledger.earners > 0);
    prof_unlock(&shared.mutex);
}

static struct member *find_member(uint32_t tid)
{
    for (size_t i = 0; i < shared.places_used; i++)
        if (shared.members[i].tid == tid)
            return &shared.members[i];
    return NULL;
}

/* NULL if all places are taken. */
static struct member *add_member(uint32_t tid)
{
    struct member *member = find_member(0);
    if (!member && shared.places_used < MAX_THREADS)
        member = &shared.members[shared.places_used++];
    if (member)
        *member = (struct member){.tid = tid};
    return member;
}

static void join_members(void)
{
    uint32_t tid = (uint32_t)syscall(SYS_gettid);
    /* This comes first, since it may allocate. Without it the thread's member would never be freed.
     */
    bool will_leave = pthread_setspecific(shared.exit_key, &shared) == 0;
    lock_ledger();
    self.member = will_leave ? add_member(tid) : NULL;
    if (self.member)
        self.member->account = prof_ledger_open(&shared.ledger, UINT64_MAX);
    else
        shared.missed_a_thread = self.is_left_out = true;
    unlock_ledger();
}

/* A host thread's call into this file. */
struct call {
    struct member *member;
    int saved_errno;
};

/* False if the thread takes no part now. Otherwise call leave(). */
static bool enter(struct call *call)
{
    uint64_t start = atomic_load(&shared.start);
    if (!start || self.is_busy || self.is_left_out || prof_is_own_thread() || prof_holds_lock())
        return false;
    self.is_busy = true;
    prof_sanitizer_enter_unordered();
    call->saved_errno = errno;
    if (!self.member)
        join_members();
    call->member = self.member;
    if (!call->member) {
        prof_sanitizer_leave_unordered();
        errno = call->saved_errno;
        self.is_busy = false;
    } else if (call->member->own.start != start) {
        /* The thread's regions have begun and ended unseen since the last start, so its view is
         * reset. */
        call->member->own = (struct member_view){.start = start};
    }
    return call->member != NULL;
}

static void leave(const struct call *call)
{
    prof_sanitizer_leave_unordered();
    errno = call->saved_errno;
    self.is_busy = false;
}

/* A wait is no part of a region's work, so speeding up the region does not shorten it. */
static bool runs_region(const struct member_view *own, const char *name)
{
    for (uint32_t i = 0; name && i < own->depth && i < MAX_DEPTH; i++)
        if (own->regions[i] == name)
            return !own->waiting_ns;
    return false;
}

static bool are_samples_due(void)
{
    uint64_t due_ns = atomic_load(&shared.samples_due_ns);
    return due_ns && prof_local_now() >= due_ns;
}

static bool is_up_to_date(const struct member_view *own)
{
    return own->revision == atomic_load(&shared.revision) && !atomic_load(&shared.is_flowing) &&
           own->is_earning == runs_region(own, own->target) && !are_samples_due();
}

/* With the mutex, which it releases while it pauses. What a thread owes is known only once the
 * samples so far are in, and with every CPU busy they come late. Waiting for them is a pause too.
 */
static void pause_until_paid(struct prof_account *account)
{
    struct prof_ledger *ledger = &shared.ledger;
    for (bool has_collected = false;;) {
        uint64_t debt_ns = prof_ledger_debt(ledger, account);
        sample_collector *collect =
            !has_collected && are_samples_due() ? atomic_load(&shared.collect_samples) : NULL;
        if (!collect && debt_ns <= TOLERATED_DEBT_NS)
            return;
        prof_ledger_set_earning(ledger, account, false);
        uint64_t experiment = ledger->experiment;
        uint64_t since_ns = ledger->time_ns;
        uint32_t ticket = prof_event_ticket(&shared.experiment_ended);
        unlock_ledger();
        if (collect)
            collect();
        else
            prof_causal_pause(debt_ns, &shared.experiment_ended, ticket);
        lock_ledger();
        has_collected = collect != NULL;
        if (ledger->experiment != experiment)
            continue;
        prof_ledger_pay(ledger, account, ledger->time_ns - since_ns);
        if (has_collected)
            atomic_store(&shared.samples_due_ns, ledger->time_ns + SAMPLES_FRESH_NS);
    }
}

/* With the mutex. */
static void update_earning(struct member *member)
{
    member->own.target = shared.target;
    member->own.is_earning = runs_region(&member->own, shared.target);
    prof_ledger_set_earning(&shared.ledger, &member->account, member->own.is_earning);
}

static struct prof_causal_moment settle(struct member *member)
{
    lock_ledger();
    pause_until_paid(&member->account);
    update_earning(member);
    struct prof_causal_moment moment = {shared.ledger.time_ns, member->account.paid_ns};
    member->own.revision = atomic_load(&shared.revision);
    unlock_ledger();
    return moment;
}

/* For a thread that is at work, also if it was cancelled out of a wait. */
static void catch_up(struct member *member)
{
    if (self.scope_depth)
        return;
    member->own.waiting_ns = 0;
    if (!is_up_to_date(&member->own))
        settle(member);
}

bool prof_delays_settle(struct prof_causal_moment *moment)
{
    struct call call;
    if (!enter(&call))
        return false;
    *moment = settle(call.member);
    leave(&call);
    return true;
}

void prof_delays_waking(void)
{
    self.passed_interposer = true;
    struct call call;
    if (!enter(&call))
        return;
    catch_up(call.member);
    leave(&call);
}

void prof_delays_waiting(void)
{
    struct call call;
    if (self.scope_depth || !enter(&call))
        return;
    struct member_view *own = &call.member->own;
    own->waiting_ns = prof_local_now();
    if (!is_up_to_date(own))
        own->waiting_ns = settle(call.member).time_ns;
    leave(&call);
}

static void credit_wait(struct member *member, uint64_t since_ns, bool was_woken)
{
    lock_ledger();
    uint64_t blocked_ns = was_woken ? shared.ledger.time_ns - since_ns : 0;
    prof_ledger_credit(&shared.ledger, &member->account, blocked_ns);
    if (blocked_ns >= SHORTEST_BLOCK_NS) {
        member->blocked_from_ns = since_ns;
        member->blocked_to_ns = shared.ledger.time_ns;
    }
    update_earning(member);
    unlock_ledger();
}

void prof_delays_waited(bool was_woken)
{
    struct call call;
    if (self.scope_depth || !enter(&call))
        return;
    /* A call that is both wrapped and preloaded ends twice, and counts once. */
    struct member_view *own = &call.member->own;
    uint64_t since_ns = own->waiting_ns;
    own->waiting_ns = 0;
    if (since_ns && (!is_up_to_date(own) || prof_local_now() - since_ns >= SHORTEST_BLOCK_NS))
        credit_wait(call.member, since_ns, was_woken);
    leave(&call);
}

void prof_delays_scope_begin(void)
{
    prof_delays_waiting();
    self.scope_depth++;
}

void prof_delays_scope_end(void)
{
    if (!self.scope_depth)
        return;
    self.scope_depth--;
    prof_delays_waited(true);
}

void prof_delays_enter_region(const char *name)
{
    struct call call;
    if (!enter(&call))
        return;
    struct member_view *own = &call.member->own;
    if (own->depth < MAX_DEPTH)
        own->regions[own->depth] = name;
    own->depth++;
    catch_up(call.member);
    leave(&call);
}

const char *prof_delays_leave_region(uint32_t inner)
{
    struct call call;
    if (!enter(&call))
        return NULL;
    struct member_view *own = &call.member->own;
    const char *name = NULL;
    if (own->depth > inner) {
        uint32_t level = --own->depth - inner;
        name = level < MAX_DEPTH ? own->regions[level] : NULL;
        for (; level < own->depth && level < MAX_DEPTH; level++)
            own->regions[level] = level + 1 < MAX_DEPTH ? own->regions[level + 1] : "";
    }
    catch_up(call.member);
    leave(&call);
    return name;
}

uint64_t prof_delays_creating_thread(void)
{
    struct prof_causal_moment moment;
    return prof_delays_settle(&moment) ? moment.delay_ns : UINT64_MAX;
}

void prof_delays_thread_started(uint64_t parent_paid_ns)
{
    struct call call;
    if (!enter(&call))
        return;
    lock_ledger();
    call.member->account = prof_ledger_open(&shared.ledger, parent_paid_ns);
    unlock_ledger();
    leave(&call);
}

/* Runs before a join returns, however the thread ends. */
static void leave_members(void *unused)
{
    (void)unused;
    struct member *member = self.member;
    if (!member)
        return;
    prof_delays_waking();
    self.is_left_out = true;
    self.member = NULL;
    prof_sanitizer_enter_unordered();
    lock_ledger();
    prof_ledger_set_earning(&shared.ledger, &member->account, false);
    member->tid = 0;
    unlock_ledger();
    prof_sanitizer_leave_unordered();
}

/* A sample arrives late. Threads that were blocked at its time would have been credited with its
 * delay. */
static void credit_past_waits(uint64_t time_ns, uint64_t delay_ns)
{
    struct member *members = shared.members;
    for (size_t i = 0; delay_ns && i < shared.places_used; i++)
        if (members[i].blocked_from_ns <= time_ns && time_ns < members[i].blocked_to_ns)
            prof_ledger_credit(&shared.ledger, &members[i].account, delay_ns);
}

bool prof_delays_add_sample(uint32_t tid, const char *name, uint64_t time_ns, uint64_t period_ns,
                            struct prof_causal_moment *moment)
{
    struct prof_ledger *ledger = &shared.ledger;
    lock_ledger();
    struct member *member = find_member(tid);
    if (member) {
        bool is_target = name && name == shared.target;
        uint64_t saved_ns = is_target ? period_ns * ledger->speedup_percent / 100 : 0;
        credit_past_waits(time_ns, prof_ledger_pay(ledger, &member->account, saved_ns));
        *moment = (struct prof_causal_moment){time_ns, member->account.paid_ns};
    }
    unlock_ledger();
    return member != NULL;
}

void prof_delays_begin_experiment(const char *target, uint32_t speedup_percent)
{
    lock_ledger();
    for (size_t i = 0; target != shared.target && i < shared.places_used; i++)
        prof_ledger_set_earning(&shared.ledger, &shared.members[i].account, false);
    shared.target = target;
    bool needs_samples = target && atomic_load(&shared.collect_samples);
    atomic_store(&shared.samples_due_ns, needs_samples ? shared.ledger.time_ns : 0);
    prof_ledger_begin_experiment(&shared.ledger, speedup_percent);
    atomic_fetch_add(&shared.revision, 1);
    unlock_ledger();
    prof_event_wake_all(&shared.experiment_ended);
}

void prof_delays_collect_samples_with(void (*collect)(void))
{
    atomic_store(&shared.collect_samples, collect);
}

int prof_delays_start(void)
{
    if (!shared.has_exit_key) {
        int error = pthread_key_create(&shared.exit_key, leave_members);
        if (error)
            return PROF_FAIL_SYSTEM(error, "cannot follow the ends of threads");
        shared.has_exit_key = true;
    }
    if (!shared.members && !(shared.members = calloc(MAX_THREADS, sizeof *shared.members)))
        return PROF_FAIL_SYSTEM(ENOMEM, "cannot keep the threads' delays");
    lock_ledger();
    shared.missed_a_thread = false;
    atomic_store(&shared.start, ++shared.start_count);
    unlock_ledger();
    /* The thread's samples count from now on, even if it never synchronizes. */
    prof_delays_waking();
    return 0;
}

void prof_delays_stop(void)
{
    atomic_store(&shared.start, 0);
    prof_delays_begin_experiment(NULL, 0);
}

void prof_delays_forget(void)
{
    atomic_store(&shared.start, 0);
    pthread_mutex_init(&shared.mutex, NULL);
    shared.ledger = (struct prof_ledger){0};
    shared.target = NULL;
    atomic_store(&shared.samples_due_ns, 0);
    atomic_store(&shared.collect_samples, NULL);
    self.member = NULL;
    shared.places_used = 0;
}

bool prof_delays_see_pthread_calls(void)
{
    pthread_mutex_t probe = PTHREAD_MUTEX_INITIALIZER;
    self.passed_interposer = false;
    pthread_mutex_lock(&probe);
    pthread_mutex_unlock(&probe);
    pthread_mutex_destroy(&probe);
    return self.passed_interposer;
}

bool prof_delays_missed_a_thread(void)
{
    lock_ledger();
    bool missed = shared.missed_a_thread;
    unlock_ledger();
    return missed;
}
