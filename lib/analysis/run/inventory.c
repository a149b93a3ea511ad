#include "analysis/run/inventory.h"

#include "base/module_copy.h"
#include "symbols/symbols.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <prof/sampling.h>
#include <stdio.h>

struct thread_notes {
    uint64_t events;
    uint32_t creator;
    const char *created_in;
};

struct count {
    struct prof_inventory *inventory;
    struct prof_inventory_part *part;
    const struct prof_scan *scan;
    struct prof_period span;
    bool by_thread;
    struct prof_keyed_list thread_notes;
    struct prof_list sites_seen; /* bool, by prof_region.site */
};

static int add_fact(struct count *count, const prof_metadata_info *metadata)
{
    struct prof_strings *strings = &count->inventory->strings;
    uint32_t key = 0;
    if (prof_strings_number(strings, metadata->key ? metadata->key : "", &key))
        return -ENOMEM;
    struct prof_inventory_fact *fact =
        prof_keyed_obtain(&count->inventory->facts, key, sizeof *fact);
    if (!fact)
        return -ENOMEM;
    if (fact->key && fact->part != count->scan->index)
        return 0;
    fact->key = prof_strings_text(strings, key);
    fact->part = count->scan->index;
    return prof_strings_keep(strings, metadata->value, &fact->value);
}

static void add_events(struct count *count, uint32_t kind, uint64_t events)
{
    prof_capped_add(&count->part->events, events);
    if (kind < PROF_KIND_LIMIT)
        prof_capped_add(&count->inventory->events_of_kind[kind], events);
}

static int add_creation(struct count *count, const prof_thread_create_record *creation)
{
    struct thread_notes *child =
        prof_keyed_obtain(&count->thread_notes, creation->child, sizeof *child);
    if (!child)
        return -ENOMEM;
    child->creator = creation->header.thread;
    return prof_strings_keep(&count->inventory->strings, creation->region, &child->created_in);
}

static int add_event(struct count *count, const prof_record *record)
{
    add_events(count, record->kind, 1);
    prof_period_cover(&count->span, prof_record_span(record));
    if (!count->by_thread)
        return 0;
    struct thread_notes *notes =
        prof_keyed_obtain(&count->thread_notes, record->thread, sizeof *notes);
    if (!notes)
        return -ENOMEM;
    notes->events++;
    if (record->kind == PROF_KIND_THREAD_CREATE)
        return add_creation(count, (const prof_thread_create_record *)record);
    return 0;
}

static int add_record(struct count *count, const prof_record *record)
{
    if (prof_kind_is_event(record->kind))
        return add_event(count, record);
    switch (record->kind) {
    case PROF_KIND_SUMMARY:
        add_events(count, ((const prof_summary *)record)->of_kind, prof_events_in(record));
        return 0;
    case PROF_KIND_LOSS: {
        const prof_loss *loss = (const prof_loss *)record;
        prof_health_add_loss(&count->inventory->health, loss);
        if (PROF_LOSS_IS_DROP(loss->cause))
            prof_capped_add(&count->part->dropped, loss->count);
        return 0;
    }
    case PROF_KIND_METADATA:
        return add_fact(count, (const prof_metadata_info *)record);
    default:
        return 0;
    }
}

/* A site has one file, and looking that up for each of its regions would be slow. */
static bool repeats_site(struct count *count, const prof_record *record)
{
    const prof_region *region = (const prof_region *)record;
    if (record->kind != PROF_KIND_REGION || region->arg_count)
        return false;
    bool *is_seen =
        region->site ? prof_list_reach(&count->sites_seen, region->site, sizeof *is_seen) : NULL;
    const bool repeats = is_seen && *is_seen;
    if (is_seen)
        *is_seen = true;
    return repeats;
}

static int visit_record(struct prof_scan *scan, const prof_record *record, void *user)
{
    (void)scan;
    struct count *count = user;
    const int err = add_record(count, record);
    return err || repeats_site(count, record)
               ? err
               : prof_stored_texts_add_record(&count->inventory->stored, record);
}

static int list_threads_of(const struct count *count)
{
    const struct prof_scan *scan = count->scan;
    const prof_thread_info *info;
    for (uint32_t i = 0; (info = prof_catalog_at(&scan->catalog, PROF_KIND_THREAD, i)); i++) {
        struct prof_inventory_thread *thread =
            prof_list_append(&count->inventory->threads, sizeof *thread);
        if (!thread)
            return -ENOMEM;
        const struct thread_notes *notes =
            prof_keyed_find(&count->thread_notes, info->id, sizeof *notes);
        *thread = (struct prof_inventory_thread){
            .part = scan->index,
            .rank = prof_catalog_rank_of(&scan->catalog, info->id),
            .description = *info,
            .created_in = notes ? notes->created_in : NULL,
            .events = notes ? notes->events : 0,
        };
        thread->description.start_ns = prof_align_if_known(&scan->alignment, info->start_ns);
        thread->description.end_ns = prof_align_if_known(&scan->alignment, info->end_ns);
        if (notes && !info->parent)
            thread->description.parent = notes->creator;
    }
    return 0;
}

static void add_to_run(const struct count *count)
{
    const struct prof_catalog *catalog = &count->scan->catalog;
    struct prof_inventory *inventory = count->inventory;
    struct prof_inventory_part *part = count->part;
    part->info = count->scan->info;
    part->rank = prof_catalog_rank_of(catalog, 0);
    part->threads = prof_catalog_count(catalog, PROF_KIND_THREAD);

    prof_health_add_part(&inventory->health, &part->info);
    /* Some process wrote the part, even if it did not describe itself. */
    inventory->process_count += prof_greater(prof_catalog_count(catalog, PROF_KIND_PROCESS), 1);
    inventory->thread_count += part->threads;
    prof_capped_add(&inventory->events, part->events);
    inventory->bytes += part->info.bytes;
    if (count->span.start_ns <= count->span.end_ns)
        prof_period_cover(&inventory->span,
                          prof_align_period(&count->scan->alignment, count->span));
}

/* They lie beside the run's parts, and beside the store's runs. */
static int add_carried_files(struct prof_inventory *inventory, const char *part)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", part);
    char *run = dirname(path);
    int err = prof_stored_texts_add_files(&inventory->stored, run, PROF_SAVED_NAMES_FILE);
    return err ? err
               : prof_stored_texts_add_files(&inventory->stored, dirname(run),
                                             PROF_MODULE_COPY_PREFIX);
}

/* `start` is a count that has not begun. */
static int read_part(struct prof_scan *scan, void *start)
{
    struct count count = *(const struct count *)start;
    struct prof_inventory *inventory = count.inventory;
    count.scan = scan;
    count.part = prof_list_append(&inventory->parts, sizeof *count.part);
    if (!count.part ||
        prof_stored_texts_add(&inventory->stored, PROF_STORED_HOSTS, scan->info.hostname))
        return -ENOMEM;
    int err = prof_scan_records(scan, (prof_query){0}, visit_record, &count);
    if (!err && count.by_thread)
        err = list_threads_of(&count);
    if (!err)
        err = prof_source_states_add(&inventory->sources, &scan->catalog);
    if (!err && scan->index == 0)
        err = add_carried_files(inventory, scan->info.path);
    add_to_run(&count);
    prof_keyed_free(&count.thread_notes);
    prof_list_free(&count.sites_seen);
    return err;
}

int prof_inventory_read(struct prof_inventory *inventory, struct prof_run *run, bool list_threads)
{
    inventory->span = PROF_PERIOD_NONE;
    struct count start = {
        .inventory = inventory, .span = PROF_PERIOD_NONE, .by_thread = list_threads};
    const int err = prof_run_place(run, PROF_CLOCKS_ALIGNED);
    return err ? err : prof_scan_parts(run, &inventory->strings, read_part, &start);
}

void prof_inventory_free(struct prof_inventory *inventory)
{
    prof_list_free(&inventory->parts);
    prof_list_free(&inventory->threads);
    prof_keyed_free(&inventory->facts);
    prof_stored_texts_free(&inventory->stored);
    prof_source_states_free(&inventory->sources);
    prof_strings_free(&inventory->strings);
}
