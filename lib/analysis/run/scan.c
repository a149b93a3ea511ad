#include "analysis/run/scan.h"

#include <errno.h>
#include <stdio.h>

static prof_scan_listener *the_listener;
static _Thread_local uint32_t scans_in_progress;

void prof_scan_listen(prof_scan_listener *listener)
{
    the_listener = listener;
}

void prof_scan_tell_progress(const prof_reader *reader, uint32_t part, uint64_t bytes)
{
    if (the_listener)
        the_listener(reader, part, bytes);
}

static int visit_failure(uint32_t part, prof_batch_visitor *visit, void *user)
{
    /* The visitor's own calls may replace the last error. */
    char detail[1024];
    snprintf(detail, sizeof detail, "%s", prof_last_error());
    const prof_loss loss = {
        .header = {.size = sizeof loss, .kind = PROF_KIND_LOSS},
        .cause = PROF_LOSS_DAMAGED,
        .detail = detail,
    };
    const prof_batch batch = {
        .size = sizeof batch, .records = &loss, .bytes = sizeof loss, .count = 1, .part = part};
    return visit(&batch, user);
}

int prof_scan_part(prof_reader *reader, uint32_t part, prof_query query, prof_batch_visitor *visit,
                   void *user)
{
    query.size = sizeof query;
    query.first_part = part;
    query.part_count = 1;
    prof_scan_listener *listener = scans_in_progress++ ? NULL : the_listener;
    if (listener)
        listener(reader, part, 0);

    prof_cursor *cursor = NULL;
    int read_err = prof_cursor_open(reader, &query, &cursor);
    int err = 0;
    while (!read_err && !err) {
        const prof_batch *batch = NULL;
        read_err = prof_cursor_next(cursor, &batch);
        if (read_err || !batch)
            break;
        err = visit(batch, user);
        if (listener && batch->bytes_read)
            listener(reader, part, batch->bytes_read);
    }
    if (read_err)
        err = read_err == -ENOMEM ? read_err : visit_failure(part, visit, user);
    prof_cursor_close(cursor);
    scans_in_progress--;
    return err;
}

prof_run_info prof_scan_selected_run(prof_reader *reader, uint32_t *run_count)
{
    prof_run_info selected = {.size = sizeof selected, .name = ""};
    prof_run_info run = {.size = sizeof run};
    uint32_t count = 0;
    for (; prof_reader_run_at(reader, count, &run) == 0; count++) {
        if (run.selected)
            selected = run;
    }
    if (run_count)
        *run_count = count;
    return selected;
}

prof_part_info prof_scan_part_info(prof_reader *reader, uint32_t part)
{
    prof_part_info info = {.size = sizeof info};
    if (prof_reader_part_at(reader, part, &info)) {
        info = (prof_part_info){
            .size = sizeof info,
            .problem = prof_last_error(),
            .state = PROF_PART_UNKNOWN,
            .rank = -1,
        };
    }
    if (!info.path)
        info.path = "";
    if (!info.hostname)
        info.hostname = "";
    return info;
}
