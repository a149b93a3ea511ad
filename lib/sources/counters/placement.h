/* Under `prof run` the recorder samples counters. These two say which must be left to the session
 * inside a process. */
#ifndef PROF_SOURCES_COUNTERS_PLACEMENT_H
#define PROF_SOURCES_COUNTERS_PLACEMENT_H

#include "base/text.h"
#include "capture/protocol.h"
#include "sources/gpu/options.h"

#include <string.h>
#include <unistd.h>

/* All, since a plug-in may add providers, and runs only inside. */
static inline bool prof_counters_need_tools(void)
{
    return prof_variable_in(environ, "PROF_TOOLS") != NULL;
}

/* Those of devices, which must have the agent ids that GPU tracing gives them. For that,
 * `prof run` gives every process a session from its start. */
static inline bool prof_devices_are_counted_inside(const struct prof_settings *settings)
{
    const char *inside = prof_variable_in(environ, PROF_RUN_INSIDE_VARIABLE);
    return prof_gpu_is_asked_for(settings) && inside && strcmp(inside, PROF_INSIDE_ALL) == 0;
}

#endif
