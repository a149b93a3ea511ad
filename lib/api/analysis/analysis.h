/* What stands behind <prof/analysis.h>. The command looks inside for what only it does. */
#ifndef PROF_API_ANALYSIS_ANALYSIS_H
#define PROF_API_ANALYSIS_ANALYSIS_H

#include "analysis/samples/stack.h"
#include "report/report.h"

#include <locale.h>
#include <prof/analysis.h>

struct prof_symbolizer {
    struct prof_symbols *symbols;
    uint32_t part;
    struct prof_stack stack;
    struct prof_list frames;
};

struct prof_analysis {
    struct prof_run run;
    struct prof_report report; /**< has no profile until the run is read */
    char *absolute_store;      /**< malloc'ed; the report has it as it was given */
    locale_t c_locale;         /**< for all that makes texts: the host's may have a decimal comma */
    struct prof_list cells;    /**< of the latest row */
    prof_symbolizer symbolizer; /**< with the run's symbols */
    struct prof_scan *scan;     /**< of the part that a callback is in */
};

/** Fills the report's profile and findings, once. 0 or as prof_profile_read(). */
int prof_analysis_read(prof_analysis *analysis, bool keeps_rank_regions);

/** Gives `err`, and makes prof_last_error() tell of it. */
int prof_analysis_result(int err);

/** 0, or -EINVAL or -EBUSY with a message. */
int prof_analysis_check(const prof_analysis *analysis, bool has_arguments, const char *function);

#endif
