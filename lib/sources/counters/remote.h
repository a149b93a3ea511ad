/* Sampling counters for another process, as the recorder of `prof run` does. */
#ifndef PROF_SOURCES_COUNTERS_REMOTE_H
#define PROF_SOURCES_COUNTERS_REMOTE_H

#include "session/source.h"

#include <prof/counters.h>

/* Another process, and where its values go: these functions take what would otherwise go to this
 * process's sessions. The providers `process` and `perf` get it as their `user`, and then read that
 * process. The functions run on any thread. */
struct prof_remote_process {
    uint32_t pid;
    _Atomic unsigned own_threads; /* how many of its threads are prof's */
    /* `counter` is valid for as long as the job. */
    void (*emit)(struct prof_remote_process *remote, const prof_counter_spec *counter,
                 uint64_t time_ns, double value);
    void (*report)(struct prof_remote_process *remote, const struct prof_source_status *status);
};

#endif
