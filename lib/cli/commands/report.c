#include "cli/common_options.h"
#include "cli/mpi_team.h"
#include "cli/values.h"

#include <errno.h>

enum {
    ROWS_ON_A_TERMINAL = 50
};

static const struct format {
    const char *name;
    prof_report_writer *write;
    uint64_t rows_on_a_terminal;
    bool flat_beside_tree;
    bool is_page; /* it always has the tree and each rank's regions, and is not for a terminal */
} formats[] = {
    {"text", prof_report_as_text, ROWS_ON_A_TERMINAL, false, false},
    {"csv", prof_report_as_csv, 0, false, false},
    {"json", prof_report_as_json, 0, true, false},
    {"html", prof_report_as_html, 0, true, true},
};

static const char *const orders[] = {"name", "calls", "total", "self", "mean",    "min", "p50",
                                     "p90",  "p99",   "max",   "gpu",  "samples", NULL};

static const struct prof_option format_option = {"format", 'f', "FORMAT",
                                                 "text (the default), csv, json or html."};
static const struct prof_option tree_option = {"tree", 't', NULL,
                                               "Show regions by call path, not by name."};
static const struct prof_option sort_option = {
    "sort", 's', "COLUMN",
    "name, calls, total, self, mean, min, p50, p90, p99, max, gpu or samples. Default: self, and "
    "total in the "
    "tree."};
static const struct prof_option top_option = {
    "top", 'n', "N", "Only the first N rows of each table. Default: all, but 50 on a terminal."};

struct request {
    const struct format *format;
    struct prof_report_layout layout;
};

static int read_request(const struct prof_arguments *arguments, struct request *request)
{
    const char *format_names[PROF_LENGTH_OF(formats) + 1] = {0};
    for (size_t i = 0; i < PROF_LENGTH_OF(formats); i++)
        format_names[i] = formats[i].name;
    size_t format = 0;
    size_t order = PROF_LENGTH_OF(orders) - 1;
    int status = prof_option_format(arguments, &format_option, format_names, &format);
    if (!status)
        status = prof_value_word(arguments, &sort_option, orders, &order);

    /* mpirun gives its ranks a terminal wherever their output goes. */
    const bool is_watched =
        prof_option_writes_to_terminal(arguments) && !prof_argument(arguments, &prof_mpi_option);
    const bool has_tree = formats[format].is_page || prof_argument(arguments, &tree_option) != NULL;
    request->format = &formats[format];
    request->layout = (struct prof_report_layout){
        .has_tree = has_tree,
        .has_flat = !has_tree || formats[format].flat_beside_tree,
        .is_text = formats[format].write == prof_report_as_text,
        .order = orders[order],
        .has_own_limit = prof_argument(arguments, &top_option) != NULL,
        .limit = is_watched ? formats[format].rows_on_a_terminal : 0,
    };
    if (!status && request->format->is_page && is_watched)
        status = prof_misuse("html is for a browser, not a terminal: add -o report.html");
    return status ? status : prof_value_limit(arguments, &top_option, &request->layout.limit);
}

static int read_run(prof_analysis *analysis, const struct request *request,
                    const struct prof_team *team)
{
    analysis->run.team = team;
    const int err = prof_analysis_read(analysis, request->format->is_page);
    analysis->run.team = NULL;
    if (err == -ESTALE)
        return prof_fail("rank %u does not see the run that rank 0 sees: the store must be on a "
                         "shared file system, and must not gain parts now",
                         team->member);
    return prof_exit_status_of(err);
}

static int report_on(prof_analysis *analysis, const struct prof_arguments *arguments,
                     const struct request *request)
{
    struct prof_mpi_team mpi;
    int status = prof_mpi_team_join(arguments, &mpi);
    const bool writes = mpi.team.member == 0;
    /* Alone, a bad path is told before the long read. In a team, a failure elsewhere would end
     * this process with its unfinished file left behind. */
    if (!status && mpi.team.size == 1)
        status = prof_option_redirect(arguments);
    if (!status)
        status = read_run(analysis, request, &mpi.team);
    prof_mpi_team_leave(&mpi, status);
    if (!status && writes && mpi.team.size > 1)
        status = prof_option_redirect(arguments);
    if (status || !writes)
        return status;
    const int err = prof_report_make_tables(&analysis->report, &request->layout);
    return prof_exit_status_of(err ? err : request->format->write(&analysis->report));
}

static int run_report(const struct prof_arguments *arguments)
{
    struct request request;
    prof_analysis *analysis = NULL;
    int status = read_request(arguments, &request);
    if (!status)
        status = prof_option_open_analysis(arguments, &analysis);
    if (!status)
        status = report_on(analysis, arguments, &request);
    prof_analysis_close(analysis);
    return status;
}

const struct prof_command prof_report_command = {
    .name = "report",
    .summary = "Say where the time went",
    .description =
        "Opens with the findings: what is missing, where the time goes, and what could be saved. "
        "Then it sums a run's regions, GPU work, samples, counters and other events by name, over "
        "all threads and processes. Self time is a region's total less that of the regions inside "
        "it. Percentiles are within 1.6%; all else is exact.",
    .examples = {"prof report run.prof",
                 "prof report --tree --rank 0 --from 10s --until 20s run.prof",
                 "prof report --format json --sort total --top 5 run.prof",
                 "mpirun -n 16 prof report --mpi run.prof"},
    .operands = {"STORE"},
    .options = {&format_option, &prof_output_option, &tree_option, &sort_option, &top_option,
                &prof_rank_option, &prof_thread_option, &prof_category_option, &prof_from_option,
                &prof_to_option, &prof_run_option, &prof_mpi_option},
    .run = run_report,
};
