/* What each source could do, for `prof info` and `prof report`. */
#ifndef PROF_REPORT_SECTIONS_SOURCE_TABLE_H
#define PROF_REPORT_SECTIONS_SOURCE_TABLE_H

#include "analysis/run/source_states.h"
#include "report/tables/table.h"

/** It reads from `states` for as long as it is used. */
struct prof_table prof_sources_table(const struct prof_source_states *states);

#endif
