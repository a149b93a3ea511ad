/* Writing a run in another tool's format. A format is a file in a folder here, and a row in
 * formats.c.
 *
 * Its `write` calls prof_export_scan() for as many passes as it needs. Calls that can fail return
 * 0 or a negative errno value. Any failure but -ENOMEM comes with a message, from PROF_FAIL().
 */
#ifndef PROF_EXPORT_EXPORT_H
#define PROF_EXPORT_EXPORT_H

#include "analysis/clocks/timeline.h"
#include "analysis/run/filter.h"
#include "analysis/run/health.h"
#include "base/bytes.h"
#include "export/descriptions.h"
#include "export/destination.h"
#include "symbols/symbols.h"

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

/** The caller sets the first three members, and the rest to zero. */
struct prof_export_job {
    prof_reader *reader;
    const struct prof_filter *filter;
    const struct prof_destination *destination; /**< unless it is a stream, write to its `path` */

    /** A stream format appends here. It is written out between records, and at the end. */
    struct prof_bytes out;
    struct prof_timeline timeline;
    uint64_t origin_ns;        /**< when the run's first event began */
    struct prof_period window; /**< on the run's timeline */
    struct prof_strings strings;
    struct prof_symbols *symbols; /**< knows the modules of the parts scanned so far */

    /* Of the latest scan. */
    struct prof_health health;
    uint64_t events;
    uint64_t summarised; /**< events of which the store has only totals */

    struct prof_strings notes;
};

struct prof_export_part {
    struct prof_export_job *job;
    uint32_t index;
    prof_part_info info;
    struct prof_catalog catalog;
    /** Also of the threads that are not selected. Their times are the part's own. */
    struct prof_descriptions descriptions;
    struct prof_alignment alignment;
};

enum prof_export_order {
    PROF_EXPORT_AS_STORED,
    /** By start, with a region before all else that starts inside it. Losses go by their time. */
    PROF_EXPORT_BY_TIME,
    PROF_EXPORT_BY_THREAD /**< by header.thread, and then by time */
};

/** Gets each selected part in turn: its latest descriptions, each once and by rising kind, then its
 *  events, losses and summaries. All times are on the run's timeline, and events are cut to the
 *  window. The fields of type PROF_FIELD_NAME and the keys of arguments point into `job->strings`,
 *  so equal names have one address. All else in a record lasts only for the call. */
struct prof_export_visitor {
    uint64_t kinds; /**< what `record` gets; 0 for all */
    enum prof_export_order order;
    /** Orders a dispatch or copy by its launch, so that it comes within the call that made it. */
    bool at_launch;
    /* Each may be NULL. end_part is skipped after a failure. */
    int (*begin_part)(const struct prof_export_part *part, void *user);
    int (*record)(const struct prof_export_part *part, const prof_record *record, void *user);
    int (*end_part)(const struct prof_export_part *part, void *user);
    /** Gets the messages that the filters rule out, up to the window's end, in order with the rest.
     *  Which send belongs to which receive depends on them. */
    int (*hidden_message)(const struct prof_export_part *part, const prof_record *record,
                          void *user);
};

/** Runs the format, and writes out what is left in `out`. Free the job either way. */
int prof_export_run(struct prof_export_job *job, const struct prof_export_format *format);
void prof_export_job_free(struct prof_export_job *job);

/** A part that is still being recorded may have grown by the next scan. */
int prof_export_scan(struct prof_export_job *job, const struct prof_export_visitor *visitor,
                     void *user);

int prof_export_flush(struct prof_export_job *job);

/** For a format that writes much outside a scan. */
static inline int prof_export_flush_if_full(struct prof_export_job *job)
{
    return job->out.size >= (size_t)256 * 1024 || job->out.failed ? prof_export_flush(job) : 0;
}

/** A sentence for the user, such as what the format could not hold. Equal ones are told once. */
__attribute__((format(printf, 2, 3))) int prof_export_note(struct prof_export_job *job,
                                                           const char *format, ...);

#endif
