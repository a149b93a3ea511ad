/* The straight line that best explains what messages say of one clock in a stretch of time. */
#ifndef PROF_ANALYSIS_CLOCKS_LINE_H
#define PROF_ANALYSIS_CLOCKS_LINE_H

#include <stdbool.h>
#include <stdint.h>

/** No clock drifts more. A steeper line is that of a queue that grows. */
#define PROF_MOST_DRIFT 0.01

enum prof_clue_kind {
    PROF_CLUE_AT_LEAST, /**< the clock received something */
    PROF_CLUE_AT_MOST,  /**< it sent something */
    PROF_CLUE_ABOUT,    /**< it left a collective, which all do at about the same time */
    PROF_CLUE_KINDS
};

/** What a clock's offset is at one of its times. Both count from values near them, since a double
 *  does not hold every nanosecond of a calendar time. */
struct prof_clue {
    double time_ns;
    double offset_ns;
    float waited_ns; /**< see prof_side */
    uint8_t kind;
    bool blocks;
};

struct prof_line {
    double start_ns;
    double end_ns;
    double offset_ns; /**< at the start */
    double drift;
    /** The room between the clues from below and from above: negative if no line satisfies them
     *  all, and infinite if those of one side are missing. */
    double gap_ns;
    double noise_ns; /**< a line that is this close to it is as good */
    /** For a line with clues from one side only: the call of the closest one waited, so that its
     *  message arrived just then. */
    bool has_waited;
    bool has_blocked; /**< and it cannot have waited for something else */
};

/** The clues are sorted by time, and there is one at least. `scratch` has room for as many. */
struct prof_line prof_line_fit(const struct prof_clue *clues, uint32_t count, uint32_t *scratch);

static inline double prof_line_at(const struct prof_line *line, double time_ns)
{
    return line->offset_ns + line->drift * (time_ns - line->start_ns);
}

#endif
