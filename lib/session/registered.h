/* The sources that have registered through <prof/source.h>. Where a built-in source has a state for
 * each session, one of these runs once, for as long as a session or `prof run` records.
 *
 * Call without any prof_lock(). */
#ifndef PROF_SESSION_REGISTERED_H
#define PROF_SESSION_REGISTERED_H

#include "session/settings/settings.h"

#include <prof/source.h>

int prof_local_source_register(const prof_source_spec *given);
int prof_local_source_set_state(const char *name, uint32_t state, const char *reason,
                                const char *remedy);

/* In registered_records.c. */
int prof_local_source_describe(prof_record *description);
int prof_local_source_get_context(prof_source_context *context);
int prof_local_source_emit(const prof_record *record);

bool prof_is_registered(const char *name);

/* Whether any is running that has a `flush` or a `stop` function. */
bool prof_registered_have_work(void);

void prof_registered_session_starts(const struct prof_settings *settings);
void prof_registered_session_stops(uint64_t timeout_ns);
void prof_registered_recorder_connects(void);
/* 0 stands for the timeout of the settings that each was started with. */
void prof_registered_flush(uint64_t timeout_ns);

/* On the exiting thread. After either, no function of a source is called. */
void prof_registered_stop_for_good(void);
void prof_registered_abandon(void);

/* Whether the calling thread is inside a function of a source. The second then fails with -EDEADLK,
 * and a message that it cannot do `action`. */
bool prof_is_in_source(void);
int prof_refuse_in_source(const char *action);

/* In the child of a fork. */
void prof_registered_forget(void);

#endif
