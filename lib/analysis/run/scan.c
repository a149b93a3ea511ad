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

int prof_scan_open(struct prof_scan *scan, struct prof_run *run, uint32_t index,
                   struct prof_strings *strings)
{
    *scan = (struct prof_scan){
        .run = run,
        .index = index,
        .info = prof_scan_part_info(run->reader, index),
        .filter = &run->filter,
        .catalog.strings = strings ? strings : &scan->own_strings,
        .alignment = prof_timeline_align(&run->timeline, index),
    };
    prof_part_info *info = &scan->info;
    scan->catalog.launcher_rank = info->rank;
    scan->window = prof_filter_window(&run->filter, run->origin_ns, &scan->alignment);
    /* The reader's texts last only until it is asked about another part. */
    if (prof_strings_keep(scan->catalog.strings, info->path, &info->path) ||
        prof_strings_keep(scan->catalog.strings, info->hostname, &info->hostname) ||
        prof_strings_keep(scan->catalog.strings, info->problem, &info->problem))
        return -ENOMEM;
    return run->symbols ? prof_symbols_add_part(run->symbols, index, info) : 0;
}

void prof_scan_close(struct prof_scan *scan)
{
    prof_catalog_free(&scan->catalog);
    prof_strings_free(&scan->own_strings);
}

int prof_scan_parts(struct prof_run *run, struct prof_strings *strings,
                    int (*visit)(struct prof_scan *scan, void *user), void *user)
{
    const uint32_t count = prof_scan_selected_run(run->reader, NULL).part_count;
    int err = 0;
    for (uint32_t i = 0; i < count && !err; i++) {
        struct prof_scan scan;
        err = prof_scan_open(&scan, run, i, strings);
        if (!err && prof_filter_may_take_part(&run->filter, scan.info.rank))
            err = visit(&scan, user);
        prof_scan_close(&scan);
    }
    return err;
}

prof_query prof_scan_query(const struct prof_scan *scan, uint64_t kinds)
{
    const struct prof_filter *filter = scan->filter;
    prof_query query = {.kinds = kinds,
                        .from_ns = scan->window.start_ns,
                        .to_ns = filter->to_ns ? scan->window.end_ns : 0};
    const struct prof_choice *choice = filter->threads.items;
    if (filter->threads.count == 1 && !choice->name && choice->low == choice->high)
        query.thread = choice->low;
    return query;
}

int prof_scan_note(struct prof_scan *scan, const prof_record *record)
{
    if (!prof_kind_is_description(record->kind) || !prof_local_kind_schema(record->kind))
        return 0;
    struct prof_symbols *symbols = scan->run->symbols;
    if (record->kind == PROF_KIND_MODULE && symbols &&
        prof_symbols_add_module(symbols, scan->index, (const prof_module_info *)record))
        return -ENOMEM;
    return prof_catalog_add(&scan->catalog, record);
}

struct visit {
    struct prof_scan *scan;
    prof_record_visitor *visit;
    void *user;
};

static int visit_records(const prof_batch *batch, void *user)
{
    const struct visit *to = user;
    PROF_BATCH_FOREACH (record, batch) {
        int err = prof_scan_note(to->scan, record);
        if (!err && to->visit)
            err = to->visit(to->scan, record, to->user);
        if (err)
            return err;
    }
    return 0;
}

int prof_scan_records(struct prof_scan *scan, prof_query query, prof_record_visitor *visit,
                      void *user)
{
    return prof_scan_part(scan->run->reader, scan->index, query, visit_records,
                          &(struct visit){scan, visit, user});
}

bool prof_scan_selects(const struct prof_scan *scan, const prof_record *event,
                       struct prof_view *view)
{
    if (!prof_scan_takes_thread(scan, event->thread))
        return false;
    prof_catalog_view(&scan->catalog, event, view);
    return prof_filter_takes_category(scan->filter, view->category) &&
           prof_period_cut(&view->span, scan->window);
}

struct prof_owner prof_scan_owner(const struct prof_scan *scan, uint32_t process)
{
    const struct prof_catalog *catalog = &scan->catalog;
    struct prof_owner owner = {.process = *prof_catalog_process(catalog, process)};
    owner.rank = prof_catalog_rank(catalog, &owner.process);
    if (!owner.process.id)
        owner.process.pid = scan->info.pid;
    const prof_node_info *node = prof_catalog_find(catalog, PROF_KIND_NODE, owner.process.node);
    if (node || (node = prof_catalog_at(catalog, PROF_KIND_NODE, 0)))
        owner.node = *node;
    if (!owner.node.hostname)
        owner.node.hostname = scan->info.hostname;
    return owner;
}
