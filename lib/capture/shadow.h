/* A thread's own view of its open regions, for sources that ask where it is.
 *
 * The inline path keeps no stack. So while a source may ask, the thread reads back its own ring,
 * at the latest before that is overwritten.
 */
#ifndef PROF_CAPTURE_SHADOW_H
#define PROF_CAPTURE_SHADOW_H

#include "base/bytes.h"

struct prof_thread;

struct prof_shadow {
    struct prof_bytes sites; /* 0 for a region whose begin was dropped */
    uint64_t excess_depth;
    uint64_t position;
    uint32_t epoch;
};

void prof_shadow_catch_up(struct prof_thread *thread);

/* In the child of a fork, whose ring starts afresh. */
void prof_shadow_forget(struct prof_thread *thread);

/* 0 if there is none, or it is not known. */
uint32_t prof_shadow_innermost(const struct prof_thread *thread);

#endif
