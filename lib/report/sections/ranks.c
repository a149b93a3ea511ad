/* The report's comparison of ranks: by region, and rank by rank. */
#include "report/report.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define ROW(member) PROF_MEMBER(struct prof_rank_row, member)

enum spread_field {
    REGION,
    ENTERED,
    ABSENT,
    /* Of the total time, and from OF_SELF on the same of the self time. */
    MIN,
    MEAN,
    MAX,
    IMBALANCE,
    EXCESS,
    SLOWEST,
    OF_SELF
};

static struct prof_cell spread_cell(const struct prof_table *table, uint32_t index, int field)
{
    const struct prof_profile *profile = table->data;
    const struct prof_ranks *ranks = &profile->ranks;
    const struct prof_region_spread *region =
        (const struct prof_region_spread *)ranks->spreads.list.items + index;
    const struct prof_spread *spread = field < OF_SELF ? &region->total : &region->self;
    const uint64_t mean_ns = prof_spread_mean_ns(ranks, spread);
    const struct prof_cell cells[] = {
        [REGION] = prof_text_cell(prof_strings_text(&profile->strings, region->name)),
        [ENTERED] = prof_count_cell(region->ranks),
        [ABSENT] = prof_count_cell(prof_floored_difference(ranks->counted, region->ranks)),
        [MIN] = prof_count_cell(prof_spread_min_ns(ranks, region, spread)),
        [MEAN] = prof_count_cell(mean_ns),
        [MAX] = prof_count_cell(spread->max_ns),
        [IMBALANCE] = prof_real_cell(prof_spread_imbalance(ranks, spread)),
        [EXCESS] = prof_count_cell(prof_floored_difference(spread->max_ns, mean_ns)),
        [SLOWEST] = prof_count_cell(spread->slowest_rank),
    };
    return cells[field % OF_SELF];
}

int prof_region_ranks_section(const struct prof_profile *profile, struct prof_table *table)
{
    static const struct prof_column columns[] = {
        {"name", "region, per rank", PROF_COLUMN_TEXT, REGION, 0},
        {"min_ns", "min", PROF_COLUMN_DURATION, MIN, 1},
        {"mean_ns", "mean", PROF_COLUMN_DURATION, MEAN, 0},
        {"max_ns", "max", PROF_COLUMN_DURATION, MAX, 0},
        {"imbalance", "imbalance", PROF_COLUMN_RATIO, IMBALANCE, 0},
        {"excess_ns", "max-mean", PROF_COLUMN_DURATION, EXCESS, 3},
        {"slowest_rank", "slowest", PROF_COLUMN_NUMBER, SLOWEST, 0},
        {"ranks", NULL, PROF_COLUMN_COUNT, ENTERED, 0},
        {NULL, "not in", PROF_COLUMN_RARE_COUNT, ABSENT, 2},
        {"self_min_ns", NULL, PROF_COLUMN_DURATION, OF_SELF + MIN, 0},
        {"self_mean_ns", NULL, PROF_COLUMN_DURATION, OF_SELF + MEAN, 0},
        {"self_max_ns", NULL, PROF_COLUMN_DURATION, OF_SELF + MAX, 0},
        {"self_imbalance", NULL, PROF_COLUMN_RATIO, OF_SELF + IMBALANCE, 0},
        {"self_slowest_rank", NULL, PROF_COLUMN_NUMBER, OF_SELF + SLOWEST, 0},
    };
    *table = (struct prof_table){
        PROF_COLUMNS(columns),
        .row_count = profile->ranks.counted > 1 ? profile->ranks.spreads.list.count : 0,
        .cell = spread_cell,
        .usual_order = "max-mean",
        .tie_order = "max",
        .data = profile,
    };
    return 0;
}

enum rank_field {
    LABEL,
    STATE,
    ODD_STATE,
    ELAPSED,
    OUTSIDE_MPI,
    IN_MPI,
    /* From here on, only in a run with messages. */
    WAIT,
    LATE_SENDER,
    COLLECTIVE_WAIT,
    CAUSED_WAIT,
    SENT_MESSAGES,
    SENT_BYTES,
    RECEIVED_MESSAGES,
    RECEIVED_BYTES,
    COLLECTIVES
};

struct label {
    char text[12];
};

static bool is_known(const struct prof_profile *profile, const struct prof_rank_row *row, int field)
{
    const struct prof_ranks *ranks = &profile->ranks;
    if (field >= ELAPSED && row->state == PROF_RANK_UNREADABLE)
        return false;
    if (field >= WAIT)
        return ranks->sites.list.count &&
               (field > CAUSED_WAIT || !(ranks->matching.error || row->is_unmatched));
    if (field == OUTSIDE_MPI || field == IN_MPI)
        return prof_strings_find(&profile->strings, PROF_MPI_CATEGORY) &&
               prof_filter_takes_category(profile->filter, PROF_MPI_CATEGORY);
    return true;
}

static struct prof_cell rank_cell(const struct prof_table *table, uint32_t index, int field)
{
    static const char *const states[] = {
        [PROF_RANK_COMPLETE] = "complete",       [PROF_RANK_RUNNING] = "running",
        [PROF_RANK_INTERRUPTED] = "interrupted", [PROF_RANK_FAILED] = "failed",
        [PROF_RANK_DAMAGED] = "damaged",         [PROF_RANK_UNREADABLE] = "unreadable",
    };
    const struct prof_profile *profile = table->data;
    const struct prof_rank_row *row = prof_rank_row_at(&profile->ranks, index);
    const struct prof_cell cells[] = {
        [LABEL] = prof_text_cell(((const struct label *)table->owned)[index].text),
        [STATE] = prof_text_cell(states[row->state]),
        [ODD_STATE] = prof_text_cell(row->state == PROF_RANK_COMPLETE ? NULL : states[row->state]),
        [ELAPSED] = prof_count_cell(row->elapsed_ns),
        [OUTSIDE_MPI] = prof_count_cell(prof_floored_difference(row->elapsed_ns, row->mpi_ns)),
        [IN_MPI] = prof_count_cell(row->mpi_ns),
        [WAIT] = prof_count_cell(prof_waiting_ns(&row->waiting)),
        [LATE_SENDER] = prof_count_cell(row->waiting.late_sender_ns),
        [COLLECTIVE_WAIT] = prof_count_cell(row->waiting.collective_ns),
        [CAUSED_WAIT] = prof_count_cell(row->caused_wait_ns),
        [SENT_MESSAGES] = prof_count_cell(row->traffic.sent_messages),
        [SENT_BYTES] = prof_count_cell(row->traffic.sent_bytes),
        [RECEIVED_MESSAGES] = prof_count_cell(row->traffic.received_messages),
        [RECEIVED_BYTES] = prof_count_cell(row->traffic.received_bytes),
        [COLLECTIVES] = prof_count_cell(row->traffic.collectives),
    };
    return is_known(profile, row, field) ? cells[field] : PROF_NO_CELL;
}

int prof_ranks_section(const struct prof_profile *profile, struct prof_table *table)
{
    static const struct prof_column columns[] = {
        {NULL, "rank", PROF_COLUMN_TEXT, LABEL, 0},
        {"rank", NULL, PROF_COLUMN_NUMBER, ROW(rank), 0},
        {"elapsed_ns", "elapsed", PROF_COLUMN_DURATION, ELAPSED, 0},
        {"outside_mpi_ns", "outside MPI", PROF_COLUMN_DURATION, OUTSIDE_MPI, 2},
        {"mpi_ns", "in MPI", PROF_COLUMN_DURATION, IN_MPI, 1},
        {"wait_ns", "waited", PROF_COLUMN_DURATION, WAIT, 0},
        {"late_sender_wait_ns", NULL, PROF_COLUMN_DURATION, LATE_SENDER, 0},
        {"collective_wait_ns", NULL, PROF_COLUMN_DURATION, COLLECTIVE_WAIT, 0},
        {"caused_wait_ns", "kept waiting", PROF_COLUMN_DURATION, CAUSED_WAIT, 3},
        {"sent_messages", NULL, PROF_COLUMN_COUNT, SENT_MESSAGES, 0},
        {"sent_bytes", "sent", PROF_COLUMN_BYTES, SENT_BYTES, 5},
        {"received_messages", NULL, PROF_COLUMN_COUNT, RECEIVED_MESSAGES, 0},
        {"received_bytes", "received", PROF_COLUMN_BYTES, RECEIVED_BYTES, 6},
        {"collectives", NULL, PROF_COLUMN_COUNT, COLLECTIVES, 0},
        {"hostname", "host", PROF_COLUMN_TEXT, ROW(host), 4},
        {"state", NULL, PROF_COLUMN_TEXT, STATE, 0},
        {NULL, "state", PROF_COLUMN_TEXT, ODD_STATE, 0},
        {"parts", NULL, PROF_COLUMN_COUNT, ROW(parts), 0},
        {"records", NULL, PROF_COLUMN_COUNT, ROW(events), 0},
        {"dropped", "dropped", PROF_COLUMN_RARE_COUNT, ROW(dropped), 0},
    };
    const struct prof_ranks *ranks = &profile->ranks;
    const uint32_t count = ranks->rows.list.count;
    struct label *labels = calloc((size_t)count + 1, sizeof *labels);
    *table = (struct prof_table){
        PROF_COLUMNS(columns),
        PROF_ROWS(ranks->rows.list, struct prof_rank_row),
        .cell = rank_cell,
        .order_when_cut = ranks->sites.list.count ? "kept waiting" : "elapsed",
        .data = profile,
        .owned = labels,
        .release = free,
        .is_for_scripts = ranks->job_size < 2,
    };
    if (!labels)
        return -ENOMEM;
    /* Of one width, they line up and sort as numbers do. */
    const int width = snprintf(NULL, 0, "%" PRIu32, ranks->job_size);
    for (uint32_t i = 0; i < count; i++)
        snprintf(labels[i].text, sizeof labels[i].text, "%*" PRIu32, width < 4 ? 4 : width,
                 prof_rank_row_at(ranks, i)->rank);
    return 0;
}

void prof_report_put_job(const struct prof_ranks *ranks, struct prof_json *json)
{
    if (!ranks->job_size)
        return;
    prof_json_count(json, "rank_count", ranks->job_size);
    const struct prof_rank_range *ranges = ranks->missing.items;
    prof_json_begin_array(json, "missing_ranks");
    for (uint32_t i = 0; i < ranks->missing.count; i++) {
        for (uint32_t rank = ranges[i].first; rank <= ranges[i].last; rank++)
            prof_json_count(json, NULL, rank);
    }
    prof_json_end_array(json);
    prof_json_begin_array(json, "damaged_ranks");
    for (uint32_t i = 0; i < ranks->rows.list.count; i++) {
        if (prof_rank_row_at(ranks, i)->state >= PROF_RANK_DAMAGED)
            prof_json_count(json, NULL, prof_rank_row_at(ranks, i)->rank);
    }
    prof_json_end_array(json);
}
