/* The victim: a small host program that does what the board tells it to. */
#ifndef TESTS_FAULTS_VICTIM_H
#define TESTS_FAULTS_VICTIM_H

#include "board.h"

#include <pthread.h>

/** Ends the victim with a status that no test accepts, unless the condition holds. */
#define EXPECT(condition) ((condition) ? (void)0 : victim_fail(#condition, __FILE__, __LINE__))

/** NULL until main() has mapped it. */
extern struct board *board;
extern prof_session *session;

_Noreturn void victim_fail(const char *what, const char *file, int line);
pthread_t victim_thread(void *(*function)(void *), void *argument);

/* lanes.c */
void lane_start(unsigned index);
void lane_retire(unsigned index);
/** Flushes the session, and publishes what that covered. */
int lanes_flush(void);
void lanes_keep_flushing(unsigned pause_us);

/* short_threads.c */
void churn_threads(uint64_t count);
void crowd_threads(uint64_t count);

/* children.c: returns the child's wait status. */
int fork_child(enum child behaviour);

/* late_calls.c */
void late_calls_at_exit(void);
void late_calls_at_thread_exit(void);

/* store_user.c */
int write_regions(uint64_t count);
int count_stored_events(void);

#endif
