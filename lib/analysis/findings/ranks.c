/* Findings on how the ranks of a job differ. */
#include "analysis/findings/rules.h"
#include "analysis/ranks/endpoints.h"

#include <stdio.h>
#include <string.h>

enum {
    MAX_RANGES_NAMED = 6
};

struct named_ranks {
    char text[MAX_RANGES_NAMED * 24 + 16];
};

static struct named_ranks name_ranks(const struct prof_rank_range *ranges, uint32_t count)
{
    struct named_ranks list = {""};
    size_t used = 0;
    for (uint32_t i = 0; i < count && i < MAX_RANGES_NAMED; i++) {
        used += (size_t)snprintf(list.text + used, sizeof list.text - used, "%s%u", i ? ", " : "",
                                 ranges[i].first);
        if (ranges[i].last != ranges[i].first)
            used +=
                (size_t)snprintf(list.text + used, sizeof list.text - used, "-%u", ranges[i].last);
    }
    if (count > MAX_RANGES_NAMED)
        snprintf(list.text + used, sizeof list.text - used, " and more");
    return list;
}

void prof_find_missing_ranks(struct prof_findings *findings, const struct prof_ranks *ranks)
{
    const struct prof_rank_range *ranges = ranks->missing.items;
    if (!ranks->missing.count)
        return;
    const struct prof_finding finding = {
        .kind = "missing_ranks",
        .has_rank = true,
        .rank = ranges[0].first,
        .count = ranks->missing_count,
        .share = prof_share_of(ranks->missing_count, ranks->job_size),
        .remedy = "check that every rank started, and wrote to this store on a shared file system",
    };
    prof_findings_add(
        findings, finding, "%s of %s %s missing from the store: %s",
        prof_say_count(ranks->missing_count).text, prof_say_amount(ranks->job_size, "rank").text,
        ranks->missing_count == 1 ? "is" : "are", name_ranks(ranges, ranks->missing.count).text);
}

static void find_ranks_in_state(struct prof_findings *findings, const struct prof_ranks *ranks,
                                uint32_t state, const char *kind, const char *what)
{
    struct prof_rank_range ranges[MAX_RANGES_NAMED + 1];
    uint32_t range_count = 0;
    uint32_t count = 0;
    for (uint32_t i = 0; i < ranks->rows.list.count; i++) {
        const struct prof_rank_row *row = prof_rank_row_at(ranks, i);
        if (row->state != state)
            continue;
        count++;
        if (range_count && ranges[range_count - 1].last + 1 == row->rank)
            ranges[range_count - 1].last = row->rank;
        else if (range_count <= MAX_RANGES_NAMED)
            ranges[range_count++] = (struct prof_rank_range){row->rank, row->rank};
    }
    if (!count || ranks->job_size < 2)
        return;
    const struct prof_finding finding = {
        .kind = kind,
        .has_rank = true,
        .rank = ranges[0].first,
        .count = count,
        .share = prof_share_of(count, ranks->job_size),
    };
    prof_findings_add(findings, finding, "%s %s %s", count == 1 ? "rank" : "ranks",
                      name_ranks(ranges, range_count).text, what);
}

static void find_poor_matching(struct prof_findings *findings,
                               const struct prof_matching_health *matching)
{
    if (matching->error)
        prof_findings_add(findings,
                          (struct prof_finding){.kind = "waiting_unknown",
                                                .remedy = "set TMPDIR to a folder with room for "
                                                          "200 bytes a message"},
                          "waiting times are left out, as the messages cannot be sorted in %s: %s",
                          prof_scratch_folder(), strerror(-matching->error));
    if (matching->ranks_with_gaps)
        prof_findings_add(
            findings,
            (struct prof_finding){.kind = "lost_messages", .count = matching->ranks_with_gaps},
            "waiting times are low: %s lost events, and not all messages could be matched",
            prof_say_amount(matching->ranks_with_gaps, "rank").text);
    if (matching->unmatched_receives)
        prof_findings_add(findings,
                          (struct prof_finding){.kind = "unmatched_receives",
                                                .count = matching->unmatched_receives},
                          "waiting times leave out %s whose send is not in the store",
                          prof_say_amount(matching->unmatched_receives, "receive").text);
    if (matching->early_receives)
        prof_findings_add(
            findings,
            (struct prof_finding){.kind = "early_receives", .count = matching->early_receives},
            "waiting times are rough: %s ended before the send began, so the clocks disagree or "
            "the ranks recorded different stretches of the job",
            prof_say_amount(matching->early_receives, "receive").text);
}

void prof_find_unsound_ranks(struct prof_findings *findings, const struct prof_ranks *ranks)
{
    find_ranks_in_state(findings, ranks, PROF_RANK_UNREADABLE, "unreadable_ranks",
                        "cannot be read, and cannot count in minima and means");
    find_ranks_in_state(findings, ranks, PROF_RANK_DAMAGED, "damaged_ranks",
                        "cannot be read in full, as the store is damaged");
    find_ranks_in_state(findings, ranks, PROF_RANK_FAILED, "failed_ranks",
                        "could not write everything");
    find_ranks_in_state(findings, ranks, PROF_RANK_INTERRUPTED, "interrupted_ranks",
                        "ended while still recording");
    find_poor_matching(findings, &ranks->matching);
    if (ranks->unsplit_parts)
        prof_findings_add(
            findings,
            (struct prof_finding){.kind = "unsplit_parts",
                                  .count = ranks->unsplit_parts,
                                  .remedy = "write each rank with a writer of its own"},
            "the comparison of ranks leaves out %s with more than %d ranks",
            prof_say_amount(ranks->unsplit_parts, "part").text, PROF_MOST_RANKS_IN_PART);
    if (ranks->recorded && ranks->rows.list.count + ranks->missing_count < ranks->job_size)
        prof_findings_add(
            findings,
            (struct prof_finding){.kind = "recorded_ranks", .severity = PROF_SEVERITY_INFO},
            "of the job's %s, only %s were to record",
            prof_say_amount(ranks->job_size, "rank").text, prof_quote(ranks->recorded).text);
}

bool prof_has_only_mpi(const struct prof_profile *profile, const struct prof_region_rows *regions)
{
    uint64_t mpi_ns = 0;
    for (uint32_t i = 0; i < profile->ranks.rows.list.count; i++)
        prof_capped_add(&mpi_ns, prof_rank_row_at(&profile->ranks, i)->mpi_ns);
    return mpi_ns && mpi_ns == regions->self_ns && !profile->filter->categories.count;
}

static uint64_t excess_of(const struct prof_ranks *ranks, const struct prof_region_spread *region)
{
    return prof_floored_difference(region->self.max_ns, prof_spread_mean_ns(ranks, &region->self));
}

/* Self time points at the work itself. Those who wait longest are not the ones to blame. */
void prof_find_rank_imbalance(struct prof_findings *findings, const struct prof_profile *profile,
                              const struct prof_region_rows *regions)
{
    const struct prof_ranks *ranks = &profile->ranks;
    const struct prof_region_spread *spreads = ranks->spreads.list.items;
    struct prof_leader worst = {0};
    for (uint32_t i = 0; ranks->counted > 1 && i < ranks->spreads.list.count; i++) {
        if (prof_spread_imbalance(ranks, &spreads[i].self) >= PROF_NOTABLE_IMBALANCE &&
            !prof_is_waiting(prof_profile_region_category(profile, spreads[i].name)))
            prof_leader_offer(&worst, prof_strings_text(&profile->strings, spreads[i].name),
                              excess_of(ranks, &spreads[i]), i);
    }
    if (!worst.name)
        return;

    const struct prof_spread *self = &spreads[worst.index].self;
    uint64_t rank_ns = prof_greater(regions->self_ns / ranks->counted, self->max_ns);
    const struct prof_finding finding = {
        .kind = "rank_imbalance",
        .severity = PROF_SEVERITY_HINT,
        .name = worst.name,
        .has_rank = true,
        .rank = self->slowest_rank,
        .count = ranks->counted,
        .time_ns = worst.amount,
        .share = prof_share_of(worst.amount, rank_ns),
        .remedy = "spread this work more evenly over the ranks",
    };
    if (finding.share >= PROF_NOTABLE_SHARE)
        prof_findings_add(
            findings, finding, "imbalance in %s: rank %u takes %s, %.2f times the mean of the %s",
            prof_quote(worst.name).text, self->slowest_rank, prof_say_duration(self->max_ns).text,
            prof_spread_imbalance(ranks, self), prof_say_amount(ranks->counted, "rank").text);
}

static const struct prof_call_site *site_with_most_waiting(const struct prof_ranks *ranks)
{
    const struct prof_call_site *sites = ranks->sites.list.items;
    struct prof_leader longest = {0};
    for (uint32_t i = 0; i < ranks->sites.list.count; i++)
        prof_leader_offer(&longest, sites[i].call, prof_waiting_ns(&sites[i].waiting), i);
    return longest.name ? &sites[longest.index] : NULL;
}

void prof_find_rank_waiting(struct prof_findings *findings, const struct prof_profile *profile,
                            const struct prof_region_rows *regions)
{
    const struct prof_ranks *ranks = &profile->ranks;
    const struct prof_call_site *site = site_with_most_waiting(ranks);
    const struct prof_rank_row *latest = NULL;
    uint64_t waited_ns = 0;
    uint64_t elapsed_ns = 0;
    for (uint32_t i = 0; i < ranks->rows.list.count; i++) {
        const struct prof_rank_row *row = prof_rank_row_at(ranks, i);
        prof_capped_add(&waited_ns, prof_waiting_ns(&row->waiting));
        prof_capped_add(&elapsed_ns, row->elapsed_ns);
        if (!latest || row->caused_wait_ns > latest->caused_wait_ns)
            latest = row;
    }
    /* Several threads of a rank may wait at once. */
    double share = prof_share_of(waited_ns, prof_greater(elapsed_ns, waited_ns));
    if (!site || !latest || share < PROF_NOTABLE_SHARE)
        return;

    /* Naming a rank is of use only if it stands out. */
    bool has_culprit =
        latest->caused_wait_ns > waited_ns / 2 && latest->caused_wait_ns <= waited_ns;
    char remedy[160] = "";
    bool shows_work = !prof_has_only_mpi(profile, regions) ||
                      profile->breakdown.functions.samples || profile->breakdown.has_gpu_time;
    if (has_culprit)
        snprintf(
            remedy, sizeof remedy, "%s of that is for rank %u: %ssee what delays it with --rank %u",
            prof_say_share(prof_share_of(latest->caused_wait_ns, waited_ns)).text, latest->rank,
            shows_work ? "" : "record with --cpu-sample 1000 too, and ", latest->rank);
    const struct prof_finding finding = {
        .kind = "rank_waiting",
        .severity = PROF_SEVERITY_HINT,
        .name = site->call,
        .has_rank = has_culprit,
        .rank = latest->rank,
        .time_ns = waited_ns,
        .share = share,
        .remedy = remedy,
    };
    prof_findings_add(findings, finding,
                      "ranks wait for each other %s of the time (%s in all), longest in %s%s%s",
                      prof_say_share(share).text, prof_say_duration(waited_ns).text,
                      prof_quote(site->call).text, site->region ? " within " : "",
                      site->region ? prof_quote(site->region).text : "");
}
