/* One timeline for a whole run: the clock of its lowest rank, or without ranks of its first part.
 * Each host counts from its own boot, and at a rate of its own. The files in clocks/ find out which
 * parts share a clock, and where each clock stands. */
#ifndef PROF_ANALYSIS_CLOCKS_TIMELINE_H
#define PROF_ANALYSIS_CLOCKS_TIMELINE_H

#include "analysis/clocks/alignment.h"
#include "analysis/run/team.h"
#include "base/string_pool.h"
#include "model/period.h"

#include <prof/reader.h>
#include <stdbool.h>

/** Metadata of a part that is a copy: the original's calendar time less its own time, in
 *  nanoseconds, then a space and its host name. */
#define PROF_SAVED_CLOCK_KEY "prof.saved_clock"

/** How a clock was put on the timeline, from best to worst. */
enum prof_clock_method {
    PROF_CLOCK_REFERENCE,
    PROF_CLOCK_MEASURED,
    PROF_CLOCK_MESSAGES, /**< chains of them lead from the reference to it, and back */
    PROF_CLOCK_ONE_WAY,
    PROF_CLOCK_CALENDAR,
    PROF_CLOCK_METHODS
};

struct prof_clock {
    struct prof_alignment alignment;
    enum prof_clock_method method;
    uint64_t error_ns;       /**< if its method has a bound */
    struct prof_period span; /**< of its messages or measurements, in its own time; may be none */
    const char *host;
    int64_t rank;   /**< its lowest, or -1 */
    uint32_t parts; /**< 0 once it has turned out to be another of the clocks */
    /** The first of the clocks that it is taken to be unless messages say otherwise, or itself. */
    uint32_t twin;
};

/** Starts as all zero. */
struct prof_timeline {
    uint32_t part_count;
    uint32_t *clock_of_part; /**< NULL if there is one part, which has no clock in the list */
    struct prof_list clocks; /**< prof_clock, by lowest rank. The first is the reference. */
    struct prof_strings hosts;
    uint64_t unix_offset_ns; /**< from the timeline to the calendar */
    int file_error;          /**< a negative errno value if the messages could not be sorted */
};

/** Finds the clocks, and places them by what was measured, else by the calendar. It reads only
 *  descriptions. 0 or -ENOMEM; free the timeline either way. */
int prof_timeline_survey(struct prof_timeline *timeline, prof_reader *reader,
                         const struct prof_team *team);

/** Then places those that were not measured by the run's messages. It reads nothing if the ranks
 *  have no such clock. 0 or -ENOMEM. */
int prof_timeline_refine(struct prof_timeline *timeline, prof_reader *reader,
                         const struct prof_team *team);

void prof_timeline_free(struct prof_timeline *timeline);

static inline struct prof_clock *prof_timeline_clock(const struct prof_timeline *timeline,
                                                     uint32_t index)
{
    return (struct prof_clock *)timeline->clocks.items + index;
}

/** What puts the part's times on the run's timeline. It lasts as long as the timeline. */
static inline struct prof_alignment prof_timeline_align(const struct prof_timeline *timeline,
                                                        uint32_t part)
{
    return timeline->clock_of_part
               ? prof_timeline_clock(timeline, timeline->clock_of_part[part])->alignment
               : (struct prof_alignment){0};
}

static inline bool prof_clock_method_has_bound(enum prof_clock_method method)
{
    return method <= PROF_CLOCK_MESSAGES;
}

/** As in JSON. */
const char *prof_clock_method_name(enum prof_clock_method method);

/** What is added to the clock's times, at the start of its span. */
int64_t prof_clock_offset_ns(const struct prof_clock *clock);

/** By how much that grows in a nanosecond, on average over the span. False if it is not known. */
bool prof_clock_drift(const struct prof_clock *clock, double *drift);

struct prof_clock_summary {
    uint32_t count;
    uint32_t by_method[PROF_CLOCK_METHODS];
    enum prof_clock_method worst;
    uint64_t error_ns; /**< the greatest among the clocks that have a bound */
    uint32_t unbounded_with_ranks;
};

struct prof_clock_summary prof_timeline_summary(const struct prof_timeline *timeline);

/** When the run's first event began, found without reading the run. 0 or -ENOMEM. */
int prof_timeline_origin(const struct prof_timeline *timeline, prof_reader *reader,
                         uint64_t *origin_ns);

static inline struct prof_period prof_align_period(const struct prof_alignment *alignment,
                                                   struct prof_period span)
{
    return (struct prof_period){prof_align(alignment, span.start_ns),
                                prof_align(alignment, span.end_ns)};
}

#endif
