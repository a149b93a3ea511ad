/* What sources need of the calling thread. All of these keep errno. None is async-signal-safe: a
 * signal handler writes to a ring of its source's own, which a thread then empties into here. */
#ifndef PROF_CAPTURE_EMIT_H
#define PROF_CAPTURE_EMIT_H

#include "base/sync.h"
#include "capture/annotations.h"

#include <prof/record.h>

/* Descriptions are kept for later sessions, so their number needs a bound. */
#define PROF_MAX_EMITTED_ID 1048576

/* Records an event, or a loss, through the calling thread's ring: under a lossless session it may
 * wait, so hold no prof_lock(). header.thread says whose it is, and may be 0. A thread that only
 * ever does this stays out of the profile. A malformed record is counted as dropped, and fails with
 * a message. */
int prof_capture_emit(const prof_record *record);

/* Whether any session is started, or the recorder of `prof run` listens. */
bool prof_capture_is_recording(void);

struct prof_context {
    uint32_t thread;
    uint32_t depth;     /* how many regions are open */
    const char *region; /* the innermost, or NULL; valid for ever */
    uint64_t correlation;
};

/* Where the calling thread is now; all zero on our own threads, or if nothing is recording. The
 * thread becomes part of the profile. Only for sources that set needs_context. */
struct prof_context prof_capture_context(void);

/* On a new thread: makes it part of the profile, with its parent, and returns its id (or 0). */
uint32_t prof_capture_adopt_thread(uint32_t parent);

/* What a thread asks of samplers. */
enum prof_exclusion {
    PROF_EXCLUDE_THREAD,
    PROF_EXCLUDE_CHILDREN_BEGIN,
    PROF_EXCLUDE_CHILDREN_END
};

/* Passes that on to the recorder of `prof run`, if there is one. */
void prof_capture_exclude(enum prof_exclusion exclusion);

/* The id that the live thread `tid` has, or will have once it records. 0 if out of memory. If that
 * thread ends without having recorded, release the id, since its tid will be reused. */
uint32_t prof_capture_thread_id(uint32_t tid);
void prof_capture_release_thread_id(uint32_t tid, uint32_t id);

/* Runs on the annotating thread, right after each begin and right before each end, and may add
 * arguments to the region. While there is one, no region takes the inline path. */
struct prof_region_observer {
    void (*began)(const char *name);
    /* See prof_end_outer(). Arguments reach the region only if `inner` is 0. */
    void (*ending)(uint32_t inner);
};

/* False if there are too many. After removal, calls that have begun may still be running. */
bool prof_capture_observe_regions(const struct prof_region_observer *observer, bool observes);

#endif
