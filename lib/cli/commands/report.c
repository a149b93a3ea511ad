#include "report/report.h"

#include "cli/common_options.h"
#include "cli/mpi_team.h"
#include "cli/values.h"
#include "report/sections/source_table.h"

#include <errno.h>

enum {
    ROWS_ON_A_TERMINAL = 50,
    BRIEF_ROWS = 32
};

enum section_flag {
    FIXED = 1, /* JSON always has it */
    FLAT_ONLY = 2,
    TREE_ONLY = 4,
    UNLIMITED = 8, /* --top must not hide any of its rows */
    UNSORTED = 16,
    TEXT_ONLY = 32,
    BRIEF_IN_TEXT = 64 /* it grows with the job, so text cuts it even in a file */
};

static int sources_section(const struct prof_profile *profile, struct prof_table *table)
{
    *table = prof_sources_table(&profile->breakdown.sources);
    table->is_for_scripts = true;
    return 0;
}

/* In the order of their columns in CSV, where scripts may count them: add new ones at the end. */
static const struct section {
    const char *key;
    prof_section_builder *build;
    unsigned flags;
} sections[] = {
    {"regions", prof_regions_section, FIXED | FLAT_ONLY},
    {"tree", prof_tree_section, FIXED | TREE_ONLY},
    {"kernels", prof_kernels_section, FIXED},
    {"region_kernels", prof_region_kernels_section, 0},
    {"kernel_counters", prof_kernel_counters_section, 0},
    {"hot_spots", prof_hot_spots_section, 0},
    {"stall_reasons", prof_stall_reasons_section, 0},
    {"functions", prof_functions_section, FIXED},
    {"region_functions", prof_region_functions_section, 0},
    {"source_lines", prof_source_lines_section, 0},
    {"counters", prof_counters_section, FIXED},
    {"agent_counters", prof_agent_counters_section, 0},
    {"region_counters", prof_region_counters_section, 0},
    {"marks", prof_marks_section, 0},
    {"ranges", prof_ranges_section, 0},
    {"copies", prof_copies_section, 0},
    {"region_copies", prof_region_copies_section, 0},
    {"allocations", prof_allocations_section, 0},
    {"api_calls", prof_api_calls_section, 0},
    {"sources", sources_section, UNLIMITED},
    {"region_ranks", prof_region_ranks_section, 0},
    {"ranks", prof_ranks_section, BRIEF_IN_TEXT},
    {"waits", prof_waits_section, 0},
    {"messages", prof_messages_section, 0},
    {"communication", prof_communication_section, 0},
    {"matrix", prof_matrix_section, TEXT_ONLY | UNLIMITED | UNSORTED},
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
    bool tree;
    const char *order; /* NULL for the usual one */
    uint64_t limit;
    bool has_own_limit;
    struct prof_filter filter;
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
    *request = (struct request){
        .format = &formats[format],
        .tree = formats[format].is_page || prof_argument(arguments, &tree_option) != NULL,
        .order = orders[order],
        .has_own_limit = prof_argument(arguments, &top_option) != NULL,
        .limit = is_watched ? formats[format].rows_on_a_terminal : 0,
    };
    if (!status && request->format->is_page && is_watched)
        status = prof_misuse("html is for a browser, not a terminal: add -o report.html");
    if (!status)
        status = prof_value_limit(arguments, &top_option, &request->limit);
    return status ? status : prof_option_filter(arguments, &request->filter);
}

static bool is_text(const struct request *request)
{
    return request->format->write == prof_report_as_text;
}

static bool is_wanted(const struct section *section, const struct request *request)
{
    if (section->flags & TEXT_ONLY)
        return is_text(request);
    if (section->flags & TREE_ONLY)
        return request->tree;
    return !(section->flags & FLAT_ONLY) || !request->tree || request->format->flat_beside_tree;
}

static int build_table(const struct section *section, const struct request *request,
                       const struct prof_profile *profile, struct prof_table *table)
{
    int err = section->build(profile, table);
    if (err)
        return err;
    table->key = section->key;
    /* Each table has a heading of its own for the names. */
    const char *heading = request->order == orders[0] ? table->columns[0].heading : request->order;
    uint64_t limit = section->flags & UNLIMITED ? 0 : request->limit;
    if (section->flags & BRIEF_IN_TEXT && is_text(request) && !request->has_own_limit)
        limit = BRIEF_ROWS;
    return prof_table_arrange(table, section->flags & UNSORTED ? NULL : heading, limit);
}

static int write_report(struct prof_report report, const struct request *request)
{
    struct prof_table tables[PROF_LENGTH_OF(sections)] = {{0}};
    report.tables = tables;
    int err = 0;
    for (size_t i = 0; i < PROF_LENGTH_OF(sections) && !err; i++) {
        if (!is_wanted(&sections[i], request))
            continue;
        if (sections[i].flags & FIXED)
            report.fixed_tables |= 1U << report.table_count;
        err = build_table(&sections[i], request, report.profile, &tables[report.table_count++]);
    }
    if (!err)
        err = request->format->write(&report);
    for (size_t i = 0; i < report.table_count; i++)
        prof_table_free(&tables[i]);
    return err;
}

static int read_profile(struct prof_profile *profile, prof_reader *reader,
                        const struct request *request, const struct prof_team *team)
{
    if (!profile)
        return prof_exit_status_of(-ENOMEM);
    profile->breaks_down = true;
    profile->ranks.keeps_regions = request->format->is_page;
    const int err = prof_profile_read_together(profile, reader, team);
    if (err == -ESTALE)
        return prof_fail("rank %u does not see the run that rank 0 sees: the store must be on a "
                         "shared file system, and must not gain parts now",
                         team->member);
    return prof_exit_status_of(err);
}

static int report_on(prof_reader *reader, const struct prof_arguments *arguments,
                     const struct request *request)
{
    struct prof_profile *profile = prof_profile_create(&request->filter);
    const struct prof_report report = {
        .store = arguments->operands[0],
        .reader = reader,
        .run_was_picked = prof_argument(arguments, &prof_run_option) != NULL,
        .profile = profile,
    };
    struct prof_mpi_team mpi;
    int status = prof_mpi_team_join(arguments, &mpi);
    const bool writes = mpi.team.member == 0;
    /* Alone, a bad path is told before the long read. In a team, a failure elsewhere would end
     * this process with its unfinished file left behind. */
    if (!status && mpi.team.size == 1)
        status = prof_option_redirect(arguments);
    if (!status)
        status = read_profile(profile, reader, request, &mpi.team);
    prof_mpi_team_leave(&mpi, status);
    if (!status && writes && mpi.team.size > 1)
        status = prof_option_redirect(arguments);
    if (!status && writes)
        status = prof_exit_status_of(write_report(report, request));
    prof_profile_destroy(profile);
    return status;
}

static int run_report(const struct prof_arguments *arguments)
{
    struct request request;
    prof_reader *reader = NULL;
    int status = read_request(arguments, &request);
    if (!status)
        status = prof_option_open_store(arguments, &reader);
    if (!status)
        status = report_on(reader, arguments, &request);
    prof_reader_close(reader);
    prof_filter_free(&request.filter);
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
