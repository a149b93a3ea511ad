/* A session's store as a sink: each input fills chunks, or in summary mode a shared table. */
#ifndef PROF_SESSION_SINKS_STORE_SINK_H
#define PROF_SESSION_SINKS_STORE_SINK_H

#include "session/settings/settings.h"
#include "session/sinks/postponed.h"
#include "session/sinks/sink.h"
#include "store/job.h"

struct prof_store_sink {
    struct prof_sink sink;
    struct prof_store_queue *queue;
    size_t chunk_target;
    struct prof_postponed postponed; /* descriptions, under the queue's lock */
    bool was_ever_used;              /* false while its session's creation may still fail */
};

/* `subject` is NULL for the calling process. Fails with a message. */
int prof_store_sink_create(const char *path, const struct prof_settings *settings,
                           struct prof_names *names, const struct prof_part_subject *subject,
                           struct prof_store_sink **result);

/* Never waits. The store says so once it has written all that came before. */
void prof_store_sink_set_running(struct prof_store_sink *store, bool is_running);

/* The same for a subject that ended at that time. */
void prof_store_sink_end_at(struct prof_store_sink *store, uint64_t end_ns);

/* Waits until the store says that it is running, so that a kill after a restart is seen as one. */
void prof_store_sink_resume(struct prof_store_sink *store);

/* Whether metadata may have been evicted, and should be given again at a stop. */
bool prof_store_sink_forgets(struct prof_store_sink *store);

const char *prof_store_sink_directory(const struct prof_store_sink *store);
int prof_store_sink_pin(struct prof_store_sink *store, uint64_t from_ns, uint64_t to_ns);
prof_stats prof_store_sink_stats(struct prof_store_sink *store);

#endif
