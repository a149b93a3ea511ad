/* Reads a run for a format: selects, orders, aligns and cuts. */
#include "export/export.h"

#include "analysis/profile/totals.h"
#include "analysis/run/scan.h"
#include "export/fields.h"
#include "export/ordering.h"

#include <errno.h>

enum {
    RECORDS_PER_PROGRESS = 4096
};

struct scan {
    struct prof_export_part part;
    const struct prof_export_visitor *visitor;
    void *user;
    uint64_t kinds;
    struct prof_packer packer;
    struct prof_ordering ordering;
    struct prof_period window; /* on the part's own timeline */
    bool takes_all;
    uint64_t delivered; /* of the events, losses and summaries */
};

static bool takes_thread(const struct scan *scan, uint32_t thread)
{
    return prof_filter_takes_thread(scan->part.job->filter, &scan->part.catalog, thread);
}

static bool takes_process(const struct scan *scan, const prof_process_info *process)
{
    int32_t rank = (int32_t)prof_lesser(process->rank, INT32_MAX);
    return scan->part.info.rank >= 0 || prof_filter_may_take_part(scan->part.job->filter, rank);
}

/* A part from a writer may hold the processes of several ranks. */
static bool takes_part(const struct scan *scan)
{
    const struct prof_export_part *part = &scan->part;
    const prof_record *record;
    for (uint32_t i = 0; (record = prof_description_at(&part->descriptions, i)); i++) {
        if (record->kind == PROF_KIND_PROCESS &&
            takes_process(scan, (const prof_process_info *)record))
            return true;
    }
    return prof_filter_takes_rank(part->job->filter, &part->catalog, 0);
}

static struct prof_period placed(const struct scan *scan, struct prof_period span, bool cut)
{
    const struct prof_period window = scan->part.job->window;
    span.start_ns = prof_align(&scan->part.alignment, span.start_ns);
    span.end_ns = prof_greater(span.start_ns, prof_align(&scan->part.alignment, span.end_ns));
    if (cut) {
        span.start_ns = prof_lesser(prof_greater(span.start_ns, window.start_ns), window.end_ns);
        span.end_ns = prof_lesser(prof_greater(span.end_ns, window.start_ns), window.end_ns);
    }
    return span;
}

/* An event or loss leads with its time, or its start and end. In any other time, 0 means none. */
static void place(const struct scan *scan, prof_record *record, bool cut)
{
    if (record->kind == PROF_KIND_REGION) {
        prof_region *region = (prof_region *)record;
        struct prof_period span = {region->start_ns, region->end_ns};
        span = placed(scan, span, cut);
        region->start_ns = span.start_ns;
        region->end_ns = span.end_ns;
        return;
    }
    const prof_schema *schema = prof_kind_schema(record->kind);
    uint64_t earliest_ns = 0;
    for (uint32_t i = 0; i < schema->field_count; i++) {
        const prof_field *field = &schema->fields[i];
        if (field->type != PROF_FIELD_TIME)
            continue;
        uint64_t ns = prof_integer_in(record, field);
        if (i < 2 && record->kind < PROF_KIND_NODE) {
            ns = placed(scan, (struct prof_period){ns, ns}, cut).start_ns;
            ns = earliest_ns = prof_greater(ns, earliest_ns);
        } else if (ns) {
            ns = prof_align(&scan->part.alignment, ns);
        }
        memcpy((char *)record + field->offset, &ns, sizeof ns);
    }
}

/* Most of the work comes after the sort, which counts as going through the part again. */
static void tell_progress(struct scan *scan)
{
    const uint64_t done = scan->delivered++;
    if (done % RECORDS_PER_PROGRESS || !scan->ordering.sorted_count)
        return;
    const struct prof_export_part *part = &scan->part;
    const double share = (double)done / (double)scan->ordering.sorted_count;
    prof_scan_tell_progress(part->job->reader, part->index,
                            (uint64_t)(share * (double)part->info.bytes));
}

static int deliver(prof_record *record, bool hidden, void *user)
{
    struct scan *scan = user;
    if (record->kind < PROF_KIND_NODE)
        tell_progress(scan);
    place(scan, record, !hidden);
    int err = hidden ? scan->visitor->hidden_message(&scan->part, record, scan->user)
                     : scan->visitor->record(&scan->part, record, scan->user);
    return err ? err : prof_export_flush_if_full(scan->part.job);
}

static int deliver_description(struct scan *scan, const prof_record *record)
{
    if (!(scan->kinds & PROF_KIND_BIT(record->kind)) ||
        (record->kind == PROF_KIND_THREAD &&
         !takes_thread(scan, ((const prof_thread_info *)record)->id)) ||
        (record->kind == PROF_KIND_PROCESS &&
         !takes_process(scan, (const prof_process_info *)record)))
        return 0;
    if (prof_pack(&scan->packer, record))
        return -ENOMEM;
    return deliver(prof_unpack(scan->packer.packed.data), false, scan);
}

static int deliver_descriptions(struct scan *scan)
{
    int err = 0;
    for (uint32_t kind = PROF_KIND_NODE; prof_kind_schema(kind) && !err; kind++) {
        const prof_record *record;
        for (uint32_t i = 0; !err && (record = prof_description_at(&scan->part.descriptions, i));
             i++)
            err = record->kind == kind ? deliver_description(scan, record) : 0;
    }
    return err;
}

static int add_description(struct scan *scan, const prof_record *record)
{
    struct prof_export_part *part = &scan->part;
    if (record->kind == PROF_KIND_MODULE &&
        prof_symbols_add_module(part->job->symbols, part->index, (const prof_module_info *)record))
        return -ENOMEM;
    if (prof_catalog_add(&part->catalog, record))
        return -ENOMEM;
    return prof_descriptions_add(&part->descriptions, &scan->packer, record);
}

static int collect_descriptions(const prof_batch *batch, void *user)
{
    PROF_BATCH_FOREACH (record, batch) {
        if (record->kind >= PROF_KIND_NODE && prof_kind_schema(record->kind) &&
            add_description(user, record))
            return -ENOMEM;
    }
    return 0;
}

/* Only a part that is still being recorded has any that are new. */
static int take_description(struct scan *scan, const prof_record *record)
{
    if (prof_descriptions_cover(&scan->part.descriptions, &scan->packer, record))
        return 0;
    return add_description(scan, record) ? -ENOMEM : deliver_description(scan, record);
}

static bool takes_event(const struct scan *scan, const prof_record *record)
{
    const struct prof_filter *filter = scan->part.job->filter;
    struct prof_observation seen;
    prof_observe(record, &scan->part.catalog, &seen);
    if (record->kind == PROF_KIND_REGION)
        seen.category = ((const prof_region *)record)->category;
    return prof_period_cut(&seen.span, scan->window) && takes_thread(scan, record->thread) &&
           prof_filter_takes_category(filter, seen.category);
}

static bool takes_summary(const struct scan *scan, const prof_summary *summary)
{
    struct prof_export_job *job = scan->part.job;
    const struct prof_filter *filter = job->filter;
    if (!prof_filter_takes_rank(filter, &scan->part.catalog, summary->header.thread) ||
        !prof_filter_takes_category(filter, summary->category))
        return false;
    prof_capped_add(&job->summarised, summary->count);
    return !filter->threads.count && !prof_filter_has_window(filter);
}

static bool takes_loss(const struct scan *scan, const prof_loss *loss)
{
    /* A loss without a thread may be any thread's. */
    if (loss->header.thread && !takes_thread(scan, loss->header.thread))
        return false;
    prof_health_add_loss(&scan->part.job->health, loss);
    return true;
}

static int take(struct scan *scan, const prof_record *record)
{
    if (record->kind != PROF_KIND_REGION && !prof_kind_schema(record->kind))
        return 0;
    if (record->kind >= PROF_KIND_NODE)
        return take_description(scan, record);

    bool taken;
    if (record->kind == PROF_KIND_SUMMARY)
        taken = takes_summary(scan, (const prof_summary *)record);
    else if (record->kind == PROF_KIND_LOSS)
        taken = takes_loss(scan, (const prof_loss *)record);
    else
        taken = scan->takes_all || takes_event(scan, record);
    if (!taken || !(scan->kinds & PROF_KIND_BIT(record->kind)))
        return 0;
    scan->part.job->events += prof_is_event(record);
    return prof_ordering_add(&scan->ordering, record, false);
}

static int take_batch(const prof_batch *batch, void *user)
{
    PROF_BATCH_FOREACH (record, batch) {
        int err = take(user, record);
        if (err)
            return err;
    }
    return 0;
}

static int take_messages(const prof_batch *batch, void *user)
{
    struct scan *scan = user;
    PROF_BATCH_FOREACH (record, batch) {
        if (record->kind != PROF_KIND_MESSAGE)
            continue;
        bool taken = takes_event(scan, record) && scan->kinds & PROF_KIND_BIT(record->kind);
        scan->part.job->events += taken;
        int err = prof_ordering_add(&scan->ordering, record, !taken);
        if (err)
            return err;
    }
    return 0;
}

static int read_events(struct scan *scan)
{
    const struct prof_export_part *part = &scan->part;
    const struct prof_export_job *job = part->job;
    scan->window = prof_filter_window(job->filter, job->origin_ns, &part->alignment);
    prof_query query = prof_filter_query(job->filter, scan->window);
    query.kinds = scan->kinds | ~PROF_KINDS_EVENTS;
    int err = 0;
    if (scan->visitor->hidden_message && !scan->takes_all) {
        const prof_query messages = {.kinds = PROF_KIND_BIT(PROF_KIND_MESSAGE),
                                     .to_ns = query.to_ns};
        err = prof_scan_part(job->reader, part->index, messages, take_messages, scan);
        query.kinds &= ~messages.kinds;
    }
    if (!err)
        err = prof_scan_part(job->reader, part->index, query, take_batch, scan);
    return err ? err : prof_ordering_drain(&scan->ordering);
}

static int visit_part(struct scan *scan)
{
    const struct prof_export_visitor *visitor = scan->visitor;
    struct prof_export_part *part = &scan->part;
    prof_health_add_part(&part->job->health, &part->info);
    int err = visitor->begin_part ? visitor->begin_part(part, scan->user) : 0;
    if (!err)
        err = deliver_descriptions(scan);
    if (!err && scan->kinds & ~PROF_KINDS_DESCRIPTIONS)
        err = read_events(scan);
    if (!err && visitor->end_part)
        err = visitor->end_part(part, scan->user);
    return err ? err : prof_export_flush_if_full(part->job);
}

static int scan_part(struct scan *scan)
{
    struct prof_export_part *part = &scan->part;
    struct prof_export_job *job = part->job;
    part->alignment = prof_timeline_align(&job->timeline, part->index);
    part->info = prof_scan_part_info(job->reader, part->index);
    part->catalog = (struct prof_catalog){&job->strings, .launcher_rank = part->info.rank};
    /* The reader's strings would not outlast a format's own look at a part. */
    if (prof_strings_keep(&job->strings, part->info.path, &part->info.path) ||
        prof_strings_keep(&job->strings, part->info.hostname, &part->info.hostname) ||
        prof_strings_keep(&job->strings, part->info.problem, &part->info.problem) ||
        prof_symbols_add_part(job->symbols, part->index, &part->info))
        return -ENOMEM;

    const prof_query query = {.kinds = PROF_KINDS_DESCRIPTIONS};
    int err = prof_scan_part(job->reader, part->index, query, collect_descriptions, scan);
    if (!err && takes_part(scan))
        err = visit_part(scan);
    prof_ordering_free(&scan->ordering);
    prof_bytes_free(&scan->packer.packed);
    prof_descriptions_free(&part->descriptions);
    prof_catalog_free(&part->catalog);
    return err;
}

int prof_export_scan(struct prof_export_job *job, const struct prof_export_visitor *visitor,
                     void *user)
{
    job->health = (struct prof_health){0};
    job->events = job->summarised = 0;
    const uint64_t kinds = visitor->kinds ? visitor->kinds : UINT64_MAX;
    const uint32_t part_count = prof_scan_selected_run(job->reader, NULL).part_count;
    int err = 0;
    for (uint32_t i = 0; i < part_count && !err; i++) {
        if (!prof_filter_may_take_part(job->filter, prof_scan_part_info(job->reader, i).rank))
            continue;
        struct scan scan = {
            .part = {.job = job, .index = i},
            .visitor = visitor,
            .user = user,
            .kinds = visitor->record ? kinds : 0,
            .packer.strings = &job->strings,
            .takes_all = prof_filter_is_empty(job->filter),
        };
        scan.ordering = (struct prof_ordering){
            .packer = &scan.packer,
            .visit = deliver,
            .user = &scan,
            .sorts = visitor->order != PROF_EXPORT_AS_STORED,
            .by_thread = visitor->order == PROF_EXPORT_BY_THREAD,
            .at_launch = visitor->at_launch,
            .sorter.folder = job->destination->scratch,
        };
        err = scan_part(&scan);
    }
    return err;
}
