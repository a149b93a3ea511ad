/* The public functions other than annotations. */
#include "api/host_state.h"
#include "api/recorder.h"
#include "base/clock.h"

#define HAS_FIELD(sized, field) \
    ((sized)->size >= offsetof(__typeof__(*(sized)), field) + sizeof(sized)->field)

/* Passes on the result of a call that fills `output`, or leaves it NULL if it fails. */
static int with_pointer(int error, const void *output)
{
    prof_sanitizer_publish(output, sizeof(void *));
    return error;
}

/* The same for a struct that leads with its size, and is filled only on success. */
static int with_struct(int error, const void *output)
{
    if (!error)
        prof_sanitizer_publish(output, *(const size_t *)output);
    return error;
}

uint32_t prof_version(void)
{
    return prof_recorder()->version;
}

uint64_t prof_now(void)
{
    return prof_local_now();
}

const char *prof_last_error(void)
{
    return prof_recorder()->last_error();
}

void prof_set_logger(prof_logger *logger, void *user)
{
    prof_recorder()->set_logger(logger, user);
}

const prof_schema *prof_kind_schema(uint32_t kind)
{
    return prof_recorder()->kind_schema(kind);
}

int prof_session_create(const prof_session_opts *opts, prof_session **session)
{
    KEEP_HOST_STATE();
    return with_pointer(prof_recorder()->session_create(opts, session), session);
}

int prof_session_start(prof_session *session)
{
    KEEP_HOST_STATE();
    return prof_recorder()->session_start(session);
}

int prof_session_flush(prof_session *session)
{
    KEEP_HOST_STATE();
    return prof_recorder()->session_flush(session);
}

int prof_flush_all(void)
{
    KEEP_HOST_STATE();
    return prof_recorder()->flush_all();
}

int prof_session_stop(prof_session *session)
{
    KEEP_HOST_STATE();
    return prof_recorder()->session_stop(session);
}

int prof_session_destroy(prof_session *session)
{
    KEEP_HOST_STATE();
    return prof_recorder()->session_destroy(session);
}

int prof_session_pin(prof_session *session, uint64_t from_ns, uint64_t to_ns)
{
    KEEP_HOST_STATE();
    return prof_recorder()->session_pin(session, from_ns, to_ns);
}

int prof_session_stats(prof_session *session, prof_stats *stats)
{
    KEEP_HOST_STATE();
    return with_struct(prof_recorder()->session_stats(session, stats), stats);
}

int prof_buffer_create(prof_session *session, const prof_buffer_opts *opts, prof_buffer **buffer)
{
    KEEP_HOST_STATE();
    return with_pointer(prof_recorder()->buffer_create(session, opts, buffer), buffer);
}

int prof_buffer_destroy(prof_buffer *buffer)
{
    KEEP_HOST_STATE();
    return prof_recorder()->buffer_destroy(buffer);
}

int prof_buffer_stats(prof_buffer *buffer, prof_stats *stats)
{
    KEEP_HOST_STATE();
    return with_struct(prof_recorder()->buffer_stats(buffer, stats), stats);
}

int prof_callback_thread_create(prof_callback_thread **thread)
{
    KEEP_HOST_STATE();
    return with_pointer(prof_recorder()->callback_thread_create(thread), thread);
}

int prof_callback_thread_destroy(prof_callback_thread *thread)
{
    KEEP_HOST_STATE();
    return prof_recorder()->callback_thread_destroy(thread);
}

int prof_tool_register(const prof_tool *tool)
{
    KEEP_HOST_STATE();
    return prof_recorder()->tool_register(tool);
}

int prof_tools_start(void)
{
    KEEP_HOST_STATE();
    return prof_recorder()->tools_start();
}

int prof_tool_finalize(const char *name)
{
    KEEP_HOST_STATE();
    return prof_recorder()->tool_finalize(name);
}

int prof_writer_open(const prof_writer_opts *opts, prof_writer **writer)
{
    KEEP_HOST_STATE();
    return with_pointer(prof_recorder()->writer_open(opts, writer), writer);
}

/* Called for every record, so the writer turns cancellation off only when it writes. */
int prof_writer_put(prof_writer *writer, const prof_record *record)
{
    int saved_errno = errno;
    prof_sanitizer_enter();
    int error = prof_recorder()->writer_put(writer, record);
    prof_sanitizer_leave();
    errno = saved_errno;
    return error;
}

int prof_writer_put_batch(prof_writer *writer, const prof_batch *batch, size_t *count)
{
    KEEP_HOST_STATE();
    prof_sanitizer_publish(count, sizeof *count);
    return prof_recorder()->writer_put_batch(writer, batch, count);
}

int prof_writer_flush(prof_writer *writer)
{
    KEEP_HOST_STATE();
    return prof_recorder()->writer_flush(writer);
}

int prof_writer_close(prof_writer *writer)
{
    KEEP_HOST_STATE();
    return prof_recorder()->writer_close(writer);
}

int prof_reader_open(const char *store, const prof_reader_opts *opts, prof_reader **reader)
{
    KEEP_HOST_STATE();
    return with_pointer(prof_recorder()->reader_open(store, opts, reader), reader);
}

void prof_reader_close(prof_reader *reader)
{
    KEEP_HOST_STATE();
    prof_recorder()->reader_close(reader);
}

int prof_reader_run_at(prof_reader *reader, uint32_t index, prof_run_info *info)
{
    KEEP_HOST_STATE();
    int error = with_struct(prof_recorder()->reader_run(reader, index, info), info);
    if (!error && HAS_FIELD(info, name))
        prof_sanitizer_publish_text(info->name);
    return error;
}

int prof_reader_part_at(prof_reader *reader, uint32_t index, prof_part_info *info)
{
    KEEP_HOST_STATE();
    int error = with_struct(prof_recorder()->reader_part(reader, index, info), info);
    if (!error && HAS_FIELD(info, problem)) {
        prof_sanitizer_publish_text(info->path);
        prof_sanitizer_publish_text(info->hostname);
        prof_sanitizer_publish_text(info->problem);
    }
    return error;
}

int prof_cursor_open(prof_reader *reader, const prof_query *query, prof_cursor **cursor)
{
    KEEP_HOST_STATE();
    return with_pointer(prof_recorder()->cursor_open(reader, query, cursor), cursor);
}

int prof_cursor_next(prof_cursor *cursor, const prof_batch **batch)
{
    KEEP_HOST_STATE();
    int result = with_pointer(prof_recorder()->cursor_next(cursor, batch), batch);
    if (!result && *batch) {
        prof_sanitizer_publish(*batch, sizeof **batch);
        prof_sanitizer_publish((*batch)->records, (*batch)->bytes);
    }
    return result;
}

void prof_cursor_close(prof_cursor *cursor)
{
    KEEP_HOST_STATE();
    prof_recorder()->cursor_close(cursor);
}
