#include "export/otf2/timeline.h"

/* The region that was entered, and its parent, which made progress. */
#define DISTANCE_OF_ENTER 2

struct entered {
    uint64_t end_ns;
    uint32_t depth;
    OTF2_RegionRef region;
    OTF2_CallingContextRef context;
};

struct unfinished {
    uint64_t end_ns;
    struct prof_otf2_exchange exchange;
};

/* The time to write, which never runs backwards. */
static uint64_t move_to(struct prof_otf2_timeline *timeline, uint64_t ns)
{
    struct prof_otf2_archive *archive = timeline->archive;
    timeline->now_ns = prof_greater(ns, timeline->now_ns);
    ns = prof_export_time(archive->job->run, timeline->now_ns);
    archive->last_ns = prof_greater(archive->last_ns, ns);
    return ns;
}

static const struct entered *innermost(const struct prof_otf2_timeline *timeline)
{
    const struct prof_list *spans = &timeline->spans;
    return spans->count ? (const struct entered *)spans->items + spans->count - 1 : NULL;
}

static OTF2_CallingContextRef entered_context(const struct prof_otf2_timeline *timeline)
{
    const struct entered *span = innermost(timeline);
    return span ? span->context : OTF2_UNDEFINED_CALLING_CONTEXT;
}

static void end_exchanges(struct prof_otf2_timeline *timeline, uint64_t until_ns)
{
    const struct unfinished *all = timeline->exchanges.items;
    for (; timeline->first_exchange < timeline->exchanges.count; timeline->first_exchange++) {
        const struct unfinished *next = &all[timeline->first_exchange];
        if (next->end_ns > until_ns)
            return;
        PROF_OTF2_CALL(timeline->archive,
                       prof_otf2_end_exchange(timeline->writer, move_to(timeline, next->end_ns),
                                              &next->exchange));
    }
    timeline->first_exchange = timeline->exchanges.count = 0;
}

static void leave(struct prof_otf2_timeline *timeline)
{
    const struct entered span = *innermost(timeline);
    end_exchanges(timeline, span.end_ns);
    const uint64_t ns = move_to(timeline, span.end_ns);
    PROF_OTF2_CALL(
        timeline->archive,
        timeline->uses_contexts
            ? OTF2_EvtWriter_CallingContextLeave(timeline->writer, NULL, ns, span.context)
            : OTF2_EvtWriter_Leave(timeline->writer, NULL, ns, span.region));
    timeline->spans.count--;
    timeline->latest_context = entered_context(timeline);
}

/* Writes the ends that come before something this deep. A span that ends just as that starts stays
 * open only if it can hold it. */
static void advance(struct prof_otf2_timeline *timeline, struct prof_period next, uint32_t depth)
{
    for (const struct entered *span; (span = innermost(timeline)); leave(timeline)) {
        if (span->end_ns > next.start_ns || (span->end_ns == next.end_ns && span->depth < depth))
            break;
    }
    end_exchanges(timeline, next.start_ns);
}

static OTF2_AttributeList *attributes_of(struct prof_otf2_timeline *timeline,
                                         const struct prof_otf2_event *event)
{
    for (uint32_t i = 0; i < event->attribute_count; i++) {
        const struct prof_otf2_attribute *attribute = &event->attributes[i];
        PROF_OTF2_CALL(timeline->archive,
                       OTF2_AttributeList_AddAttribute(timeline->attributes, attribute->name,
                                                       attribute->type, attribute->value));
    }
    /* Writing an event empties the list. */
    return event->attribute_count ? timeline->attributes : NULL;
}

static void enter(struct prof_otf2_timeline *timeline, const struct prof_otf2_event *event)
{
    struct prof_otf2_archive *archive = timeline->archive;
    if (timeline->uses_contexts)
        timeline->latest_context = prof_otf2_context(timeline->communicators->definitions,
                                                     entered_context(timeline), event->frame);
    struct entered *span = prof_list_append(&timeline->spans, sizeof *span);
    if (!prof_otf2_allocated(archive, span))
        return;
    *span = (struct entered){event->span.end_ns, event->depth, event->frame.region,
                             timeline->latest_context};
    OTF2_AttributeList *attributes = attributes_of(timeline, event);
    const uint64_t ns = move_to(timeline, event->span.start_ns);
    PROF_OTF2_CALL(archive,
                   timeline->uses_contexts
                       ? OTF2_EvtWriter_CallingContextEnter(timeline->writer, attributes, ns,
                                                            span->context, DISTANCE_OF_ENTER)
                       : OTF2_EvtWriter_Enter(timeline->writer, attributes, ns, span->region));
}

void prof_otf2_put_exchange(struct prof_otf2_timeline *timeline, struct prof_period span,
                            const struct prof_otf2_exchange *exchange)
{
    struct prof_otf2_archive *archive = timeline->archive;
    advance(timeline, span, PROF_OTF2_LEAF_DEPTH);
    PROF_OTF2_CALL(archive, prof_otf2_start_exchange(timeline->writer,
                                                     move_to(timeline, span.start_ns), exchange));
    struct unfinished *unfinished = prof_list_append(&timeline->exchanges, sizeof *unfinished);
    if (!prof_otf2_allocated(archive, unfinished))
        return;
    /* Readers expect its end inside its call. */
    const struct entered *call = innermost(timeline);
    *unfinished =
        (struct unfinished){call ? prof_lesser(span.end_ns, call->end_ns) : span.end_ns, *exchange};
}

/* As Score-P has it, the device fetches from the thread or stores to it. */
static void put_copy(struct prof_otf2_timeline *timeline, const struct prof_otf2_event *event)
{
    struct prof_otf2_communicators *communicators = timeline->communicators;
    const OTF2_Paradigm paradigm = event->as.copy.paradigm;
    prof_otf2_join(communicators, PROF_OTF2_TRANSFERS, paradigm, timeline->location);
    struct prof_otf2_exchange exchange = {
        .type = event->type == PROF_OTF2_COPY_IN ? PROF_OTF2_GET : PROF_OTF2_PUT,
        .peer = prof_otf2_join(communicators, PROF_OTF2_TRANSFERS, paradigm, event->as.copy.thread),
        .sent_bytes = event->as.copy.bytes,
        .received_bytes = event->as.copy.bytes,
        .id = ++timeline->copy_count,
    };
    exchange.peer.communicator = prof_otf2_window(communicators, exchange.peer.communicator);
    prof_otf2_put_exchange(timeline, event->span, &exchange);
}

void prof_otf2_put_sample(struct prof_otf2_timeline *timeline, const struct prof_otf2_event *event,
                          const struct prof_otf2_frame *callers, uint32_t caller_count)
{
    /* A part that is still being recorded may have got its first sample during the export. */
    if (!timeline->uses_contexts)
        return;
    struct prof_otf2_definitions *definitions = timeline->communicators->definitions;
    advance(timeline, event->span, 0);
    OTF2_CallingContextRef context = entered_context(timeline);
    for (uint32_t i = 0; i < caller_count; i++)
        context = prof_otf2_context(definitions, context, callers[i]);
    context = prof_otf2_context(definitions, context, event->frame);
    const uint32_t distance =
        prof_otf2_unwind_distance(definitions, timeline->latest_context, context);
    timeline->latest_context = context;
    OTF2_AttributeList *attributes = attributes_of(timeline, event);
    PROF_OTF2_CALL(timeline->archive,
                   OTF2_EvtWriter_CallingContextSample(timeline->writer, attributes,
                                                       move_to(timeline, event->span.start_ns),
                                                       context, distance, event->as.generator));
}

static void put_value(struct prof_otf2_timeline *timeline, const struct prof_otf2_event *event)
{
    advance(timeline, event->span, PROF_OTF2_LEAF_DEPTH);
    const OTF2_Type type = OTF2_TYPE_DOUBLE;
    const OTF2_MetricValue value = {.floating_point = event->as.reading.value};
    OTF2_AttributeList *attributes = attributes_of(timeline, event);
    PROF_OTF2_CALL(timeline->archive,
                   OTF2_EvtWriter_Metric(timeline->writer, attributes,
                                         move_to(timeline, event->span.start_ns),
                                         event->as.reading.metric, 1, &type, &value));
}

bool prof_otf2_put_event(struct prof_otf2_timeline *timeline, const struct prof_otf2_event *event)
{
    if (event->type == PROF_OTF2_SAMPLE) {
        prof_otf2_put_sample(timeline, event, NULL, 0);
    } else if (event->type == PROF_OTF2_VALUE) {
        put_value(timeline, event);
    } else {
        advance(timeline, event->span, event->depth);
        const struct entered *parent = innermost(timeline);
        if ((parent && parent->end_ns < event->span.end_ns) ||
            event->span.start_ns < timeline->now_ns)
            return false;
        enter(timeline, event);
        if (event->type != PROF_OTF2_SPAN)
            put_copy(timeline, event);
    }
    return true;
}

void prof_otf2_begin_location(struct prof_otf2_timeline *timeline, uint32_t group,
                              OTF2_LocationType type, const char *name, uint32_t tid)
{
    if (!timeline->attributes)
        timeline->attributes = prof_otf2_allocated(timeline->archive, OTF2_AttributeList_New());
    timeline->location = prof_otf2_open_location(timeline->system, group, type, name, tid);
    timeline->writer = timeline->archive->events;
    timeline->is_open = true;
    timeline->now_ns = 0;
    timeline->latest_context = OTF2_UNDEFINED_CALLING_CONTEXT;
}

void prof_otf2_end_location(struct prof_otf2_timeline *timeline,
                            const struct prof_otf2_exchange *last)
{
    if (!timeline->is_open)
        return;
    advance(timeline, (struct prof_period){UINT64_MAX, UINT64_MAX}, 0);
    if (last)
        PROF_OTF2_CALL(timeline->archive,
                       prof_otf2_start_exchange(timeline->writer, move_to(timeline, 0), last));
    prof_otf2_close_location(timeline->system, timeline->location);
    timeline->is_open = false;
}

void prof_otf2_timeline_free(struct prof_otf2_timeline *timeline)
{
    if (timeline->attributes)
        OTF2_AttributeList_Delete(timeline->attributes);
    prof_list_free(&timeline->spans);
    prof_list_free(&timeline->exchanges);
}
