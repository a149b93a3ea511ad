/* Writing a run in another tool's format. A format is a file in a folder here, and a row in
 * formats.c.
 *
 * Its `write` calls prof_export_scan() for as many passes as it needs. Calls that can fail return
 * 0 or a negative errno value. Any failure but -ENOMEM comes with a message, from PROF_FAIL().
 */
#ifndef PROF_EXPORT_EXPORT_H
#define PROF_EXPORT_EXPORT_H

#include "analysis/run/records.h"
#include "export/destination.h"

struct prof_export_job;

struct prof_export_format {
    const char *name;
    struct prof_destination_rules output;
    int (*write)(struct prof_export_job *job); /**< NULL if this build lacks the format */
    const char *needs;                         /**< then: what it takes to build it */
    bool is_binary;
    bool takes_summaries;
};

/** Ends with NULL. */
extern const struct prof_export_format *const prof_export_formats[];

struct prof_export_job {
    struct prof_run *run;
    const struct prof_destination *destination; /**< unless it is a stream, write to its `path` */

    /** A stream format appends here. What is left at the end is written out. */
    struct prof_bytes out;
    struct prof_record_counts counts; /**< of the latest scan */
};

/** Takes any letter case. Fails if there is none of that name, or this build lacks it. */
int prof_export_format_named(const char *name, const struct prof_export_format **format);

/** Writes the run to `output`, which must lie outside `store`. What the user should know of the
 *  result goes to the run's notes. */
int prof_export(struct prof_run *run, const struct prof_export_format *format, const char *output,
                const char *store, struct prof_record_counts *counts);

static inline int prof_export_scan(struct prof_export_job *job,
                                   const struct prof_records_visitor *visitor, void *user)
{
    return prof_records_visit(job->run, visitor, user, &job->counts);
}

int prof_export_flush(struct prof_export_job *job);

/** A stream format calls this between records. */
static inline int prof_export_flush_if_full(struct prof_export_job *job)
{
    return job->out.size >= (size_t)256 * 1024 || job->out.failed ? prof_export_flush(job) : 0;
}

/** For a format that has no negative times. */
static inline uint64_t prof_export_time(const struct prof_run *run, uint64_t ns)
{
    return prof_lesser(prof_floored_difference(ns, run->origin_ns), INT64_MAX);
}

#endif
