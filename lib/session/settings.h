/* A session's settings, from its options, its settings text and the environment. */
#ifndef PROF_SESSION_SETTINGS_H
#define PROF_SESSION_SETTINGS_H

#include <prof/session.h>

#include <stdbool.h>

/* All of one type, so that one table serves them. Durations are PROF_FOREVER for "never". */
struct prof_settings {
    uint64_t flush_interval_ns;
    uint64_t timeout_ns;
    uint64_t disk_budget;
    uint64_t crash_safe;
    uint64_t summary;
    uint64_t store_policy;
    uint64_t store_layout;
};

/* The program's own mistakes fail, with a message. The environment's are only warned of, since a
 * typo in a job script should not change what the program does. */
int prof_settings_resolve(const prof_session_opts *opts, struct prof_settings *settings);

#endif
