#include "cli/commands/top_frame.h"

#include "analysis/regions/open_regions.h"
#include "analysis/run/scan.h"
#include "report/report.h"
#include "report/text/escape.h"
#include "report/text/units.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <time.h>

enum {
    MAX_THREAD_LINES = 8,
    THREAD_NAME_WIDTH = 16
};

enum {
    NAME = PROF_CELL_FIRST_OWN,
    TOTAL,
    SELF,
    RECENT_SELF,
    RATE
};

struct totals {
    uint64_t calls;
    uint64_t self_ns;
};

struct frame {
    const struct prof_profile *profile;
    const struct prof_top_history *history;
    struct prof_region_rows rows;
    uint64_t time_ns;
    bool has_recent; /* false in the first frame, and once the job is over */
};

static uint64_t per_second(const struct frame *frame, uint64_t count)
{
    double seconds = (double)prof_greater(frame->time_ns - frame->history->time_ns, 1) / 1e9;
    double rate = (double)count / seconds + 0.5;
    return rate < 0x1p64 ? (uint64_t)rate : UINT64_MAX;
}

static struct prof_cell recent_cell(const struct frame *frame, const struct prof_region_row *row,
                                    int field)
{
    const struct prof_list *all = &frame->history->totals;
    struct totals before = {0};
    if (row->name < all->count)
        before = ((const struct totals *)all->items)[row->name];
    if (field == RECENT_SELF)
        return prof_count_cell(prof_floored_difference(row->self_ns, before.self_ns));
    uint64_t calls = prof_floored_difference(row->durations->count, before.calls);
    return prof_count_cell(per_second(frame, calls));
}

static struct prof_cell top_cell(const struct prof_table *table, uint32_t index, int field)
{
    const struct frame *frame = table->data;
    const struct prof_region_row *row =
        (const struct prof_region_row *)frame->rows.rows.items + index;
    switch (field) {
    case NAME:
        return prof_text_cell(prof_strings_text(&frame->profile->strings, row->name));
    case TOTAL:
        return prof_count_cell(row->total_ns);
    case SELF:
        return prof_count_cell(row->self_ns);
    case RECENT_SELF:
    case RATE:
        return frame->has_recent ? recent_cell(frame, row, field) : PROF_NO_CELL;
    default:
        return prof_duration_cell(row->durations, field);
    }
}

static int put_regions(const struct frame *frame, uint64_t limit)
{
    static const struct prof_column columns[] = {
        {NULL, "region", PROF_COLUMN_TEXT, NAME, 0},
        {NULL, "recent", PROF_COLUMN_DURATION, RECENT_SELF, 0},
        {NULL, "calls/s", PROF_COLUMN_COUNT, RATE, 1},
        {NULL, "calls", PROF_COLUMN_COUNT, PROF_CELL_CALLS, 0},
        {NULL, "total", PROF_COLUMN_DURATION, TOTAL, 2},
        {NULL, "self", PROF_COLUMN_DURATION, SELF, 0},
        {NULL, "mean", PROF_COLUMN_DURATION, PROF_CELL_MEAN, 3},
        {NULL, "p99", PROF_COLUMN_DURATION, PROF_CELL_P99, 4},
    };
    struct prof_table table = {
        PROF_COLUMNS(columns),
        .row_count = frame->rows.rows.count,
        .cell = top_cell,
        .data = frame,
    };
    bool has_news = frame->has_recent && frame->profile->events > frame->history->events;
    int err = prof_table_arrange(&table, has_news ? "recent" : "self", limit);
    if (!err && table.row_count)
        prof_table_put_text(&table);
    else if (!err)
        prof_put("No region has ended.\n");
    prof_table_free(&table);
    return err;
}

static void put_thread(const struct prof_catalog *catalog, const prof_region *innermost)
{
    const prof_thread_info thread = prof_catalog_thread(catalog, innermost->header.thread);
    int64_t rank = prof_catalog_rank_of(catalog, thread.id);
    char text[128];
    size_t used = rank < 0 ? 0 : (size_t)snprintf(text, sizeof text, "rank %" PRId64 " ", rank);
    used += (size_t)snprintf(text + used, sizeof text - used, "thread %" PRIu32 "%s", thread.id,
                             thread.name ? " " : "");
    prof_put(text);
    if (thread.name)
        used += prof_put_text(thread.name, THREAD_NAME_WIDTH);
    used += (size_t)snprintf(text, sizeof text, ": for %s in ",
                             prof_say_duration(innermost->end_ns - innermost->start_ns).text);
    prof_put(text);
    prof_put_text(innermost->name, prof_floored_difference(prof_output_width(), used));
    prof_put("\n");
}

static int put_threads_of(struct prof_scan *scan, void *user)
{
    uint32_t *found = user;
    if (scan->info.state == PROF_PART_COMPLETE || *found > MAX_THREAD_LINES)
        return 0;
    struct prof_list regions = {0};
    struct prof_health unused = {0}; /* the follower meets the same damage */
    const int err = prof_open_regions_read(scan, &regions, &unused);
    for (uint32_t end = 0; !err && end < regions.count; ++*found) {
        end += prof_open_regions_height(&regions, end);
        prof_put(*found ? "" : "\n");
        if (*found < MAX_THREAD_LINES)
            put_thread(&scan->catalog, (const prof_region *)regions.items + end - 1);
    }
    prof_list_free(&regions);
    return err;
}

/* Regions count only once they end, so without this a hung job would look idle. */
static int put_threads(const struct prof_follower *follower)
{
    struct prof_run run = {.reader = follower->reader, .filter = *follower->profile->filter};
    uint32_t found = 0;
    const int err = prof_scan_parts(&run, NULL, put_threads_of, &found);
    if (found > MAX_THREAD_LINES)
        prof_put("(more threads; see prof stacks)\n");
    return err;
}

static void put_heading(const struct prof_follower *follower, const struct frame *frame)
{
    const struct prof_profile *profile = frame->profile;
    char state[160] = "ended";
    if (follower->running)
        snprintf(state, sizeof state, "%s of %s running",
                 prof_say_count(profile->health.parts_in_state[PROF_PART_RUNNING]).text,
                 prof_say_amount(profile->health.parts, "part").text);
    char rate[96] = "";
    if (follower->behind)
        snprintf(rate, sizeof rate, " so far (catching up)");
    else if (frame->has_recent)
        snprintf(rate, sizeof rate, " (%s/s)",
                 prof_say_count(per_second(frame, prof_floored_difference(profile->events,
                                                                          frame->history->events)))
                     .text);

    char heading[4096];
    snprintf(heading, sizeof heading, "%s at %s: %s, %s%s", follower->store,
             prof_say_date((uint64_t)time(NULL) * 1000000000).text, state,
             prof_say_amount(profile->events, "event").text, rate);
    prof_put_paragraph(heading, 0);

    /* That parts are running is in the heading already. */
    struct prof_health health = profile->health;
    health.parts_in_state[PROF_PART_RUNNING] = 0;
    prof_note_health(PROF_NOTES_IN_OUTPUT, &health);
}

static int remember(const struct frame *frame, struct prof_top_history *history)
{
    const struct prof_region_row *rows = frame->rows.rows.items;
    for (uint32_t i = 0; i < frame->rows.rows.count; i++) {
        struct totals *totals = prof_list_reach(&history->totals, rows[i].name, sizeof *totals);
        if (!totals)
            return -ENOMEM;
        *totals = (struct totals){rows[i].durations->count, rows[i].self_ns};
    }
    history->time_ns = frame->time_ns;
    history->events = frame->profile->events;
    return 0;
}

int prof_top_put_frame(const struct prof_follower *follower, struct prof_top_history *history,
                       uint64_t limit)
{
    struct frame frame = {
        .profile = follower->profile,
        .history = history,
        .time_ns = prof_now(),
        .has_recent = history->time_ns && follower->running && !follower->behind,
    };
    int err = prof_profile_regions(frame.profile, PROF_VIEW_FLAT, &frame.rows);
    if (err)
        return err;
    put_heading(follower, &frame);
    prof_put("\n");
    err = put_regions(&frame, limit);
    if (!err)
        err = put_threads(follower);
    if (!err)
        err = remember(&frame, history);
    /* What is read while catching up did not happen lately. */
    if (follower->behind)
        history->time_ns = 0;
    prof_region_rows_free(&frame.rows);
    return err;
}
