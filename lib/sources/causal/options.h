/* The settings of causal profiling. */
#ifndef PROF_SOURCES_CAUSAL_OPTIONS_H
#define PROF_SOURCES_CAUSAL_OPTIONS_H

#include "session/settings/settings.h"

#define PROF_CAUSAL_MAX_SPEEDUPS 8

extern const struct prof_setting prof_causal_settings[];

/* The texts are valid for ever, and NULL if they were not given. */
struct prof_causal_options {
    uint32_t target_type; /* enum prof_causal_target_type; 0 if it is off */
    uint32_t speedup_count;
    uint8_t speedups[PROF_CAUSAL_MAX_SPEEDUPS]; /* in percent, distinct and not 0 */
    uint64_t duration_ns;
    const char *only;
    const char *progress_region;
    const char *progress_function;
};

/* Fails with a message. */
int prof_causal_options_read(const struct prof_settings *settings,
                             struct prof_causal_options *options);

#endif
