/* The pieces of `prof report`. A section makes a table of a profile, and a format writes the
 * tables. A new one of either is a file, a line here, and a row in sections.c or
 * cli/commands/report.c. */
#ifndef PROF_REPORT_REPORT_H
#define PROF_REPORT_REPORT_H

#include "analysis/profile/profile.h"
#include "report/notes.h"
#include "report/tables/table.h"

/** Describes the table, but for its key. Free the table even on failure. 0 or -ENOMEM. */
typedef int prof_section_builder(const struct prof_profile *profile, struct prof_table *table);

prof_section_builder prof_regions_section, prof_tree_section, prof_functions_section,
    prof_counters_section, prof_hot_spots_section, prof_stall_reasons_section,
    prof_kernel_counters_section, prof_region_functions_section, prof_source_lines_section,
    prof_agent_counters_section, prof_region_counters_section, prof_region_ranks_section,
    prof_ranks_section, prof_waits_section, prof_messages_section, prof_communication_section,
    prof_matrix_section, prof_thread_traces_section, prof_traced_instructions_section;

/** For any kind that has a heading in the kind table. It sets the key too. */
int prof_totals_section(const struct prof_profile *profile, uint32_t kind, bool by_region,
                        struct prof_table *table);

/** Arranged already. */
int prof_findings_table(const struct prof_findings *findings, struct prof_table *table);

enum {
    PROF_MAX_TABLES = 128
};

struct prof_report {
    const char *store;
    bool run_was_picked;
    struct prof_profile *profile;
    struct prof_findings findings;
    struct prof_table tables[PROF_MAX_TABLES];
    size_t table_count;
};

struct prof_report_layout {
    bool has_flat;
    bool has_tree;
    bool is_text;
    bool has_own_limit; /**< the user has chosen it */
    uint64_t limit;     /**< of rows; 0 for none */
    const char *order;  /**< a heading, "name", or NULL for the usual one */
};

/** Of the report's profile. 0 or -ENOMEM; free them either way. */
int prof_report_make_tables(struct prof_report *report, const struct prof_report_layout *layout);
void prof_report_free_tables(struct prof_report *report);

/** 0 or a negative errno value. */
typedef int prof_report_writer(const struct prof_report *report);

prof_report_writer prof_report_as_text, prof_report_as_csv, prof_report_as_json,
    prof_report_as_html;

/** For a run with ranks, the keys that say how many there were and which are missing or damaged. */
void prof_report_put_job(const struct prof_ranks *ranks, struct prof_json *json);

/* ---- For sections whose rows have durations ---- */

enum prof_duration_field {
    PROF_CELL_CALLS,
    PROF_CELL_SUM,
    PROF_CELL_MEAN,
    PROF_CELL_MIN,
    PROF_CELL_MAX,
    PROF_CELL_P50,
    PROF_CELL_P90,
    PROF_CELL_P99,
    PROF_CELL_FIRST_OWN /**< a section numbers its other fields from here */
};

struct prof_cell prof_duration_cell(const struct prof_durations *durations, int field);

/* clang-format off */
#define PROF_SPREAD_COLUMNS                                      \
    {"mean_ns", "mean", PROF_COLUMN_DURATION, PROF_CELL_MEAN, 2}, \
    {"min_ns", "min", PROF_COLUMN_DURATION, PROF_CELL_MIN, 6},    \
    {"p50_ns", "p50", PROF_COLUMN_DURATION, PROF_CELL_P50, 5},    \
    {"p90_ns", "p90", PROF_COLUMN_DURATION, PROF_CELL_P90, 8},    \
    {"p99_ns", "p99", PROF_COLUMN_DURATION, PROF_CELL_P99, 4},    \
    {"max_ns", "max", PROF_COLUMN_DURATION, PROF_CELL_MAX, 3}
/* clang-format on */

#endif
