/* A thread that is sampled.
 *
 * Two things happen to each sample, in either order. The sampler's thread unwinds it, which frees
 * its room in the buffer. A worker, passing its time in the thread's regions, answers which region
 * it was in. When both have, it is emitted. All calls here are for the sampler's thread.
 */
#ifndef PROF_SOURCES_SAMPLING_TARGET_H
#define PROF_SOURCES_SAMPLING_TARGET_H

#include "base/bytes.h"
#include "sources/sampling/observer.h"
#include "sources/sampling/timer.h"
#include "sources/sampling/unwind/unwind.h"

struct prof_target {
    struct prof_target *next;
    uint32_t thread;
    uint32_t tid;
    uint64_t end_ns; /* later samples are thrown away; 0 while it is sampled */
    uint64_t roster_version;
    uint64_t active_ns;       /* when it last gave a sample */
    struct prof_timer *timer; /* NULL under perf_event */
    uint64_t searched;        /* for mappings, up to this position */
    uint64_t taken;
    struct prof_bytes unwound; /* samples that wait for their answer */

    /* Shared with the workers, under a lock. */
    struct prof_perf_buffer buffer; /* without `control`, it is closed */
    uint64_t noticed;
    struct prof_list moments; /* one for each sample before that position, until it is emitted */
    size_t answered;
    bool is_asked;
};

/* For prof_source_set_questions(). */
extern const struct prof_sample_questions prof_target_questions;

/* Once its buffer is open. False if out of memory. */
bool prof_target_enlist(struct prof_target *target);

/* Passes on what has been mapped. Do this for all targets before taking the samples of any. */
void prof_target_search(struct prof_target *target, struct prof_mappings *mappings);

/* Unwinds the samples up to a time, and shows them to `observer`, which may be NULL. */
void prof_target_take(struct prof_target *target, struct prof_mappings *mappings, uint64_t until_ns,
                      const struct prof_sample_observer *observer);

/* Takes the samples up to this time to have been in no region. */
void prof_target_give_up(struct prof_target *target, uint64_t until_ns);

/* Emits, or else discards, what is ready. Returns the time of the oldest unwound sample that is
 * not, or UINT64_MAX. */
uint64_t prof_target_deliver(struct prof_target *target, bool emits);

void prof_target_close_buffer(struct prof_target *target);
void prof_target_destroy(struct prof_target *target);

void prof_targets_forget(void);

#endif
