/* Runs one scenario of a program in programs/. */
#ifndef TESTS_LANGUAGES_SCENARIO_H
#define TESTS_LANGUAGES_SCENARIO_H

#include "support/check.h"
#include "support/process.h"
#include "support/scratch.h"
#include "support/trace.h"

/** What it stored, which must be balanced. `out` may be NULL. */
static inline struct trace *run_scenario(const char *program, const char *name, const char **out)
{
    const char *store = scratch_path("run.prof");
    struct outcome outcome = RUN(program, name, store);
    assert_exit_status(outcome, 0);
    if (out)
        *out = outcome.out;
    struct trace *trace = trace_of_store(store, NULL);
    ASSERT_EQ(trace_losses(trace, PROF_LOSS_EXTRA_END), 0);
    ASSERT_EQ(trace_losses(trace, PROF_LOSS_MISSING_END), 0);
    return trace;
}

#endif
