/* The functions of <prof/source.h>. */
#include "api/host_state.h"
#include "api/recorder.h"

/* A recorder without these entries is of an older release. The message could not reach its
 * prof_last_error(). */
#define FORWARD(entry, ...) \
    (PROF_RECORDER_HAS(prof_recorder(), entry) ? prof_recorder()->entry(__VA_ARGS__) : -ENOTSUP)

int prof_source_register(const prof_source_spec *source)
{
    KEEP_HOST_STATE();
    return FORWARD(source_register, source);
}

int prof_source_get_setting(const char *name, uint64_t *number)
{
    KEEP_HOST_STATE();
    prof_sanitizer_publish(number, sizeof *number);
    return FORWARD(source_get_setting, name, number);
}

int prof_source_set_state(const char *name, uint32_t state, const char *reason, const char *remedy)
{
    KEEP_HOST_STATE();
    return FORWARD(source_set_state, name, state, reason, remedy);
}

int prof_source_describe(prof_record *description)
{
    KEEP_HOST_STATE();
    return FORWARD(source_describe, description);
}

/* These two are called for every event, and keep the host's state as annotations do. */

int prof_source_get_context(prof_source_context *context)
{
    int error = FORWARD(source_get_context, context);
    if (!error)
        prof_sanitizer_publish(context, context->size);
    return error;
}

int prof_source_emit(const prof_record *record)
{
    return FORWARD(source_emit, record);
}
