#include "analysis/profile/part_reading.h"

#include "analysis/gpu/launches.h"
#include "analysis/profile/relay.h"
#include "analysis/thread_trace/reading.h"

#include <errno.h>

struct reading {
    struct prof_profile_part part;
    struct prof_rank_reading *rank;
    bool sees_all_messages;
    bool stops_at_rank;
    uint32_t processes_seen;
};

static int place_launches(const struct prof_profile_part *part)
{
    struct prof_profile *profile = part->profile;
    return prof_launches_place(&profile->breakdown.launches, profile->run->reader, part->scan.index,
                               &profile->strings, &profile->calls);
}

static bool has_found_rank(struct reading *reading)
{
    const struct prof_catalog *catalog = &reading->part.scan.catalog;
    const uint32_t seen = reading->processes_seen;
    reading->processes_seen = prof_catalog_count(catalog, PROF_KIND_PROCESS);
    return reading->processes_seen != seen && prof_catalog_has_rank(catalog);
}

static int visit_batch(const prof_batch *batch, void *user)
{
    struct reading *reading = user;
    struct prof_profile *profile = reading->part.profile;
    int err = prof_profile_add_batch(&reading->part, batch);
    if (!err && reading->stops_at_rank && has_found_rank(reading))
        return PROF_PART_HAS_RANK;
    if (reading->rank && profile->breaks_down && reading->sees_all_messages) {
        for (const prof_record *record = NULL; !err && (record = prof_batch_next(batch, record));)
            err = prof_rank_reading_add(&reading->part.scan, record, reading->rank);
    }
    if (!err && profile->breakdown.launches.count >= PROF_LAUNCHES_AT_ONCE)
        err = place_launches(&reading->part);
    return err;
}

static int read_events(struct reading *reading)
{
    struct prof_profile_part *part = &reading->part;
    struct prof_profile *profile = part->profile;
    const prof_query query = prof_scan_query(&part->scan, 0);
    reading->sees_all_messages = !query.thread && !prof_filter_has_window(profile->filter);
    int err = prof_relay_scan(part, query, visit_batch, reading);
    if (err || !profile->breaks_down)
        return err;
    prof_functions_finish_part(&profile->breakdown.functions);
    err = place_launches(part);
    if (!err && profile->breakdown.has_unread_traces)
        err = prof_trace_totals_add_part(&profile->breakdown.thread_traces, &part->scan);
    profile->breakdown.has_unread_traces = false;
    if (!err && prof_filter_takes_rank(profile->filter, &part->scan.catalog, 0))
        err = prof_source_states_add(&profile->breakdown.sources, &part->scan.catalog);
    return err;
}

/* Messages are matched by counting, so none can be skipped. */
static int read_messages(struct reading *reading)
{
    prof_query query;
    enum prof_message_gap gap;
    if (prof_rank_messages_query(&reading->part.scan, &query, &gap))
        return -ENOMEM;
    return prof_scan_records(&reading->part.scan, query, prof_rank_reading_add, reading->rank);
}

static int read_selected(struct reading *reading, bool counts_part)
{
    const struct prof_scan *scan = &reading->part.scan;
    struct prof_health *health = &reading->part.profile->health;
    if (counts_part)
        prof_health_add_part(health, &scan->info);
    int err = reading->rank ? prof_rank_reading_begin_part(reading->rank, scan) : 0;
    if (!err)
        err = read_events(reading);
    if (!err && counts_part)
        prof_health_add_exit(health, prof_catalog_metadata(&scan->catalog, "prof.exit"),
                             scan->info.rank);
    return err;
}

int prof_part_read(const struct prof_visit *visit, struct prof_profile *profile,
                   struct prof_rank_reading *rank)
{
    struct reading reading = {.rank = rank, .stops_at_rank = !visit};
    int err = prof_profile_begin_part(&reading.part, profile, visit ? visit->part : 0);
    reading.part.keeps_span = rank != NULL;
    if (!err && !visit && reading.part.scan.info.rank >= 0)
        err = PROF_PART_HAS_RANK;
    if (!err && (!visit || visit->is_selected))
        err = read_selected(&reading, !visit || !visit->is_repeat);
    if (!err && rank && profile->breaks_down && !reading.sees_all_messages)
        err = read_messages(&reading);
    if (rank)
        prof_rank_reading_end_part(rank, &reading.part);
    const int finish_err = prof_profile_finish_part(&reading.part);
    return err ? err : finish_err;
}
