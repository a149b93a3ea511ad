#include "sources/sampling/targets.h"

#include "base/clock.h"
#include "sources/sampling/perf.h"
#include "sources/threads/roster.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define LIMITS_REMEDY "raise the limits of ulimit -l and -i, or lower cpu-stack-size"
#define CHECK_INTERVAL_NS (20 * PROF_MILLISECOND)

/* From the least to the most serious. */
enum problem {
    TIMERS_STAND_IN = 1,
    CANNOT_OPEN,
    SIGNAL_UNHEARD
};

static void note(struct prof_targets *targets, enum problem problem, const char *reason,
                 const char *remedy)
{
    if (problem <= targets->problem_level)
        return;
    targets->problem_level = problem;
    prof_source_status_set(&targets->problem, PROF_SOURCE_DEGRADED, reason, remedy);
}

static void note_error(struct prof_targets *targets, enum problem problem, int error)
{
    char reason[160];
    bool lacks_signal = error == -ENOTSUP;
    snprintf(reason, sizeof reason, "%s (%s)",
             problem == TIMERS_STAND_IN
                 ? "some threads get no perf_event buffer, so timers signal them"
                 : "some threads cannot be sampled",
             lacks_signal ? "this C library has no signal for the timers" : strerror(-error));
    note(targets, problem, reason, lacks_signal ? "allow perf_event_open" : LIMITS_REMEDY);
}

static int open_buffer(struct prof_targets *targets, struct prof_target *target)
{
    const struct prof_sample_request *request = &targets->request;
    int refusal = 0;
    if (request->method != PROF_SAMPLE_TIMER) {
        int descriptor = prof_perf_buffer_open(&request->plan, target->tid, targets->roster.count,
                                               false, &target->buffer);
        if (descriptor >= 0)
            close(descriptor);
        else
            refusal = descriptor;
        if (!refusal || refusal == -ESRCH || request->method == PROF_SAMPLE_PERF)
            return refusal;
    }
    struct prof_perf_buffer buffer;
    int error = prof_timer_claim_signal()
                    ? prof_timer_open(&request->plan, target->tid, &target->timer, &buffer)
                    : -ENOTSUP;
    if (error)
        return error;
    target->buffer = buffer;
    if (refusal)
        note_error(targets, TIMERS_STAND_IN, refusal);
    return 0;
}

/* A thread that cannot be sampled gets a target too, so that it is tried only once. */
static struct prof_target *add(struct prof_targets *targets,
                               const struct prof_living_thread *thread)
{
    struct prof_target *target = malloc(sizeof *target);
    if (!target || !prof_map_set(&targets->open_by_thread, thread->id, (uintptr_t)target)) {
        free(target);
        note_error(targets, CANNOT_OPEN, -ENOMEM);
        return NULL;
    }
    *target = (struct prof_target){.next = targets->first,
                                   .thread = thread->id,
                                   .tid = thread->tid,
                                   .active_ns = prof_local_now()};
    targets->first = target;
    int error = open_buffer(targets, target);
    if (!error && !prof_target_enlist(target))
        error = -ENOMEM;
    if (error && error != -ESRCH)
        note_error(targets, CANNOT_OPEN, error);
    return target;
}

static void retire(struct prof_targets *targets, struct prof_target *target, uint64_t end_ns)
{
    target->end_ns = end_ns;
    prof_map_remove(&targets->open_by_thread, target->thread);
}

static void check_timers(struct prof_targets *targets)
{
    uint64_t now = prof_local_now();
    if (targets->problem_level == SIGNAL_UNHEARD || now < targets->checked_ns + CHECK_INTERVAL_NS)
        return;
    targets->checked_ns = now;
    for (struct prof_target *target = targets->first; target; target = target->next) {
        if (!target->timer || target->end_ns || !prof_timer_is_unheard(target->timer))
            continue;
        char reason[160];
        snprintf(reason, sizeof reason,
                 "some threads, such as tid %u, block or ignore the timers' signal, and are not "
                 "sampled meanwhile",
                 target->tid);
        note(targets, SIGNAL_UNHEARD, reason, "allow perf_event_open, which needs no signal");
    }
}

void prof_targets_update(struct prof_targets *targets)
{
    check_timers(targets);
    if (!prof_roster_copy(&targets->roster_version, &targets->roster))
        return;
    const struct prof_living_thread *threads = targets->roster.items;
    for (size_t i = 0; i < targets->roster.count; i++) {
        struct prof_target *target =
            (void *)(uintptr_t)prof_map_get(&targets->open_by_thread, threads[i].id);
        if (!target && !threads[i].excluded_ns)
            target = add(targets, &threads[i]);
        if (target)
            target->roster_version = targets->roster_version;
        if (target && threads[i].excluded_ns)
            retire(targets, target, threads[i].excluded_ns);
    }
    for (struct prof_target *target = targets->first; target; target = target->next)
        if (!target->end_ns && target->roster_version != targets->roster_version)
            retire(targets, target, prof_local_now());
}

void prof_targets_free(struct prof_targets *targets)
{
    while (targets->first) {
        struct prof_target *target = targets->first;
        targets->first = target->next;
        prof_target_destroy(target);
    }
    prof_map_free(&targets->open_by_thread);
    prof_list_free(&targets->roster);
}
