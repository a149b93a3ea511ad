/* Two runs side by side, by region and by kernel. Calls that can fail return 0 or -ENOMEM. */
#ifndef PROF_ANALYSIS_COMPARE_COMPARISON_H
#define PROF_ANALYSIS_COMPARE_COMPARISON_H

#include "analysis/profile/profile.h"

enum prof_side {
    PROF_OLD,
    PROF_NEW,
    PROF_SIDES
};

enum prof_compared_kind {
    PROF_COMPARED_REGIONS,
    PROF_COMPARED_KERNELS,
    PROF_COMPARED_KINDS
};

/** All zero for a run that does not have the name. */
struct prof_compared_times {
    uint64_t calls;
    uint64_t total_ns;
    uint64_t self_ns;
};

struct prof_compared_row {
    const char *name;
    struct prof_compared_times in[PROF_SIDES];
    bool has_regressed;
};

struct prof_compared_rows {
    struct prof_keyed_list rows;
    /** Without a name. Its total is the sum of the rows' self times, so nothing counts twice. */
    struct prof_compared_row all;
};

/** Starts as all zero, and outlives the profiles. */
struct prof_comparison {
    struct prof_strings strings;
    struct prof_compared_rows of[PROF_COMPARED_KINDS];
};

int prof_comparison_add(struct prof_comparison *comparison, enum prof_side side,
                        const struct prof_profile *profile);

/** What counts as a regression. A row is exempt while its total is below either floor in both
 *  runs. */
struct prof_tolerance {
    double growth_percent;
    double floor_percent; /**< of all the old run's time of that kind */
    uint64_t floor_ns;
};

uint64_t prof_tolerance_floor_ns(const struct prof_tolerance *tolerance,
                                 const struct prof_compared_rows *rows);

/** Marks the rows whose total grew by more than is tolerated, and gives their number. A name that
 *  only the new run has counts towards what encloses it, and towards `all`. */
uint32_t prof_comparison_judge(struct prof_comparison *comparison,
                               const struct prof_tolerance *tolerance);

/** Whether some name is in both runs. */
bool prof_comparison_overlaps(const struct prof_comparison *comparison);

void prof_comparison_free(struct prof_comparison *comparison);

#endif
