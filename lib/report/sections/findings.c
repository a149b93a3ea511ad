/* The findings as a table. Text shows them as paragraphs. */
#include "report/report.h"

enum {
    KIND,
    SEVERITY,
    MESSAGE,
    REMEDY,
    NAME,
    RANK,
    COUNT,
    TIME,
    SHARE
};

static struct prof_cell finding_cell(const struct prof_table *table, uint32_t index, int field)
{
    const struct prof_finding *finding = prof_finding_at(table->data, index);
    const struct prof_cell cells[] = {
        [KIND] = prof_text_cell(finding->kind),
        [SEVERITY] = prof_text_cell(prof_severity_name(finding->severity)),
        [MESSAGE] = prof_text_cell(finding->message),
        [REMEDY] = prof_text_cell(finding->remedy),
        [NAME] = prof_text_cell(finding->name),
        [RANK] = finding->has_rank ? prof_count_cell(finding->rank) : PROF_NO_CELL,
        [COUNT] = prof_nonzero_cell(finding->count),
        [TIME] = prof_nonzero_cell(finding->time_ns),
        [SHARE] = finding->share > 0 ? prof_real_cell(finding->share) : PROF_NO_CELL,
    };
    return cells[field];
}

int prof_findings_table(const struct prof_findings *findings, struct prof_table *table)
{
    static const struct prof_column columns[] = {
        {"kind", NULL, PROF_COLUMN_TEXT, KIND, 0},
        {"severity", NULL, PROF_COLUMN_TEXT, SEVERITY, 0},
        {"message", NULL, PROF_COLUMN_TEXT, MESSAGE, 0},
        {"remedy", NULL, PROF_COLUMN_TEXT, REMEDY, 0},
        {"name", NULL, PROF_COLUMN_TEXT, NAME, 0},
        {"rank", NULL, PROF_COLUMN_NUMBER, RANK, 0},
        {"count", NULL, PROF_COLUMN_COUNT, COUNT, 0},
        {"time_ns", NULL, PROF_COLUMN_DURATION, TIME, 0},
        {"share", NULL, PROF_COLUMN_SHARE, SHARE, 0},
    };
    *table = (struct prof_table){
        .key = "findings",
        .columns = columns,
        .column_count = PROF_LENGTH_OF(columns),
        .row_count = findings->list.count,
        .cell = finding_cell,
        .data = findings,
    };
    return prof_table_arrange(table, NULL, 0);
}
