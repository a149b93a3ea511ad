/* The interface between sessions and the built-in sources of records: GPU runtimes, samplers, ...
 * Those that come through <prof/source.h> use the same settings, ids and states; see registered.h.
 *
 * What a source emits reaches every started session. Several sessions may turn on one source at
 * once, each with its own state; a source that hooks something counts them, and emits once.
 */
#ifndef PROF_SESSION_SOURCE_H
#define PROF_SESSION_SOURCE_H

#include "capture/emit.h"
#include "session/settings/settings.h"

/* Every part has one node and one process. */
#define PROF_OWN_NODE 1
#define PROF_OWN_PROCESS 1

/* What a source can do here. The store keeps it, so that a zero never means "could not measure". */
struct prof_source_status {
    uint32_t state; /* enum prof_source_state */
    char reason[256];
    char remedy[256];
};

/* What keeps a source from working, for its status. Either may be NULL. */
struct prof_obstacle {
    const char *reason;
    const char *remedy;
};

/* Everything but `name` may be left out. No function is called with one of the session layer's
 * locks held, and those of one state are called one at a time. */
struct prof_source {
    const char *name;
    /* Ends with an unnamed one. Sources may share a setting by listing the same one. */
    const struct prof_setting *settings;
    /* Whether it calls prof_capture_context(). */
    bool needs_context;

    /* Before the constructors of the module that holds this copy of the archive. `is_recorder`
     * says whether this copy records; it takes the loader's lock. */
    void (*on_load)(bool (*is_recorder)(void));

    /* Without starting anything. */
    void (*probe)(struct prof_source_status *status);

    /* For every session. Leaves *state NULL if the settings do not ask for this source. Fails, with
     * a message, only for settings that are wrong; missing hardware is a status. */
    int (*create)(const struct prof_settings *settings, void **state);
    /* The session is recording. `status` comes as available. Returns whether `flush` and `stop` are
     * due. */
    bool (*start)(void *state, struct prof_source_status *status);
    /* While started: emits all that has finished. It waits `timeout_ns` at most. */
    void (*flush)(void *state, uint64_t timeout_ns);
    /* The same, for the last time before a next start. It may run inside exit(). */
    void (*stop)(void *state, uint64_t timeout_ns);
    void (*destroy)(void *state);

    /* In the child of a fork, where the parent's states are never used again. */
    void (*forget)(void);

    /* The functions behind the source's own public calls, for prof_recorder()->source_api(). */
    const void *api;
};

/* The built-in sources, in a list that ends with NULL. api/recorder.c sets it. */
const struct prof_source *const *prof_sources(void);
void prof_sources_set(const struct prof_source *const *list);

bool prof_source_is_built_in(const char *name);

void prof_source_status_set(struct prof_source_status *status, uint32_t state, const char *reason,
                            const char *remedy);

/* Replaces the status that `start` gave, and warns if there is a remedy. */
void prof_source_report(const char *name, const struct prof_source_status *status);

/* The two halves of that. The record points into `status`. */
prof_source_info prof_source_info_of(const char *name, const struct prof_source_status *status);
void prof_source_warn(const char *name, const struct prof_source_status *status);

/* How many ranks of the job share this node, by the launcher's variables; at least 1. */
uint32_t prof_source_local_ranks(void);

/* A fresh id for a description of that kind. */
uint32_t prof_source_new_id(uint32_t kind);

/* Gives a description to the started sessions and to all later ones. It reaches a sink before any
 * event emitted afterwards. Takes the engine's lock briefly. Fails with a message. */
int prof_source_keep_description(const prof_record *description);

/* Describes a thread as a source sees it from outside: header.flags, id, tid, the kernel's name for
 * it, and its times. What the thread has said of itself takes precedence. */
void prof_source_describe_thread(const prof_thread_info *seen);

/* For samplers, which learn what a thread was doing only afterwards. Before a worker drains a
 * thread's ring, it asks for that thread's samples, oldest first, and answers each with the context
 * at its time. Both run on workers, for several threads at once, and must not emit or wait. */
struct prof_sample_questions {
    /* The time of the oldest sample without an answer, or UINT64_MAX. */
    uint64_t (*oldest_ns)(uint32_t thread);
    void (*answer)(uint32_t thread, const struct prof_context *context);
};

/* NULL ends it; a pass that has begun may still ask. */
void prof_source_set_questions(const struct prof_sample_questions *questions);

/* Has the thread's samples answered soon. False if it has no ring, and so is in no region. */
bool prof_source_request_answers(uint32_t thread);

#endif
