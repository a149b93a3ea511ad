/* A run's clocks, as `prof info` and the report show them. */
#ifndef PROF_CLI_CLOCK_TABLE_H
#define PROF_CLI_CLOCK_TABLE_H

#include "analysis/timeline.h"
#include "cli/table.h"

/** A row for each clock. Free the table even on failure. 0 or -ENOMEM. */
int prof_clocks_table(const struct prof_timeline *timeline, struct prof_table *table);

/** The object `clocks`, which sums them up. */
void prof_clocks_put_json(const struct prof_timeline *timeline, struct prof_json *json);

#endif
