/* Counters of tracees and of devices, read from outside by the counters' own sampler. Values wait
 * in memory for the tracee's upkeep, so a process that ends at once needs no part. */
#ifndef PROF_RECORDER_COUNTERS_H
#define PROF_RECORDER_COUNTERS_H

#include "recorder/forwarder.h"

/* Under the tracer's lock. */

/* Once the tracee's settings are known. It may be called again, and also notes prof's threads. */
void prof_tracee_counters_update(struct prof_tracee *tracee);

bool prof_tracee_counters_have_values(const struct prof_tracee *tracee);

/* Has the last reading taken, and then the upkeep of an engaged tracee run. */
void prof_tracee_counters_end(struct prof_tracee *tracee);
bool prof_tracee_counters_have_ended(const struct prof_tracee *tracee);

void prof_tracee_counters_release(struct prof_tracee *tracee);

/* For workers, without the lock. */

/* For the upkeep: stores what has been read. The tracee must have counters. */
void prof_tracee_counters_store(struct prof_forwarder *forwarder, bool is_last);

bool prof_tracee_counters_include(const struct prof_tracee *tracee, const char *name);

#endif
