/* The buffers that CUPTI fills with activity records, and the queue of full ones. */
#ifndef PROF_SOURCES_CUDA_ACTIVITY_BUFFERS_H
#define PROF_SOURCES_CUDA_ACTIVITY_BUFFERS_H

#include "sources/cuda/libraries.h"

struct prof_cuda_buffer {
    struct prof_cuda_buffer *next;
    size_t used;
    uint8_t records[];
};

/* Woken when a buffer joins the queue. */
extern struct prof_event prof_cuda_buffer_arrived;

/* Has CUPTI use our buffers. Launching threads wait up to `timeout_ns` for a stalled queue. */
CUptiResult prof_cuda_buffers_register(uint64_t timeout_ns);

/* For launching threads: waits while the queue is long. CUPTI's own request for a buffer is no
 * place for that, since it may hold a lock that a flush needs. */
void prof_cuda_buffers_throttle(void);

/* The oldest full buffer, or NULL. Recycle it afterwards. */
struct prof_cuda_buffer *prof_cuda_buffers_take(void);
void prof_cuda_buffers_recycle(struct prof_cuda_buffer *buffer);

/* How many are in the queue, and how many CUPTI still has. */
size_t prof_cuda_buffers_queued(void);
size_t prof_cuda_buffers_lent(void);

void prof_cuda_buffers_free_spares(void);
void prof_cuda_buffers_forget(void);

#endif
