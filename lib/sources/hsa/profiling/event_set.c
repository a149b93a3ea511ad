#include "sources/hsa/profiling/event_set.h"

#include <stdio.h>

static bool query_block(struct prof_hsa_registers *registers, size_t block)
{
    struct aql_block_query query = {.name = prof_hsa_blocks[block].name};
    struct aql_pmc_profile profile = {.agent = registers->registered};
    if (prof_aql.pmc.get_info(&profile, AQL_INFO_BLOCK, &query) != HSA_SUCCESS || !query.instances)
        return false;
    registers->of_block[block].id = query.block;
    registers->of_block[block].instances = query.instances;
    const struct aql_event any = {.block = query.block};
    profile.events = &any;
    profile.event_count = 1;
    return prof_aql.pmc.get_info(&profile, AQL_INFO_BLOCK_COUNTERS,
                                 &registers->of_block[block].counters) == HSA_SUCCESS;
}

bool prof_hsa_registers_query(const struct prof_hsa_agent *gpu,
                              const struct prof_hsa_metrics *metrics,
                              struct prof_hsa_registers *registers,
                              struct prof_source_status *status)
{
    *registers = (struct prof_hsa_registers){0};
    bool is_known = prof_aql_register(gpu, &registers->registered);
    /* All terms of a metric are of one block. */
    for (size_t i = 0; i < metrics->count && is_known; i++)
        is_known = query_block(registers, metrics->at[i].terms[0].block);
    if (is_known)
        return true;
    prof_source_status_set(status, PROF_SOURCE_UNAVAILABLE, NULL, "use a newer ROCm");
    snprintf(status->reason, sizeof status->reason, "aqlprofile does not know the counters of %s",
             gpu->architecture);
    return false;
}

size_t prof_hsa_event_set_find(const struct prof_hsa_event_set *set, struct prof_hsa_term term)
{
    size_t place = 0;
    while (place < set->count &&
           (set->at[place].block != term.block || set->at[place].event != term.event))
        place++;
    return place;
}

size_t prof_hsa_event_set_locate(const struct prof_hsa_event_set *set, struct aql_event event,
                                 const struct prof_hsa_registers *registers)
{
    size_t place = 0;
    while (place < set->count && (registers->of_block[set->at[place].block].id != event.block ||
                                  set->at[place].event != event.number))
        place++;
    return place;
}

static bool has_room(const struct prof_hsa_event_set *set, uint16_t block,
                     const struct prof_hsa_registers *registers)
{
    uint32_t taken = 0;
    for (size_t i = 0; i < set->count; i++)
        taken += set->at[i].block == block;
    return taken < registers->of_block[block].counters && set->count < PROF_HSA_MAX_SET;
}

bool prof_hsa_event_set_add(struct prof_hsa_event_set *set, const struct prof_hsa_metric *metric,
                            const struct prof_hsa_registers *registers)
{
    const size_t count_before = set->count;
    for (size_t i = 0; i < metric->term_count; i++) {
        const struct prof_hsa_term term = metric->terms[i];
        if (prof_hsa_event_set_find(set, term) < set->count)
            continue;
        if (!has_room(set, term.block, registers)) {
            set->count = count_before;
            return false;
        }
        set->at[set->count++] = term;
    }
    return true;
}

double prof_hsa_event_set_value(const struct prof_hsa_event_set *set,
                                const struct prof_hsa_metric *metric, const double *counts)
{
    double value = 0;
    for (size_t i = 0; i < metric->term_count; i++)
        value += metric->terms[i].weight * counts[prof_hsa_event_set_find(set, metric->terms[i])];
    return value;
}

bool prof_hsa_event_set_expand(const struct prof_hsa_event_set *set,
                               const struct prof_hsa_registers *registers, struct prof_list *events)
{
    for (const struct prof_hsa_term *term = set->at; term < set->at + set->count; term++) {
        struct aql_event event = {.number = term->event,
                                  .block = registers->of_block[term->block].id};
        for (; event.instance < registers->of_block[term->block].instances; event.instance++)
            if (!prof_list_push(events, &event, sizeof event))
                return false;
    }
    return true;
}
