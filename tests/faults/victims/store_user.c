/* The writer and the reader, which do their work on the host's own thread. */
#include "victim.h"

static int put_regions(prof_writer *writer, uint64_t count)
{
    prof_thread_info thread = {.header = {.size = sizeof thread, .kind = PROF_KIND_THREAD},
                               .id = 1};
    int error = prof_writer_put(writer, &thread.header);
    for (uint64_t i = 0; i < count && !error; i++) {
        prof_region region = {
            .header = {.size = sizeof region, .kind = PROF_KIND_REGION, .thread = 1},
            .start_ns = 1000 * (i + 1),
            .end_ns = 1000 * (i + 1) + i * i % 997,
            .name = "written"};
        error = prof_writer_put(writer, &region.header);
    }
    return error;
}

int write_regions(uint64_t count)
{
    prof_writer_opts opts = {
        .size = sizeof opts, .store = board->store, .store_layout = board->opts.store_layout};
    prof_writer *writer = NULL;
    int error = prof_writer_open(&opts, &writer);
    if (error)
        return error;
    error = put_regions(writer, count);
    int close_error = prof_writer_close(writer);
    return error ? error : close_error;
}

static int count_events(prof_cursor *cursor)
{
    int count = 0;
    for (;;) {
        const prof_batch *batch = NULL;
        int error = prof_cursor_next(cursor, &batch);
        if (error || !batch)
            return error ? error : count;
        PROF_BATCH_FOREACH (record, batch)
            count += (PROF_KIND_BIT(record->kind) & PROF_KINDS_EVENTS) != 0;
    }
}

int count_stored_events(void)
{
    prof_reader *reader = NULL;
    prof_cursor *cursor = NULL;
    int result = prof_reader_open(board->store, NULL, &reader);
    if (result == 0)
        result = prof_cursor_open(reader, NULL, &cursor);
    if (result == 0)
        result = count_events(cursor);
    prof_cursor_close(cursor);
    prof_reader_close(reader);
    return result;
}
