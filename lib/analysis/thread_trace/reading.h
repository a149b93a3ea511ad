/* Sums the thread traces of a part, and has them decoded where AMD's decoder is installed. */
#ifndef PROF_ANALYSIS_THREAD_TRACE_READING_H
#define PROF_ANALYSIS_THREAD_TRACE_READING_H

#include "analysis/thread_trace/files.h"
#include "analysis/thread_trace/totals.h"

/** For a scan whose catalog is complete. 0 or -ENOMEM: all other trouble is a fault in `totals`. */
int prof_trace_totals_add_part(struct prof_trace_totals *totals, struct prof_scan *scan);

/** Only what can be told without decoding. 0 or -ENOMEM. */
int prof_trace_totals_add_files(struct prof_trace_totals *totals,
                                const struct prof_trace_files *files);

#endif
