/* Shares a long run of plain regions between two threads: the caller's decodes them, and a second
 * one sums them. Nothing else of the profile is done in parallel. */
#ifndef PROF_ANALYSIS_PROFILE_RELAY_H
#define PROF_ANALYSIS_PROFILE_RELAY_H

#include "analysis/profile/profile.h"
#include "analysis/run/scan.h"

/** As prof_scan_part(), but batches of nothing but plain regions may go straight into `part`.
 *  Whenever `visit` runs, and on return, the profile holds all earlier batches. */
int prof_relay_scan(struct prof_profile_part *part, prof_query query, prof_batch_visitor *visit,
                    void *user);

#endif
