/* How a rank ended, although the recorder is not its parent. Call under the tracer's lock. */
#ifndef PROF_RECORDER_ENDING_H
#define PROF_RECORDER_ENDING_H

#include "recorder/tracer.h"

/* While the tracee lives. */
void prof_ending_watch(struct prof_tracee *tracee);

/* Once it has ended: sets its `wait_status`, if that can be had. Before Linux 6.15 it can only
 * until the parent has taken it. */
void prof_ending_read(struct prof_tracee *tracee);

#endif
