#include "analysis/run/catalog.h"

#include <errno.h>
#include <inttypes.h>
#include <prof/gpu.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
    *thread = (struct prof_catalog_thread){
        .id = info->id,
        .process = info->process,
        .tid = info->tid,
        .parent = info->parent,
        .start_ns = info->start_ns,
        .end_ns = info->end_ns,
    };
    return prof_strings_keep(catalog->strings, info->name, &thread->name);
}

/* NULL without memory. */
static struct prof_catalog_label *add_label(struct prof_catalog *catalog, uint32_t kind,
                                            uint32_t id, const char *name)
{
    struct prof_catalog_label *label =
        prof_keyed_obtain(&catalog->labels, prof_pair(kind, id), sizeof *label);
    return label && !prof_strings_keep(catalog->strings, name, &label->name) ? label : NULL;
}

static int add_counter(struct prof_catalog *catalog, const prof_counter_info *info)
{
    struct prof_catalog_label *label = add_label(catalog, PROF_KIND_COUNTER, info->id, info->name);
    if (!label || prof_strings_keep(catalog->strings, info->unit, &label->unit))
        return -ENOMEM;
    label->agent = info->header.agent;
    label->cumulative = info->cumulative != 0;
    uint32_t *id = prof_keyed_obtain(&catalog->counter_ids, (uintptr_t)label->name, sizeof *id);
    if (!id)
        return -ENOMEM;
    *id = info->id;
    return 0;
}

static int add_agent(struct prof_catalog *catalog, const prof_agent_info *info)
{
    char numbered[32];
    const char *address = info->pci_address;
    if (!address && (info->type == PROF_AGENT_CPU || info->type == PROF_AGENT_GPU)) {
        snprintf(numbered, sizeof numbered, "%s%" PRIu32,
                 info->type == PROF_AGENT_CPU ? "cpu" : "gpu", info->index);
        address = numbered;
    }
    struct prof_catalog_agent *agent = prof_keyed_obtain(&catalog->agents, info->id, sizeof *agent);
    if (!agent || prof_strings_keep(catalog->strings, info->name, &agent->name))
        return -ENOMEM;
    return prof_strings_keep(catalog->strings, address ? address : info->name, &agent->address);
}

static int add_source(struct prof_catalog *catalog, const prof_source_info *info)
{
    struct prof_strings *strings = catalog->strings;
    struct prof_catalog_source *source =
        prof_keyed_obtain(&catalog->sources, info->id, sizeof *source);
    if (!source ||
        prof_strings_keep(strings, info->name ? info->name : PROF_UNNAMED, &source->name) ||
        prof_strings_keep(strings, info->reason, &source->reason))
        return -ENOMEM;
    source->state = info->state;
    return prof_strings_keep(strings, info->remedy, &source->remedy);
}

static int add_metadata(struct prof_catalog *catalog, const prof_metadata_info *info)
{
    if (!info->key)
        return 0;
    static const char killed[] = "signal ";
    if (strcmp(info->key, "prof.exit") == 0 && info->value &&
        strncmp(info->value, killed, strlen(killed)) == 0)
        catalog->ending_signal = (uint32_t)strtoul(info->value + strlen(killed), NULL, 10);
    catalog->has_mpi_adapter |= strcmp(info->key, "mpi.library") == 0;
    if (strcmp(info->key, "mpi.unrecorded") != 0)
        return 0;
    const char *reason = info->value && *info->value ? info->value : NULL;
    return prof_strings_keep(catalog->strings, reason, &catalog->mpi_unrecorded);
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
        const char *name = kernel->name ? kernel->name : kernel->mangled_name;
        return add_label(catalog, record->kind, kernel->id, name) ? 0 : -ENOMEM;
    }
    case PROF_KIND_CODE_OBJECT: {
        const prof_code_object_info *code = (const prof_code_object_info *)record;
        return add_label(catalog, record->kind, code->id, code->uri) ? 0 : -ENOMEM;
    }
    case PROF_KIND_COUNTER:
        return add_counter(catalog, (const prof_counter_info *)record);
    case PROF_KIND_AGENT:
        return add_agent(catalog, (const prof_agent_info *)record);
    case PROF_KIND_SOURCE:
        return add_source(catalog, (const prof_source_info *)record);
    case PROF_KIND_METADATA:
        return add_metadata(catalog, (const prof_metadata_info *)record);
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

struct prof_catalog_label prof_catalog_counter_named(const struct prof_catalog *catalog,
                                                     const char *name)
{
    const char *kept =
        catalog->counter_ids.list.count ? prof_strings_find(catalog->strings, name) : NULL;
    const uint32_t *id =
        kept ? prof_keyed_find(&catalog->counter_ids, (uintptr_t)kept, sizeof *id) : NULL;
    return id ? prof_catalog_label(catalog, PROF_KIND_COUNTER, *id)
              : (struct prof_catalog_label){0};
}

struct prof_catalog_agent prof_catalog_agent(const struct prof_catalog *catalog, uint32_t id)
{
    const struct prof_catalog_agent *agent = prof_keyed_find(&catalog->agents, id, sizeof *agent);
    return agent ? *agent : (struct prof_catalog_agent){0};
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

bool prof_catalog_has_rank(const struct prof_catalog *catalog)
{
    const struct prof_catalog_process *processes = catalog->processes.list.items;
    for (uint32_t i = 0; i < catalog->processes.list.count; i++) {
        if (processes[i].rank >= 0)
            return true;
    }
    return false;
}

void prof_catalog_free(struct prof_catalog *catalog)
{
    prof_keyed_free(&catalog->processes);
    prof_keyed_free(&catalog->threads);
    prof_keyed_free(&catalog->labels);
    prof_keyed_free(&catalog->counter_ids);
    prof_keyed_free(&catalog->agents);
    prof_keyed_free(&catalog->sources);
}
