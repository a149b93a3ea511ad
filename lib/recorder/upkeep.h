/* A worker's care of a tracee as a whole: its descriptions, its client's flushes, and its end. */
#ifndef PROF_RECORDER_UPKEEP_H
#define PROF_RECORDER_UPKEEP_H

#include "recorder/tracer.h"

/* The work of a tracee. Once that has ended and its threads are drained, this completes its part
 * and frees it. */
bool prof_upkeep(struct prof_work *work);

#endif
