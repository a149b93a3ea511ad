/* `prof causal`, on experiments that the tests write. */
#include "json.h"
#include "support/check.h"
#include "support/maker.h"
#include "support/process.h"
#include "support/scratch.h"

#include <prof/causal.h>
#include <prof/writer.h>

#include <string.h>

#define PERIOD_NS 1000000
#define VISITS 10

static prof_writer *writer;
static const char *store;
static const char *point = "step";
static uint64_t now_ns;
static uint64_t trial;

static void begin_part(void)
{
    store = the_store();
    trial = 0;
    writer = open_part();
}

TestSuite(command, .init = begin_part);

static void put_experiment(const char *name, uint32_t percent, double gain)
{
    uint64_t delay_ns = (uint64_t)percent * 50000;
    prof_causal_experiment experiment = {
        .header = {.size = sizeof experiment, .kind = PROF_KIND_CAUSAL_EXPERIMENT},
        .start_ns = now_ns,
        .end_ns = now_ns + (uint64_t)((1 - gain) * VISITS * PERIOD_NS) + delay_ns,
        .name = name,
        .target_type = PROF_CAUSAL_REGION,
        .speedup_percent = percent,
        .trial = trial,
        .progress_point = point,
        .visits = VISITS,
        .delay_ns = delay_ns,
    };
    now_ns = experiment.end_ns;
    ASSERT_OK(prof_writer_put(writer, &experiment.header));
}

static void put_trials(const char *name, int count, double impact)
{
    for (int i = 0; i < count; i++) {
        trial++;
        put_experiment(name, 50, impact * 0.5);
        put_experiment(name, 0, 0);
        put_experiment(name, 25, impact * 0.25);
    }
}

static void put_presence(const char *name, uint64_t of_trial)
{
    prof_causal_presence presence = {
        .header = {.size = sizeof presence, .kind = PROF_KIND_CAUSAL_PRESENCE},
        .start_ns = of_trial * 1000,
        .end_ns = of_trial * 1000 + 1000,
        .name = name,
        .target_type = PROF_CAUSAL_REGION,
        .trial = of_trial,
    };
    ASSERT_OK(prof_writer_put(writer, &presence.header));
}

#define RANKING "[.targets[] | \"\\(.name) \\(.verdict) \\(.impact * 100 | round)\"] | join(\", \")"

Test(command, ranks_by_verdict_and_impact)
{
    put_trials("hot", 3, 0);
    put_trials("lucky", 2, 0.9);
    put_trials("spin", 3, -0.2);
    put_trials("small", 3, 0.2);
    put_trials("large", 4, 0.6);
    put_trials("noisy", 2, 0.9);
    put_trials("noisy", 1, -0.3);
    close_part(writer);

    ASSERT_TEXT(ask(store, RANKING),
                "large worth_optimising 60, small worth_optimising 20, noisy uncertain 50, "
                "hot no_gain 0, spin harmful -20, lucky too_little_data 90");
    ASSERT_TEXT(ask(store, "[.targets[0].gains[] | [.speedup_percent, (.gain * 100 | round), "
                           ".trials]]"),
                "[[25,15,4],[50,30,4]]");
    const char *text = causal_text(store);
    ASSERT_CONTAINS(text, "gain at 25%");
    ASSERT_CONTAINS(text, "30.0 +- 0.0");
    ASSERT_CONTAINS(text, "too little data for 1 of 6 rows");
    ASSERT_CONTAINS(RUN(PROF_COMMAND, "causal", "--top", "2", store).out, "and 4 more");
}

Test(command, pools_the_trials_of_processes_and_keeps_progress_points_apart)
{
    put_trials("solve", 1, 0.4);
    close_part(writer);
    begin_part();
    put_trials("solve", 2, 0.4);
    point = "output";
    put_trials("solve", 1, 0);
    close_part(writer);
    ASSERT_TEXT(ask(store, "[.targets[] | [.progress_point, .trials]]"),
                "[[\"output\",1],[\"step\",3]]");
}

Test(command, scales_a_gain_to_the_part_of_the_run_in_which_the_target_ran)
{
    put_trials("early", 3, 0.8);
    for (uint64_t i = 1; i <= 12; i++) {
        put_presence("always", i);
        put_presence(i <= 3 ? "early" : "late", i);
    }
    close_part(writer);
    ASSERT_TEXT(ask(store, RANKING), "early worth_optimising 20");
    ASSERT_TEXT(ask(store, ".targets[0].presence"), "0.25");
}

Test(command, makes_nothing_of_a_trial_without_a_baseline_or_of_impossible_records)
{
    trial = 1;
    put_experiment("cut short", 50, 0.3);
    put_experiment("impossible", 4000, 0.3);
    close_part(writer);
    ASSERT_TEXT(ask(store, "[.enough_data, (.targets[] | .name, .trials, .impact, .gains)]"),
                "[false,\"cut short\",0,null,[]]");
    ASSERT_CONTAINS(causal_text(store), "too little data");
}

Test(command, says_how_to_get_experiments)
{
    close_part(writer);
    ASSERT_CONTAINS(causal_text(store), "prof run --causal");
    ASSERT_TEXT(ask(store, "[.experiments, .enough_data, .targets]"), "[0,false,[]]");
    assert_exit_status(RUN(PROF_COMMAND, "causal", scratch_path("absent")), 1);
    assert_exit_status(RUN(PROF_COMMAND, "causal", "--format", "xml", store), 2);
}

Test(command, keeps_names_as_text)
{
    point = "\033[2J";
    put_trials("a\"b\033[31m", 3, 0.5);
    close_part(writer);
    ASSERT_TEXT(ask(store, ".targets[0].name"), "a\"b\033[31m");
    ASSERT_EQ(strchr(causal_text(store), '\033'), NULL);
}
