#include "analysis/findings/phrases.h"
#include "analysis/profile/follower.h"
#include "analysis/regions/open_regions.h"
#include "analysis/run/scan.h"
#include "cli/common_options.h"
#include "cli/values.h"
#include "report/notes.h"
#include "report/report.h"
#include "report/text/escape.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define SECOND_NS UINT64_C(1000000000)
#define SHORTEST_INTERVAL_NS (SECOND_NS / 1000)

enum {
    ROWS_ON_A_PIPE = 20,
    LINES_BESIDE_ROWS = 15, /* the heading, a note and the threads */
    FEWEST_ROWS = 5,
    MAX_THREAD_LINES = 8,
    THREAD_NAME_WIDTH = 16
};

static const struct prof_option interval_option = {"interval", 'i', "TIME",
                                                   "The time between updates. Default: 1s."};
static const struct prof_option count_option = {"count", 'c', "N",
                                                "Stop after N updates, if the job lasts so long."};
static const struct prof_option top_option = {
    "top", 'n', "N", "Show N regions, or all. Default: what fits the terminal, or 20."};

struct request {
    uint64_t interval_ns;
    uint64_t count;
    uint64_t limit;
    bool fits_terminal;
    struct prof_filter filter;
};

static int read_request(const struct prof_arguments *arguments, struct request *request)
{
    *request = (struct request){
        .interval_ns = SECOND_NS,
        .limit = ROWS_ON_A_PIPE,
        .fits_terminal = prof_output_is_terminal() && !prof_argument(arguments, &top_option),
    };
    int status = prof_value_duration(arguments, &interval_option, &request->interval_ns);
    if (!status && request->interval_ns < SHORTEST_INTERVAL_NS)
        status = prof_misuse("--interval must be at least 1 ms");
    if (!status)
        status = prof_value_limit(arguments, &count_option, &request->count);
    if (!status)
        status = prof_value_limit(arguments, &top_option, &request->limit);
    return status ? status : prof_option_filter(arguments, &request->filter);
}

/* What the previous frame showed. */
struct history {
    struct prof_list totals; /* by the number of a region's name */
    uint64_t time_ns;        /* 0 before the first frame */
    uint64_t events;
};

enum {
    NAME = PROF_CELL_FIRST_OWN,
    RECENT_SELF,
    RATE
};

struct totals {
    uint64_t calls;
    uint64_t self_ns;
};

struct frame {
    const struct prof_profile *profile;
    const struct history *history;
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
    const struct prof_region_row *row = prof_row_at(table, index);
    switch (field) {
    case NAME:
        return prof_text_cell(prof_strings_text(&frame->profile->strings, row->name));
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
        {NULL, "total", PROF_COLUMN_DURATION, PROF_MEMBER(struct prof_region_row, total_ns), 2},
        {NULL, "self", PROF_COLUMN_DURATION, PROF_MEMBER(struct prof_region_row, self_ns), 0},
        {NULL, "mean", PROF_COLUMN_DURATION, PROF_CELL_MEAN, 3},
        {NULL, "p99", PROF_COLUMN_DURATION, PROF_CELL_P99, 4},
    };
    struct prof_table table = {
        PROF_COLUMNS(columns),
        PROF_ROWS(frame->rows.rows, struct prof_region_row),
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

static int remember(const struct frame *frame, struct history *history)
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

/* Shows at most `limit` regions (0 for all), and updates the history. */
static int put_frame(const struct prof_follower *follower, struct history *history, uint64_t limit)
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

/* False as soon as nobody reads the output any more. */
static bool wait_until(uint64_t time_ns)
{
    for (uint64_t now = prof_now(); now < time_ns; now = prof_now()) {
        const struct timespec pause = {(time_t)((time_ns - now) / SECOND_NS),
                                       (long)((time_ns - now) % SECOND_NS)};
        struct pollfd output = {.fd = STDOUT_FILENO}; /* errors and hang-ups need no asking for */
        if (ppoll(&output, 1, &pause, NULL) > 0)
            return false;
    }
    return true;
}

static int redraw(const struct prof_follower *follower, struct history *history,
                  const struct request *request, bool first)
{
    uint64_t limit = request->limit;
    if (request->fits_terminal)
        limit = prof_greater(prof_floored_difference(prof_output_height(), LINES_BESIDE_ROWS),
                             FEWEST_ROWS);
    /* No terminal mode is changed, so there is nothing to put back after an interrupt. */
    if (prof_output_is_terminal() && (follower->running || !first))
        prof_put("\033[H\033[J");
    else if (!first)
        prof_put("\n");
    return put_frame(follower, history, limit);
}

static int follow(struct prof_follower *follower, const struct request *request)
{
    struct history history = {0};
    int err = 0;
    for (uint64_t frames = 1; !err; frames++) {
        uint64_t began_ns = prof_now();
        err = prof_follower_update(follower, began_ns + SECOND_NS);
        if (!err)
            err = redraw(follower, &history, request, frames == 1);
        if (err || !prof_output_flush() || !follower->running || frames == request->count)
            break;
        if (!follower->behind && !wait_until(prof_capped_sum(began_ns, request->interval_ns)))
            break;
    }
    prof_list_free(&history.totals);
    return err && err != -ENOMEM ? prof_fail("%s", prof_last_error()) : prof_exit_status_of(err);
}

static int follow_run(prof_reader *reader, const struct prof_arguments *arguments,
                      const struct request *request)
{
    /* A terminal then gets each frame in one piece, which does not flicker. */
    static char buffer[1 << 16];
    setvbuf(stdout, buffer, _IOFBF, sizeof buffer);

    prof_note_other_runs(PROF_NOTES_ON_STDERR, reader,
                         prof_argument(arguments, &prof_run_option) != NULL);
    struct prof_run run = {.filter = request->filter};
    struct prof_follower follower = {
        .store = arguments->operands[0],
        .run = prof_scan_selected_run(reader, NULL).name,
        .profile = prof_profile_create(&run),
    };
    int status = follower.profile ? follow(&follower, request) : prof_exit_status_of(-ENOMEM);
    prof_follower_free(&follower);
    prof_profile_destroy(follower.profile);
    prof_run_free(&run);
    return status;
}

static int run_top(const struct prof_arguments *arguments)
{
    struct request request;
    prof_reader *reader = NULL;
    int status = read_request(arguments, &request);
    if (!status)
        status = prof_option_open_store(arguments, &reader);
    if (!status)
        status = follow_run(reader, arguments, &request);
    prof_reader_close(reader);
    prof_filter_free(&request.filter);
    return status;
}

const struct prof_command prof_top_command = {
    .name = "top",
    .summary = "Follow a running job",
    .description = "Shows the regions that took the most self time since the previous update "
                   "(`recent`), their totals so far, and where the threads are now. It redraws on "
                   "a terminal, prints one block after another elsewhere, and ends when the job "
                   "does.",
    .examples = {"prof top run.prof", "prof top --interval 10s --count 6 run.prof > top.log"},
    .operands = {"STORE"},
    .options = {&interval_option, &count_option, &top_option, &prof_rank_option,
                &prof_thread_option, &prof_category_option, &prof_run_option},
    .run = run_top,
};
