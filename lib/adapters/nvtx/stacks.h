/* The calling thread's pushed ranges. Each domain has a stack of its own, but all are regions of
 * the one thread, so this keeps their order across domains too. */
#ifndef PROF_ADAPTERS_NVTX_STACKS_H
#define PROF_ADAPTERS_NVTX_STACKS_H

#include <stdint.h>

/* Both return the range's depth in its domain, from 0. They return -1 for good once the thread has
 * run out of memory, and so does a pop without a push. */
int prof_nvtx_stack_push(const char *domain);

/* `later` is how many ranges of other domains were pushed after this one, and are still open. */
int prof_nvtx_stack_pop(const char *domain, uint32_t *later);

#endif
