/* Stores that both formats are tested on. */
#ifndef TESTS_ROCPD_OTF2_STORES_H
#define TESTS_ROCPD_OTF2_STORES_H

#include "support/maker.h"

/** In "step", a call launches two kernels that overlap, the first with a counter. Then come an
 *  allocation, and copies to and from the GPU. */
void make_gpu_store(void);

/** A mark, two ranges that cross, counters, a created thread, a causal experiment and a loss. */
void make_annotated_store(void);

/** Three samples in libraries that are not there, two of them inside "solve", and one of a GPU. */
void make_sampled_store(void);

/** Records the call as a region, and the message in it. */
void put_call(prof_writer *writer, prof_message_record message);

/** A part of this rank, which knows "odd" (id 1): the ranks 3 and 1, in that order. */
prof_writer *open_rank(int rank);

#endif
