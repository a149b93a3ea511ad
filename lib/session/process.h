/* The recorder through fork, exit and dlclose. */
#ifndef PROF_SESSION_PROCESS_H
#define PROF_SESSION_PROCESS_H

/* Call before the recorder gets any state, and without a lock: it may take the loader's. */
void prof_process_prepare(void);

/* Exit handlers run newest first, so the later this is first called, the more of the host's static
 * objects are still alive for the last callbacks. */
void prof_process_watch_exit(void);

#endif
