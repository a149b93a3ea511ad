/* Reading a run one part at a time, so that memory and open files do not grow with its size. */
#ifndef PROF_ANALYSIS_RUN_SCAN_H
#define PROF_ANALYSIS_RUN_SCAN_H

#include "analysis/run/health.h"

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

static inline bool prof_is_event(const prof_record *record)
{
    return record->kind < PROF_KIND_SUMMARY;
}

/** How many events a record is or stands for. */
static inline uint64_t prof_events_in(const prof_record *record)
{
    if (record->kind == PROF_KIND_SUMMARY)
        return ((const prof_summary *)record)->count;
    return prof_is_event(record);
}

#endif
