#include "analysis/profile/part_reading.h"

#include "analysis/gpu/launches.h"
#include "analysis/profile/relay.h"

#include <errno.h>

struct reading {
    prof_reader *reader;
    uint32_t index;
    struct prof_profile_part part;
    struct prof_rank_reading *rank;
    bool sees_all_messages;
    bool stops_at_rank;
    uint32_t processes_seen;
};

static int place_launches(struct prof_profile *profile, prof_reader *reader)
{
    return prof_launches_place(&profile->breakdown.launches, reader, profile->breakdown.part,
                               &profile->strings, &profile->calls);
}

static bool has_found_rank(struct reading *reading)
{
    const struct prof_catalog *catalog = &reading->part.catalog;
    const bool has_news = catalog->processes.list.count != reading->processes_seen;
    reading->processes_seen = catalog->processes.list.count;
    return has_news && prof_catalog_has_rank(catalog);
}

static int visit_batch(const prof_batch *batch, void *user)
{
    struct reading *reading = user;
    struct prof_profile *profile = reading->part.profile;
    int err = prof_profile_add_batch(&reading->part, batch);
    if (!err && reading->stops_at_rank && has_found_rank(reading))
        return PROF_PART_HAS_RANK;
    if (!err && reading->rank && profile->breaks_down && reading->sees_all_messages)
        err = prof_rank_reading_add_messages(reading->rank, &reading->part, batch);
    if (!err && profile->breakdown.launches.count >= PROF_LAUNCHES_AT_ONCE)
        err = place_launches(profile, reading->reader);
    return err;
}

static int finish_breakdown(const struct prof_profile_part *part, prof_reader *reader)
{
    struct prof_profile *profile = part->profile;
    prof_functions_finish_part(&profile->breakdown.functions);
    int err = place_launches(profile, reader);
    if (!err && prof_filter_takes_rank(profile->filter, &part->catalog, 0))
        err = prof_source_states_add(&profile->breakdown.sources, &part->catalog);
    return err;
}

static int read_events(struct reading *reading)
{
    struct prof_profile *profile = reading->part.profile;
    const struct prof_filter *filter = profile->filter;
    const prof_query query = prof_filter_query(filter, reading->part.window);
    reading->sees_all_messages = !query.thread && !prof_filter_has_window(filter);
    profile->breakdown.part = reading->index;
    int err = prof_relay_scan(&reading->part, reading->reader, reading->index, query, visit_batch,
                              reading);
    if (!err && profile->breaks_down)
        err = finish_breakdown(&reading->part, reading->reader);
    return err;
}

static int visit_messages(const prof_batch *batch, void *user)
{
    struct reading *reading = user;
    PROF_BATCH_FOREACH (record, batch) {
        if (prof_catalog_add(&reading->part.catalog, record))
            return -ENOMEM;
    }
    return prof_rank_reading_add_messages(reading->rank, &reading->part, batch);
}

/* Messages are matched by counting, so none can be skipped. */
static int read_messages(struct reading *reading)
{
    prof_query query;
    if (prof_rank_messages_query(reading->reader, reading->index, &query))
        return -ENOMEM;
    return prof_scan_part(reading->reader, reading->index, query, visit_messages, reading);
}

int prof_part_read(const struct prof_run_reading *run, const struct prof_visit *visit,
                   struct prof_profile *profile, struct prof_rank_reading *rank)
{
    const uint32_t index = visit ? visit->part : 0;
    const struct prof_alignment alignment = prof_timeline_align(run->timeline, index);
    const prof_part_info info = prof_scan_part_info(run->reader, index);
    if (!visit && info.rank >= 0)
        return PROF_PART_HAS_RANK;
    struct reading reading = {
        .reader = run->reader,
        .index = index,
        .part = prof_profile_begin_part(profile, info.rank),
        .rank = rank,
        .stops_at_rank = !visit,
    };
    reading.part.alignment = alignment;
    reading.part.keeps_span = rank != NULL;
    reading.part.window = prof_filter_window(profile->filter, run->origin_ns, &alignment);

    int err = 0;
    if (!visit || visit->is_selected) {
        if (!visit || !visit->is_repeat)
            prof_health_add_part(&profile->health, &info);
        if (profile->breaks_down)
            err = prof_functions_add_part(&profile->breakdown.functions, index, &info);
        if (!err && rank)
            err = prof_rank_reading_begin_part(rank, &reading.part, &info);
        if (!err)
            err = read_events(&reading);
        if (!err && reading.part.catalog.ending_signal && !(visit && visit->is_repeat))
            prof_health_add_killed(&profile->health, reading.part.catalog.ending_signal, info.rank);
    }
    if (!err && rank && profile->breaks_down && !reading.sees_all_messages)
        err = read_messages(&reading);
    if (rank)
        prof_rank_reading_end_part(rank, &reading.part);
    const int finish_err = prof_profile_finish_part(&reading.part);
    return err ? err : finish_err;
}
