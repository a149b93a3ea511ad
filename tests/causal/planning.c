/* Which target is tried, and what an experiment measures, on a clock that the tests set. */
#include "sources/causal/candidates.h"
#include "sources/causal/measurement.h"

#include "support/check.h"

static struct prof_candidates candidates;
static struct prof_measurement measurement;
static const struct prof_gpu_filter no_filter;

static void add_samples(const char *name, int count)
{
    for (int i = 0; i < count; i++)
        prof_candidates_add_sample(&candidates, name);
}

Test(candidates, hot_code_gets_more_trials_and_the_coldest_none)
{
    static const char hot[] = "hot";
    add_samples(hot, 800);
    add_samples("warm", 200);
    add_samples("cold", 5);
    prof_candidates_count(&candidates);
    int hot_trials = 0;
    for (int i = 0; i < 30; i++) {
        const char *chosen = prof_candidates_choose(&candidates, &no_filter, 0.01);
        ASSERT_TEXT(chosen, chosen == hot ? "hot" : "warm");
        hot_trials += chosen == hot;
    }
    ASSERT_EQ(hot_trials, 20);
}

Test(candidates, only_what_has_just_run_and_passes_the_filter_is_tried)
{
    struct prof_gpu_filter filter = {0};
    REQUIRE(prof_gpu_filter_add_names(&filter, "!output"));
    prof_candidates_add_region(&candidates, "set-up");
    prof_candidates_count(&candidates);
    prof_candidates_add_region(&candidates, "solve");
    prof_candidates_add_region(&candidates, "output");
    prof_candidates_count(&candidates);
    for (int i = 0; i < 3; i++)
        ASSERT_TEXT(prof_candidates_choose(&candidates, &filter, 0), "solve");
    prof_candidates_count(&candidates);
    ASSERT_TEXT(prof_candidates_choose(&candidates, &filter, 0), NULL);
    prof_gpu_filter_free(&filter);
}

Test(candidates, says_when_it_is_full)
{
    static const char names[PROF_CANDIDATES_MAX_NAMES + 1];
    for (size_t i = 0; i < sizeof names; i++) {
        ASSERT_EQ(candidates.has_overflowed, false);
        prof_candidates_add_region(&candidates, &names[i]);
    }
    ASSERT_EQ(candidates.has_overflowed, true);
}

static bool look(uint64_t now_ns, uint64_t visits, uint64_t latest_ns)
{
    measurement.last.count = 1;
    measurement.last.points[0] =
        (struct prof_progress_point){"step", visits, {latest_ns, latest_ns / 4}};
    return prof_measurement_look(&measurement, now_ns);
}

Test(measurement, runs_from_a_visit_after_the_warm_up_to_a_later_visit)
{
    prof_measurement_begin(&measurement, 10000, 1000);
    ASSERT_EQ(look(10200, 7, 10040), false);
    ASSERT_EQ(look(10400, 9, 10320), false);
    ASSERT_EQ(look(11300, 19, 11280), false);
    ASSERT_EQ(look(11600, 21, 11520), true);
    prof_causal_experiment result = {0};
    REQUIRE(prof_measurement_result(&measurement, 0, &result));
    ASSERT_EQ(result.start_ns, 10320);
    ASSERT_EQ(result.end_ns, 11520);
    ASSERT_EQ(result.visits, 12);
    ASSERT_EQ(result.delay_ns, 300);
}

Test(measurement, lasts_longer_for_slow_progress_and_gives_up_without_any)
{
    prof_measurement_begin(&measurement, 0, 1000);
    ASSERT_EQ(look(5000, 1, 5000), false);
    ASSERT_EQ(look(25000, 5, 25000), false);
    ASSERT_EQ(look(30000, 6, 30000), true);

    prof_measurement_begin(&measurement, 30000, 1000);
    ASSERT_EQ(look(129999, 6, 30000), false);
    ASSERT_EQ(look(130000, 6, 30000), true);
    ASSERT_EQ(prof_measurement_result(&measurement, 0, &(prof_causal_experiment){0}), false);
}
