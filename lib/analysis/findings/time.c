/* Findings on where the time goes. */
#include "analysis/findings/rules.h"

#include <stdio.h>

enum {
    /* Of a begin and an end, as bench/run.sh measures it on a server processor. */
    TYPICAL_REGION_COST_NS = 40,
    SHORT_REGION_NS = 500,
    /* Fewer are no pattern, however short the run. */
    MIN_SHORT_CALLS = 1000
};

/* Of the time in regions, below which the cost of measuring is not worth a word. */
#define MIN_OVERHEAD_SHARE 0.01

/* The greatest call may be most of MPI and yet little of the job. */
static struct prof_phrase say_mpi_share(const struct prof_ranks *ranks, uint64_t mpi_ns)
{
    uint64_t elapsed_ns = 0;
    for (uint32_t i = 0; i < ranks->rows.list.count; i++)
        prof_capped_add(&elapsed_ns, prof_rank_row_at(ranks, i)->elapsed_ns);
    struct prof_phrase phrase = {""};
    /* Several threads of a rank may be in MPI at once. */
    if (mpi_ns <= elapsed_ns)
        snprintf(phrase.text, sizeof phrase.text, ". MPI is %.8s of the ranks' time",
                 prof_say_share(prof_share_of(mpi_ns, elapsed_ns)).text);
    return phrase;
}

void prof_find_hot_region(struct prof_findings *findings, const struct prof_profile *profile,
                          const struct prof_region_rows *regions)
{
    const struct prof_region_row *rows = regions->rows.items;
    struct prof_leader top = {0};
    for (uint32_t i = 0; i < regions->rows.count; i++)
        prof_leader_offer(&top, prof_strings_text(&profile->strings, rows[i].name), rows[i].self_ns,
                          i);
    if (!top.name)
        return;
    const struct prof_finding finding = {
        .kind = "hot_region",
        .severity = PROF_SEVERITY_INFO,
        .name = top.name,
        .count = rows[top.index].durations->count,
        .time_ns = top.amount,
        .share = prof_share_of(top.amount, regions->self_ns),
    };
    bool only_mpi = prof_has_only_mpi(profile, regions);
    prof_findings_add(findings, finding, "%s takes %s of the time in %s: %s of self time in %s%s",
                      prof_quote(top.name).text, prof_say_share(finding.share).text,
                      only_mpi ? "MPI" : "regions", prof_say_duration(top.amount).text,
                      prof_say_amount(finding.count, "call").text,
                      only_mpi ? say_mpi_share(&profile->ranks, regions->self_ns).text : "");
}

void prof_find_hot_kernel(struct prof_findings *findings, const struct prof_profile *profile,
                          const struct prof_region_rows *regions)
{
    (void)regions;
    const struct prof_list *kernels = &profile->totals[PROF_KIND_DISPATCH].rows.list;
    const struct prof_totals_row *rows = kernels->items;
    struct prof_leader top = {0};
    uint64_t all_ns = 0;
    for (uint32_t i = 0; i < kernels->count; i++) {
        prof_leader_offer(&top, rows[i].name, rows[i].durations.sum_ns, i);
        prof_capped_add(&all_ns, rows[i].durations.sum_ns);
    }
    if (!top.name)
        return;
    const struct prof_finding finding = {
        .kind = "hot_kernel",
        .severity = PROF_SEVERITY_INFO,
        .name = top.name,
        .count = rows[top.index].durations.count,
        .time_ns = top.amount,
        .share = prof_share_of(top.amount, all_ns),
    };
    prof_findings_add(findings, finding, "%s takes %s of the time in GPU kernels: %s in %s",
                      prof_quote(top.name).text, prof_say_share(finding.share).text,
                      prof_say_duration(top.amount).text,
                      prof_say_amount(finding.count, "call").text);
}

void prof_find_hot_function(struct prof_findings *findings, const struct prof_profile *profile,
                            const struct prof_region_rows *regions)
{
    (void)regions;
    const struct prof_functions *functions = &profile->breakdown.functions;
    struct prof_leader top = {0};
    for (uint32_t i = 0; i < functions->functions.list.count; i++) {
        const struct prof_function *function = prof_function_at(functions, i);
        prof_leader_offer(&top, function->key.name, function->counts.self, i);
    }
    if (!top.name)
        return;
    const struct prof_finding finding = {
        .kind = "hot_function",
        .severity = PROF_SEVERITY_INFO,
        .name = top.name,
        .count = top.amount,
        .time_ns = prof_function_at(functions, top.index)->counts.self_ns,
        .share = prof_share_of(top.amount, functions->samples),
    };
    prof_findings_add(findings, finding, "the function %s has %s of the %s",
                      prof_quote(top.name).text, prof_say_share(finding.share).text,
                      prof_say_amount(functions->samples, "CPU sample").text);
}

void prof_find_short_regions(struct prof_findings *findings, const struct prof_profile *profile,
                             const struct prof_region_rows *regions)
{
    const struct prof_region_row *rows = regions->rows.items;
    struct prof_leader commonest = {0};
    uint64_t calls = 0;
    uint32_t names = 0;
    for (uint32_t i = 0; i < regions->rows.count; i++) {
        const struct prof_durations *durations = rows[i].durations;
        if (durations->count < MIN_SHORT_CALLS ||
            durations->sum_ns / durations->count >= SHORT_REGION_NS)
            continue;
        prof_leader_offer(&commonest, prof_strings_text(&profile->strings, rows[i].name),
                          durations->count, i);
        prof_capped_add(&calls, durations->count);
        names++;
    }
    double overhead_ns = (double)calls * TYPICAL_REGION_COST_NS;
    double share =
        overhead_ns < (double)regions->self_ns ? overhead_ns / (double)regions->self_ns : 1;
    if (!names || share < MIN_OVERHEAD_SHARE)
        return;

    const struct prof_finding finding = {
        .kind = "short_regions",
        .severity = PROF_SEVERITY_HINT,
        .name = commonest.name,
        .count = commonest.amount,
        .time_ns = rows[commonest.index].durations->sum_ns / commonest.amount,
        .share = share,
        .remedy = "measure the loop around it instead",
    };
    char others[96] = "";
    if (names > 1)
        snprintf(others, sizeof others, " and %s", prof_say_amount(names - 1, "other region").text);
    prof_findings_add(findings, finding,
                      "measuring distorts %s%s: its %s average %s, and recording one typically "
                      "costs %d ns",
                      prof_quote(finding.name).text, others,
                      prof_say_amount(finding.count, "call").text,
                      prof_say_duration(finding.time_ns).text, TYPICAL_REGION_COST_NS);
}
