/* The life of a feed: made at a thread's first event, moved in and out of crash-safe files, and
 * freed once its thread has exited and all is drained. */
#ifndef PROF_SESSION_ENGINE_FEEDS_H
#define PROF_SESSION_ENGINE_FEEDS_H

#include "session/engine/engine.h"

/* Under the engine's lock. */

/* After a pass or a commit: frees the feed if nothing needs it any more, letting go of the lock
 * meanwhile. */
void prof_feed_came_free(struct prof_feed *feed);

/* Its name is valid while the lock is held. */
prof_thread_info prof_feed_thread_info(const struct prof_feed *feed);

/* Gives the thread back the slots that the store no longer depends on. */
void prof_feed_release_stored(struct prof_feed *feed);

/* In the child of a fork. */
void prof_feeds_forget(void);

/* Without the lock: a prof_checkpoint's on_stored. */
void prof_feed_note_stored(void *context, uint64_t position);

/* For struct prof_consumer. */
bool prof_feeds_place_ring(struct prof_thread *thread);
void prof_feeds_skip(struct prof_thread *thread);
void prof_feeds_thread_exits(struct prof_thread *thread);
void prof_feeds_announce(struct prof_thread *thread);
void prof_feeds_rename(struct prof_thread *thread, char *name);

#endif
