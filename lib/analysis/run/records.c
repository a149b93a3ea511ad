#include "analysis/run/records.h"

#include "analysis/ranks/pairs.h"
#include "analysis/run/ordering.h"

#include <errno.h>

enum {
    RECORDS_PER_PROGRESS = 4096
};

struct visit {
    const struct prof_records_visitor *visitor;
    void *user;
    struct prof_record_counts *counts;
    uint64_t kinds;
    struct prof_period window; /* on the run's timeline */
    bool takes_all;
    struct prof_message_pairs pairs;

    /* Of the present part. */
    struct prof_scan *scan;
    struct prof_ordering ordering;
    uint64_t delivered; /* of the events, losses and summaries */
    uint64_t messages;
};

static bool takes_process(const struct prof_scan *scan, const prof_process_info *process)
{
    int32_t rank = (int32_t)prof_lesser(process->rank, INT32_MAX);
    return scan->info.rank >= 0 || prof_filter_may_take_part(scan->filter, rank);
}

/* A part from a writer may hold the processes of several ranks. */
static bool takes_part(const struct prof_scan *scan)
{
    const prof_process_info *process;
    for (uint32_t i = 0; (process = prof_catalog_at(&scan->catalog, PROF_KIND_PROCESS, i)); i++) {
        if (takes_process(scan, process))
            return true;
    }
    return prof_filter_takes_rank(scan->filter, &scan->catalog, 0);
}

static uint64_t placed(const struct visit *visit, uint64_t ns)
{
    ns = prof_align(&visit->scan->alignment, ns);
    return prof_lesser(prof_greater(ns, visit->window.start_ns), visit->window.end_ns);
}

/* An event or loss leads with its time, or its start and end. In any other time, 0 means none. */
static void place(const struct visit *visit, prof_record *record)
{
    if (record->kind == PROF_KIND_REGION) {
        prof_region *region = (prof_region *)record;
        region->start_ns = placed(visit, region->start_ns);
        region->end_ns = prof_greater(region->start_ns, placed(visit, region->end_ns));
        return;
    }
    const prof_schema *schema = &prof_kind_row(record->kind)->schema;
    uint64_t earliest_ns = 0;
    for (uint32_t i = 0; i < schema->field_count; i++) {
        const prof_field *field = &schema->fields[i];
        if (field->type != PROF_FIELD_TIME)
            continue;
        uint64_t ns = prof_field_integer(record, field);
        if (i < 2 && !prof_kind_is_description(record->kind))
            ns = earliest_ns = prof_greater(placed(visit, ns), earliest_ns);
        else if (ns)
            ns = prof_align(&visit->scan->alignment, ns);
        PROF_FIELD_SET(record, field, ns);
    }
}

/* Most of the work comes after the sort, which counts as going through the part again. */
static void tell_progress(struct visit *visit)
{
    const uint64_t done = visit->delivered++;
    if (done % RECORDS_PER_PROGRESS || !visit->ordering.sorted_count)
        return;
    const struct prof_scan *scan = visit->scan;
    const double share = (double)done / (double)visit->ordering.sorted_count;
    prof_scan_tell_progress(scan->run->reader, scan->index,
                            (uint64_t)(share * (double)scan->info.bytes));
}

static int deliver(prof_record *record, void *user)
{
    struct visit *visit = user;
    if (!prof_kind_is_description(record->kind))
        tell_progress(visit);
    place(visit, record);
    return visit->visitor->record(visit->scan, record, visit->user);
}

static int deliver_description(struct visit *visit, const prof_record *record)
{
    struct prof_scan *scan = visit->scan;
    if (!(visit->kinds & PROF_KIND_BIT(record->kind)) ||
        (record->kind == PROF_KIND_THREAD &&
         !prof_scan_takes_thread(scan, prof_description_id(record))) ||
        (record->kind == PROF_KIND_PROCESS &&
         !takes_process(scan, (const prof_process_info *)record)))
        return 0;
    prof_record *copy = prof_catalog_copy(&scan->catalog, record, &visit->ordering.copy);
    return copy ? deliver(copy, visit) : -ENOMEM;
}

static int deliver_descriptions(struct visit *visit)
{
    int err = 0;
    for (uint32_t kind = PROF_KIND_NODE; kind < PROF_KIND_LIMIT; kind++) {
        const prof_record *record;
        for (uint32_t i = 0; !err && (record = prof_catalog_at(&visit->scan->catalog, kind, i));
             i++)
            err = deliver_description(visit, record);
    }
    return err;
}

/* Only a part that is still being recorded has any that are new. */
static int take_description(struct visit *visit, const prof_record *record)
{
    if (prof_catalog_covers(&visit->scan->catalog, record))
        return 0;
    return prof_scan_note(visit->scan, record) ? -ENOMEM : deliver_description(visit, record);
}

static bool takes_summary(const struct visit *visit, const prof_summary *summary)
{
    const struct prof_filter *filter = visit->scan->filter;
    if (!prof_filter_takes_rank(filter, &visit->scan->catalog, summary->header.thread) ||
        !prof_filter_takes_category(filter, summary->category))
        return false;
    prof_capped_add(&visit->counts->summarised, summary->count);
    return !filter->threads.count && !prof_filter_has_window(filter);
}

static bool takes_loss(const struct visit *visit, const prof_loss *loss)
{
    /* A loss without a thread may be any thread's. */
    if (loss->header.thread && !prof_scan_takes_thread(visit->scan, loss->header.thread))
        return false;
    prof_health_add_loss(&visit->counts->health, loss);
    return true;
}

static int add_message(struct visit *visit, prof_message_record message)
{
    const int err = prof_message_pairs_take(&visit->pairs, visit->scan, ++visit->messages, &message,
                                            &message.reserved);
    return err ? err : prof_ordering_add(&visit->ordering, &message.header);
}

static int take(struct visit *visit, const prof_record *record)
{
    if (record->kind != PROF_KIND_REGION && !prof_local_kind_schema(record->kind))
        return 0;
    if (prof_kind_is_description(record->kind))
        return take_description(visit, record);
    struct prof_view view;
    bool taken;
    if (record->kind == PROF_KIND_SUMMARY)
        taken = takes_summary(visit, (const prof_summary *)record);
    else if (record->kind == PROF_KIND_LOSS)
        taken = takes_loss(visit, (const prof_loss *)record);
    else
        taken = visit->takes_all || prof_scan_selects(visit->scan, record, &view);
    if (!taken || !(visit->kinds & PROF_KIND_BIT(record->kind)))
        return 0;
    visit->counts->events += prof_kind_is_event(record->kind);
    return record->kind == PROF_KIND_MESSAGE
               ? add_message(visit, *(const prof_message_record *)record)
               : prof_ordering_add(&visit->ordering, record);
}

static int take_batch(const prof_batch *batch, void *visit)
{
    PROF_BATCH_FOREACH (record, batch) {
        int err = take(visit, record);
        if (err)
            return err;
    }
    return 0;
}

static int read_events(struct visit *visit)
{
    const struct prof_scan *scan = visit->scan;
    const prof_query query = prof_scan_query(scan, visit->kinds | ~PROF_KINDS_EVENTS);
    const int err = prof_scan_part(scan->run->reader, scan->index, query, take_batch, visit);
    return err ? err : prof_ordering_drain(&visit->ordering);
}

static int visit_part(struct prof_scan *scan, void *user)
{
    struct visit *visit = user;
    const struct prof_records_visitor *visitor = visit->visitor;
    int err = prof_scan_records(scan, (prof_query){.kinds = PROF_KINDS_DESCRIPTIONS}, NULL, NULL);
    if (err || !takes_part(scan))
        return err;
    prof_health_add_part(&visit->counts->health, &scan->info);
    prof_health_add_exit(&visit->counts->health, prof_catalog_metadata(&scan->catalog, "prof.exit"),
                         scan->info.rank);
    visit->scan = scan;
    visit->delivered = visit->messages = 0;
    visit->ordering = (struct prof_ordering){
        .catalog = &scan->catalog,
        .visit = deliver,
        .user = visit,
        .sorts = visitor->order != PROF_ORDER_AS_STORED,
        .by_thread = visitor->order == PROF_ORDER_BY_THREAD,
        .at_launch = visitor->at_launch,
        .sorter.folder = scan->run->scratch,
    };
    err = deliver_descriptions(visit);
    if (!err && visit->kinds & ~PROF_KINDS_DESCRIPTIONS)
        err = read_events(visit);
    if (!err && visitor->end_part)
        err = visitor->end_part(visit->user);
    prof_ordering_free(&visit->ordering);
    return err;
}

int prof_records_visit(struct prof_run *run, const struct prof_records_visitor *visitor, void *user,
                       struct prof_record_counts *counts)
{
    *counts = (struct prof_record_counts){0};
    int err = prof_run_place(run, PROF_ORIGIN_KNOWN);
    struct visit visit = {
        .visitor = visitor,
        .user = user,
        .counts = counts,
        .kinds = visitor->kinds ? visitor->kinds : UINT64_MAX,
        .window = prof_run_window(run),
        .takes_all = prof_filter_is_empty(&run->filter),
    };
    if (!err && visitor->pairs_messages && visit.kinds & PROF_KIND_BIT(PROF_KIND_MESSAGE))
        err = prof_message_pairs_find(&visit.pairs, run);
    if (!err)
        err = prof_scan_parts(run, &run->strings, visit_part, &visit);
    prof_sorter_free(&visit.pairs.ends);
    return err;
}
