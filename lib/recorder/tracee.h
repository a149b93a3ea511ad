/* The life of tracees and their threads. Call under the tracer's lock. */
#ifndef PROF_RECORDER_TRACEE_H
#define PROF_RECORDER_TRACEE_H

#include "recorder/tracer.h"

/* Begins to follow a process, with a copy of `identity` until its own has been read. NULL if it has
 * gone. */
struct prof_tracee *prof_tracee_follow(uint32_t pid, const struct prof_identity *identity,
                                       uint64_t start_ns);

/* Acts on what the notices have said, and with `looks`, on what /proc shows. It may end the tracee,
 * and returns the one that now stands for its process, or NULL. */
struct prof_tracee *prof_tracee_update(struct prof_tracee *tracee, bool looks);

/* After an exec that needs a new part. Returns the new tracee, or NULL. */
struct prof_tracee *prof_tracee_replace(struct prof_tracee *tracee, uint64_t time_ns);

/* Ends its threads. It is freed now, or once its part is complete. */
void prof_tracee_end(struct prof_tracee *tracee, uint64_t end_ns, bool is_cut_off);

/* It has something to record, so workers see to it from now on. False if out of memory. */
bool prof_tracee_engage(struct prof_tracee *tracee);

/* Whether it gets a part even without events. */
bool prof_tracee_needs_part(const struct prof_tracee *tracee);

/* Orders the passes that are due, and returns when the next are. */
uint64_t prof_tracee_tick(struct prof_tracee *tracee, uint64_t now_ns);

/* Has all that it has recorded so far reach its part. */
void prof_tracee_flush(struct prof_tracee *tracee);

void prof_tracee_free(struct prof_tracee *tracee);

/* `creator` may be NULL. NULL if out of memory. */
struct prof_tracee_thread *prof_tracee_add_thread(struct prof_tracee *tracee, uint32_t tid,
                                                  struct prof_tracee_thread *creator,
                                                  uint64_t start_ns);
void prof_tracee_note_creator(struct prof_tracee_thread *thread, struct prof_tracee_thread *creator,
                              uint64_t time_ns);
void prof_tracee_name_thread(struct prof_tracee_thread *thread, const char *system_name);
void prof_tracee_end_thread(struct prof_tracee_thread *thread, uint64_t end_ns);
void prof_tracee_free_thread(struct prof_tracee_thread *thread);

/* Asks for a pass over a thread of an engaged tracee. */
void prof_tracee_order(struct prof_tracee_thread *thread, enum prof_urgency urgency);

#endif
