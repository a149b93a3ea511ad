/* Sampling a tracee's call stacks from outside, by perf_event. A build without CPU sampling has
 * samples_absent.c in its place. */
#ifndef PROF_RECORDER_SAMPLES_H
#define PROF_RECORDER_SAMPLES_H

#include "recorder/forwarder.h"

struct prof_code;

/* Under the tracer's lock. */

/* How to sample a process, valid for ever. NULL if it is not to be, or cannot be from outside. */
const struct prof_sampling *prof_sampling_for(const struct prof_identity *identity);

/* Nothing happens unless the thread is to be sampled. A failure is noted in its tracee. */
void prof_samples_open(struct prof_tracee_thread *thread);
/* No more samples are taken. */
void prof_samples_stop(struct prof_tracee_thread *thread);
void prof_samples_close(struct prof_tracee_thread *thread);

/* Code that has been mapped: one notice, or the text of /proc/PID/maps. */
void prof_samples_note_mapping(struct prof_tracee *tracee, const struct prof_perf_mapping *mapping);
void prof_samples_note_maps(struct prof_tracee *tracee, const char *text);

static inline uint64_t prof_samples_head(const struct prof_tracee_thread *thread)
{
    return thread->samples.buffer.control ? prof_buffer_head(&thread->samples.buffer) : 0;
}

static inline bool prof_samples_are_waiting(const struct prof_tracee_thread *thread)
{
    return thread->samples.buffer.control &&
           prof_samples_head(thread) != prof_buffer_tail(&thread->samples.buffer);
}

/* For workers, without the lock. */

struct prof_sample_cursor {
    struct prof_tracee_thread *thread;
    struct prof_forwarder *forwarder;
    uint64_t head;
    uint64_t excluded_ns;
    bool knows_code; /* false at first */
};

/* The time of the next sample before the head, or PROF_FOREVER. It reports losses on the way. */
uint64_t prof_samples_next_time(struct prof_sample_cursor *cursor);

/* Unwinds that sample, and gives it to the forwarder. */
void prof_samples_take(struct prof_sample_cursor *cursor, const struct prof_context *context);

void prof_samples_describe_source(struct prof_tracee *tracee);
void prof_samples_free_code(struct prof_code *code);

#endif
