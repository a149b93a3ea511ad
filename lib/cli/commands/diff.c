/* prof diff: its options, and the reading of the two runs. */
#include "cli/commands/diff.h"

#include "analysis/findings/rules.h"
#include "analysis/run/scan.h"
#include "cli/common_options.h"
#include "cli/values.h"
#include "report/text/progress.h"

#include <errno.h>

enum {
    ROWS_ON_A_TERMINAL = 50,
    DEFAULT_FLOOR_PERCENT = 1
};

static const char *const format_names[] = {"text", "csv", "json", NULL};
static prof_diff_writer *const writers[] = {prof_diff_as_text, prof_diff_as_csv, prof_diff_as_json};

static const struct prof_option format_option = {"format", 'f', "FORMAT",
                                                 "text (the default), csv or json."};
static const struct prof_option sort_option = {
    "sort", 's', "COLUMN", "By how much total (the default), self or calls changed, or by name."};
static const struct prof_option top_option = {
    "top", 'n', "N",
    "Only the first N rows of each table. Default: all, but 50 on a terminal. The gate sees all."};
static const struct prof_option fail_above_option = {
    "fail-above", 0, "PERCENT",
    "Exit with 1 if the total of a region or kernel, or of them all, grew by more than this, as in "
    "5%; or if a run is empty, incomplete or has lost events."};
static const struct prof_option floor_option = {
    "floor", 0, "SIZE",
    "The gate ignores a region or kernel that stays below this in both runs: a time such as 10ms, "
    "or a share of the old run's time. Default: 1%."};
static const struct prof_option allow_incomplete_option = {
    "allow-incomplete", 0, NULL,
    "Let the gate judge runs that are incomplete or have lost events."};
static const struct prof_option run_options[PROF_SIDES] = {
    {"old-run", 0, "RUN",
     "The old run, by name or number (see prof info). Default: the newest of STORE; without "
     "NEW_STORE, the one before the new run."},
    {"new-run", 0, "RUN", "The new run. Default: the newest."},
};

struct request {
    size_t format;
    size_t order;
    uint64_t limit;
    struct prof_filter filter;
};

static int read_gate(const struct prof_arguments *arguments, struct prof_gate *gate)
{
    struct prof_tolerance *tolerance = &gate->tolerance;
    const char *floor = prof_argument(arguments, &floor_option);
    gate->allows_incomplete = prof_argument(arguments, &allow_incomplete_option) != NULL;
    if (!prof_argument(arguments, &fail_above_option) && (floor || gate->allows_incomplete))
        return prof_misuse("--%s is for the gate, which needs --fail-above",
                           floor ? floor_option.name : allow_incomplete_option.name);

    tolerance->floor_percent = floor ? 0 : DEFAULT_FLOOR_PERCENT;
    int status = prof_value_percent(arguments, &fail_above_option, &tolerance->growth_percent);
    if (!status)
        status = prof_value_share_or_duration(arguments, &floor_option, &tolerance->floor_percent,
                                              &tolerance->floor_ns);
    return status;
}

static int read_request(const struct prof_arguments *arguments, struct request *request)
{
    int status = prof_option_format(arguments, &format_option, format_names, &request->format);
    if (writers[request->format] == prof_diff_as_text && prof_option_writes_to_terminal(arguments))
        request->limit = ROWS_ON_A_TERMINAL;
    if (!status)
        status = prof_value_word(arguments, &sort_option, prof_diff_orders, &request->order);
    if (!status)
        status = prof_value_limit(arguments, &top_option, &request->limit);
    return status ? status : prof_option_filter(arguments, &request->filter);
}

/* NULL if the reader's run is the oldest. */
static const char *run_before(prof_reader *reader)
{
    const char *name = NULL;
    prof_run_info run = {.size = sizeof run};
    for (uint32_t i = 0; prof_reader_run_at(reader, i, &run) == 0 && !run.selected; i++)
        name = run.name;
    return name;
}

static int open_runs(const struct prof_arguments *arguments, struct prof_diff *diff,
                     prof_reader **readers)
{
    const char *const *stores = arguments->operands;
    diff->runs[PROF_OLD].store = stores[0];
    diff->runs[PROF_NEW].store = stores[1] ? stores[1] : stores[0];
    int status =
        prof_open_run(diff->runs[PROF_NEW].store, prof_argument(arguments, &run_options[PROF_NEW]),
                      &readers[PROF_NEW]);
    if (status)
        return status;

    const char *old_run = prof_argument(arguments, &run_options[PROF_OLD]);
    if (!old_run && !stores[1]) {
        old_run = run_before(readers[PROF_NEW]);
        if (!old_run)
            return prof_fail("%s has no earlier run to compare with; name a second store",
                             stores[0]);
    }
    return prof_open_run(stores[0], old_run, &readers[PROF_OLD]);
}

static int keep_run(struct prof_diff_run *run, const struct prof_profile *profile,
                    prof_reader *reader)
{
    prof_run_info info = prof_scan_selected_run(reader, NULL);
    run->name = info.name;
    run->start_unix_ns = info.start_unix_ns;
    run->events = profile->events;
    run->health = profile->health;
    run->missing_ranks = profile->ranks.missing_count;
    prof_find_losses(&run->warnings, &profile->health);
    prof_find_missing_ranks(&run->warnings, &profile->ranks);
    prof_find_empty_selection(&run->warnings, profile);
    return run->warnings.error;
}

/* One profile at a time is in memory. */
static int read_run(struct prof_diff *diff, enum prof_side side, prof_reader *reader,
                    const struct prof_filter *filter)
{
    prof_progress_watch(reader, diff->runs[side].store);
    struct prof_run run = {.reader = reader, .filter = *filter};
    struct prof_profile *profile = prof_profile_create(&run);
    int err = profile ? prof_profile_read(profile) : -ENOMEM;
    if (!err)
        err = prof_comparison_add(&diff->comparison, side, profile);
    if (!err)
        err = keep_run(&diff->runs[side], profile, reader);
    prof_profile_destroy(profile);
    prof_run_free(&run);
    return err;
}

static int compare(const struct prof_arguments *arguments, const struct request *request,
                   prof_reader **readers, struct prof_diff *diff)
{
    int err = 0;
    for (enum prof_side side = PROF_OLD; side < PROF_SIDES && !err; side++)
        err = read_run(diff, side, readers[side], &request->filter);
    if (!err && prof_argument(arguments, &fail_above_option))
        prof_gate_judge(diff);
    if (!err)
        err = prof_diff_make_tables(diff, request->order, request->limit);
    if (err)
        return prof_exit_status_of(err);

    writers[request->format](diff);
    /* The comparison is wanted most when the gate fails. */
    prof_output_keep();
    return prof_gate_conclude(diff);
}

static int run_diff(const struct prof_arguments *arguments)
{
    struct request request = {0};
    struct prof_diff diff = {0};
    prof_reader *readers[PROF_SIDES] = {0};
    int status = read_request(arguments, &request);
    if (!status)
        status = read_gate(arguments, &diff.gate);
    if (!status)
        status = open_runs(arguments, &diff, readers);
    if (!status)
        status = prof_option_redirect(arguments);
    if (!status)
        status = compare(arguments, &request, readers, &diff);

    for (size_t kind = 0; kind < PROF_COMPARED_KINDS; kind++)
        prof_table_free(&diff.tables[kind]);
    for (size_t side = 0; side < PROF_SIDES; side++) {
        prof_findings_free(&diff.runs[side].warnings);
        prof_reader_close(readers[side]);
    }
    prof_comparison_free(&diff.comparison);
    prof_filter_free(&request.filter);
    return status;
}

const struct prof_command prof_diff_command = {
    .name = "diff",
    .summary = "Compare two runs, or fail on a regression",
    .description =
        "Shows how the calls and times of each region and GPU kernel changed from STORE to "
        "NEW_STORE, the largest change first. With one store, it compares the two newest runs "
        "in it. Times are summed over all threads and processes, and filters apply to both runs.",
    .examples = {"prof diff before.prof after.prof", "prof diff run.prof",
                 "prof diff --fail-above 5% --floor 10ms main.prof branch.prof"},
    .operands = {"STORE", "[NEW_STORE]"},
    .options = {&format_option, &prof_output_option, &sort_option, &top_option, &fail_above_option,
                &floor_option, &allow_incomplete_option, &prof_rank_option, &prof_thread_option,
                &prof_category_option, &prof_from_option, &prof_to_option, &run_options[PROF_OLD],
                &run_options[PROF_NEW]},
    .run = run_diff,
};
