#include "sources/sampling/targets.h"

#include "base/clock.h"
#include "sources/sampling/perf.h"
#include "sources/threads/roster.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static void note_trouble(struct prof_targets *targets, const char *what, int error)
{
    char reason[160];
    snprintf(reason, sizeof reason, "%s (%s)", what, strerror(-error));
    if (!targets->trouble.state)
        prof_source_status_set(&targets->trouble, PROF_SOURCE_DEGRADED, reason,
                               "raise the limits of ulimit -l and -i, or lower cpu-stack-size");
}

static int open_buffer(struct prof_targets *targets, struct prof_target *target)
{
    const struct prof_sample_request *request = &targets->request;
    int refusal = 0;
    if (request->method != PROF_SAMPLE_TIMER) {
        size_t thread_count = targets->roster.size / sizeof(struct prof_living_thread);
        refusal = prof_perf_buffer_open(&request->plan, target->tid, thread_count, &target->buffer);
        if (!refusal || refusal == -ESRCH || request->method == PROF_SAMPLE_PERF)
            return refusal;
    }
    struct prof_sample_buffer buffer;
    int error = prof_timer_claim_signal()
                    ? prof_timer_open(&request->plan, target->tid, &target->timer, &buffer)
                    : -EBUSY;
    if (error)
        return error;
    target->buffer = buffer;
    if (refusal)
        note_trouble(targets, "some threads get no perf_event buffer, so timers signal them",
                     refusal);
    return 0;
}

/* A thread that cannot be sampled gets a target too, so that it is tried only once. */
static struct prof_target *add(struct prof_targets *targets,
                               const struct prof_living_thread *thread)
{
    struct prof_target *target = malloc(sizeof *target);
    if (!target || !prof_map_set(&targets->open_by_thread, thread->id, (uintptr_t)target)) {
        free(target);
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
        note_trouble(targets, "some threads cannot be sampled", error);
    return target;
}

static void retire(struct prof_targets *targets, struct prof_target *target, uint64_t end_ns)
{
    target->end_ns = end_ns;
    prof_map_remove(&targets->open_by_thread, target->thread);
}

void prof_targets_update(struct prof_targets *targets)
{
    if (!prof_roster_copy(&targets->roster_version, &targets->roster))
        return;
    const struct prof_living_thread *threads = (const void *)targets->roster.data;
    for (size_t i = 0; i < targets->roster.size / sizeof *threads; i++) {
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
    prof_bytes_free(&targets->roster);
}
