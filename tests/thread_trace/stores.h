/* Parts with thread traces. */
#ifndef TESTS_THREAD_TRACE_STORES_H
#define TESTS_THREAD_TRACE_STORES_H

#include "support/command.h"

#include <prof/gpu.h>

/** A filter that lists the findings on thread traces, as "name count". */
#define FAULTS                                                                        \
    "[.findings[] | select(.kind == \"thread_trace\") | \"\\(.name) \\(.count)\"] | " \
    "join(\", \")"

/** Has the GPUs 1 and 2. The kernel 1, "plain", is in the code object 7, and the kernel 2, "other",
 *  in 8. Its pid is 101, plus the rank unless that is negative. */
prof_writer *open_gpu_part(int rank);

/** Takes 1 for a thread, agent or kernel of 0. Without `total_bytes`, the piece is the whole. */
void put_piece(prof_writer *writer, prof_thread_trace piece, const char *text);

/** In pieces of 32 KiB. */
void put_image(prof_writer *writer, uint32_t code_object, const void *data, size_t size);

#endif
