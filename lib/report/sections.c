/* Which tables a report has, and in what order. */
#include "report/report.h"

#include "report/sections/source_table.h"

#include <stdio.h>

enum {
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

/* In the order of their columns in CSV, where scripts may count them: add new ones at the end.
 * Without `build`, a row stands for the totals of its kind, or of all kinds that have no row. */
static const struct section {
    const char *key;
    prof_section_builder *build;
    unsigned flags;
    uint32_t kind;
} sections[] = {
    {"regions", prof_regions_section, .flags = FIXED | FLAT_ONLY},
    {"tree", prof_tree_section, .flags = FIXED | TREE_ONLY},
    {.kind = PROF_KIND_DISPATCH, .flags = FIXED},
    {"kernel_counters", prof_kernel_counters_section, .kind = PROF_KIND_DISPATCH_COUNTER},
    {"hot_spots", .build = prof_hot_spots_section},
    {"stall_reasons", .build = prof_stall_reasons_section},
    {"functions", prof_functions_section, .flags = FIXED},
    {"region_functions", .build = prof_region_functions_section},
    {"source_lines", .build = prof_source_lines_section},
    {"counters", prof_counters_section, FIXED, PROF_KIND_COUNTER_VALUE},
    {"agent_counters", .build = prof_agent_counters_section},
    {"region_counters", .build = prof_region_counters_section},
    {.kind = 0},
    {"sources", sources_section, .flags = UNLIMITED},
    {"region_ranks", .build = prof_region_ranks_section},
    {"ranks", prof_ranks_section, .flags = BRIEF_IN_TEXT},
    {"waits", .build = prof_waits_section},
    {"messages", .build = prof_messages_section},
    {"communication", .build = prof_communication_section},
    {"matrix", prof_matrix_section, .flags = TEXT_ONLY | UNLIMITED | UNSORTED},
    {"thread_traces", .build = prof_thread_traces_section},
    {"traced_instructions", prof_traced_instructions_section, .flags = BRIEF_IN_TEXT},
};

_Static_assert(PROF_LENGTH_OF(sections) + 2UL * PROF_KIND_SUMMARY < PROF_MAX_TABLES,
               "each kind may have two tables, and the findings have one");

static int arrange(struct prof_table *table, unsigned flags,
                   const struct prof_report_layout *layout)
{
    table->is_always_listed = flags & FIXED;
    /* Each table has a heading of its own for the names. */
    const char *heading = layout->order;
    if (heading && strcmp(heading, "name") == 0)
        heading = table->columns[0].heading;
    uint64_t limit = flags & UNLIMITED ? 0 : layout->limit;
    if (flags & BRIEF_IN_TEXT && layout->is_text && !layout->has_own_limit)
        limit = BRIEF_ROWS;
    return prof_table_arrange(table, flags & UNSORTED ? NULL : heading, limit);
}

/* Work on a device also gets a table by the region that launched it. */
static int add_totals(struct prof_report *report, uint32_t kind, unsigned flags,
                      const struct prof_report_layout *layout)
{
    const bool is_launched = prof_kind_row(kind)->shape == PROF_SHAPE_DEVICE_WORK;
    int err = 0;
    for (int by_region = 0; by_region <= is_launched && !err; by_region++) {
        struct prof_table *table = &report->tables[report->table_count++];
        err = prof_totals_section(report->profile, kind, by_region, table);
        if (!err)
            err = arrange(table, by_region ? 0 : flags, layout);
    }
    return err;
}

static bool has_own_row(uint32_t kind)
{
    size_t i = 0;
    while (i < PROF_LENGTH_OF(sections) && sections[i].kind != kind)
        i++;
    return i < PROF_LENGTH_OF(sections);
}

static int add_section(struct prof_report *report, const struct section *section,
                       const struct prof_report_layout *layout)
{
    int err = 0;
    if (section->build) {
        struct prof_table *table = &report->tables[report->table_count++];
        err = section->build(report->profile, table);
        table->key = section->key;
        return err ? err : arrange(table, section->flags, layout);
    }
    for (uint32_t kind = 1; kind < PROF_KIND_SUMMARY && !err; kind++) {
        if (section->kind ? kind == section->kind
                          : prof_kind_row(kind)->heading && !has_own_row(kind))
            err = add_totals(report, kind, section->flags, layout);
    }
    return err;
}

int prof_report_make_tables(struct prof_report *report, const struct prof_report_layout *layout)
{
    const unsigned unwanted = (layout->is_text ? 0 : TEXT_ONLY) |
                              (layout->has_tree ? 0 : TREE_ONLY) |
                              (layout->has_flat ? 0 : FLAT_ONLY);
    int err = 0;
    for (size_t i = 0; i < PROF_LENGTH_OF(sections) && !err; i++) {
        if (!(sections[i].flags & unwanted))
            err = add_section(report, &sections[i], layout);
    }
    return err;
}

void prof_report_free_tables(struct prof_report *report)
{
    while (report->table_count)
        prof_table_free(&report->tables[--report->table_count]);
}
