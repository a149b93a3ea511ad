#include "analysis/profile/breakdown.h"

#include "analysis/gpu/launches.h"

#include <errno.h>

static int add_device_work(struct prof_breakdown *breakdown, const struct prof_catalog *catalog,
                           const struct prof_view *work)
{
    breakdown->has_gpu_time = true;
    if (!work->region)
        return 0;
    struct prof_launch *launch = prof_list_append(&breakdown->launches, sizeof *launch);
    if (!launch || prof_strings_number(catalog->strings, work->region, &launch->region))
        return -ENOMEM;
    launch->time_ns = work->launch_ns;
    launch->gpu_ns = work->span.end_ns - work->span.start_ns;
    launch->thread = work->record->thread;
    return prof_totals_add(&breakdown->launched[work->record->kind], catalog, work, work->region,
                           (struct prof_growth){0});
}

int prof_breakdown_add_event(struct prof_breakdown *breakdown, const struct prof_scan *scan,
                             const struct prof_view *event, struct prof_growth growth)
{
    const struct prof_catalog *catalog = &scan->catalog;
    const void *record = event->record;
    breakdown->has_unread_traces |= event->record->kind == PROF_KIND_THREAD_TRACE;
    if (event->record->kind == PROF_KIND_PC_SAMPLE)
        return prof_hot_spots_add(&breakdown->hot_spots, catalog, record);
    if (event->kind->shape == PROF_SHAPE_DEVICE_WORK)
        return add_device_work(breakdown, catalog, event);
    if (event->kind->shape == PROF_SHAPE_SAMPLE)
        return prof_functions_add_sample(&breakdown->functions, catalog->strings, scan->index,
                                         record);
    const char *agent = event->kind->shape == PROF_SHAPE_VALUE
                            ? prof_catalog_label(catalog, PROF_KIND_AGENT, event->agent)
                            : NULL;
    return agent ? prof_totals_add(&breakdown->agent_counters, catalog, event, agent, growth) : 0;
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
        const prof_counter_info *counter = prof_catalog_counter_named(catalog, region->args[i].key);
        struct prof_view delta = {
            .record = &region->header, .name = counter->name, .unit = counter->unit};
        if (counter->name && number_in(&region->args[i], &delta.value) &&
            prof_totals_add(&breakdown->region_counters, catalog, &delta, region->name,
                            (struct prof_growth){0}))
            return -ENOMEM;
    }
    return 0;
}

void prof_breakdown_pack(const struct prof_breakdown *breakdown, const struct prof_strings *strings,
                         struct prof_bytes *bytes)
{
    for (uint32_t kind = 0; kind < PROF_KIND_SUMMARY; kind++)
        prof_totals_pack(&breakdown->launched[kind], bytes);
    prof_totals_pack(&breakdown->region_counters, bytes);
    prof_totals_pack(&breakdown->agent_counters, bytes);
    prof_hot_spots_pack(&breakdown->hot_spots, bytes);
    prof_trace_totals_pack(&breakdown->thread_traces, bytes);
    prof_functions_pack(&breakdown->functions, strings, bytes);
    prof_source_states_pack(&breakdown->sources, bytes);
    prof_bytes_put_varint(bytes, breakdown->has_gpu_time);
}

void prof_breakdown_absorb(struct prof_breakdown *breakdown, struct prof_unpacking *from)
{
    for (uint32_t kind = 0; kind < PROF_KIND_SUMMARY; kind++)
        prof_totals_absorb(&breakdown->launched[kind], from);
    prof_totals_absorb(&breakdown->region_counters, from);
    prof_totals_absorb(&breakdown->agent_counters, from);
    prof_hot_spots_absorb(&breakdown->hot_spots, from);
    prof_trace_totals_absorb(&breakdown->thread_traces, from);
    prof_functions_absorb(&breakdown->functions, from);
    prof_source_states_absorb(&breakdown->sources, from);
    breakdown->has_gpu_time |= prof_unpack_number(from) != 0;
}

void prof_breakdown_free(struct prof_breakdown *breakdown)
{
    for (uint32_t kind = 0; kind < PROF_KIND_SUMMARY; kind++)
        prof_totals_free(&breakdown->launched[kind]);
    prof_totals_free(&breakdown->region_counters);
    prof_totals_free(&breakdown->agent_counters);
    prof_hot_spots_free(&breakdown->hot_spots);
    prof_trace_totals_free(&breakdown->thread_traces);
    prof_functions_free(&breakdown->functions);
    prof_source_states_free(&breakdown->sources);
    prof_list_free(&breakdown->launches);
    *breakdown = (struct prof_breakdown){.functions = breakdown->functions};
}
