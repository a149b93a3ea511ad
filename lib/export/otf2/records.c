#include "export/otf2/records.h"

#include "analysis/regions/nesting.h"
#include "export/fields.h"
#include "export/otf2/roles.h"
#include "export/words.h"

#include <inttypes.h>
#include <prof/gpu.h>

#define NO_THREAD "(no thread)"

static struct prof_otf2_timeline *timeline_of(const struct prof_otf2_records *records)
{
    return records->tracks->timeline;
}

static struct prof_otf2_definitions *definitions_of(const struct prof_otf2_records *records)
{
    return timeline_of(records)->communicators->definitions;
}

static struct prof_otf2_archive *archive_of(const struct prof_otf2_records *records)
{
    return definitions_of(records)->archive;
}

static const void *described(const struct prof_otf2_records *records, uint32_t kind, uint32_t id)
{
    return id ? prof_described(&records->part->descriptions, kind, id) : NULL;
}

static const char *kept(const struct prof_otf2_records *records, const char *text)
{
    prof_otf2_fail(archive_of(records),
                   prof_strings_keep(&records->part->job->strings, text, &text));
    return text;
}

static void add_detail(struct prof_otf2_records *records, prof_arg detail)
{
    prof_otf2_fail(archive_of(records),
                   prof_details_add(&records->details, &records->part->job->strings, detail));
}

static uint32_t tid_of(const struct prof_otf2_records *records, uint32_t thread)
{
    const uint32_t tid = prof_catalog_thread(&records->part->catalog, thread).tid;
    return tid ? tid : thread;
}

static struct prof_otf2_exchange birth_exchange(struct prof_otf2_records *records,
                                                enum prof_otf2_exchange_type type, uint64_t number)
{
    struct prof_otf2_timeline *timeline = timeline_of(records);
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
    struct prof_otf2_timeline *timeline = timeline_of(records);
    if (timeline->is_open)
        return timeline;
    const char *name = prof_catalog_thread(&records->part->catalog, records->thread).name;
    if (!name && records->thread)
        name = prof_otf2_format_text(archive_of(records), "Thread %" PRIu32,
                                     tid_of(records, records->thread));
    prof_otf2_begin_location(timeline, records->process, OTF2_LOCATION_TYPE_CPU_THREAD,
                             name ? name : NO_THREAD);
    prof_otf2_set_tid(timeline->system, timeline->location, tid_of(records, records->thread));
    const uint64_t birth = records->thread ? prof_map_get(&records->births, records->thread) : 0;
    if (birth) {
        const struct prof_otf2_exchange began =
            birth_exchange(records, PROF_OTF2_THREAD_BEGAN, birth);
        prof_otf2_put_exchange(timeline, (struct prof_period){ns, ns}, &began);
        records->last = birth_exchange(records, PROF_OTF2_THREAD_ENDED, birth);
    }
    return timeline;
}

static void end_thread(struct prof_otf2_records *records)
{
    prof_otf2_end_location(timeline_of(records), &records->last);
    records->last.type = PROF_OTF2_NO_EXCHANGE;
}

/* Makes a span or sample of `region` and `details`. */
static struct prof_otf2_event *make_event(struct prof_otf2_records *records)
{
    struct prof_otf2_event *event = &records->event;
    event->frame.region = prof_otf2_region(definitions_of(records), &records->region);
    prof_otf2_set_attributes(event, definitions_of(records), &records->details);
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
        prof_otf2_device(timeline_of(records)->system, records->part, records->process, agent);
    return (struct prof_otf2_track){name, 0, group, type, 0};
}

static void name_track(struct prof_otf2_track *track, uint32_t id, const char *name,
                       const char *noun)
{
    track->name = name ? name : noun;
    track->id = id;
    track->shows_id = !name;
}

/* A track that the record names counts before `track`. */
static void defer(struct prof_otf2_records *records, struct prof_otf2_track track, uint32_t named)
{
    const prof_track_info *info = described(records, PROF_KIND_TRACK, named);
    if (info)
        name_track(&track, named, info->name, "Track");
    prof_otf2_defer(records->tracks, track, &records->event);
}

static void put_on_thread(struct prof_otf2_records *records, uint32_t named_track)
{
    const struct prof_otf2_event *event = make_event(records);
    if (records->thread && !named_track &&
        prof_otf2_put_event(own_timeline(records, event->span.start_ns), event))
        return;
    struct prof_otf2_track beside = host_track(records, NO_THREAD);
    if (records->thread)
        name_track(&beside, tid_of(records, records->thread), NULL, "Beside thread");
    defer(records, beside, named_track);
}

static void add_region(struct prof_otf2_records *records, const prof_region *region)
{
    records->region.category = region->category;
    records->region.file = region->file;
    records->region.line = region->line;
    records->event.depth = region->depth;
    put_on_thread(records, region->track);
}

static void add_mark(struct prof_otf2_records *records, const prof_mark_record *mark)
{
    records->region.category = mark->category;
    records->region.file = mark->file;
    records->region.line = mark->line;
    records->event.depth = PROF_OTF2_LEAF_DEPTH;
    put_on_thread(records, mark->track);
}

static void add_range(struct prof_otf2_records *records, const prof_range_record *range)
{
    records->region.category = range->category;
    if (records->thread)
        add_detail(records, prof_number_arg("tid", tid_of(records, records->thread)));
    make_event(records);
    defer(records, host_track(records, "Ranges"), range->track);
}

static void add_api_call(struct prof_otf2_records *records, const prof_api_call *call)
{
    records->region.category = call->category;
    put_on_thread(records, 0);
}

static void add_allocation(struct prof_otf2_records *records, const prof_allocation *allocation)
{
    records->region.name = allocation->operation == PROF_ALLOCATION_FREE ? "free" : "allocate";
    records->region.category = kept(records, "memory");
    records->event.depth = PROF_OTF2_LEAF_DEPTH;
    add_detail(records, prof_text_arg("name", allocation->name));
    add_detail(records,
               prof_text_arg(
                   "agent",
                   prof_catalog_agent(&records->part->catalog, allocation->header.agent).address));
    put_on_thread(records, 0);
}

static void add_thread_create(struct prof_otf2_records *records,
                              const prof_thread_create_record *call)
{
    records->region.category = kept(records, "pthread");
    put_on_thread(records, 0);
    /* A thread with a lower id has been written already. */
    if (call->child <= records->thread ||
        !prof_otf2_is_active(records->survey, records->part, call->child))
        return;
    if (!prof_map_set(&records->births, call->child, ++records->birth_count))
        prof_otf2_fail(archive_of(records), -ENOMEM);
    struct prof_otf2_timeline *timeline = own_timeline(records, call->start_ns);
    const struct prof_otf2_exchange created =
        birth_exchange(records, PROF_OTF2_THREAD_CREATED, records->birth_count);
    prof_otf2_put_exchange(timeline, records->event.span, &created);
}

static void add_message(struct prof_otf2_records *records, const prof_message_record *message)
{
    struct prof_otf2_timeline *timeline = own_timeline(records, message->start_ns);
    const prof_communicator_info *info =
        described(records, PROF_KIND_COMMUNICATOR, message->communicator);
    const uint32_t own =
        prof_otf2_note_talker(timeline->system, timeline->location, prof_otf2_own_rank(info));
    const struct prof_otf2_exchange exchange =
        prof_otf2_exchange_of(timeline->communicators, info, own, message);
    if (exchange.type)
        prof_otf2_put_exchange(timeline, records->event.span, &exchange);
}

/* Where work on a device goes. */
struct lane {
    uint32_t agent;
    uint32_t queue;
    uint32_t stream;
    uint32_t track;
    const char *by_default;
};

static void put_on_device(struct prof_otf2_records *records, struct lane lane, uint64_t launch_ns)
{
    records->region.category =
        kept(records, prof_otf2_runtime_of(described(records, PROF_KIND_AGENT, lane.agent)));
    if (launch_ns)
        add_detail(records, prof_number_arg("launch_ns", launch_ns));
    struct prof_otf2_event *event = make_event(records);
    if (records->thread) {
        const OTF2_LocationRef thread =
            own_timeline(records, launch_ns ? launch_ns : event->span.start_ns)->location;
        prof_otf2_refer_to(event, definitions_of(records), "launched_by", thread);
        event->as.copy.thread = thread;
        event->as.copy.paradigm = prof_otf2_paradigm_of(records->region.category);
    }

    struct prof_otf2_track track =
        device_track(records, lane.agent, lane.by_default, OTF2_LOCATION_TYPE_ACCELERATOR_STREAM);
    const prof_stream_info *stream = described(records, PROF_KIND_STREAM, lane.stream);
    const prof_queue_info *queue = described(records, PROF_KIND_QUEUE, lane.queue);
    if (lane.stream)
        name_track(&track, lane.stream, stream ? stream->name : NULL, "Stream");
    else if (lane.queue)
        name_track(&track, lane.queue, queue ? queue->name : NULL, "Queue");
    defer(records, track, lane.track);
}

static void add_dispatch(struct prof_otf2_records *records, const prof_dispatch *dispatch)
{
    const prof_kernel_info *kernel = described(records, PROF_KIND_KERNEL, dispatch->kernel);
    records->region.symbol = kernel ? kept(records, kernel->mangled_name) : NULL;
    const struct lane lane = {dispatch->header.agent, dispatch->queue, dispatch->stream,
                              dispatch->track, "Kernels"};
    put_on_device(records, lane, dispatch->launch_ns);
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
    const struct lane lane = {agent, copy->queue, copy->stream, copy->track, "Copies"};
    put_on_device(records, lane, copy->launch_ns);
}

static void put_reading(struct prof_otf2_records *records, const prof_record *record,
                        uint32_t counter, double value, uint32_t named_track)
{
    const prof_counter_info *info = described(records, PROF_KIND_COUNTER, counter);
    const uint32_t agent = info && !record->agent ? info->header.agent : record->agent;
    const bool is_threads_own = record->thread && !counter && !agent && !named_track;
    struct prof_otf2_metric metric = {.name = records->region.name,
                                      .recorder = is_threads_own ? OTF2_RECORDER_KIND_CPU
                                                                 : OTF2_RECORDER_KIND_ABSTRACT};
    if (info) {
        metric.unit = kept(records, info->unit);
        metric.description = kept(records, info->description);
        metric.is_cumulative = info->cumulative != 0;
    }
    struct prof_otf2_event *event = &records->event;
    event->type = PROF_OTF2_VALUE;
    event->as.reading.value = value;
    event->as.reading.metric = prof_otf2_metric(definitions_of(records), &metric);
    prof_otf2_set_attributes(event, definitions_of(records), &records->details);
    if (is_threads_own) {
        prof_otf2_put_event(own_timeline(records, event->span.start_ns), event);
        return;
    }
    struct prof_otf2_track track = host_track(records, "Counters");
    if (agent)
        track = device_track(records, agent, "Counters", OTF2_LOCATION_TYPE_METRIC);
    track.type = OTF2_LOCATION_TYPE_METRIC;
    defer(records, track, named_track);
}

static void add_counter_value(struct prof_otf2_records *records, const prof_counter_value *sample)
{
    records->details.args.count = 0;
    if (sample->correlation)
        add_detail(records, prof_number_arg("correlation", sample->correlation));
    put_reading(records, &sample->header, sample->counter, sample->value, sample->track);
}

static void add_dispatch_counter(struct prof_otf2_records *records,
                                 const prof_dispatch_counter *sample)
{
    put_reading(records, &sample->header, sample->counter, sample->value, 0);
}

static struct prof_otf2_frame frame_of(struct prof_otf2_records *records,
                                       const struct prof_location *location)
{
    const uint32_t known = records->known_frames.list.count;
    struct prof_otf2_frame *frame =
        prof_keyed_obtain(&records->known_frames, (uintptr_t)location, sizeof *frame);
    if (!prof_otf2_allocated(archive_of(records), frame))
        return (struct prof_otf2_frame){0};
    if (records->known_frames.list.count > known) {
        const struct prof_otf2_region function = {.name = kept(records, location->function),
                                                  .category = kept(records, location->module),
                                                  .kind = PROF_KIND_CPU_SAMPLE};
        frame->region = prof_otf2_region(definitions_of(records), &function);
        frame->source = prof_otf2_source(definitions_of(records), kept(records, location->file),
                                         location->line);
    }
    return *frame;
}

static void add_cpu_sample(struct prof_otf2_records *records, const prof_cpu_sample *sample)
{
    struct prof_otf2_archive *archive = archive_of(records);
    prof_otf2_fail(archive, prof_stack_resolve(&records->stack, records->part, sample));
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
        prof_otf2_generator(definitions_of(records), PROF_KIND_CPU_SAMPLE, sample->period_ns);
    prof_otf2_set_attributes(event, definitions_of(records), &records->details);
    prof_otf2_put_sample(own_timeline(records, sample->time_ns), event, frames, height - 1);
}

static void add_pc_sample(struct prof_otf2_records *records, const prof_pc_sample *sample)
{
    const char *kernel =
        prof_catalog_label(&records->part->catalog, PROF_KIND_KERNEL, sample->kernel).name;
    if (!sample->name && kernel)
        records->region.name = kernel;
    struct prof_otf2_event *event = make_event(records);
    event->type = PROF_OTF2_SAMPLE;
    event->frame.source = prof_otf2_source(definitions_of(records), sample->file, sample->line);
    event->as.generator = prof_otf2_generator(definitions_of(records), PROF_KIND_PC_SAMPLE, 0);
    defer(records,
          device_track(records, sample->header.agent, "PC samples",
                       OTF2_LOCATION_TYPE_ACCELERATOR_STREAM),
          0);
}

static void add_loss(struct prof_otf2_records *records, const prof_loss *loss)
{
    struct prof_otf2_archive *archive = archive_of(records);
    const struct prof_otf2_timeline *timeline = timeline_of(records);
    const char *cause = prof_word_for(PROF_KIND_LOSS, "cause", loss->cause);
    /* Damage may have no time. */
    const uint64_t ns = prof_greater(loss->time_ns, archive->job->origin_ns);
    prof_otf2_mark(archive, prof_loss_leaves_gap(loss) ? PROF_OTF2_LOST : PROF_OTF2_FLAWED,
                   (struct prof_period){ns, ns},
                   timeline->is_open ? timeline->location : OTF2_UNDEFINED_LOCATION,
                   prof_otf2_format_text(archive, "%s: %" PRIu64 " in process %" PRIu32 "%s%s",
                                         cause ? cause : "unknown", loss->count,
                                         records->part->info.pid, loss->detail ? ": " : "",
                                         loss->detail ? loss->detail : ""));
}

/* Each further kind gets a track of its own. */
static void add_other(struct prof_otf2_records *records, const prof_record *record)
{
    records->region.category = kept(records, prof_kind_schema(record->kind)->name);
    /* All those of a trial share its time. */
    if (record->kind == PROF_KIND_CAUSAL_PRESENCE) {
        add_detail(records, prof_number_arg("end_ns", records->event.span.end_ns));
        records->event.span.end_ns = records->event.span.start_ns;
    }
    make_event(records);
    defer(records, host_track(records, records->region.category), 0);
}

static void add_by_kind(struct prof_otf2_records *records, const void *record)
{
    switch (((const prof_record *)record)->kind) {
    case PROF_KIND_REGION:
        add_region(records, record);
        break;
    case PROF_KIND_MARK:
        add_mark(records, record);
        break;
    case PROF_KIND_RANGE:
        add_range(records, record);
        break;
    case PROF_KIND_API_CALL:
        add_api_call(records, record);
        break;
    case PROF_KIND_ALLOCATION:
        add_allocation(records, record);
        break;
    case PROF_KIND_THREAD_CREATE:
        add_thread_create(records, record);
        break;
    case PROF_KIND_MESSAGE:
        add_message(records, record);
        break;
    case PROF_KIND_DISPATCH:
        add_dispatch(records, record);
        break;
    case PROF_KIND_COPY:
        add_copy(records, record);
        break;
    case PROF_KIND_COUNTER_VALUE:
        add_counter_value(records, record);
        break;
    case PROF_KIND_DISPATCH_COUNTER:
        add_dispatch_counter(records, record);
        break;
    case PROF_KIND_CPU_SAMPLE:
        add_cpu_sample(records, record);
        break;
    case PROF_KIND_PC_SAMPLE:
        add_pc_sample(records, record);
        break;
    case PROF_KIND_LOSS:
        add_loss(records, record);
        break;
    default:
        add_other(records, record);
    }
}

void prof_otf2_add_record(struct prof_otf2_records *records, const struct prof_export_part *part,
                          const prof_record *record)
{
    if (!records->part || records->thread != record->thread) {
        end_thread(records);
        records->part = part;
        records->thread = record->thread;
        records->process =
            prof_otf2_process(timeline_of(records)->system, part,
                              prof_catalog_thread(&part->catalog, record->thread).process);
    }
    prof_otf2_fail(archive_of(records), prof_details_of(&records->details, part, record));
    records->region = (struct prof_otf2_region){.name = prof_name_of(record, &part->catalog),
                                                .kind = record->kind};
    struct prof_otf2_event *event = &records->event;
    event->span = prof_span_of(record);
    event->type = PROF_OTF2_SPAN;
    event->depth = PROF_OTF2_CALL_DEPTH;
    event->frame.source = OTF2_UNDEFINED_SOURCE_CODE_LOCATION;
    add_by_kind(records, record);
}

void prof_otf2_end_part(struct prof_otf2_records *records)
{
    end_thread(records);
    prof_otf2_write_tracks(records->tracks);
    records->part = NULL;
    prof_map_free(&records->births);
    prof_details_free(&records->details);
    prof_stack_free(&records->stack);
    prof_list_free(&records->frames);
    prof_keyed_free(&records->known_frames);
}
