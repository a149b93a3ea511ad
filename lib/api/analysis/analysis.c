/* Opening a run, and its tables. */
#include "api/analysis/analysis.h"

#include "analysis/findings/rules.h"
#include "api/recorder.h"
#include "base/sized.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>

int prof_analysis_result(int err)
{
    if (err == -ENOMEM)
        prof_set_error(ENOMEM, false, "out of memory");
    return err < 0 ? prof_share_error(err) : err;
}

int prof_analysis_check(const prof_analysis *analysis, bool has_arguments, const char *function)
{
    if (!analysis || !has_arguments)
        return PROF_FAIL(EINVAL, "%s() was given NULL", function);
    if (analysis->scan)
        return PROF_FAIL(EBUSY, "%s() cannot be called from the callback of a scan", function);
    return 0;
}

static int read_selection(const prof_analysis_opts *opts, struct prof_filter *filter)
{
    filter->from_ns = opts->from_ns;
    filter->to_ns = opts->until_ns;
    if (opts->until_ns && opts->until_ns <= opts->from_ns)
        return PROF_FAIL(EINVAL, "the window is empty: until_ns must be later than from_ns");
    int err = prof_parse_choices("ranks", opts->ranks, PROF_CHOICE_NUMBERS, &filter->ranks);
    if (!err)
        err = prof_parse_choices("threads", opts->threads, PROF_CHOICE_NUMBERS | PROF_CHOICE_NAMES,
                                 &filter->threads);
    return err ? err
               : prof_parse_choices("categories", opts->categories, PROF_CHOICE_NAMES,
                                    &filter->categories);
}

static int prepare(prof_analysis *analysis, const char *store, const prof_analysis_opts *opts)
{
    struct prof_run *run = &analysis->run;
    analysis->report.run_was_picked = opts->run != NULL;
    analysis->symbolizer.symbols = run->symbols = prof_symbols_create();
    analysis->c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!run->symbols || !analysis->c_locale ||
        prof_strings_keep(&run->strings, store, &analysis->report.store))
        return -ENOMEM;
    return read_selection(opts, &run->filter);
}

int prof_analysis_open(const char *store, const prof_analysis_opts *given, prof_analysis **result)
{
    if (result)
        *result = NULL;
    if (!store || !result)
        return prof_analysis_result(prof_analysis_check(NULL, false, __func__));
    prof_analysis_opts opts;
    prof_analysis *analysis = calloc(1, sizeof *analysis);
    int err = analysis ? prof_sized_read(&opts, sizeof opts, given, "prof_analysis_opts") : -ENOMEM;
    if (!err)
        err = prepare(analysis, store, &opts);
    if (err) {
        prof_analysis_result(err);
    } else {
        const prof_reader_opts of_reader = {.size = sizeof of_reader, .run = opts.run};
        err = prof_reader_open(store, &of_reader, &analysis->run.reader);
    }
    if (!err && !(analysis->absolute_store = realpath(store, NULL)))
        err = prof_analysis_result(PROF_FAIL_SYSTEM(errno, "cannot open the store %s", store));
    if (err)
        prof_analysis_close(analysis);
    else
        *result = analysis;
    return err;
}

static void forget_report(struct prof_report *report)
{
    prof_report_free_tables(report);
    prof_findings_free(&report->findings);
    prof_profile_destroy(report->profile);
    report->profile = NULL;
}

void prof_analysis_close(prof_analysis *analysis)
{
    if (!analysis)
        return;
    forget_report(&analysis->report);
    prof_list_free(&analysis->cells);
    prof_stack_free(&analysis->symbolizer.stack);
    prof_list_free(&analysis->symbolizer.frames);
    prof_run_free(&analysis->run);
    prof_filter_free(&analysis->run.filter);
    prof_reader_close(analysis->run.reader);
    if (analysis->c_locale)
        freelocale(analysis->c_locale);
    free(analysis->absolute_store);
    free(analysis);
}

int prof_analysis_read(prof_analysis *analysis, bool keeps_rank_regions)
{
    struct prof_report *report = &analysis->report;
    struct prof_profile *profile = report->profile = prof_profile_create(&analysis->run);
    if (!profile)
        return -ENOMEM;
    profile->breaks_down = true;
    profile->ranks.keeps_regions = keeps_rank_regions;
    int err = prof_profile_read(profile);
    if (err || prof_run_team(&analysis->run)->member)
        return err;
    if (!report->run_was_picked)
        prof_find_other_runs(&report->findings, analysis->run.reader);
    return prof_findings_of(profile, &report->findings);
}

static int make_tables(prof_analysis *analysis)
{
    const struct prof_report_layout layout = {.has_flat = true, .has_tree = true};
    struct prof_report *report = &analysis->report;
    const locale_t own = uselocale(analysis->c_locale);
    int err = prof_analysis_read(analysis, false);
    if (!err)
        err = prof_report_make_tables(report, &layout);
    if (!err)
        err = prof_findings_table(&report->findings, &report->tables[report->table_count++]);
    if (err)
        forget_report(report);
    uselocale(own);
    return err;
}

static prof_arg arg_of(const struct prof_column *column, struct prof_cell cell)
{
    if (column->type == PROF_COLUMN_TEXT)
        return prof_text_arg(column->key, cell.value.text);
    if (prof_column_is_real(column))
        return (prof_arg){column->key, PROF_ARG_DOUBLE, {.d = cell.value.real}};
    return prof_number_arg(column->key, cell.value.count);
}

static int fill_row(prof_analysis *analysis, const struct prof_table *table, uint32_t index)
{
    if (index >= table->shown_count)
        return PROF_FAIL(ERANGE, "the table %s has %u rows", table->key, table->shown_count);
    analysis->cells.count = 0;
    for (size_t i = 0; i < table->column_count; i++) {
        const struct prof_column *column = &table->columns[i];
        const struct prof_cell cell =
            column->key ? prof_cell_at(table, table->shown[index], column) : PROF_NO_CELL;
        if (!cell.present || (prof_column_is_real(column) && !isfinite(cell.value.real)))
            continue;
        prof_arg *arg = prof_list_append(&analysis->cells, sizeof *arg);
        if (!arg)
            return -ENOMEM;
        *arg = arg_of(column, cell);
    }
    return 0;
}

static int find_row(prof_analysis *analysis, const char *name, uint32_t index)
{
    const struct prof_report *report = &analysis->report;
    int err = report->profile ? 0 : make_tables(analysis);
    for (size_t i = 0; i < report->table_count && !err; i++) {
        if (prof_same_word(name, report->tables[i].key))
            return fill_row(analysis, &report->tables[i], index);
    }
    return err ? err : PROF_FAIL(ENOENT, "a report has no table '%.100s'", name);
}

int prof_analysis_row_at(prof_analysis *analysis, const char *table, uint32_t index,
                         prof_table_row *row)
{
    int err = prof_analysis_check(analysis, table && row, __func__);
    if (!err)
        err = find_row(analysis, table, index);
    if (err)
        return prof_analysis_result(err);
    const prof_table_row filled = {sizeof filled, analysis->cells.items, analysis->cells.count};
    return prof_analysis_result(prof_sized_write(row, &filled, sizeof filled, "prof_table_row"));
}

const prof_arg *prof_table_cell(const prof_table_row *row, const char *key)
{
    for (size_t i = 0; row && key && i < row->cell_count; i++) {
        if (strcmp(row->cells[i].key, key) == 0)
            return &row->cells[i];
    }
    return NULL;
}
