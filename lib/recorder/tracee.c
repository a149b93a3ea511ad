#include "recorder/tracee.h"

#include "recorder/counters.h"
#include "recorder/discovery.h"
#include "recorder/drain.h"
#include "recorder/events.h"
#include "recorder/identity.h"
#include "recorder/notices.h"
#include "recorder/part.h"
#include "recorder/runtimes.h"
#include "recorder/samples.h"
#include "recorder/segments.h"
#include "recorder/upkeep.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define LONGEST_TICK (100 * PROF_MILLISECOND)

/* The kernel's pidfd_info, which older headers lack. */
struct process_info {
    uint64_t mask;
    uint64_t cgroup;
    uint32_t ids[11];
    int32_t wait_status;
};

#define GET_PROCESS_INFO _IOWR(0xff, 11, struct process_info)
#define HAS_WAIT_STATUS (UINT64_C(1) << 3)

struct prof_tracee *prof_tracee_follow(uint32_t pid, const struct prof_identity *identity,
                                       uint64_t start_ns)
{
    struct prof_proc_stat stat;
    if (prof_proc_read_stat(pid, 0, &stat) != 0 || !prof_proc_is_alive(&stat))
        return NULL;
    struct prof_tracee *tracee = malloc(sizeof *tracee);
    if (!tracee)
        return NULL;
    *tracee = (struct prof_tracee){.upkeep.run = prof_upkeep,
                                   .next = prof_tracer.tracees,
                                   .previous_next = &prof_tracer.tracees,
                                   .pid = pid,
                                   .parent_pid = stat.parent_pid,
                                   .start_time = stat.start_time,
                                   .start_ns = start_ns,
                                   .wait_status = -1,
                                   .needs_identity = true};
    if (tracee->next)
        tracee->next->previous_next = &tracee->next;
    prof_tracer.tracees = tracee;
    memcpy(tracee->name, stat.name, sizeof stat.name);
    if (!prof_identity_copy(identity, &tracee->identity) ||
        !prof_map_set(&prof_tracer.living_by_pid, pid, (uintptr_t)tracee)) {
        prof_tracee_free(tracee);
        return NULL;
    }
    tracee->sampling = prof_sampling_for(&tracee->identity);
    if (!stat.has_exited)
        prof_tracee_add_thread(tracee, pid, NULL, start_ns);
    tracee->may_have_missed_threads = true;
    prof_notices_read_maps(tracee);
    prof_discovery_note(tracee);
    return tracee;
}

static void lead_rank(struct prof_tracee *tracee)
{
    tracee->leads_rank = true;
    long descriptor = tracee->pidfd ? -1 : syscall(SYS_pidfd_open, tracee->pid, 0);
    if (descriptor > 0)
        tracee->pidfd = (int)descriptor;
}

struct prof_tracee *prof_tracee_replace(struct prof_tracee *tracee, uint64_t time_ns)
{
    uint32_t pid = tracee->pid;
    struct prof_identity identity;
    bool is_copied = prof_identity_copy(&tracee->identity, &identity);
    /* The root's last program is the one that waits to hear how the command ended. */
    prof_map_remove(&prof_tracer.living_by_pid, pid);
    struct prof_tracee *successor = is_copied ? prof_tracee_follow(pid, &identity, time_ns) : NULL;
    prof_identity_free(&identity);
    tracee->is_replaced = successor != NULL;
    if (successor && tracee->leads_rank)
        lead_rank(successor);
    prof_tracee_end(tracee, time_ns, false);
    return successor;
}

/* False if the tracee has a part that no longer fits what it runs. */
static bool identify(struct prof_tracee *tracee)
{
    struct prof_identity *present = &tracee->identity;
    struct prof_identity next;
    bool is_read = prof_identity_copy(present, &next) && prof_identity_read(tracee->pid, &next);
    bool is_alike = next.settings == present->settings && next.rank == present->rank &&
                    next.is_left_out == present->is_left_out;
    if (!is_read || (tracee->is_engaged && !is_alike)) {
        prof_identity_free(&next);
        return !is_read;
    }
    if (next.rank >= 0 && next.rank != present->rank)
        lead_rank(tracee);
    prof_identity_free(present);
    *present = next;
    tracee->needs_identity = false;
    tracee->is_described = false;
    prof_tracee_counters_update(tracee);
    const struct prof_sampling *sampling = prof_sampling_for(present);
    if (is_alike)
        return true;
    tracee->sampling = sampling;
    for (struct prof_tracee_thread *thread = tracee->threads; thread; thread = thread->next) {
        prof_samples_close(thread);
        prof_samples_open(thread);
    }
    prof_notices_read_maps(tracee);
    return true;
}

static void look_at_thread(struct prof_tracee *tracee, uint32_t tid, struct prof_map *living)
{
    struct prof_tracee_thread *thread = prof_tracee_find_thread(tracee, tid);
    if (thread && thread->is_named && thread->notices.buffer.control)
        return;
    struct prof_proc_stat stat;
    if (prof_proc_read_stat(tracee->pid, tid, &stat) != 0 || stat.has_exited)
        return;
    prof_map_set(living, tid, 1);
    if (!thread) {
        /* Its name is read again now that notices would tell of a change. */
        prof_tracee_add_thread(tracee, tid, NULL, prof_local_now());
        return;
    }
    if (tid == tracee->pid && strcmp(tracee->name, stat.name) != 0) {
        memcpy(tracee->name, stat.name, sizeof stat.name);
        tracee->needs_identity = true;
    }
    prof_tracee_name_thread(thread, stat.name);
    thread->is_named = true;
}

/* Adds the threads that /proc lists, and ends those that have gone without a notice. */
static void list_threads(struct prof_tracee *tracee)
{
    struct prof_list listed = {0};
    struct prof_proc_stat stat;
    int error = prof_proc_read_stat(tracee->pid, 0, &stat);
    /* Another process may have its pid by now. */
    bool is_gone = error == -ESRCH || (!error && stat.start_time != tracee->start_time);
    tracee->may_have_missed_threads = false;
    if (!is_gone && prof_proc_list_threads(tracee->pid, &listed) != 0)
        return;
    struct prof_map living = {0};
    for (uint32_t i = 0; i < listed.count; i++)
        look_at_thread(tracee, ((const uint32_t *)listed.items)[i], &living);
    for (struct prof_tracee_thread *thread = tracee->threads; thread; thread = thread->next) {
        if (thread->end_ns || thread->notices.buffer.control || prof_map_get(&living, thread->tid))
            continue;
        if (is_gone || prof_proc_read_stat(tracee->pid, thread->tid, &stat) != 0 || stat.has_exited)
            prof_tracee_end_thread(thread, prof_local_now());
    }
    prof_map_free(&living);
    prof_list_free(&listed);
}

static bool has_unwatched_thread(const struct prof_tracee *tracee)
{
    for (const struct prof_tracee_thread *thread = tracee->threads; thread; thread = thread->next)
        if (!thread->end_ns && !thread->notices.buffer.control)
            return true;
    return false;
}

static bool has_samples(const struct prof_tracee *tracee)
{
    for (const struct prof_tracee_thread *thread = tracee->threads; thread; thread = thread->next)
        if (prof_samples_are_waiting(thread))
            return true;
    return false;
}

struct prof_tracee *prof_tracee_update(struct prof_tracee *tracee, bool looks)
{
    enum {
        /* Under constant churn there is always another new thread. The next update gets to it. */
        MOST_LISTINGS = 3
    };
    if (tracee->end_ns)
        return NULL;
    if (looks)
        prof_notices_read_all(tracee);
    if (tracee->exec_ns)
        return prof_tracee_replace(tracee, tracee->exec_ns);
    bool is_polled = looks && has_unwatched_thread(tracee);
    /* perf_event also lets go of a thread that lives on with more privileges. */
    tracee->may_have_missed_threads |= is_polled || !tracee->living_by_tid.count;
    for (int i = 0; i < MOST_LISTINGS && tracee->may_have_missed_threads; i++)
        list_threads(tracee);
    if (!tracee->living_by_tid.count) {
        prof_tracee_end(tracee, tracee->last_exit_ns ? tracee->last_exit_ns : prof_local_now(),
                        false);
        return NULL;
    }
    if (is_polled && (!tracee->sampling || tracee->is_engaged || has_samples(tracee)))
        prof_notices_read_maps(tracee);
    if (tracee->needs_identity && !identify(tracee))
        return prof_tracee_replace(tracee, prof_local_now());
    return tracee;
}

bool prof_tracee_engage(struct prof_tracee *tracee)
{
    if (tracee->is_engaged || tracee->identity.is_left_out)
        return tracee->is_engaged;
    tracee->part = calloc(1, sizeof *tracee->part);
    if (!tracee->part)
        return false;
    tracee->part->settings = tracee->identity.settings;
    tracee->is_engaged = true;
    for (struct prof_tracee_thread *thread = tracee->threads; thread; thread = thread->next)
        if (thread->end_ns)
            prof_tracee_order(thread, PROF_URGENCY_THREAD_EXIT);
    return true;
}

/* The command and each rank give the run its start and its end, so they have a part even with
 * nothing in it. */
bool prof_tracee_needs_part(const struct prof_tracee *tracee)
{
    bool leads = tracee->leads_rank || (prof_tracee_is_root(tracee) && !prof_tracer.root_has_part);
    return (leads && !tracee->is_replaced) || tracee->sampling_trouble.state;
}

/* How a rank ended, although the recorder is not its parent. Before Linux 6.15 that can be had
 * only until the parent has taken it. */
static void read_wait_status(struct prof_tracee *tracee)
{
    struct prof_proc_stat stat;
    struct process_info info = {.mask = HAS_WAIT_STATUS};
    /* /proc has it until the process is reaped, and the pidfd from then on. */
    if (prof_proc_read_stat(tracee->pid, 0, &stat) == 0 && stat.start_time == tracee->start_time)
        tracee->wait_status = stat.has_exited ? stat.wait_status : -1;
    else if (tracee->pidfd && ioctl(tracee->pidfd, GET_PROCESS_INFO, &info) == 0 &&
             info.mask & HAS_WAIT_STATUS)
        tracee->wait_status = info.wait_status;
}

void prof_tracee_end(struct prof_tracee *tracee, uint64_t end_ns, bool is_cut_off)
{
    if (prof_tracee_find(tracee->pid) == tracee)
        prof_map_remove(&prof_tracer.living_by_pid, tracee->pid);
    tracee->end_ns = end_ns;
    if (tracee->leads_rank && !tracee->is_replaced)
        read_wait_status(tracee);
    for (struct prof_tracee_thread *thread = tracee->threads; thread; thread = thread->next) {
        thread->is_cut_off = is_cut_off && !thread->end_ns;
        prof_tracee_end_thread(thread, end_ns);
        prof_perf_event_close(&thread->notices);
    }
    if (prof_tracee_needs_part(tracee) || prof_runtimes_have_news(tracee))
        prof_tracee_engage(tracee);
    /* Also one that ended before it could be identified, so that its part says what it lacks. */
    if (prof_tracee_needs_part(tracee) && !is_cut_off)
        prof_tracee_counters_update(tracee);
    prof_tracee_counters_end(tracee);
    if (tracee->is_engaged)
        prof_pool_request(&tracee->upkeep, false);
    else
        prof_tracee_free(tracee);
}

void prof_tracee_flush(struct prof_tracee *tracee)
{
    for (struct prof_tracee_thread *thread = tracee->threads; thread; thread = thread->next) {
        tracee->threads_to_flush += !thread->owes_flush;
        thread->owes_flush = true;
        prof_tracee_order(thread, PROF_URGENCY_FLUSH);
    }
    prof_pool_request(&tracee->upkeep, false);
}

uint64_t prof_tracee_tick(struct prof_tracee *tracee, uint64_t now_ns)
{
    uint64_t interval_ns =
        tracee->flush_interval_ns
            ? tracee->flush_interval_ns
            : prof_own_setting(tracee->identity.settings, PROF_SETTING_FLUSH_INTERVAL);
    /* Twice an interval, so that a record has reached the store by the time it is that old. */
    uint64_t length_ns = interval_ns / 2 < LONGEST_TICK ? interval_ns / 2 : LONGEST_TICK;
    /* At the same calendar times as other recorders, so ranks that share CPUs with them pause
     * together. */
    uint64_t next_ns = now_ns + length_ns - prof_unix_now() % length_ns;
    bool has_lasted = now_ns - tracee->start_ns >= length_ns / 2;
    if (has_lasted)
        prof_tracee_counters_update(tracee);
    if (!tracee->is_engaged && has_lasted &&
        (prof_tracee_needs_part(tracee) || prof_runtimes_have_news(tracee) || has_samples(tracee) ||
         prof_tracee_counters_have_values(tracee)))
        prof_tracee_engage(tracee);
    if (!tracee->is_engaged)
        return next_ns;

    bool flushes = interval_ns != PROF_FOREVER && now_ns >= tracee->next_flush_ns;
    if (flushes)
        tracee->next_flush_ns = now_ns + interval_ns / 2 - length_ns;
    for (struct prof_tracee_thread *thread = tracee->threads; thread; thread = thread->next)
        if (!thread->end_ns &&
            (flushes ? prof_drain_has_news(thread) : prof_samples_are_waiting(thread)))
            prof_tracee_order(thread, flushes ? PROF_URGENCY_PERIODIC : PROF_URGENCY_NONE);
    /* Also without flushes, so that the part's status shows life. */
    if (flushes || interval_ns > PROF_SECOND)
        prof_pool_request(&tracee->upkeep, false);
    return next_ns;
}

void prof_tracee_free(struct prof_tracee *tracee)
{
    while (tracee->threads)
        prof_tracee_free_thread(tracee->threads);
    *tracee->previous_next = tracee->next;
    if (tracee->next)
        tracee->next->previous_next = tracee->previous_next;
    if (tracee->pidfd)
        close(tracee->pidfd);
    prof_tracee_counters_release(tracee);
    prof_segments_free(tracee);
    prof_identity_free(&tracee->identity);
    prof_map_free(&tracee->living_by_tid);
    prof_map_free(&tracee->own_thread_ids);
    prof_bytes_free(&tracee->new_code);
    prof_bytes_free(&tracee->inbox);
    free(tracee);
    if (prof_tracer.command_has_ended)
        prof_tracer_wake();
}
