/* The pieces of `prof report`. A section makes a table of a profile, and a format writes the
 * tables. A new one of either is a file, a line here, and a row in report.c. */
#ifndef PROF_REPORT_REPORT_H
#define PROF_REPORT_REPORT_H

#include "analysis/profile/profile.h"
#include "report/notes.h"
#include "report/tables/table.h"

/** Describes the table, but for its key. Free the table even on failure. 0 or -ENOMEM. */
typedef int prof_section_builder(const struct prof_profile *profile, struct prof_table *table);

prof_section_builder prof_regions_section, prof_tree_section, prof_kernels_section,
    prof_functions_section, prof_counters_section, prof_marks_section, prof_ranges_section,
    prof_copies_section, prof_allocations_section, prof_region_kernels_section,
    prof_region_copies_section, prof_api_calls_section, prof_hot_spots_section,
    prof_stall_reasons_section, prof_kernel_counters_section, prof_region_functions_section,
    prof_source_lines_section, prof_agent_counters_section, prof_region_counters_section,
    prof_region_ranks_section, prof_ranks_section, prof_waits_section, prof_messages_section,
    prof_communication_section, prof_matrix_section;

struct prof_report {
    const char *store;
    prof_reader *reader;
    bool run_was_picked;
    const struct prof_profile *profile;
    const struct prof_table *tables;
    size_t table_count;
    uint32_t fixed_tables; /**< a bit for each table that scripts expect even when it is empty */
};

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
