#include "analysis/profile/breakdown.h"

#include "analysis/gpu/launches.h"

#include <errno.h>

static int add_gpu_work(struct prof_breakdown *breakdown, struct prof_totals *by_region,
                        struct prof_strings *strings, uint32_t thread, uint64_t launch_ns,
                        const struct prof_observation *observation)
{
    breakdown->has_gpu_time = true;
    if (!observation->within)
        return 0;
    struct prof_launch *launch = prof_list_append(&breakdown->launches, sizeof *launch);
    if (!launch || prof_strings_number(strings, observation->within, &launch->region))
        return -ENOMEM;
    launch->time_ns = launch_ns;
    launch->gpu_ns = observation->span.end_ns - observation->span.start_ns;
    launch->thread = thread;
    return prof_totals_add(by_region, strings, observation);
}

int prof_breakdown_add_event(struct prof_breakdown *breakdown, const struct prof_catalog *catalog,
                             const prof_record *record, struct prof_observation observation)
{
    struct prof_strings *strings = catalog->strings;
    switch (record->kind) {
    case PROF_KIND_DISPATCH: {
        const prof_dispatch *dispatch = (const prof_dispatch *)record;
        observation.within = dispatch->region;
        return add_gpu_work(breakdown, &breakdown->region_kernels, strings, record->thread,
                            dispatch->launch_ns, &observation);
    }
    case PROF_KIND_COPY: {
        const prof_copy *copy = (const prof_copy *)record;
        observation.within = copy->region;
        return add_gpu_work(breakdown, &breakdown->region_copies, strings, record->thread,
                            copy->launch_ns, &observation);
    }
    case PROF_KIND_COUNTER_VALUE:
        observation.within = observation.agent.address;
        return observation.within
                   ? prof_totals_add(&breakdown->agent_counters, strings, &observation)
                   : 0;
    case PROF_KIND_PC_SAMPLE:
        return prof_hot_spots_add(&breakdown->hot_spots, catalog, (const prof_pc_sample *)record);
    case PROF_KIND_CPU_SAMPLE:
        return prof_functions_add_sample(&breakdown->functions, strings, breakdown->part,
                                         (const prof_cpu_sample *)record);
    default:
        return 0;
    }
}

static bool number_in(const prof_arg *argument, double *number)
{
    switch (argument->type) {
    case PROF_ARG_INT:
        *number = (double)argument->value.i;
        return true;
    case PROF_ARG_UINT:
        *number = (double)argument->value.u;
        return true;
    case PROF_ARG_DOUBLE:
        *number = argument->value.d;
        return true;
    default:
        return false;
    }
}

int prof_breakdown_add_region(struct prof_breakdown *breakdown, const struct prof_catalog *catalog,
                              const prof_region *region)
{
    for (uint64_t i = 0; i < region->arg_count; i++) {
        struct prof_catalog_label counter =
            prof_catalog_counter_named(catalog, region->args[i].key);
        struct prof_observation delta = {
            .name = counter.name,
            .within = region->name,
            .unit = counter.unit,
        };
        if (counter.name && number_in(&region->args[i], &delta.value) &&
            prof_totals_add(&breakdown->region_counters, catalog->strings, &delta))
            return -ENOMEM;
    }
    return 0;
}

void prof_breakdown_pack(const struct prof_breakdown *breakdown, const struct prof_strings *strings,
                         struct prof_bytes *bytes)
{
    prof_totals_pack(&breakdown->region_kernels, bytes);
    prof_totals_pack(&breakdown->region_copies, bytes);
    prof_totals_pack(&breakdown->region_counters, bytes);
    prof_totals_pack(&breakdown->agent_counters, bytes);
    prof_hot_spots_pack(&breakdown->hot_spots, strings, bytes);
    prof_functions_pack(&breakdown->functions, strings, bytes);
    prof_source_states_pack(&breakdown->sources, bytes);
    prof_bytes_put_varint(bytes, breakdown->has_gpu_time);
}

void prof_breakdown_absorb(struct prof_breakdown *breakdown, struct prof_unpacking *from)
{
    prof_totals_absorb(&breakdown->region_kernels, from);
    prof_totals_absorb(&breakdown->region_copies, from);
    prof_totals_absorb(&breakdown->region_counters, from);
    prof_totals_absorb(&breakdown->agent_counters, from);
    prof_hot_spots_absorb(&breakdown->hot_spots, from);
    prof_functions_absorb(&breakdown->functions, from);
    prof_source_states_absorb(&breakdown->sources, from);
    breakdown->has_gpu_time |= prof_unpack_number(from) != 0;
}

void prof_breakdown_free(struct prof_breakdown *breakdown)
{
    prof_totals_free(&breakdown->region_kernels);
    prof_totals_free(&breakdown->region_copies);
    prof_totals_free(&breakdown->region_counters);
    prof_totals_free(&breakdown->agent_counters);
    prof_hot_spots_free(&breakdown->hot_spots);
    prof_functions_free(&breakdown->functions);
    prof_source_states_free(&breakdown->sources);
    prof_list_free(&breakdown->launches);
    *breakdown = (struct prof_breakdown){0};
}
