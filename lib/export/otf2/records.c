#include "export/otf2/records.h"

#include "analysis/regions/nesting.h"
#include "base/json.h"
#include "export/otf2/roles.h"

#include <inttypes.h>
#include <prof/gpu.h>

#define NO_THREAD "(no thread)"

static const void *described(const struct prof_otf2_records *records, uint32_t kind, uint32_t id)
{
    return prof_catalog_find(&records->part->catalog, kind, id);
}

static const char *kept(const struct prof_otf2_records *records, const char *text)
{
    prof_otf2_fail(records->archive, prof_strings_keep(&records->part->run->strings, text, &text));
    return text;
}

static uint32_t tid_of(const struct prof_otf2_records *records, uint32_t thread)
{
    const uint32_t tid = prof_catalog_thread(&records->part->catalog, thread).tid;
    return tid ? tid : thread;
}

static struct prof_otf2_exchange creation_exchange(struct prof_otf2_records *records,
                                                   enum prof_otf2_exchange_type type,
                                                   uint64_t number)
{
    struct prof_otf2_timeline *timeline = records->timeline;
    return (struct prof_otf2_exchange){
        .type = type,
        .peer = prof_otf2_join(timeline->communicators, PROF_OTF2_THREADS, OTF2_PARADIGM_PTHREAD,
                               timeline->location),
        .id = number,
    };
}

/* A thread gets a location with the first thing that needs one, which happens at `ns`. */
static struct prof_otf2_timeline *own_timeline(struct prof_otf2_records *records, uint64_t ns)
{
    struct prof_otf2_timeline *timeline = records->timeline;
    if (timeline->is_open)
        return timeline;
    const char *name = prof_catalog_thread(&records->part->catalog, records->thread).name;
    if (!name && records->thread)
        name = prof_otf2_format_text(records->archive, "Thread %" PRIu32,
                                     tid_of(records, records->thread));
    prof_otf2_begin_location(timeline, records->process, OTF2_LOCATION_TYPE_CPU_THREAD,
                             name ? name : NO_THREAD, tid_of(records, records->thread));
    const uint64_t creation =
        records->thread ? prof_map_get(&records->creations, records->thread) : 0;
    if (creation) {
        const struct prof_otf2_exchange began =
            creation_exchange(records, PROF_OTF2_THREAD_BEGAN, creation);
        prof_otf2_put_exchange(timeline, (struct prof_period){ns, ns}, &began);
        records->last = creation_exchange(records, PROF_OTF2_THREAD_ENDED, creation);
    }
    return timeline;
}

static void end_thread(struct prof_otf2_records *records)
{
    prof_otf2_end_location(records->timeline, &records->last);
    records->last.type = PROF_OTF2_NO_EXCHANGE;
}

static struct prof_otf2_attribute value_of(struct prof_otf2_archive *archive, const prof_arg *arg)
{
    switch (arg->type) {
    case PROF_ARG_INT:
        return (struct prof_otf2_attribute){0, OTF2_TYPE_INT64, {.int64 = arg->value.i}};
    case PROF_ARG_UINT:
        return (struct prof_otf2_attribute){0, OTF2_TYPE_UINT64, {.uint64 = arg->value.u}};
    case PROF_ARG_DOUBLE:
        return (struct prof_otf2_attribute){0, OTF2_TYPE_DOUBLE, {.float64 = arg->value.d}};
    default: {
        const char *text = arg->type == PROF_ARG_STRING ? arg->value.s : NULL;
        return (struct prof_otf2_attribute){
            0, OTF2_TYPE_STRING, {.stringRef = prof_otf2_string(archive, text)}};
    }
    }
}

/* Gives the event its `details`, in place of the attributes that it had. */
static void set_attributes(struct prof_otf2_records *records)
{
    struct prof_otf2_event *event = &records->event;
    const prof_arg *args = records->details.args.items;
    event->attribute_count =
        (uint32_t)prof_lesser(records->details.args.count, PROF_OTF2_MOST_ATTRIBUTES);
    for (uint32_t i = 0; i < event->attribute_count; i++) {
        struct prof_otf2_attribute *attribute = &event->attributes[i];
        *attribute = value_of(records->archive, &args[i]);
        attribute->name = prof_otf2_attribute(records->definitions, args[i].key ? args[i].key : "",
                                              prof_repeats_of_key(args, i), attribute->type);
    }
}

/* Makes a span or sample of `region` and `details`. */
static struct prof_otf2_event *make_event(struct prof_otf2_records *records)
{
    struct prof_otf2_event *event = &records->event;
    event->frame.region = prof_otf2_region(records->definitions, &records->region);
    set_attributes(records);
    return event;
}

static struct prof_otf2_track host_track(const struct prof_otf2_records *records, const char *name)
{
    return (struct prof_otf2_track){name, 0, records->process, OTF2_LOCATION_TYPE_CPU_THREAD, 0};
}

static struct prof_otf2_track device_track(const struct prof_otf2_records *records, uint32_t agent,
                                           const char *name, OTF2_LocationType type)
{
    const uint32_t group =
        prof_otf2_device(records->timeline->system, records->part, records->process, agent);
    return (struct prof_otf2_track){name, 0, group, type, 0};
}

static void name_track(struct prof_otf2_track *track, uint32_t id, const char *name,
                       const char *noun)
{
    track->name = name ? name : noun;
    track->id = id;
    track->shows_id = !name;
}

static bool names_track(const struct prof_otf2_records *records)
{
    return records->view.lane_kind == PROF_KIND_TRACK;
}

/* A track that the record names counts before `track`. */
static void defer(struct prof_otf2_records *records, struct prof_otf2_track track)
{
    const prof_track_info *info =
        names_track(records) ? described(records, PROF_KIND_TRACK, records->view.lane) : NULL;
    if (info)
        name_track(&track, info->id, info->name, "Track");
    prof_otf2_defer(records->tracks, track, &records->event);
}

static void put_on_thread(struct prof_otf2_records *records, uint32_t depth)
{
    records->event.depth = depth;
    const struct prof_otf2_event *event = make_event(records);
    if (records->thread && !names_track(records) &&
        prof_otf2_put_event(own_timeline(records, event->span.start_ns), event))
        return;
    struct prof_otf2_track beside = host_track(records, NO_THREAD);
    if (records->thread)
        name_track(&beside, tid_of(records, records->thread), NULL, "Beside thread");
    defer(records, beside);
}

static void add_range(struct prof_otf2_records *records)
{
    if (records->thread)
        prof_details_add(&records->details,
                         prof_number_arg("tid", tid_of(records, records->thread)));
    make_event(records);
    defer(records, host_track(records, "Ranges"));
}

static void add_allocation(struct prof_otf2_records *records, const prof_allocation *allocation)
{
    records->region.name = allocation->operation == PROF_ALLOCATION_FREE ? "free" : "allocate";
    records->region.category = kept(records, "memory");
    prof_details_add(&records->details, prof_text_arg("name", allocation->name));
    prof_details_add(
        &records->details,
        prof_text_arg("agent", prof_catalog_label(&records->part->catalog, PROF_KIND_AGENT,
                                                  records->view.agent)));
    put_on_thread(records, PROF_OTF2_LEAF_DEPTH);
}

static void add_thread_create(struct prof_otf2_records *records,
                              const prof_thread_create_record *call)
{
    records->region.category = kept(records, "pthread");
    put_on_thread(records, PROF_OTF2_CALL_DEPTH);
    /* A thread with a lower id has been written already. */
    if (call->child <= records->thread ||
        !prof_otf2_is_active(records->survey, records->part, call->child))
        return;
    if (!prof_map_set(&records->creations, call->child, ++records->creation_count))
        prof_otf2_fail(records->archive, -ENOMEM);
    struct prof_otf2_timeline *timeline = own_timeline(records, call->start_ns);
    const struct prof_otf2_exchange created =
        creation_exchange(records, PROF_OTF2_THREAD_CREATED, records->creation_count);
    prof_otf2_put_exchange(timeline, records->event.span, &created);
}

static void add_message(struct prof_otf2_records *records, const prof_message_record *message)
{
    struct prof_otf2_timeline *timeline = own_timeline(records, message->start_ns);
    const prof_communicator_info *info =
        described(records, PROF_KIND_COMMUNICATOR, message->communicator);
    const uint32_t own = prof_otf2_note_communication(timeline->system, timeline->location,
                                                      prof_otf2_own_rank(info));
    const struct prof_otf2_exchange exchange =
        prof_otf2_exchange_of(timeline->communicators, info, own, message);
    if (exchange.type)
        prof_otf2_put_exchange(timeline, records->event.span, &exchange);
}

/* `by_default` names the location of work that has no queue or stream. */
static void put_on_device(struct prof_otf2_records *records, uint32_t agent, const char *by_default)
{
    const struct prof_view *view = &records->view;
    const prof_kernel_info *kernel = described(records, PROF_KIND_KERNEL, view->kernel);
    const uint64_t launch_ns = view->launch_ns;
    records->region.symbol = kernel ? kernel->mangled_name : NULL;
    records->region.category =
        kept(records, prof_otf2_runtime_of(described(records, PROF_KIND_AGENT, agent)));
    if (launch_ns)
        prof_details_add_time(&records->details, "launch_ns", launch_ns);
    struct prof_otf2_event *event = make_event(records);
    if (records->thread) {
        const OTF2_LocationRef thread =
            own_timeline(records, launch_ns ? launch_ns : event->span.start_ns)->location;
        if (event->attribute_count < PROF_OTF2_MOST_ATTRIBUTES)
            event->attributes[event->attribute_count++] = (struct prof_otf2_attribute){
                prof_otf2_attribute(records->definitions, "launched_by", 0, OTF2_TYPE_LOCATION),
                OTF2_TYPE_LOCATION,
                {.locationRef = thread}};
        event->as.copy.thread = thread;
        event->as.copy.paradigm = prof_otf2_paradigm_of(records->region.category);
    }

    struct prof_otf2_track track =
        device_track(records, agent, by_default, OTF2_LOCATION_TYPE_ACCELERATOR_STREAM);
    if (view->lane_kind == PROF_KIND_STREAM || view->lane_kind == PROF_KIND_QUEUE)
        name_track(&track, view->lane,
                   prof_catalog_label(&records->part->catalog, view->lane_kind, view->lane),
                   view->lane_kind == PROF_KIND_STREAM ? "Stream" : "Queue");
    defer(records, track);
}

static void add_copy(struct prof_otf2_records *records, const prof_copy *copy)
{
    uint32_t agent = copy->header.agent;
    if (!agent)
        agent = copy->direction == PROF_COPY_HOST_TO_DEVICE ? copy->destination_agent
                                                            : copy->source_agent;
    if (records->thread && copy->direction == PROF_COPY_HOST_TO_DEVICE)
        records->event.type = PROF_OTF2_COPY_IN;
    if (records->thread && copy->direction == PROF_COPY_DEVICE_TO_HOST)
        records->event.type = PROF_OTF2_COPY_OUT;
    records->event.as.copy.bytes = copy->bytes;
    put_on_device(records, agent, "Copies");
}

static void add_counter(struct prof_otf2_records *records)
{
    const struct prof_view *view = &records->view;
    if (view->kind->shape == PROF_SHAPE_VALUE) {
        records->details.args.count = 0;
        if (view->correlation)
            prof_details_add(&records->details, prof_number_arg("correlation", view->correlation));
    }
    const prof_counter_info *info = described(records, PROF_KIND_COUNTER, view->counter);
    const uint32_t agent = view->agent;
    const bool is_threads_own =
        records->thread && !view->counter && !agent && !names_track(records);
    struct prof_otf2_metric metric = {.name = records->region.name,
                                      .recorder = is_threads_own ? OTF2_RECORDER_KIND_CPU
                                                                 : OTF2_RECORDER_KIND_ABSTRACT};
    if (info) {
        metric.unit = info->unit;
        metric.description = info->description;
        metric.is_cumulative = info->cumulative != 0;
    }
    struct prof_otf2_event *event = &records->event;
    event->type = PROF_OTF2_VALUE;
    event->as.reading.value = view->value;
    event->as.reading.metric = prof_otf2_metric(records->definitions, &metric);
    set_attributes(records);
    if (is_threads_own) {
        prof_otf2_put_event(own_timeline(records, event->span.start_ns), event);
        return;
    }
    struct prof_otf2_track track = host_track(records, "Counters");
    if (agent)
        track = device_track(records, agent, "Counters", OTF2_LOCATION_TYPE_METRIC);
    track.type = OTF2_LOCATION_TYPE_METRIC;
    defer(records, track);
}

static struct prof_otf2_frame frame_of(struct prof_otf2_records *records,
                                       const struct prof_location *location)
{
    const uint32_t known = records->known_frames.list.count;
    struct prof_otf2_frame *frame =
        prof_keyed_obtain(&records->known_frames, (uintptr_t)location, sizeof *frame);
    if (!prof_otf2_allocated(records->archive, frame))
        return (struct prof_otf2_frame){0};
    if (records->known_frames.list.count > known) {
        const struct prof_otf2_region function = {.name = kept(records, location->function),
                                                  .category = kept(records, location->module),
                                                  .kind = PROF_KIND_CPU_SAMPLE};
        frame->region = prof_otf2_region(records->definitions, &function);
        frame->source =
            prof_otf2_source(records->definitions, kept(records, location->file), location->line);
    }
    return *frame;
}

static void add_cpu_sample(struct prof_otf2_records *records, const prof_cpu_sample *sample)
{
    struct prof_otf2_archive *archive = records->archive;
    prof_otf2_fail(archive, prof_stack_resolve(&records->stack, records->part->run->symbols,
                                               records->part->index, sample));
    const uint32_t height = records->stack.locations.count;
    if (archive->err ||
        !prof_otf2_allocated(
            archive, prof_list_reach(&records->frames, height - 1, sizeof(struct prof_otf2_frame))))
        return;
    struct prof_otf2_frame *frames = records->frames.items;
    for (uint32_t i = 0; i < height; i++)
        frames[i] = frame_of(records, prof_stack_at(&records->stack, i));

    struct prof_otf2_event *event = &records->event;
    event->frame = frames[height - 1];
    event->as.generator =
        prof_otf2_generator(records->definitions, PROF_KIND_CPU_SAMPLE, sample->period_ns);
    set_attributes(records);
    prof_otf2_put_sample(own_timeline(records, sample->time_ns), event, frames, height - 1);
}

static void add_device_sample(struct prof_otf2_records *records)
{
    const struct prof_view *sample = &records->view;
    struct prof_otf2_event *event = make_event(records);
    event->type = PROF_OTF2_SAMPLE;
    event->frame.source = prof_otf2_source(records->definitions, sample->file, sample->line);
    event->as.generator = prof_otf2_generator(records->definitions, sample->record->kind, 0);
    defer(records, device_track(records, sample->agent, "PC samples",
                                OTF2_LOCATION_TYPE_ACCELERATOR_STREAM));
}

static void add_loss(struct prof_otf2_records *records, const prof_loss *loss)
{
    struct prof_otf2_archive *archive = records->archive;
    const struct prof_otf2_timeline *timeline = records->timeline;
    const char *cause = prof_word_for(PROF_KIND_LOSS, "cause", loss->cause);
    prof_otf2_mark(
        archive, prof_loss_leaves_gap(loss) ? PROF_OTF2_LOST : PROF_OTF2_FLAWED, records->view.span,
        timeline->is_open ? timeline->location : OTF2_UNDEFINED_LOCATION,
        prof_otf2_format_text(archive, "%s: %" PRIu64 " in process %" PRIu32 "%s%s",
                              cause ? cause : "unknown", loss->count, records->part->info.pid,
                              loss->detail ? ": " : "", loss->detail ? loss->detail : ""));
}

/* Each further kind gets a track of its own. */
static void add_other(struct prof_otf2_records *records, const prof_record *record)
{
    records->region.category = kept(records, prof_local_kind_schema(record->kind)->name);
    /* All those of a trial share its time. */
    if (record->kind == PROF_KIND_CAUSAL_PRESENCE) {
        prof_details_add_time(&records->details, "end_ns", records->event.span.end_ns);
        records->event.span.end_ns = records->event.span.start_ns;
    }
    make_event(records);
    defer(records, host_track(records, records->region.category));
}

static void add_by_shape(struct prof_otf2_records *records, const void *record)
{
    switch (records->view.kind->shape) {
    case PROF_SHAPE_REGION:
        put_on_thread(records, ((const prof_region *)record)->depth);
        break;
    case PROF_SHAPE_INSTANT:
        put_on_thread(records, PROF_OTF2_LEAF_DEPTH);
        break;
    case PROF_SHAPE_CALL:
        put_on_thread(records, PROF_OTF2_CALL_DEPTH);
        break;
    case PROF_SHAPE_RANGE:
        add_range(records);
        break;
    case PROF_SHAPE_MESSAGE:
        add_message(records, record);
        break;
    case PROF_SHAPE_DEVICE_WORK:
        put_on_device(records, records->view.agent, "Kernels");
        break;
    case PROF_SHAPE_VALUE:
    case PROF_SHAPE_KERNEL_VALUE:
        add_counter(records);
        break;
    case PROF_SHAPE_SAMPLE:
        add_cpu_sample(records, record);
        break;
    case PROF_SHAPE_DEVICE_SAMPLE:
        add_device_sample(records);
        break;
    default:
        add_other(records, record);
    }
}

/* OTF2 has records or roles of its own for these kinds. */
static void add_by_kind(struct prof_otf2_records *records, const void *record)
{
    switch (records->view.record->kind) {
    case PROF_KIND_ALLOCATION:
        add_allocation(records, record);
        break;
    case PROF_KIND_THREAD_CREATE:
        add_thread_create(records, record);
        break;
    case PROF_KIND_COPY:
        add_copy(records, record);
        break;
    case PROF_KIND_LOSS:
        add_loss(records, record);
        break;
    default:
        add_by_shape(records, record);
    }
}

void prof_otf2_add_record(struct prof_otf2_records *records, struct prof_scan *part,
                          const prof_record *record)
{
    if (!records->part || records->thread != record->thread) {
        end_thread(records);
        records->part = part;
        records->thread = record->thread;
        records->process =
            prof_otf2_process(records->timeline->system, part,
                              prof_catalog_thread(&part->catalog, record->thread).process);
    }
    prof_details_of(&records->details, part, record);
    const struct prof_view *view = &records->view;
    prof_export_view(part, record, &records->view);
    records->region = (struct prof_otf2_region){view->name, view->category, .kind = record->kind};
    if (view->kind->is_annotation) {
        records->region.file = view->file;
        records->region.line = view->line;
    }
    struct prof_otf2_event *event = &records->event;
    event->span = view->span;
    event->type = PROF_OTF2_SPAN;
    event->depth = PROF_OTF2_CALL_DEPTH;
    event->frame.source = OTF2_UNDEFINED_SOURCE_CODE_LOCATION;
    add_by_kind(records, record);
    prof_otf2_fail(records->archive, records->details.err);
}

void prof_otf2_end_part(struct prof_otf2_records *records)
{
    end_thread(records);
    prof_otf2_write_tracks(records->tracks);
    records->part = NULL;
    prof_map_free(&records->creations);
    prof_details_free(&records->details);
    prof_stack_free(&records->stack);
    prof_list_free(&records->frames);
    prof_keyed_free(&records->known_frames);
}
