/* For each kind of event that has totals: the name that it counts under, and its value. */
#include "analysis/profile/totals.h"

#include <prof/gpu.h>

typedef void observer(const prof_record *record, const struct prof_catalog *catalog,
                      struct prof_observation *observation);

static void observe_mark(const prof_record *record, const struct prof_catalog *catalog,
                         struct prof_observation *observation)
{
    (void)catalog;
    const prof_mark_record *mark = (const prof_mark_record *)record;
    observation->name = mark->name;
    observation->category = mark->category;
}

static void observe_range(const prof_record *record, const struct prof_catalog *catalog,
                          struct prof_observation *observation)
{
    (void)catalog;
    const prof_range_record *range = (const prof_range_record *)record;
    observation->name = range->name;
    observation->category = range->category;
}

static void observe_counter_value(const prof_record *record, const struct prof_catalog *catalog,
                                  struct prof_observation *observation)
{
    const prof_counter_value *sample = (const prof_counter_value *)record;
    struct prof_catalog_label label =
        prof_catalog_label(catalog, PROF_KIND_COUNTER, sample->counter);
    observation->name = sample->name ? sample->name : label.name;
    observation->unit = label.unit;
    observation->value = sample->value;
    observation->cumulative = label.cumulative;
    observation->agent = prof_catalog_agent(catalog, record->agent ? record->agent : label.agent);
}

static void observe_dispatch(const prof_record *record, const struct prof_catalog *catalog,
                             struct prof_observation *observation)
{
    const prof_dispatch *dispatch = (const prof_dispatch *)record;
    observation->name = dispatch->name;
    if (!dispatch->name)
        observation->name = prof_catalog_label(catalog, PROF_KIND_KERNEL, dispatch->kernel).name;
}

static void observe_copy(const prof_record *record, const struct prof_catalog *catalog,
                         struct prof_observation *observation)
{
    static const char *const directions[] = {
        [PROF_COPY_UNKNOWN] = "unknown",
        [PROF_COPY_HOST_TO_DEVICE] = "host to device",
        [PROF_COPY_DEVICE_TO_HOST] = "device to host",
        [PROF_COPY_DEVICE_TO_DEVICE] = "device to device",
        [PROF_COPY_HOST_TO_HOST] = "host to host",
        [PROF_COPY_FILL] = "fill",
    };
    (void)catalog;
    const prof_copy *copy = (const prof_copy *)record;
    bool known = copy->direction < sizeof directions / sizeof *directions;
    observation->name = directions[known ? copy->direction : PROF_COPY_UNKNOWN];
    observation->value = (double)copy->bytes;
}

static void observe_allocation(const prof_record *record, const struct prof_catalog *catalog,
                               struct prof_observation *observation)
{
    (void)catalog;
    const prof_allocation *allocation = (const prof_allocation *)record;
    /* Under their names, frees would count the same bytes a second time. */
    if (allocation->operation == PROF_ALLOCATION_FREE)
        observation->name = "free";
    else
        observation->name = allocation->name ? allocation->name : "allocate";
    observation->value = (double)allocation->bytes;
}

static void observe_api_call(const prof_record *record, const struct prof_catalog *catalog,
                             struct prof_observation *observation)
{
    (void)catalog;
    const prof_api_call *call = (const prof_api_call *)record;
    observation->name = call->name;
    observation->category = call->category;
}

static void observe_dispatch_counter(const prof_record *record, const struct prof_catalog *catalog,
                                     struct prof_observation *observation)
{
    const prof_dispatch_counter *reading = (const prof_dispatch_counter *)record;
    struct prof_catalog_label label =
        prof_catalog_label(catalog, PROF_KIND_COUNTER, reading->counter);
    observation->name = reading->name ? reading->name : label.name;
    observation->within = reading->kernel_name;
    if (!reading->kernel_name)
        observation->within = prof_catalog_label(catalog, PROF_KIND_KERNEL, reading->kernel).name;
    observation->unit = label.unit;
    observation->value = reading->value;
}

static observer *const observers[PROF_KIND_SUMMARY] = {
    [PROF_KIND_MARK] = observe_mark,
    [PROF_KIND_RANGE] = observe_range,
    [PROF_KIND_COUNTER_VALUE] = observe_counter_value,
    [PROF_KIND_DISPATCH] = observe_dispatch,
    [PROF_KIND_COPY] = observe_copy,
    [PROF_KIND_ALLOCATION] = observe_allocation,
    [PROF_KIND_API_CALL] = observe_api_call,
    [PROF_KIND_DISPATCH_COUNTER] = observe_dispatch_counter,
};

bool prof_observe(const prof_record *record, const struct prof_catalog *catalog,
                  struct prof_observation *observation)
{
    *observation = (struct prof_observation){
        .span = prof_period_of(record),
        .open = record->flags & PROF_RECORD_OPEN,
    };
    if (record->kind >= PROF_KIND_SUMMARY || !observers[record->kind])
        return false;
    observers[record->kind](record, catalog, observation);
    return true;
}
