/* Keeps the roster up to date, with a thread that runs while anyone needs it. */
#ifndef PROF_SOURCES_THREADS_FOLLOW_H
#define PROF_SOURCES_THREADS_FOLLOW_H

#include "session/source.h"

/* False, and why in `status`, if it cannot. */
bool prof_threads_follow(struct prof_source_status *status);
void prof_threads_unfollow(void);
void prof_threads_forget_followers(void);

#endif
