#include "analysis/causal/estimates.h"

#include "support/check.h"
#include "support/random.h"

#include <math.h>

Test(statistics, students_t_matches_the_tables)
{
    cr_assert_float_eq(prof_student_t(2), 4.303, 0.001);
    cr_assert_float_eq(prof_student_t(8), 2.306, 0.001);
    cr_assert_float_eq(prof_student_t(30), 2.042, 0.001);
    cr_assert_float_eq(prof_student_t(100000), 1.960, 0.001);
}

Test(statistics, an_estimate_has_the_margin_of_its_trials)
{
    struct prof_pairs pairs = {0};
    cr_assert(isnan(prof_pairs_estimate(&pairs, 1).value));
    prof_pairs_add(&pairs, 10, 100);
    cr_assert(isnan(prof_pairs_estimate(&pairs, 1).margin));
    prof_pairs_add(&pairs, 20, 100);
    prof_pairs_add(&pairs, 30, 100);
    struct prof_estimate estimate = prof_pairs_estimate(&pairs, 0.5);
    cr_assert_float_eq(estimate.value, 0.1, 1e-12);
    cr_assert_float_eq(estimate.margin, 0.5 * 4.303 * 0.1 / sqrt(3), 1e-12);
}

Test(statistics, drift_that_both_sides_of_a_pair_share_adds_no_uncertainty)
{
    struct prof_pairs pairs = {0};
    for (int i = 1; i <= 5; i++)
        prof_pairs_add(&pairs, 0.25e9 * i, 1e9 * i);
    cr_assert_float_eq(prof_pairs_estimate(&pairs, 1).value, 0.25, 1e-12);
    cr_assert_float_eq(prof_pairs_estimate(&pairs, 1).margin, 0, 1e-6);
}

static double noise(struct rng *rng)
{
    double sum = 0;
    for (int i = 0; i < 4; i++)
        sum += (double)rng_below(rng, 2001) / 200 - 5;
    return sum;
}

Test(statistics, the_interval_holds_the_truth_in_95_of_100_runs)
{
    struct rng rng = {5};
    int hits = 0;
    for (int run = 0; run < 2000; run++) {
        struct prof_pairs pairs = {0};
        for (int trial = 0; trial < 6; trial++) {
            double baseline = 100 + noise(&rng);
            prof_pairs_add(&pairs, baseline - (80 + noise(&rng)), baseline);
        }
        struct prof_estimate estimate = prof_pairs_estimate(&pairs, 1);
        hits += fabs(estimate.value - 0.2) <= estimate.margin;
    }
    ASSERT_LE(1860, hits);
    ASSERT_LE(hits, 1940);
}

Test(statistics, verdicts)
{
    static const struct {
        struct prof_estimate impact;
        uint64_t trials;
        enum prof_verdict verdict;
    } cases[] = {
        {{0.40, 0.10}, 3, PROF_VERDICT_WORTH_IT},  {{0.40, 0.10}, 2, PROF_VERDICT_TOO_LITTLE_DATA},
        {{0.40, 0.50}, 9, PROF_VERDICT_UNCERTAIN}, {{0.00, 0.10}, 9, PROF_VERDICT_UNCERTAIN},
        {{0.02, 0.01}, 9, PROF_VERDICT_NO_GAIN},   {{-0.02, 0.01}, 9, PROF_VERDICT_NO_GAIN},
        {{-0.20, 0.10}, 9, PROF_VERDICT_HARMFUL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ASSERT_EQ(prof_verdict_of(cases[i].impact, cases[i].trials), cases[i].verdict);
}
