#include "analysis/causal/estimates.h"

#include <math.h>

/* Doubling the speed of a target with this impact gains 2.5%. */
#define NEGLIGIBLE_IMPACT 0.05

void prof_pairs_add(struct prof_pairs *pairs, double saved, double baseline)
{
    double saved_step = saved - pairs->mean_saved;
    double baseline_step = baseline - pairs->mean_baseline;
    pairs->count++;
    pairs->mean_saved += saved_step / (double)pairs->count;
    pairs->mean_baseline += baseline_step / (double)pairs->count;
    pairs->saved_squares += saved_step * (saved - pairs->mean_saved);
    pairs->baseline_squares += baseline_step * (baseline - pairs->mean_baseline);
    pairs->products += saved_step * (baseline - pairs->mean_baseline);
}

double prof_student_t(uint64_t degrees_of_freedom)
{
    static const double few[] = {NAN, 12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365};
    if (degrees_of_freedom < sizeof few / sizeof *few)
        return few[degrees_of_freedom];
    /* The Cornish-Fisher expansion around the normal distribution's 1.96. */
    double inverse = 1 / (double)degrees_of_freedom;
    return 1.959964 + inverse * (2.372271 + inverse * (2.822499 + inverse * 2.555850));
}

struct prof_estimate prof_pairs_estimate(const struct prof_pairs *pairs, double scale)
{
    if (!pairs->count || pairs->mean_baseline <= 0)
        return (struct prof_estimate){NAN, NAN};
    double ratio = pairs->mean_saved / pairs->mean_baseline;
    if (pairs->count < 2)
        return (struct prof_estimate){ratio * scale, NAN};
    /* The sum of (saved - ratio * baseline)^2: how far the trials are from that one ratio. */
    double residuals = pairs->saved_squares - 2 * ratio * pairs->products +
                       ratio * ratio * pairs->baseline_squares;
    double count = (double)pairs->count;
    double error = sqrt(fmax(residuals, 0) / (count * (count - 1))) / pairs->mean_baseline;
    return (struct prof_estimate){ratio * scale, prof_student_t(pairs->count - 1) * error * scale};
}

enum prof_verdict prof_verdict_of(struct prof_estimate impact, uint64_t trials)
{
    if (trials < PROF_FEWEST_TRIALS || isnan(impact.margin))
        return PROF_VERDICT_TOO_LITTLE_DATA;
    double least = impact.value - impact.margin;
    double most = impact.value + impact.margin;
    if (most < 0 && impact.value < -NEGLIGIBLE_IMPACT)
        return PROF_VERDICT_HARMFUL;
    if (most < NEGLIGIBLE_IMPACT)
        return PROF_VERDICT_NO_GAIN;
    return least > 0 && impact.value >= NEGLIGIBLE_IMPACT ? PROF_VERDICT_WORTH_IT
                                                          : PROF_VERDICT_UNCERTAIN;
}
