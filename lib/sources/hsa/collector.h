/* The thread that emits what has ended while the program launches nothing more. */
#ifndef PROF_SOURCES_HSA_COLLECTOR_H
#define PROF_SOURCES_HSA_COLLECTOR_H

/* One call at a time. Starting a started one, or stopping a stopped one, does nothing. Without the
 * thread, records only come later: at the next launch, flush or stop. */
void prof_hsa_collector_start(void);
void prof_hsa_collector_stop(void);

#endif
