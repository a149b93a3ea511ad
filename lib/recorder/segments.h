/* The shared memory that the recorder makes for its clients. Call under the tracer's lock. */
#ifndef PROF_RECORDER_SEGMENTS_H
#define PROF_RECORDER_SEGMENTS_H

#include "recorder/tracer.h"

/* Zeroed memory that goes when its last user does. NULL, with a message, if there is none. */
void *prof_segment_create(size_t size, int *segment);

/* Lets a client attach to it that has changed its user since its hello. */
void prof_segment_give(int segment, uint32_t user);

/* A zeroed ring, or NULL with a message. */
struct prof_shared_ring *prof_segments_take_ring(struct prof_tracee *tracee);
void prof_segments_return_ring(struct prof_tracee *tracee, struct prof_shared_ring *ring);

/* Fills in the segment that a ring lies in, its index there, and the number of rings there. */
void prof_segments_locate(const struct prof_tracee *tracee, const struct prof_shared_ring *ring,
                          uint64_t place[3]);

/* Also the link. */
void prof_segments_free(struct prof_tracee *tracee);

#endif
