#include "recorder/forwarder.h"

#include "model/losses.h"
#include "recorder/counters.h"
#include "recorder/part.h"

#include <stdlib.h>

/* In the part's map, for a range whose end has been drained before its begin. */
#define ENDED_RANGE 1

void prof_forwarder_init(struct prof_forwarder *forwarder, struct prof_tracee *tracee,
                         uint32_t thread)
{
    *forwarder = (struct prof_forwarder){.tracee = tracee,
                                         .assembler = {.names = &tracee->part->client_names,
                                                       .thread = thread,
                                                       .gives_range_begins = true}};
}

void prof_forwarder_deinit(struct prof_forwarder *forwarder)
{
    prof_assembler_free(&forwarder->assembler);
    free(forwarder->memory);
}

static bool is_open(struct prof_forwarder *forwarder)
{
    if (!forwarder->store) {
        struct prof_store_sink *store = prof_tracee_part_open(forwarder->tracee);
        forwarder->memory = store ? calloc(1, store->sink.ops->input_size) : NULL;
        forwarder->store = forwarder->memory ? store : NULL;
    }
    return forwarder->store != NULL;
}

static struct prof_sink_input sink_input(const struct prof_forwarder *forwarder)
{
    return (struct prof_sink_input){forwarder->memory, &forwarder->assembler};
}

static bool has_own_part(const struct prof_forwarder *forwarder)
{
    return forwarder->link && forwarder->link->own_part_from_ns;
}

/* Whether an event with that start goes to the part that the client writes itself. */
static bool is_clients(const struct prof_forwarder *forwarder, uint64_t start_ns)
{
    return has_own_part(forwarder) && start_ns >= forwarder->link->own_part_from_ns &&
           start_ns <= forwarder->link->own_part_until_ns;
}

static void take_spans(void *context, const struct prof_span *spans, size_t count)
{
    struct prof_forwarder *forwarder = context;
    size_t step = has_own_part(forwarder) ? 1 : count;
    for (size_t i = 0; i < count; i += step) {
        if (is_clients(forwarder, spans[i].start_ns))
            continue;
        if (is_open(forwarder))
            forwarder->store->sink.ops->spans(&forwarder->store->sink, sink_input(forwarder),
                                              spans + i, step);
        else
            prof_tracer.unstored += step;
    }
}

void prof_forwarder_add(struct prof_forwarder *forwarder, const prof_record *record)
{
    if (is_clients(forwarder, prof_record_span(record).start_ns))
        return;
    if (!is_open(forwarder)) {
        const prof_loss *loss = (const prof_loss *)record;
        if (record->kind != PROF_KIND_LOSS || PROF_LOSS_IS_DROP(loss->cause))
            prof_tracer.unstored += record->kind == PROF_KIND_LOSS ? loss->count : 1;
        return;
    }
    struct prof_sink *sink = &forwarder->store->sink;
    if (record->kind != PROF_KIND_LOSS) {
        sink->ops->event(sink, sink_input(forwarder), record);
        return;
    }
    /* The sink has room only for the causes that there are. */
    prof_loss loss = *(const prof_loss *)record;
    if (!loss.cause || loss.cause > PROF_LOSS_EVICTED ||
        (loss.cause > PROF_LOSS_INVALID && loss.cause < PROF_LOSS_EXTRA_END))
        loss.cause = PROF_LOSS_INVALID;
    sink->ops->loss(sink, sink_input(forwarder), &loss, NULL);
}

static void take_loss(void *forwarder, const prof_loss *loss, const char *category)
{
    (void)category;
    prof_forwarder_add(forwarder, &loss->header);
}

/* A range's begin and end may come through different rings, and so in either order. */
static void track_range(struct prof_tracee_part *part, const prof_range_record *range)
{
    prof_lock(&part->mutex);
    uint64_t other_half = prof_map_get(&part->ranges, range->id);
    prof_range_record *copy = NULL;
    if (other_half)
        prof_map_remove(&part->ranges, range->id);
    else if (!(range->header.flags & PROF_RECORD_OPEN))
        prof_map_set(&part->ranges, range->id, ENDED_RANGE);
    else if ((copy = malloc(sizeof *copy)))
        *copy = *range;
    if (copy && !prof_map_set(&part->ranges, range->id, (uintptr_t)copy))
        free(copy);
    prof_unlock(&part->mutex);
    if (other_half > ENDED_RANGE)
        free((void *)(uintptr_t)other_half);
}

/* A session inside the client may sample it, follow its threads and read counters, as the recorder
 * does. */
static bool is_recorded_twice(const struct prof_forwarder *forwarder, const prof_record *record)
{
    const prof_counter_value *value = (const void *)record;
    if (record->kind == PROF_KIND_COUNTER_VALUE)
        return value->counter && prof_tracee_counters_include(forwarder->tracee, value->name);
    uint32_t kind =
        record->kind == PROF_KIND_LOSS ? ((const prof_loss *)record)->lost_kind : record->kind;
    return (kind == PROF_KIND_CPU_SAMPLE && forwarder->tracee->sampling) ||
           (kind == PROF_KIND_THREAD_CREATE && prof_tracer.has_notices);
}

static void take_record(void *context, const prof_record *record)
{
    struct prof_forwarder *forwarder = context;
    bool is_range = record->kind == PROF_KIND_RANGE;
    /* One that prof_emit() was given has no begin of its own. */
    if (is_range && ((const prof_range_record *)record)->id)
        track_range(forwarder->tracee->part, (const prof_range_record *)record);
    bool is_storable = prof_kind_is_event(record->kind) || record->kind == PROF_KIND_LOSS;
    if (is_storable && !(is_range && record->flags & PROF_RECORD_OPEN) &&
        !is_recorded_twice(forwarder, record))
        prof_forwarder_add(forwarder, record);
}

struct prof_assembler_output prof_forwarder_output(struct prof_forwarder *forwarder)
{
    return (struct prof_assembler_output){take_spans, take_record, take_loss, forwarder};
}

void prof_forwarder_report_losses(struct prof_forwarder *forwarder,
                                  const struct prof_loss_counts *losses)
{
    for (int cell = 0; cell < PROF_LOSS_CELLS; cell++) {
        uint64_t count = losses->counts[cell] - forwarder->reported_losses[cell];
        if (!count)
            continue;
        forwarder->reported_losses[cell] += count;
        prof_loss loss = prof_loss_counts_record(losses, cell, forwarder->assembler.thread, count);
        prof_forwarder_add(forwarder, &loss.header);
    }
}

void prof_forwarder_close_ranges(struct prof_forwarder *forwarder, uint64_t end_ns)
{
    const struct prof_map *ranges = &forwarder->tracee->part->ranges;
    for (size_t i = 0; i < ranges->capacity; i++) {
        if (!ranges->entries[i].key || ranges->entries[i].value == ENDED_RANGE)
            continue;
        prof_range_record *range = (void *)(uintptr_t)ranges->entries[i].value;
        range->end_ns = end_ns > range->start_ns ? end_ns : range->start_ns;
        prof_loss loss = prof_missing_end_of(range);
        if (!is_clients(forwarder, range->start_ns)) {
            prof_forwarder_add(forwarder, &range->header);
            prof_forwarder_add(forwarder, &loss.header);
        }
        free(range);
    }
}

bool prof_forwarder_checkpoint(struct prof_forwarder *forwarder, enum prof_urgency urgency)
{
    /* A thread that hangs in its first region has finished nothing, but its stack is of interest.
     */
    const struct prof_assembler *assembler = &forwarder->assembler;
    if (urgency && assembler->depth && !is_clients(forwarder, assembler->stack[0].start_ns))
        is_open(forwarder);
    struct prof_sink *sink = forwarder->store ? &forwarder->store->sink : NULL;
    return sink && sink->ops->checkpoint(sink, sink_input(forwarder),
                                         &(struct prof_checkpoint){.urgency = urgency});
}
