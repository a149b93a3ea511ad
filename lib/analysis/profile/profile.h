/* The totals of a run. Parts are added one by one, and all that they leave behind is sums, which
 * do not depend on their order. Calls that can fail return 0 or -ENOMEM. */
#ifndef PROF_ANALYSIS_PROFILE_PROFILE_H
#define PROF_ANALYSIS_PROFILE_PROFILE_H

#include "analysis/gpu/use.h"
#include "analysis/profile/breakdown.h"
#include "analysis/profile/counter_series.h"
#include "analysis/profile/totals.h"
#include "analysis/ranks/ranks.h"
#include "analysis/regions/nesting.h"
#include "analysis/regions/region_rows.h"
#include "analysis/regions/thread_loads.h"

struct prof_profile {
    struct prof_run *run;
    const struct prof_filter *filter; /**< the run's, but for the share of one rank */
    struct prof_strings strings;
    struct prof_call_tree calls;
    struct prof_list region_categories;           /**< prof_attribute, by the number of the name */
    struct prof_totals totals[PROF_KIND_SUMMARY]; /**< by kind */
    /** Set it before prof_profile_read() to have the breakdown, GPU time in the tree, and messages.
     */
    bool breaks_down;
    struct prof_breakdown breakdown;
    struct prof_gpu_use gpu_use;                   /**< with the breakdown */
    struct prof_thread_imbalance thread_imbalance; /**< with the breakdown */
    struct prof_ranks ranks;                       /**< only from prof_profile_read() */

    struct prof_health health;
    uint64_t events; /**< those that passed the filter */
    /** Events left out because only their summaries are stored, which have no thread or time. */
    uint64_t unfilterable;
    struct prof_stretch stretch;
};

/** `run` must outlive the profile, and have symbols for a breakdown. NULL without memory. */
struct prof_profile *prof_profile_create(struct prof_run *run);
void prof_profile_destroy(struct prof_profile *profile);

/** Starts again, but names keep their numbers. No part may be unfinished. */
int prof_profile_clear(struct prof_profile *profile);

/** Fills an empty profile with its run. A team shares out the parts, and only member 0 ends up with
 *  the whole profile. -ESTALE if the members do not see the same run. */
int prof_profile_read(struct prof_profile *profile);

/** Replaces `bytes`. No part may be unfinished. */
int prof_profile_pack(const struct prof_profile *profile, struct prof_bytes *bytes);

/** Adds a packed profile of higher ranks. -EBADMSG for other bytes. */
int prof_profile_absorb(struct prof_profile *profile, const struct prof_bytes *bytes);

/** Needs no part to be finished first. */
int prof_profile_regions(const struct prof_profile *profile, enum prof_region_view view,
                         struct prof_region_rows *rows);

/** The category of the regions of a name, or NULL. */
const char *prof_profile_region_category(const struct prof_profile *profile, uint32_t name);

/** What must be remembered while the batches of one part come in. */
struct prof_profile_part {
    struct prof_profile *profile;
    struct prof_scan scan;
    struct prof_nesting nesting;
    struct prof_counter_series counter_series;
    struct prof_gpu_work gpu_work;
    struct prof_thread_loads thread_loads;
    struct prof_list site_names;  /**< by prof_region.site: its name in the call tree, or 0 */
    struct prof_keyed_list paths; /**< by prof_summary.path: its node in the call tree */
    bool keeps_span;
    struct prof_period span; /**< of its regions within the window, on its own timeline */
};

/** Finish the part either way. */
int prof_profile_begin_part(struct prof_profile_part *part, struct prof_profile *profile,
                            uint32_t index);
int prof_profile_add_batch(struct prof_profile_part *part, const prof_batch *batch);

/** Frees the part even on failure. */
int prof_profile_finish_part(struct prof_profile_part *part);

#endif
