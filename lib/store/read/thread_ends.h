/* How each thread of a part ends: with regions still open, or with a ring to replay. Zeroed, it
 * has seen nothing. */
#ifndef PROF_STORE_READ_THREAD_ENDS_H
#define PROF_STORE_READ_THREAD_ENDS_H

#include "base/list.h"
#include "model/names.h"
#include "store/read/frame_stream.h"

struct prof_thread_ends {
    struct prof_keyed_list by_thread;
    size_t next;
    bool looked_for_rings;
};

/* Call for every data frame, in order. False if out of memory. */
bool prof_thread_ends_see(struct prof_thread_ends *ends, uint32_t volume,
                          const struct prof_frame_place *place);

/* A chunk with the next thread's last records, malloc'ed. 1, 0 after the last, or -ENOMEM. */
int prof_thread_ends_next(struct prof_thread_ends *ends, struct prof_frame_stream *stream,
                          struct prof_names *names, const prof_query *query,
                          struct prof_frame **frame);

void prof_thread_ends_free(struct prof_thread_ends *ends);

#endif
