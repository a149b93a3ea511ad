/* The ranges that are open. A range's begin waits in a table, where any thread can find it, and
 * the thread that ends it writes the whole range to its own ring. */
#ifndef PROF_CAPTURE_RANGES_H
#define PROF_CAPTURE_RANGES_H

#include "capture/thread.h"

/* Appends a prof_range_record for each, as open until `end_ns`. */
void prof_ranges_collect_open(uint64_t end_ns, struct prof_bytes *records);

/* For a thread that exits. Its open ranges stay open. */
void prof_ranges_return_block(struct prof_thread *thread);

/* For fork. The child forgets the parent's ranges. */
void prof_ranges_lock(void);
void prof_ranges_unlock(bool in_child);

#endif
