/* A run's clocks, as `prof info` and the report show them. */
#ifndef PROF_REPORT_SECTIONS_CLOCK_TABLE_H
#define PROF_REPORT_SECTIONS_CLOCK_TABLE_H

#include "analysis/clocks/timeline.h"
#include "report/tables/table.h"

/** A row for each clock. Free the table even on failure. 0 or -ENOMEM. */
int prof_clocks_table(const struct prof_timeline *timeline, struct prof_table *table);

/** The object `clocks`, which sums them up. */
void prof_clocks_put_json(const struct prof_timeline *timeline, struct prof_json *json);

#endif
