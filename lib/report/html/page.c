/* The report as one HTML file. Its pictures take a second pass over the run. */
#include "report/html/embedded_page.h"
#include "report/html/pieces.h"
#include "report/text/output.h"

#include <errno.h>

enum {
    RESERVED_NAMES = 1000
};

/* Outer regions end last, by when a run with very many names would have filled the pool. */
static int reserve_names(const struct prof_report *report, struct prof_overview_names *names)
{
    for (size_t i = 0; i < report->table_count; i++) {
        const struct prof_table *table = &report->tables[i];
        if (!table->row_count || table->columns[0].type != PROF_COLUMN_TEXT)
            continue;
        for (uint32_t line = 0; line < table->shown_count && line < RESERVED_NAMES; line++) {
            struct prof_cell name = prof_cell_at(table, table->shown[line], &table->columns[0]);
            if (name.present && !prof_overview_name(names, name.value.text))
                return -ENOMEM;
        }
    }
    return 0;
}

static void note_ranks(const struct prof_findings *findings, struct prof_overview *overview)
{
    for (uint32_t i = 0; i < findings->list.count; i++) {
        const struct prof_finding *finding = prof_finding_at(findings, i);
        if (finding->has_rank && overview->notable_count < PROF_OVERVIEW_MAX_NOTABLE)
            overview->notable_ranks[overview->notable_count++] = finding->rank;
    }
}

static int put_pictures(struct prof_json *data, const struct prof_report *report)
{
    struct prof_overview overview = {.has_samples = report->profile->breakdown.functions.samples};
    note_ranks(&report->findings, &overview);
    int err = reserve_names(report, &overview.names);
    if (!err)
        err = prof_overview_read(&overview, report->profile->run);
    if (!err) {
        prof_page_put_run(data, report, &overview);
        prof_page_put_counters(data, &overview);
        err = prof_page_put_timeline(data, &overview);
    }
    if (!err)
        err = prof_page_put_samples(data, &overview);
    prof_overview_free(&overview);
    return err;
}

static int put_data(struct prof_json *data, const struct prof_report *report)
{
    prof_json_begin_object(data, NULL);
    prof_page_put_findings(data, &report->findings);
    int err = put_pictures(data, report);
    if (!err)
        err = prof_page_put_tables(data, report);
    if (!err)
        err = prof_page_put_heat_map(data, report->profile);
    if (!err)
        err = prof_page_put_matrix(data, &report->profile->ranks.matrix);
    prof_json_end_object(data);
    return data->out->failed ? -ENOMEM : err;
}

int prof_report_as_html(const struct prof_report *report)
{
    struct prof_bytes data = {0};
    const int err = put_data(&(struct prof_json){.out = &data}, report);
    if (!err) {
        prof_put((const char *)prof_page_before_data);
        prof_put_drained(&data);
        prof_put((const char *)prof_page_after_data);
    }
    prof_bytes_free(&data);
    return err;
}
