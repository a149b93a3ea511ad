/* A session's share of each source. Call without the engine's lock. */
#ifndef PROF_SESSION_SOURCES_H
#define PROF_SESSION_SOURCES_H

#include "session/source.h"

#define PROF_MAX_SOURCES 16

struct prof_session_sources {
    pthread_mutex_t mutex; /* over the calls into the sources */
    const struct prof_settings *settings;
    void *states[PROF_MAX_SOURCES];
    bool is_running[PROF_MAX_SOURCES]; /* since the latest start */
    bool are_started;
    bool need_context;
};

/* Fails with a message. Destroy them either way. */
int prof_sources_create(struct prof_session_sources *sources, const struct prof_settings *settings);
void prof_sources_destroy(struct prof_session_sources *sources);

/* A session without sinks runs its sources for the recorder alone. */
void prof_sources_start(struct prof_session_sources *sources, bool has_sinks);
void prof_sources_flush(struct prof_session_sources *sources, uint64_t timeout_ns);
void prof_sources_stop(struct prof_session_sources *sources, uint64_t timeout_ns);

void prof_sources_forget(void);

/* Under the engine's lock: gives a state to the started sessions and the recorder of `prof run`. */
void prof_sources_announce(const prof_source_info *info);

/* NULL unless a sampler is asking. */
const struct prof_sample_questions *prof_sources_questions(void);

#endif
