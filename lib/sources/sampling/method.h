/* Chooses between perf_event and timers, and says what comes of the choice. */
#ifndef PROF_SOURCES_SAMPLING_METHOD_H
#define PROF_SOURCES_SAMPLING_METHOD_H

#include "session/source.h"
#include "sources/sampling/buffer.h"

enum prof_sample_method {
    PROF_SAMPLE_AUTO, /* perf_event, and a timer for each thread that it is refused for */
    PROF_SAMPLE_PERF,
    PROF_SAMPLE_TIMER
};

#define PROF_DEFAULT_STACK_BYTES 16384

struct prof_sample_request {
    enum prof_sample_method method;
    struct prof_sample_plan plan;
};

/* False if the settings ask for no samples. */
bool prof_sample_request_read(const struct prof_settings *given,
                              struct prof_sample_request *request);

/* Adapts the request to what is allowed here. It starts nothing. */
void prof_sample_method_choose(struct prof_sample_request *request,
                               struct prof_source_status *status);

#endif
