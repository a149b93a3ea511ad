/* The findings as a table. Text shows them as paragraphs. */
#include "report/report.h"

#define FINDING(member) PROF_MEMBER(struct prof_finding, member)

enum {
    SEVERITY,
    RANK,
    COUNT,
    TIME,
    SHARE
};

static struct prof_cell finding_cell(const struct prof_table *table, uint32_t index, int field)
{
    const struct prof_finding *finding = prof_row_at(table, index);
    const struct prof_cell cells[] = {
        [SEVERITY] = prof_text_cell(prof_severity_name(finding->severity)),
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
        {"kind", NULL, PROF_COLUMN_TEXT, FINDING(kind), 0},
        {"severity", NULL, PROF_COLUMN_TEXT, SEVERITY, 0},
        {"message", NULL, PROF_COLUMN_TEXT, FINDING(message), 0},
        {"remedy", NULL, PROF_COLUMN_TEXT, FINDING(remedy), 0},
        {"name", NULL, PROF_COLUMN_TEXT, FINDING(name), 0},
        {"rank", NULL, PROF_COLUMN_NUMBER, RANK, 0},
        {"count", NULL, PROF_COLUMN_COUNT, COUNT, 0},
        {"time_ns", NULL, PROF_COLUMN_DURATION, TIME, 0},
        {"share", NULL, PROF_COLUMN_SHARE, SHARE, 0},
    };
    *table = (struct prof_table){
        .key = "findings",
        PROF_COLUMNS(columns),
        PROF_ROWS(findings->list, struct prof_finding),
        .cell = finding_cell,
    };
    return prof_table_arrange(table, NULL, 0);
}
