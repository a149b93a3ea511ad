/* The rules that make findings. Each adds those that apply, and a failure stays in the list. */
#ifndef PROF_ANALYSIS_FINDINGS_RULES_H
#define PROF_ANALYSIS_FINDINGS_RULES_H

#include "analysis/findings/findings.h"
#include "analysis/findings/phrases.h"
#include "analysis/statistics/balance.h"

/** The least share of the time that is worth a hint. */
#define PROF_NOTABLE_SHARE 0.05

/** Copies the texts. The message and the remedy are each made a sentence. */
void prof_findings_add(struct prof_findings *findings, struct prof_finding finding,
                       const char *message_format, ...) __attribute__((format(printf, 3, 4)));

struct prof_quoted {
    char text[72];
};

/** In quotes, and cut if it would swamp a sentence. */
struct prof_quoted prof_quote(const char *name);

static inline double prof_share_of(uint64_t part, uint64_t whole)
{
    return whole ? (double)part / (double)whole : 0;
}

/** The row with the greatest amount. Of equal ones it is the first by name, so that the result does
 *  not depend on how the store was cut up. Starts as all zero. */
struct prof_leader {
    const char *name; /**< NULL while no amount was above 0 */
    uint64_t amount;
    uint32_t index;
};

void prof_leader_offer(struct prof_leader *leader, const char *name, uint64_t amount,
                       uint32_t index);

/* Whether the figures can be trusted. */
void prof_find_losses(struct prof_findings *findings, const struct prof_health *health);
void prof_find_weak_sources(struct prof_findings *findings, const struct prof_source_states *states,
                            uint32_t part_count);
void prof_find_missing_ranks(struct prof_findings *findings, const struct prof_ranks *ranks);
void prof_find_unsound_ranks(struct prof_findings *findings, const struct prof_ranks *ranks);
void prof_find_unaligned_clocks(struct prof_findings *findings,
                                const struct prof_timeline *timeline, bool has_messages);
void prof_find_other_runs(struct prof_findings *findings, prof_reader *reader);
void prof_find_poor_samples(struct prof_findings *findings, const struct prof_profile *profile);
void prof_find_trace_faults(struct prof_findings *findings, const struct prof_trace_totals *totals);
void prof_find_empty_selection(struct prof_findings *findings, const struct prof_profile *profile);

struct prof_clock_words {
    char text[256];
};

/** How the clocks other than the reference were placed, as in "3 by messages to within 4.00 us". */
struct prof_clock_words prof_say_clocks(const struct prof_timeline *timeline);
void prof_find_clock_placement(struct prof_findings *findings,
                               const struct prof_timeline *timeline);

/* What they say. `regions` is the flat view of the profile. */
typedef void prof_finding_rule(struct prof_findings *findings, const struct prof_profile *profile,
                               const struct prof_region_rows *regions);

prof_finding_rule prof_find_hot_region, prof_find_hot_kernel, prof_find_hot_function,
    prof_find_short_regions, prof_find_rank_imbalance, prof_find_rank_waiting,
    prof_find_thread_imbalance, prof_find_thread_waiting, prof_find_gpu_idle;

#endif
