/* The one way to read a run: a part at a time, so that memory and open files do not grow with its
 * size. Calls that can fail return 0, -ENOMEM, or what a visitor gave. */
#ifndef PROF_ANALYSIS_RUN_SCAN_H
#define PROF_ANALYSIS_RUN_SCAN_H

#include "analysis/run/health.h"
#include "analysis/run/run.h"

/** One part, with all that it takes to select its records and to make sense of them. */
struct prof_scan {
    struct prof_run *run;
    uint32_t index;
    prof_part_info info; /**< its texts are in the catalog's strings */
    const struct prof_filter *filter;
    struct prof_catalog catalog;     /**< its times are the part's own */
    struct prof_alignment alignment; /**< from the part's clock to the run's timeline */
    struct prof_period window;       /**< on the part's clock */
    struct prof_strings own_strings;
};

/** `strings` keeps the texts. With NULL they end with the scan, which then must not move. Close it
 *  either way. */
int prof_scan_open(struct prof_scan *scan, struct prof_run *run, uint32_t index,
                   struct prof_strings *strings);
void prof_scan_close(struct prof_scan *scan);

/** Opens each part whose rank the filter may take, in turn. */
int prof_scan_parts(struct prof_run *run, struct prof_strings *strings,
                    int (*visit)(struct prof_scan *scan, void *user), void *user);

/** For these kinds. It has the reader skip as much as it can of what the filter rules out. */
prof_query prof_scan_query(const struct prof_scan *scan, uint64_t kinds);

typedef int prof_record_visitor(struct prof_scan *scan, const prof_record *record, void *user);

/** Passes on what `query` selects, as stored, with each description noted first. `visit` may be
 *  NULL. Failures to read are as for prof_scan_part(). */
int prof_scan_records(struct prof_scan *scan, prof_query query, prof_record_visitor *visit,
                      void *user);

/** For those who take whole batches: notes a description, and ignores other records. */
int prof_scan_note(struct prof_scan *scan, const prof_record *record);

static inline bool prof_scan_takes_thread(const struct prof_scan *scan, uint32_t thread)
{
    return prof_filter_takes_thread(scan->filter, &scan->catalog, thread);
}

/** Whether the filter takes an event. If so, `view` has it, cut to the window on the part's clock.
 */
bool prof_scan_selects(const struct prof_scan *scan, const prof_record *event,
                       struct prof_view *view);

/** The process and host that things belong to, also where the part does not describe them. */
struct prof_owner {
    prof_process_info process; /**< its id is 0 if the part describes none */
    prof_node_info node;       /**< always has a hostname */
    int64_t rank;              /**< -1 if it has none */
};

/** Takes the part's first process for an id that is 0 or unknown. */
struct prof_owner prof_scan_owner(const struct prof_scan *scan, uint32_t process);

/* ---- Batches, for the loops that must be fastest ---- */

/** A result other than 0 ends the scan, which returns it. */
typedef int prof_batch_visitor(const prof_batch *batch, void *user);

/** Passes on what `query` selects of one part. A part that cannot be read does not fail the scan:
 *  the visitor gets a PROF_LOSS_DAMAGED record that says why. */
int prof_scan_part(prof_reader *reader, uint32_t part, prof_query query, prof_batch_visitor *visit,
                   void *user);

/** Hears of each batch, and with 0 bytes of the start of each scan, on the thread that scans. It
 *  hears nothing of a scan that a visitor makes. */
typedef void prof_scan_listener(const prof_reader *reader, uint32_t part, uint64_t bytes_read);

/** Replaces the process's listener. No scan may be running. */
void prof_scan_listen(prof_scan_listener *listener);

/** Tells the listener of work on a part that goes on after its scan. */
void prof_scan_tell_progress(const prof_reader *reader, uint32_t part, uint64_t bytes);

/** The run that the reader reads. `run_count` (or NULL) is set to how many the store holds. */
prof_run_info prof_scan_selected_run(prof_reader *reader, uint32_t *run_count);

/** A part whose state cannot be had is PROF_PART_UNKNOWN. `path` and `hostname` are never NULL. */
prof_part_info prof_scan_part_info(prof_reader *reader, uint32_t part);

/** How many events a record is or stands for. */
static inline uint64_t prof_events_in(const prof_record *record)
{
    if (record->kind == PROF_KIND_SUMMARY)
        return ((const prof_summary *)record)->count;
    return prof_kind_is_event(record->kind);
}

#endif
