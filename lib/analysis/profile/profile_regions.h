/* The way of regions into a profile's call tree. Calls return 0 or -ENOMEM. */
#ifndef PROF_ANALYSIS_PROFILE_PROFILE_REGIONS_H
#define PROF_ANALYSIS_PROFILE_PROFILE_REGIONS_H

#include "analysis/profile/profile.h"

/** Takes the regions of one thread from *next on, and leaves *next at the record after them. */
int prof_profile_add_regions(struct prof_profile_part *part, const prof_batch *batch,
                             const prof_record **next);

/** If the batch has only plain regions of one thread, which need nothing but their place in the
 *  tree, fills `stretch` with them. It touches nothing that prof_profile_add_stretch() does. */
bool prof_profile_take_plain_batch(struct prof_profile_part *part, const prof_batch *batch,
                                   struct prof_stretch *stretch);

/** Every region reaches the call tree through this. Empties the stretch. */
int prof_profile_add_stretch(struct prof_profile_part *part, struct prof_stretch *stretch);

int prof_profile_add_region_summary(struct prof_profile_part *part, const prof_summary *summary);

#endif
