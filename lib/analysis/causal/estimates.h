/* Estimates from paired measurements: what was saved, beside the baseline of the same trial. */
#ifndef PROF_ANALYSIS_CAUSAL_ESTIMATES_H
#define PROF_ANALYSIS_CAUSAL_ESTIMATES_H

#include <stdint.h>

/** Starts as all zero. The moments are central, so that large times lose no precision. */
struct prof_pairs {
    uint64_t count;
    double mean_saved;
    double mean_baseline;
    double saved_squares;
    double baseline_squares;
    double products;
};

struct prof_estimate {
    double value;  /**< NaN without a pair */
    double margin; /**< half of the 95% confidence interval; NaN with fewer than two pairs */
};

enum prof_verdict {
    PROF_VERDICT_WORTH_IT,
    PROF_VERDICT_UNCERTAIN,
    PROF_VERDICT_NO_GAIN,
    PROF_VERDICT_HARMFUL,
    PROF_VERDICT_TOO_LITTLE_DATA
};

enum {
    PROF_FEWEST_TRIALS = 3
};

void prof_pairs_add(struct prof_pairs *pairs, double saved, double baseline);

/** All that was saved as a share of all the baselines, times `scale`. */
struct prof_estimate prof_pairs_estimate(const struct prof_pairs *pairs, double scale);

/** For an impact: the share of the time that is gained for each share that a target loses. */
enum prof_verdict prof_verdict_of(struct prof_estimate impact, uint64_t trials);

/** The point that Student's t exceeds with a chance of 2.5%. */
double prof_student_t(uint64_t degrees_of_freedom);

#endif
