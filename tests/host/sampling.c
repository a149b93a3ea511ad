/* See programs/sampled.c. */
#include "support/check.h"
#include "support/process.h"
#include "support/scratch.h"
#include "support/tally.h"

#include <prof/sampling.h>

#include <string.h>

#define TIMERS "cpu-sample = 1000; cpu-sample-method = timer"

struct findings {
    const char *warnings;
    uint32_t state; /* of the source "sampling"; 0 if this build has none */
    size_t samples;
    size_t with_callers;
};

static void look(const prof_batch *batch, void *user)
{
    struct findings *findings = user;
    PROF_BATCH_FOREACH (record, batch) {
        const prof_source_info *source = (const void *)record;
        const prof_cpu_sample *sample = (const void *)record;
        if (record->kind == PROF_KIND_SOURCE && strcmp(source->name, "sampling") == 0)
            findings->state = source->state;
        if (record->kind == PROF_KIND_CPU_SAMPLE) {
            findings->samples++;
            findings->with_callers += sample->frame_count >= 3;
        }
    }
}

static struct findings run_sampled(const char *program, const char *what, const char *settings)
{
    static int runs;
    if (!CAN_SAMPLE)
        cr_skip_test("built without CPU sampling");
    const char *store = scratch_path("store-%d", runs++);
    struct outcome outcome = RUN(program, what, store, settings);
    assert_exit_status(outcome, 0);
    ASSERT_TEXT(outcome.out, "ok\n");
    struct findings findings = {.warnings = outcome.err};
    read_store(store, NULL, NULL, look, &findings);
    return findings;
}

static void assert_sampled_unnoticed(const char *what)
{
    struct findings findings = run_sampled(SAMPLED, what, TIMERS "; cpu-stack-size = 0");
    ASSERT_LE(5, findings.samples);
    ASSERT_EQ(findings.state, PROF_SOURCE_AVAILABLE);
    ASSERT_TEXT(findings.warnings, "");
}

Test(timers, survive_a_reset_of_all_signals)
{
    assert_sampled_unnoticed("reset");
    assert_sampled_unnoticed("ignore");
}

Test(timers, call_no_handler_of_the_hosts)
{
    assert_sampled_unnoticed("handle");
}

Test(timers, show_in_no_sigpending_signalfd_or_sigwait)
{
    assert_sampled_unnoticed("block");
}

Test(timers, leave_setgid_and_cancellation_working)
{
    assert_sampled_unnoticed("setgid");
}

Test(timers, do_not_follow_an_exec)
{
    for (int i = 0; i < 20; i++)
        ASSERT_TEXT(run_sampled(SAMPLED, "exec", TIMERS "; cpu-stack-size = 0").warnings, "");
}

Test(timers, report_a_thread_that_takes_no_signal)
{
    struct findings findings = run_sampled(SAMPLED, "raw-block", TIMERS);
    ASSERT_EQ(findings.state, PROF_SOURCE_DEGRADED);
    ASSERT_CONTAINS(findings.warnings, "block or ignore the timers' signal");
}

static const char *static_program(void)
{
#ifndef STATIC_PROGRAM
#define STATIC_PROGRAM NULL
    cr_skip_test("no static program can be linked in this build");
#endif
    return STATIC_PROGRAM;
}

Test(static_programs, are_sampled_by_frame_pointers)
{
    const char *const settings[] = {"cpu-sample = 1000", TIMERS};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        struct findings findings = run_sampled(static_program(), "setgid", settings[i]);
        ASSERT_LE(5, findings.with_callers);
        ASSERT_EQ(findings.state, PROF_SOURCE_DEGRADED);
        ASSERT_CONTAINS(findings.warnings, "frame pointers");
    }
}

Test(static_programs, say_what_needs_a_library_and_go_on)
{
    const char *settings = "counters = all; gpu; openmp; causal = functions";
    struct outcome outcome =
        process_run(STRINGS(static_program(), "reset", scratch_path("store"), settings),
                    STRINGS("PROF_TOOLS=" CONSTRUCTOR));
    assert_exit_status(outcome, 0);
    ASSERT_TEXT(outcome.out, "ok\n");
    ASSERT_CONTAINS(outcome.err, "a static program cannot load libraries");
    ASSERT_EQ(tally_store(scratch_path("store")).states[PROF_PART_COMPLETE], 1);
}
