#include "sources/threads/roster.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/sanitizers.h"
#include "sources/threads/tasks.h"

#include <stdlib.h>
#include <sys/prctl.h>

/* Most threads are named right after they start, so new ones are looked at more often. */
#define YOUTH_NS (500 * PROF_MILLISECOND)
#define RENAME_INTERVAL_NS PROF_SECOND
/* Under constant churn some thread is always about to report. */
#define LONGEST_DEFERRAL_NS (100 * PROF_MILLISECOND)

struct entry {
    struct entry *next;
    struct prof_proc_stat task; /* only the name, for a thread that reports its own start and end */
    uint32_t tid;
    uint32_t id; /* 0 until someone follows */
    uint32_t parent;
    bool is_ours;
    bool is_listed; /* by /proc, in the scan that is under way */
    bool has_ended; /* kept while /proc lists it, so that it is not found anew */
    uint64_t start_ns;
    uint64_t read_ns;
    uint64_t excluded_ns;
};

static struct roster {
    pthread_mutex_t mutex;
    struct entry *entries;
    struct prof_map entry_by_tid;
    uint64_t version;
    uint64_t deferred_ns;
    _Atomic(struct prof_event *) listener;
    _Atomic unsigned followers;
    _Atomic unsigned scopes;
    _Atomic unsigned expected;
} roster;

static void forget(void)
{
    /* Another thread may have been half-way through it, so it is kept, never freed. */
    static volatile struct roster inherited;
    if (!inherited.entries)
        inherited = roster;
    roster = (struct roster){0};
}

static void watch_fork(void)
{
    pthread_atfork(NULL, NULL, forget);
}

/* Exclusions come before any session too, and so before the core watches for forks. */
static void lock(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_fork);
    prof_sanitizer_enter_unordered();
    prof_lock(&roster.mutex);
}

static void unlock(void)
{
    prof_unlock(&roster.mutex);
    prof_sanitizer_leave_unordered();
}

static void note_change(void)
{
    roster.version++;
    struct prof_event *listener = roster.listener;
    if (listener)
        prof_event_wake_all(listener);
}

static struct entry *find(uint32_t tid)
{
    return (struct entry *)(uintptr_t)prof_map_get(&roster.entry_by_tid, tid);
}

static struct entry *add(uint32_t tid)
{
    struct entry *entry = malloc(sizeof *entry);
    if (!entry || !prof_map_set(&roster.entry_by_tid, tid, (uintptr_t)entry)) {
        free(entry);
        return NULL;
    }
    *entry = (struct entry){.next = roster.entries, .tid = tid, .start_ns = prof_local_now()};
    roster.entries = entry;
    return entry;
}

static void drop(struct entry **link)
{
    struct entry *entry = *link;
    *link = entry->next;
    prof_map_remove(&roster.entry_by_tid, entry->tid);
    free(entry);
}

static bool is_living(const struct entry *entry)
{
    return entry->id && !entry->has_ended;
}

/* A thread that has recorded gives up its id as it exits, and is then described for good. */
static bool has_given_up_id(const struct entry *entry)
{
    uint32_t id = prof_capture_thread_id(entry->tid);
    if (id != entry->id)
        prof_capture_release_thread_id(entry->tid, id);
    return id != entry->id;
}

static void describe(const struct entry *entry, uint64_t end_ns, uint16_t flags)
{
    if (!roster.followers || !is_living(entry) || has_given_up_id(entry))
        return;
    prof_thread_info info = {
        .header = {.size = sizeof info, .kind = PROF_KIND_THREAD, .flags = flags},
        .id = entry->id,
        .tid = entry->tid,
        .parent = entry->parent,
        .name = entry->task.name,
        .start_ns = entry->start_ns,
        .end_ns = end_ns};
    prof_source_describe_thread(&info);
}

static void end(struct entry *entry)
{
    describe(entry, prof_local_now(), 0);
    entry->has_ended = true;
    note_change();
}

static void give_id(struct entry *entry)
{
    if (entry->id || entry->is_ours || entry->has_ended || !roster.followers)
        return;
    entry->id = prof_capture_thread_id(entry->tid);
    describe(entry, 0, 0);
    note_change();
}

static struct entry *discover(uint32_t tid)
{
    struct prof_proc_stat task;
    struct entry *entry = prof_proc_read_stat(0, tid, &task) == 0 ? add(tid) : NULL;
    if (!entry)
        return NULL;
    entry->task = task;
    entry->is_ours = prof_task_is_ours(&task);
    entry->has_ended = task.has_exited;
    entry->excluded_ns = roster.scopes ? entry->start_ns : 0;
    give_id(entry);
    return entry;
}

/* False if the thread is gone. */
static bool read_again(struct entry *entry, uint64_t now)
{
    struct prof_proc_stat task;
    int error = prof_proc_read_stat(0, entry->tid, &task);
    if (error)
        return error != -ESRCH;
    if (entry->task.start_time && entry->task.start_time != task.start_time)
        return false;
    entry->read_ns = now;
    if (strcmp(task.name, entry->task.name) != 0) {
        memcpy(entry->task.name, task.name, sizeof task.name);
        describe(entry, 0, 0);
    }
    if (task.has_exited && !entry->has_ended)
        end(entry);
    return true;
}

static void review(bool is_thorough)
{
    uint64_t now = prof_local_now();
    for (struct entry **link = &roster.entries; *link;) {
        struct entry *entry = *link;
        bool is_due = is_thorough || !entry->is_listed ||
                      (is_living(entry) && (now - entry->start_ns < YOUTH_NS ||
                                            now - entry->read_ns > RENAME_INTERVAL_NS));
        entry->is_listed = false;
        if (!is_due || read_again(entry, now)) {
            give_id(entry);
            link = &entry->next;
            continue;
        }
        if (!entry->has_ended)
            end(entry);
        prof_capture_release_thread_id(entry->tid, entry->id);
        drop(link);
    }
}

/* Asked after listing: a listed thread that was to report, or to take one of our names, has then
 * done so. */
static bool may_discover(bool is_thorough)
{
    uint64_t now = prof_local_now();
    if (!roster.deferred_ns)
        roster.deferred_ns = now;
    if (prof_spawns_pending() ||
        (roster.expected && !is_thorough && now - roster.deferred_ns < LONGEST_DEFERRAL_NS))
        return false;
    roster.deferred_ns = 0;
    return true;
}

static int scan(bool is_thorough)
{
    struct prof_list listed;
    int error = prof_proc_list_threads(0, &listed);
    const uint32_t *tids = listed.items;
    bool discovers = !error && may_discover(is_thorough);
    for (uint32_t i = 0; i < listed.count; i++)
        if (find(tids[i]))
            find(tids[i])->is_listed = true;
    if (!error)
        review(is_thorough);
    for (uint32_t i = 0; discovers && i < listed.count; i++)
        if (!find(tids[i]))
            discover(tids[i]);
    prof_list_free(&listed);
    return error;
}

static int lock_and_scan(void)
{
    for (int i = 0; i < 10000 && prof_spawns_pending(); i++)
        prof_sleep(PROF_MILLISECOND / 10);
    lock();
    return scan(true);
}

int prof_roster_follow(void)
{
    /* First without ids, so that threads that ended unseen are not described. */
    int error = lock_and_scan();
    roster.followers += !error;
    if (!error && !find(prof_own_tid()))
        discover(prof_own_tid());
    for (struct entry *entry = roster.entries; entry && !error; entry = entry->next) {
        describe(entry, 0, 0);
        give_id(entry);
    }
    unlock();
    return error ? PROF_FAIL_SYSTEM(-error, "cannot list /proc/self/task") : 0;
}

void prof_roster_unfollow(void)
{
    roster.followers--;
}

void prof_roster_poll(void)
{
    lock();
    scan(false);
    unlock();
}

void prof_roster_update(void)
{
    lock_and_scan();
    unlock();
}

void prof_roster_close(void)
{
    lock_and_scan();
    uint64_t now = prof_local_now();
    for (const struct entry *entry = roster.entries; entry; entry = entry->next)
        describe(entry, now, PROF_RECORD_OPEN);
    unlock();
}

bool prof_roster_wants_reports(void)
{
    return roster.followers || roster.scopes;
}

void prof_roster_expect(void)
{
    roster.expected++;
}

void prof_roster_call_off(void)
{
    roster.expected--;
}

uint32_t prof_roster_arrive(uint32_t parent, bool is_excluded)
{
    uint32_t id = prof_capture_adopt_thread(parent);
    uint32_t tid = prof_own_tid();
    lock();
    struct entry *entry = find(tid);
    if (!entry)
        entry = add(tid);
    if (entry) {
        uint64_t now = prof_local_now();
        *entry = (struct entry){.next = entry->next,
                                .tid = tid,
                                .id = id,
                                .parent = parent,
                                .start_ns = now,
                                .excluded_ns = is_excluded ? now : 0};
        prctl(PR_GET_NAME, entry->task.name);
        note_change();
    }
    roster.expected--;
    unlock();
    return id;
}

void prof_roster_depart(void)
{
    lock();
    struct entry *entry = find(prof_own_tid());
    if (entry) {
        prctl(PR_GET_NAME, entry->task.name);
        end(entry);
    }
    /* Without followers, no scan would ever remove the entry. */
    for (struct entry **link = &roster.entries; !roster.followers && *link; link = &(*link)->next) {
        if (*link == entry) {
            drop(link);
            break;
        }
    }
    unlock();
}

int prof_roster_exclude_caller(void)
{
    uint32_t tid = prof_own_tid();
    lock();
    if (!roster.followers)
        scan(true);
    struct entry *entry = find(tid);
    if (!entry)
        entry = discover(tid);
    if (entry && !entry->excluded_ns) {
        entry->excluded_ns = prof_local_now();
        note_change();
    }
    unlock();
    return entry ? 0 : PROF_FAIL(ENOENT, "cannot find the calling thread in /proc/self/task");
}

void prof_roster_open_scope(void)
{
    lock_and_scan();
    roster.scopes++;
    unlock();
}

void prof_roster_close_scope(void)
{
    lock_and_scan();
    /* A scope may have been opened before a fork. */
    roster.scopes -= roster.scopes > 0;
    unlock();
}

bool prof_roster_copy(uint64_t *version, struct prof_list *threads)
{
    lock();
    bool has_changed = *version != roster.version + 1;
    if (has_changed)
        threads->count = 0;
    for (const struct entry *entry = roster.entries; has_changed && entry; entry = entry->next) {
        struct prof_living_thread thread = {entry->id, entry->tid, entry->excluded_ns};
        has_changed = !is_living(entry) || prof_list_push(threads, &thread, sizeof thread);
    }
    if (has_changed)
        *version = roster.version + 1;
    unlock();
    return has_changed;
}

void prof_roster_listen(struct prof_event *changed)
{
    roster.listener = changed;
}

bool prof_roster_has_listener(void)
{
    return roster.listener != NULL;
}
