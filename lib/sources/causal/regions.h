/* Regions as targets and as progress points. */
#ifndef PROF_SOURCES_CAUSAL_REGIONS_H
#define PROF_SOURCES_CAUSAL_REGIONS_H

#include "sources/causal/candidates.h"

/* Either may be NULL; both must stay valid for ever. False if there are too many observers. */
bool prof_causal_watch_regions(struct prof_candidates *candidates, const char *progress_region);

/* Also for the child of a fork. */
void prof_causal_unwatch_regions(void);

#endif
