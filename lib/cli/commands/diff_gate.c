/* prof diff --fail-above. What is missing from a run makes it look fast, so the gate does not pass
 * on runs that it cannot trust. */
#include "analysis/findings/rules.h"
#include "cli/commands/diff.h"
#include "report/text/output.h"

#include <stdio.h>

enum {
    MOST_REGRESSIONS_TOLD = 10
};

static const char *flaw_of(const struct prof_diff_run *run)
{
    if (!prof_health_is_complete(&run->health))
        return "is incomplete";
    if (run->health.dropped || run->health.losses[PROF_LOSS_EVICTED])
        return "has lost events";
    return run->missing_ranks ? "lacks some of its ranks" : NULL;
}

static bool has_calls(const struct prof_diff *diff, enum prof_side side,
                      enum prof_compared_kind kind)
{
    return diff->comparison.of[kind].all.in[side].calls != 0;
}

static bool find_nothing_to_compare(const struct prof_diff *diff, char *obstacle, size_t size)
{
    for (enum prof_side side = PROF_OLD; side < PROF_SIDES; side++) {
        if (!has_calls(diff, side, PROF_COMPARED_REGIONS) &&
            !has_calls(diff, side, PROF_COMPARED_KERNELS))
            return snprintf(obstacle, size, "the %s run has no regions or kernels to compare",
                            prof_side_name(side));
    }
    return !prof_comparison_overlaps(&diff->comparison) &&
           snprintf(obstacle, size, "the runs have no region or kernel in common");
}

static bool find_flaw(const struct prof_diff *diff, char *obstacle, size_t size)
{
    static const char remedy[] = "--allow-incomplete judges what there is";
    for (enum prof_side side = PROF_OLD; side < PROF_SIDES; side++) {
        const char *flaw = flaw_of(&diff->runs[side]);
        if (flaw)
            return snprintf(obstacle, size, "the %s run %s; %s", prof_side_name(side), flaw,
                            remedy);
    }
    for (enum prof_compared_kind kind = 0; kind < PROF_COMPARED_KINDS; kind++) {
        if (has_calls(diff, PROF_OLD, kind) && !has_calls(diff, PROF_NEW, kind))
            return snprintf(obstacle, size, "only the old run has %ss; %s",
                            prof_compared_noun(kind), remedy);
    }
    return false;
}

void prof_gate_judge(struct prof_diff *diff)
{
    struct prof_gate *gate = &diff->gate;
    gate->regressions = prof_comparison_judge(&diff->comparison, &gate->tolerance);
    if (find_nothing_to_compare(diff, gate->obstacle, sizeof gate->obstacle) ||
        (!gate->allows_incomplete && find_flaw(diff, gate->obstacle, sizeof gate->obstacle)))
        gate->verdict = PROF_VERDICT_INCONCLUSIVE;
    else
        gate->verdict = gate->regressions ? PROF_VERDICT_REGRESSED : PROF_VERDICT_PASSED;
}

static uint64_t growth_of(const struct prof_compared_row *row)
{
    return row->in[PROF_NEW].total_ns - row->in[PROF_OLD].total_ns;
}

/* Those that grew the most, whatever the tables have been cut to. */
static void tell_regressions(const struct prof_compared_rows *rows, const char *noun)
{
    if (rows->all.has_regressed)
        prof_tell("the time in %ss went %s", noun, prof_say_growth(&rows->all).text);

    const struct prof_compared_row *worst[MOST_REGRESSIONS_TOLD + 1];
    size_t count = 0;
    for (uint32_t i = 0; i < rows->rows.list.count; i++) {
        const struct prof_compared_row *row =
            (const struct prof_compared_row *)rows->rows.list.items + i;
        if (!row->has_regressed)
            continue;
        size_t place = count;
        for (; place && growth_of(row) > growth_of(worst[place - 1]); place--)
            worst[place] = worst[place - 1];
        worst[place] = row;
        count += count < MOST_REGRESSIONS_TOLD;
    }
    for (size_t i = 0; i < count; i++)
        prof_tell("the %s %s went %s", noun, prof_quote(worst[i]->name).text,
                  prof_say_growth(worst[i]).text);
}

int prof_gate_conclude(const struct prof_diff *diff)
{
    const struct prof_gate *gate = &diff->gate;
    if (gate->verdict == PROF_VERDICT_INCONCLUSIVE)
        return prof_fail("the gate cannot pass: %s", gate->obstacle);
    if (gate->verdict != PROF_VERDICT_REGRESSED)
        return PROF_EXIT_DONE;
    for (enum prof_compared_kind kind = 0; kind < PROF_COMPARED_KINDS; kind++)
        tell_regressions(&diff->comparison.of[kind], prof_compared_noun(kind));
    return prof_fail("the gate failed: %s of more than %g%%",
                     prof_say_amount(gate->regressions, "regression").text,
                     gate->tolerance.growth_percent);
}
