/* The totals that go by more than a name: by region, agent, instruction or function. Calls that
 * can fail return 0 or -ENOMEM. */
#ifndef PROF_ANALYSIS_PROFILE_BREAKDOWN_H
#define PROF_ANALYSIS_PROFILE_BREAKDOWN_H

#include "analysis/gpu/hot_spots.h"
#include "analysis/profile/totals.h"
#include "analysis/run/scan.h"
#include "analysis/run/source_states.h"
#include "analysis/samples/functions.h"
#include "analysis/thread_trace/totals.h"

/** Starts as all zero. Parts must come one after another. */
struct prof_breakdown {
    struct prof_totals launched[PROF_KIND_SUMMARY]; /**< device work, by kind and by region */
    struct prof_totals region_counters;
    struct prof_totals agent_counters;
    struct prof_hot_spots hot_spots;
    struct prof_trace_totals thread_traces;
    bool has_unread_traces; /**< in the present part */
    struct prof_functions functions;
    struct prof_source_states sources;
    bool has_gpu_time;         /**< so a region's 0 means that it launched nothing */
    struct prof_list launches; /**< prof_launch, of the present part, yet to be placed */
};

/** For an event that has passed the filter, with its times on the run's timeline. */
int prof_breakdown_add_event(struct prof_breakdown *breakdown, const struct prof_scan *scan,
                             const struct prof_view *event, struct prof_growth growth);

/** Takes the arguments that are named after a counter as its growth during the region. */
int prof_breakdown_add_region(struct prof_breakdown *breakdown, const struct prof_catalog *catalog,
                              const prof_region *region);

/** All launches must have been placed. */
void prof_breakdown_pack(const struct prof_breakdown *breakdown, const struct prof_strings *strings,
                         struct prof_bytes *bytes);
void prof_breakdown_absorb(struct prof_breakdown *breakdown, struct prof_unpacking *from);

void prof_breakdown_free(struct prof_breakdown *breakdown);

#endif
