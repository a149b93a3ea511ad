#include "analysis/catalog.h"

#include <errno.h>

static int add_process(struct prof_catalog *catalog, const prof_process_info *info)
{
    struct prof_catalog_process *process =
        prof_keyed_obtain(&catalog->processes, info->id, sizeof *process);
    if (!process)
        return -ENOMEM;
    process->pid = info->pid;
    process->rank = info->rank || info->rank_count ? (int64_t)info->rank : -1;
    return 0;
}

static int add_thread(struct prof_catalog *catalog, const prof_thread_info *info)
{
    struct prof_catalog_thread *thread =
        prof_keyed_obtain(&catalog->threads, info->id, sizeof *thread);
    if (!thread)
        return -ENOMEM;
    *thread = (struct prof_catalog_thread){info->id, info->process, info->tid, NULL};
    return prof_strings_keep(catalog->strings, info->name, &thread->name);
}

static int add_label(struct prof_catalog *catalog, uint64_t key, const char *name, const char *unit)
{
    struct prof_catalog_label *label = prof_keyed_obtain(&catalog->labels, key, sizeof *label);
    if (!label || prof_strings_keep(catalog->strings, name, &label->name))
        return -ENOMEM;
    return prof_strings_keep(catalog->strings, unit, &label->unit);
}

int prof_catalog_add(struct prof_catalog *catalog, const prof_record *record)
{
    switch (record->kind) {
    case PROF_KIND_PROCESS:
        return add_process(catalog, (const prof_process_info *)record);
    case PROF_KIND_THREAD:
        return add_thread(catalog, (const prof_thread_info *)record);
    case PROF_KIND_KERNEL: {
        const prof_kernel_info *kernel = (const prof_kernel_info *)record;
        return add_label(catalog, prof_pair(record->kind, kernel->id),
                         kernel->name ? kernel->name : kernel->mangled_name, NULL);
    }
    case PROF_KIND_COUNTER: {
        const prof_counter_info *counter = (const prof_counter_info *)record;
        return add_label(catalog, prof_pair(record->kind, counter->id), counter->name,
                         counter->unit);
    }
    default:
        return 0;
    }
}

struct prof_catalog_thread prof_catalog_thread(const struct prof_catalog *catalog, uint32_t id)
{
    const struct prof_catalog_thread *thread =
        prof_keyed_find(&catalog->threads, id, sizeof *thread);
    return thread ? *thread : (struct prof_catalog_thread){.id = id};
}

struct prof_catalog_label prof_catalog_label(const struct prof_catalog *catalog, uint32_t kind,
                                             uint32_t id)
{
    const struct prof_catalog_label *label =
        prof_keyed_find(&catalog->labels, prof_pair(kind, id), sizeof *label);
    return label ? *label : (struct prof_catalog_label){0};
}

struct prof_catalog_process prof_catalog_process_of(const struct prof_catalog *catalog,
                                                    uint32_t thread)
{
    uint32_t id = prof_catalog_thread(catalog, thread).process;
    const struct prof_catalog_process *known =
        prof_keyed_find(&catalog->processes, id, sizeof *known);
    if (!known && catalog->processes.list.count)
        known = catalog->processes.list.items;

    struct prof_catalog_process process = {.rank = -1};
    if (known)
        process = *known;
    if (catalog->launcher_rank >= 0)
        process.rank = catalog->launcher_rank;
    return process;
}

void prof_catalog_free(struct prof_catalog *catalog)
{
    prof_keyed_free(&catalog->processes);
    prof_keyed_free(&catalog->threads);
    prof_keyed_free(&catalog->labels);
}
