/* A causal profile: what each progress point would gain from each target, over a run's parts. */
#ifndef PROF_ANALYSIS_CAUSAL_CAUSAL_H
#define PROF_ANALYSIS_CAUSAL_CAUSAL_H

#include "analysis/causal/estimates.h"
#include "analysis/run/health.h"
#include "base/string_pool.h"

enum {
    PROF_CAUSAL_SPEEDUPS = 101 /**< 0 to 100 percent */
};

/** The experiments on one target with one speed-up. */
struct prof_causal_level {
    uint32_t speedup_percent;
    struct prof_pairs pairs;
    struct prof_estimate gain; /**< the share of the time for a unit of progress that it saves */
};

struct prof_causal_row {
    const char *progress_point;
    const char *name;
    uint32_t target_type;
    uint32_t target;             /**< a number that stands for those two */
    struct prof_list levels;     /**< by rising speed-up */
    struct prof_pairs pairs;     /**< one for each trial */
    double presence;             /**< the share of the run in which the target ran at all */
    struct prof_estimate impact; /**< the slope of gain over speed-up */
    enum prof_verdict verdict;
};

struct prof_causal_problem {
    const char *reason;
    const char *remedy; /**< may be NULL */
    uint32_t parts;
};

/** Starts as all zero. */
struct prof_causal_profile {
    struct prof_strings strings;
    struct prof_health health;
    struct prof_list rows; /**< by progress point, and then the most promising first */
    struct prof_keyed_list problems;
    uint64_t experiments;
    bool was_asked_for;
    bool is_summarized; /**< experiments were run, but only their totals stored */
};

/** 0 or -ENOMEM. Free the profile either way. */
int prof_causal_read(struct prof_causal_profile *profile, prof_reader *reader);
void prof_causal_free(struct prof_causal_profile *profile);

/** NULL if that speed-up was not tried. */
const struct prof_causal_level *prof_causal_level(const struct prof_causal_row *row,
                                                  uint32_t speedup_percent);

#endif
