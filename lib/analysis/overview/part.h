/* Adds the records of one part to an overview. Calls return 0 or -ENOMEM. */
#ifndef PROF_ANALYSIS_OVERVIEW_PART_H
#define PROF_ANALYSIS_OVERVIEW_PART_H

#include "analysis/overview/overview.h"
#include "analysis/profile/counter_series.h"
#include "analysis/run/scan.h"

struct prof_overview_part {
    struct prof_overview *overview;
    struct prof_scan *scan;
    struct prof_counter_series counter_series;
    struct prof_list site_names;

    /* Both give an index in the overview plus 1, or PROF_OVERVIEW_REFUSED. */
    struct prof_keyed_list lanes;
    struct prof_keyed_list curves;
    uint32_t first_curve;
    uint32_t host_lanes;
    uint32_t gpu_lanes;
};

#define PROF_OVERVIEW_REFUSED UINT32_MAX

/** Reads the events of these kinds. */
int prof_overview_add_part(struct prof_overview *overview, struct prof_scan *scan, uint64_t kinds);

static inline struct prof_chart_process prof_overview_process(const struct prof_overview_part *part,
                                                              const struct prof_view *event)
{
    const struct prof_catalog *catalog = &part->scan->catalog;
    const prof_process_info *process = prof_catalog_process_of(catalog, event->record->thread);
    return (struct prof_chart_process){process->pid, prof_catalog_rank(catalog, process)};
}

/** The lane of an event, which is valid until the next call. NULL if there is no room for it. */
int prof_overview_lane_of(struct prof_overview_part *part, const struct prof_view *event,
                          struct prof_chart_lane **lane);

#endif
