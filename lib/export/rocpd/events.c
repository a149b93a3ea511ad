#include "export/rocpd/events.h"

#include "base/json.h"
#include "base/text.h"

#include <errno.h>
#include <prof/gpu.h>
#include <prof/message.h>

/* A runtime's id that is higher goes without its link, so that stack ids cannot overflow. */
#define HIGHEST_LINKED_ID (UINT64_C(1) << 40)

#define WHERE_AND_WHEN(event)                                                                      \
    PROF_INTEGER_CELL(nid, (event)->place.nid), PROF_INTEGER_CELL(pid, (event)->place.pid),        \
        PROF_INTEGER_CELL(tid, (event)->place.tid), PROF_TIME_CELL(start, (event)->span.start_ns), \
        PROF_TIME_CELL(end, (event)->span.end_ns)

struct call {
    uint64_t end_ns;
    uint64_t stack_id;
    uint32_t depth;
};

/* What goes into rocpd_event and rocpd_arg. */
struct event {
    struct prof_rocpd_place place;
    struct prof_period span;
    const char *name; /* has one address */
    const char *category;
    const char *message;
    const char *file;
    uint32_t line;
    uint32_t agent; /* of a counter, which has a track for each */
    const char *call_stack;
    uint64_t runtime_id; /* what an API call shares with the work that it launched */
    uint64_t correlation;
    uint64_t stack_id;
    uint64_t parent_stack_id;
};

/* A counter of a dispatch, or with just `event_row` the dispatch. */
struct reading {
    uint64_t event_row;
    uint64_t counter_row;
    double value;
    uint64_t time_ns;
    struct prof_rocpd_place place;
    const char *name;
};

/* For a kind whose fields have columns. */
static void drop_details(struct prof_rocpd_events *events, const prof_record *record)
{
    events->details.args.count = 0;
    if (record->flags & PROF_RECORD_OPEN)
        prof_details_add(&events->details, prof_number_arg("open", 1));
}

static const char *object_of(const struct prof_rocpd_events *events, struct prof_bytes *json,
                             const prof_arg *members, size_t count)
{
    prof_bytes_clear(json);
    prof_json_args(&(struct prof_json){.out = json}, NULL, members, count);
    return prof_rocpd_text(events->database, json);
}

static void append_capitals(struct prof_bytes *bytes, const char *text)
{
    for (; *text; text++) {
        char c = (char)(*text >= 'a' && *text <= 'z' ? *text - 'a' + 'A' : *text);
        bool is_safe = (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
        prof_bytes_put(bytes, is_safe ? &c : "_", 1);
    }
}

/* AMD's tools make the name of a view out of this, so it holds nothing that SQL would read. */
static const char *own_category(struct prof_rocpd_events *events, const char *stem,
                                const char *suffix)
{
    prof_bytes_clear(&events->category);
    append_capitals(&events->category, stem);
    append_capitals(&events->category, suffix);
    return prof_rocpd_text(events->database, &events->category);
}

static void add_arg(struct prof_rocpd_events *events, uint64_t event_row, uint64_t position,
                    const prof_arg *arg)
{
    const char *type = "string";
    prof_bytes_clear(&events->value);
    if (arg->type == PROF_ARG_INT) {
        type = "int64_t";
        prof_append_signed(&events->value, arg->value.i);
    } else if (arg->type == PROF_ARG_UINT) {
        type = "uint64_t";
        prof_append_unsigned(&events->value, arg->value.u);
    } else if (arg->type == PROF_ARG_DOUBLE) {
        type = "double";
        prof_append_double(&events->value, arg->value.d);
    }
    const char *value = arg->type == PROF_ARG_STRING
                            ? arg->value.s
                            : prof_rocpd_text(events->database, &events->value);
    PROF_ROCPD_INSERT(events->database, ARG, PROF_INTEGER_CELL(event_id, event_row),
                      PROF_INTEGER_CELL(position, position), PROF_JSON_CELL(type, type),
                      PROF_TEXT_CELL(name, arg->key ? arg->key : ""), PROF_TEXT_CELL(value, value));
}

/* Sets the stack id, which is odd where it comes from a runtime's id, and else even. */
static uint64_t add_event(struct prof_rocpd_events *events, struct event *event)
{
    const bool is_linked = event->runtime_id && event->runtime_id <= HIGHEST_LINKED_ID;
    event->stack_id =
        events->stack_id_base + (is_linked ? 2 * event->runtime_id - 1 : 2 * ++events->count);
    events->highest_stack_id = prof_greater(events->highest_stack_id, event->stack_id);

    /* Readers refuse any extdata that has no message. */
    const prof_arg message = prof_text_arg("message", event->message);
    const prof_arg source[] = {prof_text_arg("file", event->file),
                               prof_number_arg("line", event->line)};
    const char *extdata = event->message ? object_of(events, &events->message, &message, 1) : NULL;
    const char *line_info = event->file ? object_of(events, &events->line_info, source, 2) : NULL;
    const uint64_t category = prof_rocpd_string(events->database, event->category);
    const uint64_t row =
        PROF_ROCPD_INSERT(events->database, EVENT, PROF_INTEGER_CELL(category_id, category),
                          PROF_INTEGER_CELL(stack_id, event->stack_id),
                          PROF_INTEGER_CELL(parent_stack_id, event->parent_stack_id),
                          PROF_INTEGER_CELL(correlation_id, event->correlation),
                          PROF_JSON_CELL(call_stack, event->call_stack),
                          PROF_JSON_CELL(line_info, line_info), PROF_JSON_CELL(extdata, extdata));
    const prof_arg *args = events->details.args.items;
    for (uint32_t i = 0; i < events->details.args.count; i++)
        add_arg(events, row, i, &args[i]);
    return row;
}

/* The innermost call around a span that is this deep. Forgets those that have ended. */
static uint64_t parent_of(struct prof_rocpd_events *events, struct prof_period span, uint32_t depth)
{
    const struct call *calls = events->calls.items;
    for (; events->calls.count; events->calls.count--) {
        const struct call *top = &calls[events->calls.count - 1];
        if (top->end_ns > span.start_ns || (top->end_ns == span.end_ns && top->depth < depth))
            return top->stack_id;
    }
    return 0;
}

static uint64_t call_at(struct prof_rocpd_events *events, uint64_t ns)
{
    return parent_of(events, (struct prof_period){ns, ns}, UINT32_MAX);
}

static void add_region_row(struct prof_rocpd_events *events, struct event *event)
{
    const uint64_t row = add_event(events, event);
    const uint64_t name = prof_rocpd_string(events->database, event->name);
    PROF_ROCPD_INSERT(events->database, REGION, WHERE_AND_WHEN(event),
                      PROF_INTEGER_CELL(name_id, name), PROF_INTEGER_CELL(event_id, row));
}

static void add_call(struct prof_rocpd_events *events, struct event *event, uint32_t depth)
{
    event->parent_stack_id = parent_of(events, event->span, depth);
    add_region_row(events, event);
    const struct call call = {event->span.end_ns, event->stack_id, depth};
    if (!prof_list_push(&events->calls, &call, sizeof call))
        prof_rocpd_fail(events->database, -ENOMEM);
}

static uint64_t add_sample_row(struct prof_rocpd_events *events, struct event *event)
{
    const uint64_t row = add_event(events, event);
    const uint64_t track = prof_rocpd_track(events->rows, event->place, event->name, event->agent);
    PROF_ROCPD_INSERT(events->database, SAMPLE, PROF_INTEGER_CELL(track_id, track),
                      PROF_TIME_CELL(timestamp, event->span.start_ns),
                      PROF_INTEGER_CELL(event_id, row));
    return row;
}

static uint64_t add_instant(struct prof_rocpd_events *events, struct event *event)
{
    event->parent_stack_id = call_at(events, event->span.start_ns);
    if (event->span.end_ns > event->span.start_ns)
        prof_details_add_time(&events->details, "end_ns", event->span.end_ns);
    return add_sample_row(events, event);
}

static void name_track(struct prof_rocpd_events *events, const struct prof_view *view)
{
    if (view->lane_kind == PROF_KIND_TRACK)
        prof_details_add(&events->details,
                         prof_text_arg("track", prof_catalog_label(&events->rows->part->catalog,
                                                                   PROF_KIND_TRACK, view->lane)));
}

/* AMD's tools know annotations by this prefix, and take their names from the message. */
static void add_annotation(struct prof_rocpd_events *events, struct event *event,
                           const struct prof_view *view)
{
    const enum prof_shape shape = view->kind->shape;
    const char *by_default = shape == PROF_SHAPE_INSTANT ? "CORE_API" : "CORE_RANGE_API";
    prof_bytes_clear(&events->category);
    prof_append(&events->category, "MARKER_");
    prof_append(&events->category, view->category ? view->category : by_default);
    event->category = prof_rocpd_text(events->database, &events->category);
    event->message = event->name;
    event->file = view->file;
    event->line = view->line;
    name_track(events, view);
    if (shape == PROF_SHAPE_INSTANT)
        add_instant(events, event);
    else if (shape == PROF_SHAPE_REGION && view->lane_kind == PROF_KIND_THREAD)
        add_call(events, event, ((const prof_region *)view->record)->depth);
    else
        add_region_row(events, event);
}

/* AMD's converters know a runtime's calls by the names of its tables of functions. */
static const char *api_category(struct prof_rocpd_events *events, const char *runtime,
                                const char *name)
{
    static const struct {
        const char *runtime;
        const char *prefix;
        const char *category;
    } tables[] = {
        {"hip", "__hip", "HIP_COMPILER_API"},
        {"hip", "", "HIP_RUNTIME_API"},
        {"hsa", "hsa_amd_", "HSA_AMD_EXT_API"},
        {"hsa", "hsa_ext_image_", "HSA_IMAGE_EXT_API"},
        {"hsa", "hsa_ext_sampler_", "HSA_IMAGE_EXT_API"},
        {"hsa", "", "HSA_CORE_API"},
    };
    /* AMD's summary names a view after what precedes the first "_". */
    if (!runtime || !strchr("abcdefghijklmnopqrstuvwxyz", runtime[0] | ('a' - 'A')))
        return "GPU_API";
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++)
        if (strcmp(runtime, tables[i].runtime) == 0 && prof_starts_with(name, tables[i].prefix))
            return tables[i].category;
    return own_category(events, runtime, "_api");
}

static void add_api_call(struct prof_rocpd_events *events, struct event *event,
                         const prof_api_call *call)
{
    event->category = api_category(events, call->category, event->name);
    /* The HSA calls within a HIP call have its id too, and work must join with one region only. */
    const uint64_t linked_id = events->stack_id_base + 2 * call->id - 1;
    const struct call *calls = events->calls.items;
    event->runtime_id = call->id;
    for (uint32_t i = 0; i < events->calls.count; i++)
        if (calls[i].stack_id == linked_id)
            event->runtime_id = 0;
    drop_details(events, &call->header);
    prof_details_add(&events->details, prof_number_arg("result", call->result));
    add_call(events, event, UINT32_MAX - 1);
}

static uint64_t add_launched(struct prof_rocpd_events *events, struct event *event, uint64_t id,
                             uint64_t launch_ns)
{
    event->runtime_id = id;
    if (launch_ns) {
        event->parent_stack_id = call_at(events, launch_ns);
        prof_details_add_time(&events->details, "launch_ns", launch_ns);
    }
    return add_event(events, event);
}

static void keep_reading(struct prof_rocpd_events *events, uint64_t dispatch,
                         struct reading reading)
{
    const struct prof_sort_key key = {dispatch, !reading.event_row, 0};
    prof_rocpd_fail(events->database,
                    prof_sorter_add(&events->readings, key, &reading, sizeof reading));
}

/* AMD's converters draw a track for each stream, or for each queue, and shorten kernels that
 * overlap on one. So work that has no `id` in a table goes by its lane there. */
static uint64_t lane_row(struct prof_rocpd_events *events, const struct event *event,
                         const struct prof_view *view, enum prof_rocpd_table table, uint32_t id)
{
    const uint32_t kind = table == PROF_ROCPD_QUEUE ? PROF_KIND_QUEUE : PROF_KIND_STREAM;
    return prof_rocpd_lane(events->rows, event->place, table, id ? kind : view->lane_kind,
                           id ? id : view->lane);
}

static void add_dispatch(struct prof_rocpd_events *events, struct event *event,
                         const struct prof_view *view)
{
    const prof_dispatch *dispatch = (const prof_dispatch *)view->record;
    struct prof_rocpd_rows *rows = events->rows;
    event->category = "KERNEL_DISPATCH";
    drop_details(events, &dispatch->header);
    const uint64_t row = add_launched(events, event, dispatch->id, dispatch->launch_ns);
    const uint64_t agent =
        prof_rocpd_agent(rows, event->place, dispatch->header.agent, PROF_AGENT_GPU);
    const uint64_t kernel = prof_rocpd_kernel(rows, event->place, dispatch->kernel, event->name);
    const uint64_t queue = lane_row(events, event, view, PROF_ROCPD_QUEUE, dispatch->queue);
    const uint64_t stream = lane_row(events, event, view, PROF_ROCPD_STREAM, dispatch->stream);
    const uint64_t region = prof_rocpd_string(rows->database, dispatch->region);
    /* AMD's views add up the counters of a GPU's kernels that have one id, from any process. */
    const uint64_t number = ++events->dispatch_count;
    const prof_arg id = prof_number_arg("id", dispatch->id);
    PROF_ROCPD_INSERT(rows->database, DISPATCH, WHERE_AND_WHEN(event),
                      PROF_INTEGER_CELL(agent_id, agent), PROF_INTEGER_CELL(kernel_id, kernel),
                      PROF_INTEGER_CELL(dispatch_id, number),
                      PROF_JSON_CELL(extdata, object_of(events, &events->message, &id, 1)),
                      PROF_INTEGER_CELL(queue_id, queue), PROF_INTEGER_CELL(stream_id, stream),
                      PROF_INTEGER_CELL(private_segment_size, dispatch->private_segment_bytes),
                      PROF_INTEGER_CELL(group_segment_size, dispatch->group_segment_bytes),
                      PROF_INTEGER_CELL(workgroup_size_x, dispatch->workgroup[0]),
                      PROF_INTEGER_CELL(workgroup_size_y, dispatch->workgroup[1]),
                      PROF_INTEGER_CELL(workgroup_size_z, dispatch->workgroup[2]),
                      PROF_INTEGER_CELL(grid_size_x, dispatch->grid[0]),
                      PROF_INTEGER_CELL(grid_size_y, dispatch->grid[1]),
                      PROF_INTEGER_CELL(grid_size_z, dispatch->grid[2]),
                      PROF_INTEGER_CELL(region_name_id, region), PROF_INTEGER_CELL(event_id, row));
    if (dispatch->id)
        keep_reading(events, dispatch->id, (struct reading){.event_row = row});
}

static uint64_t end_of_copy(struct prof_rocpd_events *events, const struct event *event,
                            const prof_copy *copy, uint32_t agent, uint32_t direction_if_host)
{
    if (!agent &&
        (copy->direction == direction_if_host || copy->direction == PROF_COPY_HOST_TO_HOST))
        return prof_rocpd_agent(events->rows, event->place, 0, PROF_AGENT_CPU);
    return prof_rocpd_agent(events->rows, event->place, agent ? agent : copy->header.agent,
                            PROF_AGENT_GPU);
}

static void add_copy(struct prof_rocpd_events *events, struct event *event,
                     const struct prof_view *view)
{
    const prof_copy *copy = (const prof_copy *)view->record;
    struct prof_rocpd_rows *rows = events->rows;
    event->category = "MEMORY_COPY";
    drop_details(events, &copy->header);
    const uint64_t row = add_launched(events, event, copy->id, copy->launch_ns);
    const char *direction = prof_word_for(PROF_KIND_COPY, "direction", copy->direction);
    const uint64_t name = prof_rocpd_string(
        rows->database, own_category(events, "memory_copy_", direction ? direction : "unknown"));
    const uint64_t source =
        end_of_copy(events, event, copy, copy->source_agent, PROF_COPY_HOST_TO_DEVICE);
    const uint64_t destination =
        end_of_copy(events, event, copy, copy->destination_agent, PROF_COPY_DEVICE_TO_HOST);
    const uint64_t queue = lane_row(events, event, view, PROF_ROCPD_QUEUE, copy->queue);
    const uint64_t stream = lane_row(events, event, view, PROF_ROCPD_STREAM, copy->stream);
    const uint64_t region = prof_rocpd_string(rows->database, copy->region);
    PROF_ROCPD_INSERT(rows->database, COPY, WHERE_AND_WHEN(event), PROF_INTEGER_CELL(name_id, name),
                      PROF_INTEGER_CELL(src_agent_id, source),
                      PROF_INTEGER_CELL(src_address, copy->source_address),
                      PROF_INTEGER_CELL(dst_agent_id, destination),
                      PROF_INTEGER_CELL(dst_address, copy->destination_address),
                      PROF_INTEGER_CELL(size, copy->bytes), PROF_INTEGER_CELL(queue_id, queue),
                      PROF_INTEGER_CELL(stream_id, stream),
                      PROF_INTEGER_CELL(region_name_id, region), PROF_INTEGER_CELL(event_id, row));
}

static void add_allocation(struct prof_rocpd_events *events, struct event *event,
                           const prof_allocation *allocation)
{
    struct prof_rocpd_rows *rows = events->rows;
    event->category = "MEMORY_ALLOCATION";
    event->parent_stack_id = call_at(events, event->span.start_ns);
    drop_details(events, &allocation->header);
    prof_details_add(&events->details, prof_text_arg("name", allocation->name));
    const uint64_t row = add_event(events, event);
    const uint64_t agent =
        prof_rocpd_agent(rows, event->place, allocation->header.agent, PROF_AGENT_CPU);
    const uint64_t queue =
        prof_rocpd_lane(rows, event->place, PROF_ROCPD_QUEUE, PROF_KIND_QUEUE, 0);
    const uint64_t stream = prof_rocpd_lane(rows, event->place, PROF_ROCPD_STREAM, PROF_KIND_STREAM,
                                            allocation->stream);
    const char *type = allocation->operation == PROF_ALLOCATION_FREE ? "FREE" : "ALLOC";
    PROF_ROCPD_INSERT(
        rows->database, ALLOCATION, WHERE_AND_WHEN(event), PROF_INTEGER_CELL(agent_id, agent),
        PROF_TEXT_CELL(type, type), PROF_TEXT_CELL(level, "REAL"),
        PROF_INTEGER_CELL(address, allocation->address), PROF_INTEGER_CELL(size, allocation->bytes),
        PROF_INTEGER_CELL(queue_id, queue), PROF_INTEGER_CELL(stream_id, stream),
        PROF_INTEGER_CELL(event_id, row));
}

static void add_value(struct prof_rocpd_events *events, uint64_t event_row, uint64_t counter_row,
                      double value)
{
    PROF_ROCPD_INSERT(events->database, PMC_EVENT, PROF_INTEGER_CELL(event_id, event_row),
                      PROF_INTEGER_CELL(pmc_id, counter_row), PROF_REAL_CELL(value, value));
}

static void add_counter(struct prof_rocpd_events *events, struct event *event,
                        const struct prof_view *view)
{
    const uint64_t counter =
        prof_rocpd_counter(events->rows, event->place, view->counter, event->name, view->agent);
    if (view->kind->shape == PROF_SHAPE_KERNEL_VALUE) {
        keep_reading(events, ((const prof_dispatch_counter *)view->record)->dispatch,
                     (struct reading){0, counter, view->value, view->span.start_ns, event->place,
                                      event->name});
        return;
    }
    event->agent = view->agent;
    drop_details(events, view->record);
    name_track(events, view);
    add_value(events, add_instant(events, event), counter, view->value);
}

static void append_frame(struct prof_json *json, const struct prof_location *location)
{
    const prof_arg members[] = {
        prof_text_arg("function", location->function), prof_text_arg("module", location->module),
        prof_text_arg("file", location->file), prof_number_arg("line", location->line)};
    prof_json_args(json, NULL, members, location->file ? 4 : 2);
}

static void add_cpu_sample(struct prof_rocpd_events *events, struct event *event,
                           const prof_cpu_sample *sample)
{
    struct prof_scan *part = events->rows->part;
    prof_rocpd_fail(events->database,
                    prof_stack_resolve(&events->stack, part->run->symbols, part->index, sample));
    if (events->database->err)
        return;
    const uint32_t height = events->stack.locations.count;
    prof_bytes_clear(&events->call_stack);
    struct prof_json json = {.out = &events->call_stack};
    prof_json_begin_array(&json, NULL);
    for (uint32_t i = height; i > 0; i--)
        append_frame(&json, prof_stack_at(&events->stack, i - 1));
    prof_json_end_array(&json);
    event->call_stack = prof_rocpd_text(events->database, &events->call_stack);

    const struct prof_location *innermost = prof_stack_at(&events->stack, height - 1);
    event->file = innermost->file;
    event->line = innermost->line;
    prof_rocpd_fail(events->database,
                    prof_strings_keep(&part->run->strings, innermost->function, &event->name));
    add_instant(events, event);
}

static void add_message(struct prof_rocpd_events *events, struct event *event,
                        const prof_message_record *message)
{
    /* Unlike its id, this is the same at both ends. */
    const prof_communicator_info *communicator = prof_catalog_find(
        &events->rows->part->catalog, PROF_KIND_COMMUNICATOR, message->communicator);
    if (communicator)
        prof_details_add(&events->details,
                         prof_number_arg("communicator_id", communicator->global_id));
    add_instant(events, event);
}

static void add_by_shape(struct prof_rocpd_events *events, struct event *event,
                         const struct prof_view *view)
{
    const void *record = view->record;
    switch (view->kind->shape) {
    case PROF_SHAPE_CALL:
        add_call(events, event, UINT32_MAX - 1);
        break;
    case PROF_SHAPE_VALUE:
    case PROF_SHAPE_KERNEL_VALUE:
        add_counter(events, event, view);
        break;
    case PROF_SHAPE_SAMPLE:
        add_cpu_sample(events, event, record);
        break;
    case PROF_SHAPE_MESSAGE:
        add_message(events, event, record);
        break;
    default:
        add_instant(events, event);
    }
}

/* These kinds have a table or a convention of their own in rocpd. */
static void add_by_kind(struct prof_rocpd_events *events, struct event *event,
                        const struct prof_view *view)
{
    const void *record = view->record;
    switch (view->record->kind) {
    case PROF_KIND_API_CALL:
        add_api_call(events, event, record);
        break;
    case PROF_KIND_DISPATCH:
        add_dispatch(events, event, view);
        break;
    case PROF_KIND_COPY:
        add_copy(events, event, view);
        break;
    case PROF_KIND_ALLOCATION:
        add_allocation(events, event, record);
        break;
    default:
        event->category = own_category(events, view->kind->schema.name, "");
        add_by_shape(events, event, view);
    }
}

void prof_rocpd_add_event(struct prof_rocpd_events *events, const prof_record *record)
{
    if (events->thread != record->thread)
        events->calls.count = 0;
    events->thread = record->thread;

    prof_details_of(&events->details, events->rows->part, record);
    struct prof_view view;
    prof_export_view(events->rows->part, record, &view);
    struct event event = {
        .place = prof_rocpd_thread(events->rows, record->thread),
        .span = view.span,
        .name = view.name,
        .correlation = view.correlation,
    };
    if (record->kind != PROF_KIND_LOSS)
        prof_rocpd_cover(events->rows, event.place, event.span);
    if (view.kind->is_annotation)
        add_annotation(events, &event, &view);
    else
        add_by_kind(events, &event, &view);
    prof_rocpd_fail(events->database, events->details.err);
}

static void add_readings(struct prof_rocpd_events *events)
{
    uint64_t dispatch = 0;
    uint64_t dispatch_row = 0;
    events->details.args.count = 0;
    struct prof_sorted item;
    int found = 0;
    while (!events->database->err && (found = prof_sorter_next(&events->readings, &item)) > 0) {
        const struct reading *reading = item.payload;
        if (reading->event_row) {
            dispatch = item.key.major;
            dispatch_row = reading->event_row;
            continue;
        }
        /* Its dispatch was dropped or filtered out, so it stands alone. */
        struct event alone = {.place = reading->place,
                              .span = {reading->time_ns, reading->time_ns},
                              .name = reading->name,
                              .category = "DISPATCH_COUNTER"};
        const bool has_dispatch = dispatch_row && item.key.major == dispatch;
        add_value(events, has_dispatch ? dispatch_row : add_sample_row(events, &alone),
                  reading->counter_row, reading->value);
    }
    prof_rocpd_fail(events->database, found < 0 ? found : 0);
}

void prof_rocpd_end_part(struct prof_rocpd_events *events)
{
    add_readings(events);
    events->calls.count = 0;
    events->count = 0;
    events->stack_id_base = events->highest_stack_id;
}

void prof_rocpd_events_free(struct prof_rocpd_events *events)
{
    prof_list_free(&events->calls);
    prof_sorter_free(&events->readings);
    prof_details_free(&events->details);
    prof_stack_free(&events->stack);
    prof_bytes_free(&events->category);
    prof_bytes_free(&events->message);
    prof_bytes_free(&events->line_info);
    prof_bytes_free(&events->call_stack);
    prof_bytes_free(&events->value);
}
