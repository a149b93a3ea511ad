/* The constructs that the calling thread is in.
 *
 * Runtimes leave out ends: of cancelled constructs, and of an untied task that another thread
 * completes. Ending a frame therefore ends all above it, and an end without a frame ends nothing.
 */
#ifndef PROF_ADAPTERS_OMPT_FRAMES_H
#define PROF_ADAPTERS_OMPT_FRAMES_H

#include "sites.h"

/* Bits, so that a search can take several. */
enum prof_ompt_role {
    PROF_OMPT_LEADS_TEAM = 1,
    PROF_OMPT_WORKS_IN_TEAM = 2,
    PROF_OMPT_SHARES_WORK = 4,
    PROF_OMPT_RUNS_TASK = 8,
    PROF_OMPT_WAITS = 16,
    PROF_OMPT_OFFLOADS = 32,
    PROF_OMPT_IN_TEAM = PROF_OMPT_LEADS_TEAM | PROF_OMPT_WORKS_IN_TEAM
};

struct prof_ompt_frame {
    const struct prof_ompt_site *site;
    void *subject; /* the team, or the runtime's data for the task */
    /* In a team: the construct whose barrier may come next, and the thread's number. */
    const struct prof_ompt_site *latest_work;
    unsigned member;
    int device; /* of a target construct */
    enum prof_ompt_role role;
    bool is_open;    /* a region was begun for it, and has not ended */
    bool is_joining; /* a worker that has reached the barrier which ends its team */
};

/* Pointers to frames are valid until the next push. All give NULL if there is no such frame, and
 * for good once the thread has run out of memory. */
struct prof_ompt_frame *prof_ompt_push(enum prof_ompt_role role, const struct prof_ompt_site *site,
                                       void *subject);
struct prof_ompt_frame *prof_ompt_top(void);

/* The innermost frame with one of the roles, looking no further than the innermost team's. */
struct prof_ompt_frame *prof_ompt_innermost(unsigned roles);
struct prof_ompt_frame *prof_ompt_frame_of_task(const void *task);

/* Ends a frame, which may be NULL, and all above it. */
void prof_ompt_pop(struct prof_ompt_frame *frame);

/* Ends the lowest task above `frame`, and all above that. NULL stands for the bottom. */
void prof_ompt_pop_tasks_above(struct prof_ompt_frame *frame);

/* End and begin the region of the top frame, which stays. */
void prof_ompt_close(struct prof_ompt_frame *frame);
void prof_ompt_open(struct prof_ompt_frame *frame);

void prof_ompt_frames_free(void);

#endif
