/* Which parts of a run share a clock; see prof_timeline_survey(). */
#ifndef PROF_ANALYSIS_CLOCKS_SURVEY_H
#define PROF_ANALYSIS_CLOCKS_SURVEY_H

#include "analysis/clocks/timeline.h"
#include "analysis/profile/packing.h"

/** Metadata of a part that is a copy: the original's calendar time less its own time, in
 *  nanoseconds, then a space and its host name. */
#define PROF_SAVED_CLOCK_KEY "prof.saved_clock"

void prof_alignment_pack(const struct prof_alignment *alignment, struct prof_bytes *bytes);

/** Replaces the points. */
void prof_alignment_unpack(struct prof_alignment *alignment, struct prof_unpacking *from);

#endif
