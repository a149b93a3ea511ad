/* Findings on threads and GPUs that have nothing to do. */
#include "analysis/findings/rules.h"

#include <inttypes.h>
#include <stdio.h>

/* Launching leaves small gaps between the kernels of even the busiest GPU. */
#define NOTABLE_GPU_IDLE_SHARE 0.1

/* What has been lost would look like idleness. */
static bool has_holes(const struct prof_health *health)
{
    return health->dropped || health->damages;
}

static void find_skipped_threads(struct prof_findings *findings, const struct prof_profile *profile)
{
    const struct prof_finding finding = {
        .kind = "uncompared_threads",
        .severity = PROF_SEVERITY_INFO,
        .count = profile->thread_imbalance.skipped_parts,
        .remedy = "select fewer with --thread or --category",
    };
    if (finding.count)
        prof_findings_add(findings, finding,
                          "no imbalance was looked for among the threads of %s: there are too many "
                          "threads and regions",
                          prof_say_amount(finding.count, "part").text);
}

void prof_find_thread_imbalance(struct prof_findings *findings, const struct prof_profile *profile,
                                const struct prof_region_rows *regions)
{
    (void)regions;
    find_skipped_threads(findings, profile);
    const struct prof_thread_imbalance *worst = &profile->thread_imbalance;
    const struct prof_finding finding = {
        .kind = "thread_imbalance",
        .severity = PROF_SEVERITY_HINT,
        .name = worst->region,
        .has_rank = worst->rank >= 0,
        .rank = (uint32_t)worst->rank,
        .count = worst->threads,
        .time_ns = worst->max_ns - worst->mean_ns,
        .share = prof_share_of(worst->max_ns - worst->mean_ns, worst->span_ns),
        .remedy = "spread this work more evenly over the threads",
    };
    if (finding.share < PROF_NOTABLE_SHARE || has_holes(&profile->health))
        return;
    char rank[32] = "";
    if (finding.has_rank)
        snprintf(rank, sizeof rank, " of rank %" PRIu32, finding.rank);
    prof_findings_add(findings, finding,
                      "imbalance in %s: thread %" PRIu64 "%s%s%s takes %s, %.2f times the mean of "
                      "the %s that run it",
                      prof_quote(worst->region).text, worst->thread, worst->thread_name ? " " : "",
                      worst->thread_name ? prof_quote(worst->thread_name).text : "", rank,
                      prof_say_duration(worst->max_ns).text,
                      prof_share_of(worst->max_ns, prof_greater(worst->mean_ns, 1)),
                      prof_say_amount(worst->threads, "thread").text);
}

void prof_find_thread_waiting(struct prof_findings *findings, const struct prof_profile *profile,
                              const struct prof_region_rows *regions)
{
    const struct prof_region_row *rows = regions->rows.items;
    struct prof_leader longest = {0};
    uint64_t waited_ns = 0;
    for (uint32_t i = 0; i < regions->rows.count; i++) {
        if (!prof_is_wait_category(prof_profile_region_category(profile, rows[i].name)))
            continue;
        prof_leader_offer(&longest, prof_strings_text(&profile->strings, rows[i].name),
                          rows[i].self_ns, i);
        prof_capped_add(&waited_ns, rows[i].self_ns);
    }

    /* A wait that cannot nest, as that of a worker after its last region, is a range. */
    const struct prof_list *list = &profile->totals[PROF_KIND_RANGE].rows.list;
    const struct prof_totals_row *ranges = list->items;
    uint64_t all_ns = regions->self_ns;
    for (uint32_t i = 0; i < list->count; i++) {
        if (!prof_is_wait_category(ranges[i].category.text))
            continue;
        prof_leader_offer(&longest, ranges[i].name, ranges[i].durations.sum_ns, i);
        prof_capped_add(&waited_ns, ranges[i].durations.sum_ns);
        prof_capped_add(&all_ns, ranges[i].durations.sum_ns);
    }
    const struct prof_finding finding = {
        .kind = "thread_waiting",
        .severity = PROF_SEVERITY_HINT,
        .name = longest.name,
        .time_ns = waited_ns,
        .share = prof_share_of(waited_ns, all_ns),
    };
    /* Of a few categories, the share would say nothing about the run. */
    if (finding.share >= PROF_NOTABLE_SHARE && !profile->filter->categories.count)
        prof_findings_add(findings, finding,
                          "threads wait %s of their recorded time (%s in all), longest in %s",
                          prof_say_share(finding.share).text, prof_say_duration(waited_ns).text,
                          prof_quote(longest.name).text);
}

void prof_find_gpu_idle(struct prof_findings *findings, const struct prof_profile *profile,
                        const struct prof_region_rows *regions)
{
    (void)regions;
    const struct prof_gpu_use *use = &profile->gpu_use;
    const uint64_t idle_ns = prof_floored_difference(use->span_ns, use->busy_ns);
    const double share = prof_share_of(idle_ns, use->span_ns);
    if (share < NOTABLE_GPU_IDLE_SHARE || profile->filter->threads.count ||
        has_holes(&profile->health))
        return;

    char remedy[160] = "give it more work at a time, and wait for it less often";
    if (profile->totals[PROF_KIND_DISPATCH_COUNTER].rows.list.count ||
        profile->breakdown.hot_spots.samples)
        snprintf(remedy, sizeof remedy,
                 "kernel counters and PC sampling can cause this: check in a run without them");
    else if (use->longest_gap_ns >= idle_ns / use->pairs / 4)
        snprintf(remedy, sizeof remedy,
                 "the longest gap lasts %s: see on a timeline what the host does then",
                 prof_say_duration(use->longest_gap_ns).text);
    const struct prof_finding finding = {
        .kind = "gpu_idle",
        .severity = PROF_SEVERITY_HINT,
        .count = use->pairs,
        .time_ns = idle_ns,
        .share = share,
        .remedy = remedy,
    };
    /* Another process may be using it meanwhile. */
    prof_findings_add(findings, finding, "%s idle %s%s of the %s from its first work to its last",
                      use->pairs == 1 ? "the GPU is" : "on average, a process leaves its GPU",
                      use->estimates ? "at least " : "", prof_say_share(share).text,
                      prof_say_duration(use->span_ns / use->pairs).text);
}
