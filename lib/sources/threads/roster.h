/* The host's threads: those that report from pthread_create(), and those found by looking. */
#ifndef PROF_SOURCES_THREADS_ROSTER_H
#define PROF_SOURCES_THREADS_ROSTER_H

#include "base/list.h"
#include "session/source.h"

/* While anyone follows, threads have ids and are described. Each call describes them all again, for
 * a session that has just started. 0 or a negative errno value, with a message. */
int prof_roster_follow(void);
void prof_roster_unfollow(void);

/* Looks for new, renamed and ended threads now. The first leaves out new ones that are about to
 * report; the second does not, and the third also describes the living as cut off by a stop. */
void prof_roster_poll(void);
void prof_roster_update(void);
void prof_roster_close(void);

/* Whether a thread that is created now should report. */
bool prof_roster_wants_reports(void);

/* In the parent. Either the child then arrives, or the parent calls it off. */
void prof_roster_expect(void);
void prof_roster_call_off(void);

/* On the thread itself. The first gives its id, or 0. */
uint32_t prof_roster_arrive(uint32_t parent, bool is_excluded);
void prof_roster_depart(void);
int prof_roster_exclude_caller(void);

/* In between, threads that appear without reporting are excluded. */
void prof_roster_open_scope(void);
void prof_roster_close_scope(void);

struct prof_living_thread {
    uint32_t id;
    uint32_t tid;
    uint64_t excluded_ns; /* since when it must not be sampled, or 0 */
};

/* Replaces `threads` with an array of those, unless nothing has changed since *version. */
bool prof_roster_copy(uint64_t *version, struct prof_list *threads);

/* `changed` is woken at each change, until this is called with NULL. */
void prof_roster_listen(struct prof_event *changed);
bool prof_roster_has_listener(void);

#endif
