/* What must be known of the selected events before the first is written. */
#ifndef PROF_EXPORT_OTF2_SURVEY_H
#define PROF_EXPORT_OTF2_SURVEY_H

#include "export/export.h"

/** Starts as all zero. */
struct prof_otf2_survey {
    bool has_samples;
    bool has_creations;
    struct prof_map active_threads; /**< only if it has creations */
    uint64_t latest_thread;
};

/** Free `active_threads` either way. */
int prof_otf2_survey(struct prof_otf2_survey *survey, struct prof_export_job *job);

/** Whether a thread will get a location, so that its creation can be told at both ends. */
bool prof_otf2_is_active(const struct prof_otf2_survey *survey, struct prof_scan *part,
                         uint32_t thread);

#endif
