/* Adds the records of one part to an overview. Calls return 0 or -ENOMEM. */
#ifndef PROF_ANALYSIS_OVERVIEW_PART_H
#define PROF_ANALYSIS_OVERVIEW_PART_H

#include "analysis/overview/overview.h"
#include "analysis/profile/counter_series.h"

/** It points into itself, so it must not be copied. */
struct prof_overview_part {
    struct prof_overview *overview;
    uint32_t index;
    char hostname[PROF_LABEL_SIZE];
    struct prof_alignment alignment;
    struct prof_period window; /**< on the part's own timeline */
    struct prof_strings strings;
    struct prof_catalog catalog;
    struct prof_keyed_list places; /**< what tracks, streams and queues are called */
    struct prof_counter_series counter_series;
    struct prof_list site_names;

    /* Both give an index in the overview plus 1, or PROF_OVERVIEW_REFUSED. */
    struct prof_keyed_list lanes;
    struct prof_keyed_list curves;
    uint32_t first_lane;
    uint32_t first_curve;
    uint32_t host_lanes;
    uint32_t gpu_lanes;
};

#define PROF_OVERVIEW_REFUSED UINT32_MAX

void prof_overview_begin_part(struct prof_overview_part *part, struct prof_overview *overview,
                              prof_reader *reader, const struct prof_timeline *timeline,
                              uint32_t index);

/** A prof_batch_visitor. */
int prof_overview_add_batch(const prof_batch *batch, void *part);

/** Also frees the part. */
void prof_overview_finish_part(struct prof_overview_part *part);

/** Takes the description of a track, stream or queue, and ignores other records. */
int prof_overview_add_place(struct prof_overview_part *part, const prof_record *record);

/** The lane of an event, which is valid until the next call. NULL if there is no room for it. */
int prof_overview_lane_of(struct prof_overview_part *part, const prof_record *event,
                          struct prof_chart_lane **lane);

#endif
