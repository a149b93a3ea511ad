/* The threads of a tracee. */
#include "recorder/drain.h"
#include "recorder/events.h"
#include "recorder/notices.h"
#include "recorder/samples.h"
#include "recorder/segments.h"
#include "recorder/tracee.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    /* Threads that have ended are kept in memory until their tracee has a part. A tracee with this
     * many gets a part for them. */
    MOST_THREADS_WITHOUT_PART = 256
};

void prof_tracee_order(struct prof_tracee_thread *thread, enum prof_urgency urgency)
{
    if (urgency > thread->urgency)
        thread->urgency = urgency;
    prof_pool_request(&thread->pass, urgency == PROF_URGENCY_NONE);
}

void prof_tracee_note_creator(struct prof_tracee_thread *thread, struct prof_tracee_thread *creator,
                              uint64_t time_ns)
{
    thread->parent = creator->id;
    thread->start_ns = time_ns;
    thread->is_described = false;
    thread->was_born_excluded = creator->excludes_children || creator->was_born_excluded;
    if (thread->was_born_excluded)
        thread->excluded_ns = time_ns;
    struct prof_thread_creation creation = {.time_ns = time_ns, .child = thread->id};
    if (!thread->tracee->identity.is_left_out)
        prof_list_push(&creator->creations, &creation, sizeof creation);
}

struct prof_tracee_thread *prof_tracee_add_thread(struct prof_tracee *tracee, uint32_t tid,
                                                  struct prof_tracee_thread *creator,
                                                  uint64_t start_ns)
{
    struct prof_tracee_thread *thread = malloc(sizeof *thread);
    uint64_t key = ++prof_tracer.last_key;
    if (!thread || !prof_map_set(&prof_tracer.thread_by_key, key, (uintptr_t)thread) ||
        !prof_map_set(&tracee->living_by_tid, tid, (uintptr_t)thread)) {
        prof_map_remove(&prof_tracer.thread_by_key, key);
        free(thread);
        return NULL;
    }
    *thread = (struct prof_tracee_thread){.pass.run = prof_drain_thread,
                                          .tracee = tracee,
                                          .next = tracee->threads,
                                          .previous_next = &tracee->threads,
                                          .key = key,
                                          .id = ++tracee->last_thread_id,
                                          .tid = tid,
                                          .start_ns = start_ns};
    if (thread->next)
        thread->next->previous_next = &thread->next;
    tracee->threads = thread;
    memcpy(thread->system_name, creator ? creator->system_name : tracee->name, PROF_COMM_SIZE);
    if (creator) {
        prof_tracee_note_creator(thread, creator, start_ns);
    } else if (tracee->exclusion_scopes) {
        thread->was_born_excluded = true;
        thread->excluded_ns = start_ns;
    }
    prof_notices_open(thread);
    prof_samples_open(thread);
    /* Until its notices were open, it may have named itself and made threads or processes. */
    tracee->may_have_missed_threads = true;
    if (thread->id > MOST_THREADS_WITHOUT_PART)
        prof_tracee_engage(tracee);
    return thread;
}

void prof_tracee_name_thread(struct prof_tracee_thread *thread, const char *system_name)
{
    static const char prefix[] = "prof-";
    if (strcmp(thread->system_name, system_name) == 0)
        return;
    struct prof_tracee *tracee = thread->tracee;
    snprintf(thread->system_name, sizeof thread->system_name, "%s", system_name);
    thread->is_described = false;
    /* Only a client has a session. It may be called prof-something, which its threads inherit. */
    if (tracee->link && thread->tid != tracee->pid &&
        strncmp(system_name, prefix, strlen(prefix)) == 0 &&
        strcmp(system_name, tracee->name) != 0) {
        thread->is_profs_own = true;
        thread->excluded_ns = thread->start_ns;
        prof_map_set(&tracee->own_thread_ids, thread->id, 1);
    }
}

void prof_tracee_end_thread(struct prof_tracee_thread *thread, uint64_t end_ns)
{
    struct prof_tracee *tracee = thread->tracee;
    if (thread->end_ns)
        return;
    /* Without notices the end is seen late, but a thread that annotates has told its time. */
    uint64_t told_ns =
        thread->shared && !thread->notices.buffer.control ? thread->shared->exit_ns : 0;
    thread->end_ns = told_ns > thread->start_ns && told_ns < end_ns ? told_ns : end_ns;
    tracee->last_exit_ns = end_ns > tracee->last_exit_ns ? end_ns : tracee->last_exit_ns;
    thread->is_described = false;
    if (prof_tracee_find_thread(tracee, thread->tid) == thread)
        prof_map_remove(&tracee->living_by_tid, thread->tid);
    tracee->exclusion_scopes -= thread->excludes_children;
    prof_perf_event_unwatch(&thread->notices);
    prof_perf_event_unwatch(&thread->samples);
    if (prof_samples_are_waiting(thread))
        prof_tracee_engage(tracee);
    if (tracee->is_engaged)
        prof_tracee_order(thread, PROF_URGENCY_THREAD_EXIT);
    else
        prof_samples_close(thread);
}

void prof_tracee_free_thread(struct prof_tracee_thread *thread)
{
    *thread->previous_next = thread->next;
    if (thread->next)
        thread->next->previous_next = thread->previous_next;
    prof_map_remove(&prof_tracer.thread_by_key, thread->key);
    thread->tracee->missed_creations +=
        thread->tracee->has_lost_notices && !thread->parent && thread->tid != thread->tracee->pid;
    prof_perf_event_close(&thread->notices);
    prof_samples_close(thread);
    if (thread->shared)
        prof_segments_return_ring(thread->tracee, thread->shared);
    prof_list_free(&thread->creations);
    free(thread->name);
    free(thread);
}
