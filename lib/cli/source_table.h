/* What each source could do, for `prof info` and `prof report`. */
#ifndef PROF_CLI_SOURCE_TABLE_H
#define PROF_CLI_SOURCE_TABLE_H

#include "analysis/source_states.h"
#include "cli/notes.h"
#include "cli/table.h"

/** It reads from `states` for as long as it is used. */
struct prof_table prof_sources_table(const struct prof_source_states *states);

/** A note for each source that was not fully available, in a run of `part_count` parts. */
void prof_note_sources(enum prof_note_place place, const struct prof_source_states *states,
                       uint32_t part_count);

#endif
