/* Sources: code that records what happens beside the program's threads, as on an accelerator.
 *
 * A source registers once, from the program, a library or a plug-in. It then describes its agents,
 * queues and kernels, and emits events that refer to them. Both reach every started session, and
 * the recorder of `prof run`.
 *
 * While the source is not running, `start` is called for each session that starts, and for
 * `prof run`. If one of those is recording already, that happens before the registration returns.
 * Once `start` accepts, the source runs until the last session stops, or under `prof run` until
 * exit. So it never has to count sessions.
 *
 * A source's functions run one at a time, and never in a signal handler that has interrupted
 * malloc() or prof. They may annotate and make the calls below, but for the registration. Calls
 * that create, start, flush, stop or destroy a session, or that register or end a tool, return
 * -EDEADLK there.
 *
 * At exit a running source is stopped on the exiting thread: before the tools end, and before the
 * static objects are destroyed that were made up to its `start`. In the child of a fork it is
 * registered and its ids hold, but it is not running, and gets no `stop`. The child's first
 * session starts it again, as does its first annotation under `prof run`.
 *
 * All calls return -ENOTSUP if the recorder of the process is of release 0.1.0.
 */
#ifndef PROF_SOURCE_H
#define PROF_SOURCE_H

#include <prof/record.h>

#ifdef __cplusplus
extern "C" {
#endif

enum prof_source_setting_type {
    PROF_SETTING_SWITCH = 1,   /**< on or off, as 1 or 0 */
    PROF_SETTING_NUMBER = 2,   /**< a whole number, from 0 */
    PROF_SETTING_DURATION = 3, /**< as in "250 ms", in nanoseconds; UINT64_MAX for "never" */
    PROF_SETTING_SIZE = 4,     /**< as in "2 GiB", in bytes */
    PROF_SETTING_TEXT = 5      /**< its number is 1 unless it is empty */
};

/** "toy-depth" is given as "toy-depth = 8" in prof_session_opts.settings, or else as the variable
 *  PROF_TOY_DEPTH. All sources share these names, so begin yours with the source's. */
typedef struct prof_source_setting {
    const char *name; /**< letters, digits, "_" and "-", at most 47 */
    uint32_t type;    /**< enum prof_source_setting_type */
    uint64_t default_number;
} prof_source_setting;

typedef struct prof_source_value {
    uint64_t number;
    const char *text; /**< as it was given, or NULL if it was not */
} prof_source_value;

/** From `start`: the settings do not ask for this source. It then shows in no list of sources. */
#define PROF_SOURCE_DECLINE 1

/** All but `size` and `name` is optional. */
typedef struct prof_source_spec {
    size_t size;
    const char *name; /**< letters, digits, "_" and "-", at most 47 */
    const prof_source_setting *settings;
    size_t setting_count; /**< at most 16 */
    /** Gets a value for each setting, valid until it returns. Returns 0, PROF_SOURCE_DECLINE, or a
     *  negative errno value, which makes the source unavailable and does not fail the session. */
    int (*start)(const prof_source_value *values, void *user);
    /** Emits all that has finished, and waits `timeout_ns` at most. It runs when a session is
     *  flushed by a call, or stops while the source goes on; not at the periodic flush. */
    void (*flush)(uint64_t timeout_ns, void *user);
    /** The same for the last time. Follows each `start` that returned 0. */
    void (*stop)(uint64_t timeout_ns, void *user);
    void *user;
} prof_source_spec;

/** Copies `source`. Its code stays loaded, and `user` must stay valid, until the process ends.
 *  Sessions that are created from now on take its settings. -EEXIST if its name or a setting's is
 *  taken, -ENOSPC past 64 sources or 128 settings in all, and -EDEADLK from any callback. */
PROF_API int prof_source_register(const prof_source_spec *source);

/** The number of any setting, for code that must know it without a session: as the program last
 *  gave it to a session, or else from its variable. -ENOENT if there is no such setting. */
PROF_API int prof_source_get_setting(const char *name, uint64_t *number);

/** Says what the source `name` can do here, for `prof info` and the report. It is available until
 *  it says otherwise, and again when `start` succeeds after a failure that this has explained.
 *  `state` is an enum prof_source_state. Both texts may be NULL, and are cut at 255 bytes. A new
 *  shortfall with a remedy is also a warning. -ENOENT if it is not registered. */
PROF_API int prof_source_set_state(const char *name, uint32_t state, const char *reason,
                                   const char *remedy);

/** Describes an agent, queue, stream, code object, kernel, track or counter to present and future
 *  sessions: pass &info.header. Leave its `id` 0, and this sets it to one that no other source has.
 *  With an id from an earlier call, it replaces that description. `node` and `process` are set too.
 *
 *  -EINVAL for another kind or id or a malformed record, and -E2BIG past a million of a kind. */
PROF_API int prof_source_describe(prof_record *description);

/** Where a thread was, for the fields of the same names in an event that it has launched. */
typedef struct prof_source_context {
    size_t size;
    const char *region; /**< the innermost, or NULL; valid for ever */
    uint64_t correlation;
    uint32_t thread;
    uint32_t reserved;
} prof_source_context;

/** That of the calling thread, now. All zero while nothing is recording. The region is known while
 *  a source that has a `start` function runs. */
PROF_API int prof_source_get_context(prof_source_context *context);

/** Records an event as it is. Unlike prof_emit(), it takes nothing from the calling thread, and
 *  does not add that to the profile. It may wait for room, as an annotation does. While nothing is
 *  recording, it does nothing. Ids in the record are not checked: one that has not been described
 *  shows without a name.
 *
 *  A prof_loss counts events that the source could not keep. Its cause is a drop, but not
 *  PROF_LOSS_STORE or PROF_LOSS_DAMAGED. Losses are added up by thread, kind, cause and `detail`,
 *  so leave figures out of that text. The report gives it as the reason and remedy.
 *
 *  -EINVAL for a region, a description, a loss of another cause, or a malformed record, which
 *  counts as dropped with PROF_LOSS_INVALID. */
PROF_API int prof_source_emit(const prof_record *record);

#ifdef __cplusplus
}
#endif

#endif
