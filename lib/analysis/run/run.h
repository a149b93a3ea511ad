/* A run that is being read: what is selected of it, and what all its scans share. Calls return 0 or
 * -ENOMEM. */
#ifndef PROF_ANALYSIS_RUN_RUN_H
#define PROF_ANALYSIS_RUN_RUN_H

#include "analysis/clocks/timeline.h"
#include "analysis/run/filter.h"
#include "symbols/symbols.h"

/** How much is known of its times. Each step reads more than the one before. */
enum prof_placement {
    PROF_UNPLACED,
    PROF_CLOCKS_SURVEYED, /**< enough for durations */
    PROF_CLOCKS_ALIGNED,  /**< enough to compare the times of processes */
    PROF_ORIGIN_KNOWN     /**< enough for a window */
};

/** With only `reader` set, it selects everything, and gives each part's own times. */
struct prof_run {
    prof_reader *reader;
    struct prof_filter filter;
    const struct prof_team *team; /**< NULL if this process reads alone */
    const char *scratch;          /**< a folder for sorting; NULL for TMPDIR */
    struct prof_symbols
        *symbols; /**< unless it is NULL, it learns of the modules that scans meet */

    enum prof_placement placement;
    struct prof_timeline timeline;
    uint64_t origin_ns; /**< when the first event began */

    struct prof_strings strings;
    struct prof_strings notes;
};

/** Does what is missing up to that step. All members of a team call it. */
int prof_run_place(struct prof_run *run, enum prof_placement placement);

static inline const struct prof_team *prof_run_team(const struct prof_run *run)
{
    static const struct prof_team of_one = {.size = 1};
    return run->team ? run->team : &of_one;
}

/** The filter's window, on the run's timeline. */
static inline struct prof_period prof_run_window(const struct prof_run *run)
{
    return prof_filter_window(&run->filter, run->origin_ns, &(struct prof_alignment){0});
}

/** A time of the timeline as users count it, in `--from` and in exports. Only a launch or the start
 *  of a thread can be negative. */
static inline int64_t prof_run_since_origin(const struct prof_run *run, uint64_t ns)
{
    return ns < run->origin_ns ? -(int64_t)prof_lesser(run->origin_ns - ns, INT64_MAX)
                               : (int64_t)prof_lesser(ns - run->origin_ns, INT64_MAX);
}

/** A sentence for the user, such as what a format could not hold. Equal ones are kept once. */
__attribute__((format(printf, 2, 3))) int prof_run_note(struct prof_run *run, const char *format,
                                                        ...);

/** Frees all but the reader and the filter. */
void prof_run_free(struct prof_run *run);

#endif
