#include "analysis/ranks/rank_reading.h"

#include "analysis/ranks/rank_totals.h"

#include <errno.h>

struct prof_rank_reading prof_rank_reading_begin(struct prof_profile *profile,
                                                 struct prof_matching *matching, uint32_t rank)
{
    return (struct prof_rank_reading){
        .profile = profile,
        .messages = {.matching = matching, .rank = rank},
        .regions = PROF_PERIOD_NONE,
        .sessions = PROF_PERIOD_NONE,
    };
}

static uint32_t state_of_part(uint32_t state)
{
    static const uint32_t states[] = {[PROF_PART_COMPLETE] = PROF_RANK_COMPLETE,
                                      [PROF_PART_RUNNING] = PROF_RANK_RUNNING,
                                      [PROF_PART_INTERRUPTED] = PROF_RANK_INTERRUPTED,
                                      [PROF_PART_FAILED] = PROF_RANK_FAILED};
    return state && state <= PROF_PART_FAILED ? states[state] : PROF_RANK_DAMAGED;
}

int prof_rank_reading_begin_part(struct prof_rank_reading *reading, const struct prof_scan *scan)
{
    const prof_part_info *info = &scan->info;
    struct prof_profile *profile = reading->profile;
    struct prof_rank_row *row = prof_ranks_row(&profile->ranks, reading->messages.rank);
    if (!row)
        return -ENOMEM;
    row->parts++;
    row->state = (uint32_t)prof_greater(row->state, state_of_part(info->state));
    if (!info->hostname[0])
        return 0;
    const struct prof_period session = {info->start_ns, info->last_ns};
    prof_period_cover(&reading->sessions, prof_align_period(&scan->alignment, session));
    return row->host ? 0 : prof_strings_keep(&profile->strings, info->hostname, &row->host);
}

static struct prof_traffic traffic_of(const prof_message_record *message)
{
    const bool begins =
        message->phase == PROF_MESSAGE_WHOLE || message->phase == PROF_MESSAGE_POSTED;
    const bool ends =
        message->phase == PROF_MESSAGE_WHOLE || message->phase == PROF_MESSAGE_COMPLETED;
    const uint32_t operation = message->operation;
    return (struct prof_traffic){
        .sent_messages =
            begins && (operation == PROF_MESSAGE_SEND || operation == PROF_MESSAGE_PUT),
        .sent_bytes = begins ? message->sent_bytes : 0,
        .received_messages =
            ends && (operation == PROF_MESSAGE_RECEIVE || operation == PROF_MESSAGE_GET),
        .received_bytes = ends ? message->received_bytes : 0,
        .collectives = begins && PROF_MESSAGE_IS_COLLECTIVE(operation),
    };
}

/* Its key is a hash of its names, so all members of a team agree on it. NULL without memory. */
static struct prof_call_site *site_of(struct prof_profile *profile,
                                      const prof_message_record *message)
{
    const char *call = message->name ? message->name : PROF_UNNAMED;
    const char *region = message->region;
    const uint64_t hash = prof_endpoint_key(prof_key_of_bytes(call, strlen(call)),
                                            region ? prof_key_of_bytes(region, strlen(region)) : 0);
    struct prof_call_site *site = prof_ranks_site(&profile->ranks, hash | 1);
    if (site && !site->call &&
        (prof_strings_keep(&profile->strings, call, &site->call) ||
         prof_strings_keep(&profile->strings, region, &site->region)))
        return NULL;
    return site;
}

/* A message goes into the matrix at its sender, but the target of a get records nothing. */
static int count_message(struct prof_rank_reading *reading, const prof_message_record *message,
                         uint64_t *site_key)
{
    struct prof_ranks *ranks = &reading->profile->ranks;
    struct prof_call_site *site = site_of(reading->profile, message);
    struct prof_rank_row *row = prof_ranks_row(ranks, reading->messages.rank);
    if (!site || !row)
        return -ENOMEM;
    *site_key = site->key;
    const struct prof_traffic traffic = traffic_of(message);
    prof_add_sums(&site->traffic, &traffic, sizeof traffic);
    prof_add_sums(&row->traffic, &traffic, sizeof traffic);

    struct prof_rank_pair pair = {reading->messages.rank, message->peer, 1, traffic.sent_bytes};
    if (message->operation == PROF_MESSAGE_GET && traffic.received_messages)
        pair = (struct prof_rank_pair){message->peer, reading->messages.rank, 1,
                                       traffic.received_bytes};
    else if (!traffic.sent_messages)
        return 0;
    return message->peer == PROF_MESSAGE_NONE ? 0 : prof_message_matrix_add(&ranks->matrix, pair);
}

int prof_rank_reading_add(struct prof_scan *scan, const prof_record *record, void *user)
{
    struct prof_rank_reading *reading = user;
    const prof_message_record *message = (const prof_message_record *)record;
    if (record->kind == PROF_KIND_LOSS)
        prof_rank_messages_note(&reading->messages, record);
    if (record->kind != PROF_KIND_MESSAGE ||
        !prof_rank_messages_own(&reading->messages, &scan->catalog, message))
        return 0;
    reading->has_messages = true;
    struct prof_operation operation = {
        .message = message,
        .call = {message->start_ns, message->end_ns},
    };
    if (prof_scan_takes_thread(scan, record->thread) &&
        prof_filter_takes_category(scan->filter, PROF_MPI_CATEGORY) &&
        prof_period_cut(&operation.call, scan->window) &&
        count_message(reading, message, &operation.site))
        return -ENOMEM;
    operation.is_cut = operation.call.end_ns < message->end_ns;
    return prof_rank_messages_offer(&reading->messages, scan, &operation);
}

void prof_rank_reading_end_part(struct prof_rank_reading *reading,
                                const struct prof_profile_part *part)
{
    if (part->span.start_ns <= part->span.end_ns)
        prof_period_cover(&reading->regions, prof_align_period(&part->scan.alignment, part->span));
    prof_rank_messages_end_part(&reading->messages);
}

static uint64_t time_in_mpi(const struct prof_profile *profile,
                            const struct prof_region_rows *regions)
{
    const char *mpi = prof_strings_find(&profile->strings, PROF_MPI_CATEGORY);
    const struct prof_region_row *rows = regions->rows.items;
    uint64_t ns = 0;
    for (uint32_t i = 0; mpi && i < regions->rows.count; i++) {
        if (prof_profile_region_category(profile, rows[i].name) == mpi)
            prof_capped_add(&ns, rows[i].self_ns);
    }
    return ns;
}

int prof_rank_reading_finish(struct prof_rank_reading *reading)
{
    struct prof_profile *profile = reading->profile;
    prof_rank_messages_finish(&reading->messages);
    profile->ranks.matching.ranks_with_gaps += reading->messages.has_gap && reading->has_messages;
    struct prof_rank_row *row =
        prof_keyed_find(&profile->ranks.rows, reading->messages.rank, sizeof *row);
    if (!row)
        return 0;
    struct prof_region_rows regions;
    if (prof_profile_regions(profile, PROF_VIEW_FLAT, &regions))
        return -ENOMEM;

    if (profile->health.damages || row->state == PROF_RANK_DAMAGED)
        row->state = profile->events ? PROF_RANK_DAMAGED : PROF_RANK_UNREADABLE;
    row->is_unmatched = reading->messages.is_void;
    row->events = profile->events;
    row->dropped = profile->health.dropped;
    /* Summary mode keeps no times. */
    const bool is_summary = regions.rows.count && !reading->regions.end_ns;
    const struct prof_period span = is_summary ? reading->sessions : reading->regions;
    row->elapsed_ns = prof_floored_difference(span.end_ns, span.start_ns);
    row->mpi_ns = time_in_mpi(profile, &regions);
    const int err = prof_ranks_add_regions(&profile->ranks, reading->messages.rank, &regions);
    prof_region_rows_free(&regions);
    return err;
}
