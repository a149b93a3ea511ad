/* Adding buffers to sessions, and taking them away. */
#include "session/session.h"

#include "base/error.h"
#include "base/sized.h"
#include "session/engine/engine.h"
#include "session/handles.h"
#include "session/sinks/buffer.h"
#include "session/tools/tools.h"

static bool is_at_rest(const struct prof_session_state *session)
{
    return session->phase == PROF_PHASE_STOPPED && !session->is_changing && !session->is_destroyed;
}

static int add_buffer(struct prof_session_state *session, struct prof_buffer_state *buffer)
{
    if (!is_at_rest(session))
        return PROF_FAIL(EBUSY, "the session is busy: add buffers while it is stopped");
    buffer->handle = prof_handle_create(PROF_HANDLE_BUFFER, buffer);
    if (!buffer->handle)
        return PROF_FAIL_SYSTEM(ENOMEM, "cannot create a buffer");
    buffer->session = session;
    buffer->owner = prof_initializing_tool();
    struct prof_sink **end = &session->sinks;
    while (*end)
        end = &(*end)->next;
    *end = &buffer->sink;
    /* The new buffer has had no descriptions yet. */
    session->catalogue_version = 0;
    return 0;
}

int prof_local_buffer_create(prof_session *session, const prof_buffer_opts *opts,
                             prof_buffer **handle)
{
    if (handle)
        *handle = NULL;
    prof_buffer_opts own;
    struct prof_session_state *state;
    int error = prof_sized_read(&own, sizeof own, opts, "prof_buffer_opts");
    if (!error)
        error = prof_session_enter(session, &state);
    if (error)
        return error;

    prof_engine_unlock();
    struct prof_buffer_state *buffer = NULL;
    error =
        prof_buffer_state_create(&own, prof_session_setting(state, PROF_SETTING_TIMEOUT), &buffer);
    prof_engine_lock();
    if (buffer)
        error = add_buffer(state, buffer);
    if (buffer && !error && handle)
        *handle = (prof_buffer *)(uintptr_t)buffer->handle;
    prof_session_leave(state);
    if (buffer && error)
        buffer->sink.ops->destroy(&buffer->sink);
    return error;
}

static int remove_buffer(struct prof_buffer_state *buffer)
{
    struct prof_session_state *session = buffer->session;
    /* A caller may be going through the session's sinks. */
    if (!is_at_rest(session) || session->callers)
        return PROF_FAIL(EBUSY, "the buffer is busy: its session is started or in use");
    if (!prof_buffer_is_idle(buffer))
        return PROF_FAIL(EBUSY, "the buffer is busy: its callback runs or has batches to come");
    struct prof_sink **link = &session->sinks;
    while (*link != &buffer->sink)
        link = &(*link)->next;
    *link = buffer->sink.next;
    prof_handle_destroy(buffer->handle);
    return 0;
}

int prof_local_buffer_destroy(prof_buffer *handle)
{
    if (!handle || prof_handle_is_inherited(handle))
        return 0;
    int error;
    prof_engine_lock();
    struct prof_buffer_state *buffer = prof_handle_object(PROF_HANDLE_BUFFER, handle, &error);
    if (buffer)
        error = remove_buffer(buffer);
    prof_engine_unlock();
    if (buffer && !error)
        buffer->sink.ops->destroy(&buffer->sink);
    return error;
}

int prof_local_buffer_stats(prof_buffer *handle, prof_stats *stats)
{
    int error;
    prof_engine_lock();
    struct prof_buffer_state *buffer = prof_handle_object(PROF_HANDLE_BUFFER, handle, &error);
    if (buffer) {
        prof_stats own = prof_buffer_state_stats(buffer);
        error = prof_sized_write(stats, &own, sizeof own, "prof_stats");
    }
    prof_engine_unlock();
    return error;
}

static struct prof_buffer_state *find_owned(const void *owner)
{
    for (struct prof_session_state *session = prof_engine.sessions; session;
         session = session->next) {
        for (struct prof_sink *sink = session->sinks; sink; sink = sink->next) {
            struct prof_buffer_state *buffer = prof_sink_as_buffer(sink);
            if (buffer && buffer->owner == owner && session->owner != owner)
                return buffer;
        }
    }
    return NULL;
}

/* Stopping someone else's session would cut its regions short, so the buffer stays, unheard. */
static void mute(prof_session *session, prof_buffer *handle)
{
    struct prof_session_state *state;
    int error = prof_session_enter(session, &state);
    if (error)
        return;
    struct prof_buffer_state *buffer = prof_handle_object(PROF_HANDLE_BUFFER, handle, &error);
    prof_engine_unlock();
    if (buffer)
        prof_buffer_mute(buffer);
    prof_engine_lock();
    prof_session_leave(state);
}

void prof_buffers_destroy_owned(const void *owner)
{
    for (;;) {
        prof_engine_lock();
        struct prof_buffer_state *buffer = find_owned(owner);
        if (!buffer) {
            prof_engine_unlock();
            return;
        }
        buffer->owner = NULL;
        prof_buffer *handle = (prof_buffer *)(uintptr_t)buffer->handle;
        prof_session *session = (prof_session *)(uintptr_t)buffer->session->handle;
        prof_engine_unlock();

        prof_local_session_flush(session);
        if (prof_local_buffer_destroy(handle) == -EBUSY)
            mute(session, handle);
    }
}
