/* A run as a timeline viewer shows it: tracks with slices, instants, arrows, counters and samples.
 * A format for such a viewer writes these, and need not know the kinds of record. */
#ifndef PROF_EXPORT_TIMELINE_TRACK_EVENTS_H
#define PROF_EXPORT_TIMELINE_TRACK_EVENTS_H

#include "analysis/samples/stack.h"
#include "export/export.h"

enum prof_track_type {
    PROF_TRACK_PROCESS,
    PROF_TRACK_THREAD,
    PROF_TRACK_ROW, /**< any other row of slices */
    PROF_TRACK_COUNTER
};

/** pid and tid are the real ones where no other track has them, and else above all real ones. */
struct prof_track {
    uint64_t number; /**< from 1 */
    uint32_t pid;
    uint32_t tid; /**< 0 for a process or counter */
};

struct prof_track_label {
    enum prof_track_type type;
    uint64_t process; /**< the number of its track */
    const char *name;
    const char *detail; /**< a process's host, or a counter's unit; may be NULL */
    int32_t order;      /**< a process's place among the others */
};

/** An instant is one without duration. Its texts, but for the values of arguments, point into the
 * run's strings. */
struct prof_slice {
    struct prof_period span;
    const char *name;
    const char *category; /**< may be NULL, like `file` */
    const char *file;
    uint32_t line;
    const prof_arg *args;
    size_t arg_count;
    uint64_t arrow; /**< the number of one that leaves or arrives here, or 0 */
    bool arrow_arrives;
};

/** Each gives 0 or a failure as for a scan. On one track, slices nest and come in order. Times
 *  count from the run's first event. */
struct prof_track_writer {
    int (*track)(void *user, const struct prof_track *track, const struct prof_track_label *label);
    int (*begin)(void *user, const struct prof_track *track, const struct prof_slice *slice);
    int (*end)(void *user, const struct prof_track *track, uint64_t end_ns);
    int (*instant)(void *user, const struct prof_track *track, const struct prof_slice *slice);
    /** `name` is the track's, and points into the run's strings. */
    int (*counter)(void *user, const struct prof_track *track, const char *name, uint64_t time_ns,
                   double value);
    int (*sample)(void *user, const struct prof_track *track, const prof_cpu_sample *sample,
                  const struct prof_stack *stack);
    int (*metadata)(void *user, const char *key, const char *value); /**< once for each key */
};

int prof_write_track_events(struct prof_export_job *job, const struct prof_track_writer *writer,
                            void *user);

#endif
