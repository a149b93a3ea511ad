/* How each shape of record is drawn. */
#include "export/timeline/track_events.h"

#include "analysis/profile/totals.h"
#include "base/printing.h"
#include "export/details.h"
#include "export/timeline/tracks.h"

#include <errno.h>
#include <inttypes.h>
#include <prof/gpu.h>
#include <stdio.h>

struct drawing {
    struct prof_export_job *job;
    const struct prof_track_writer *writer;
    void *user;
    struct prof_scan *part;
    struct prof_tracks tracks;
    uint64_t launch_count;
    struct prof_details details;
    struct prof_stack stack;
    struct prof_strings metadata_keys;
};

static struct prof_period since_origin(const struct drawing *drawing, struct prof_period span)
{
    const struct prof_run *run = drawing->part->run;
    return (struct prof_period){prof_export_time(run, span.start_ns),
                                prof_export_time(run, span.end_ns)};
}

static int add_details(struct drawing *drawing, const prof_record *record, struct prof_slice *slice)
{
    prof_details_of(&drawing->details, drawing->part, record);
    slice->args = drawing->details.args.items;
    slice->arg_count = drawing->details.args.count;
    return drawing->details.err;
}

static int slice_of(struct drawing *drawing, const struct prof_view *event,
                    struct prof_slice *slice)
{
    const struct prof_kind_row *kind = event->kind;
    const char *name = kind->caption ? kind->caption(event->record) : event->name;
    *slice = (struct prof_slice){.span = since_origin(drawing, event->span),
                                 .name = name ? name : kind->schema.name,
                                 .category = event->category};
    if (kind->is_annotation) {
        slice->file = event->file;
        slice->line = event->line;
    } else if (!slice->category) {
        slice->category = kind->schema.name;
    }
    struct prof_catalog *catalog = &drawing->part->catalog;
    if (prof_catalog_keep(catalog, &slice->name) || prof_catalog_keep(catalog, &slice->category))
        return -ENOMEM;
    return add_details(drawing, event->record, slice);
}

static int find_row(struct drawing *drawing, const prof_record *record, struct prof_row_key key,
                    struct prof_row **row)
{
    struct prof_scan *part = drawing->part;
    if (key.kind == PROF_KIND_THREAD)
        return prof_tracks_thread(&drawing->tracks, part, key.id, row);
    const prof_record *lane = prof_catalog_find(&part->catalog, key.kind, key.id);
    if (lane) {
        const prof_field *process = prof_schema_field(prof_local_kind_schema(key.kind), "process");
        key.process = (uint32_t)prof_field_integer(lane, process);
        key.agent = lane->agent ? lane->agent : key.agent;
    }
    if (!key.process)
        key.process = prof_process_id_of(part, record->thread);
    return prof_tracks_row(&drawing->tracks, part, key, NULL, row);
}

/* What has no lane of its own, or could not nest on its thread, gets a row for its kind. */
static struct prof_row_key row_key_of(const struct prof_view *event)
{
    const prof_record *record = event->record;
    const enum prof_shape shape = event->kind->shape;
    if (event->lane_kind == PROF_KIND_TRACK)
        return (struct prof_row_key){PROF_KIND_TRACK, .id = event->lane};
    if (shape == PROF_SHAPE_RANGE)
        return (struct prof_row_key){record->kind, record->thread, .agent = record->agent};
    const bool lacks_thread =
        !record->thread && (shape == PROF_SHAPE_CALL || record->kind == PROF_KIND_LOSS);
    if (event->lane_kind == PROF_KIND_AGENT || shape == PROF_SHAPE_PERIOD || lacks_thread)
        return (struct prof_row_key){record->kind, .agent = record->agent};
    return (struct prof_row_key){event->lane_kind, event->lane, .agent = record->agent};
}

static int draw_instant(struct drawing *drawing, const prof_record *record, struct prof_row_key key,
                        const struct prof_slice *slice)
{
    struct prof_row *row = NULL;
    int err = find_row(drawing, record, key, &row);
    return err ? err : drawing->writer->instant(drawing->user, &row->track, slice);
}

/* Nearly all events are regions, so they do without a view. */
static int draw_region(struct drawing *drawing, const prof_region *region)
{
    const prof_record *record = &region->header;
    struct prof_slice slice = {
        .span = since_origin(drawing, (struct prof_period){region->start_ns, region->end_ns}),
        .name = region->name,
        .category = region->category,
        .file = region->file,
        .line = region->line,
    };
    int err = 0;
    if (!slice.name)
        err = prof_strings_keep(&drawing->part->run->strings, PROF_UNNAMED, &slice.name);
    if (!err && (region->arg_count | region->correlation | record->flags))
        err = add_details(drawing, record, &slice);
    const struct prof_row_key key = {region->track ? PROF_KIND_TRACK : PROF_KIND_THREAD,
                                     .id = region->track ? region->track : record->thread};
    struct prof_row *row = NULL;
    if (!err)
        err = find_row(drawing, record, key, &row);
    return err ? err : prof_tracks_draw(&drawing->tracks, row, &slice, region->depth, true);
}

static int draw_launch(struct drawing *drawing, const struct prof_view *event,
                       struct prof_slice *work)
{
    const struct prof_run *run = drawing->part->run;
    const uint32_t thread = event->record->thread;
    if (!thread || !event->launch_ns || event->launch_ns < prof_run_window(run).start_ns)
        return 0;
    /* A device's clock may be a little behind, and an arrow cannot point back. */
    const uint64_t ns = prof_lesser(prof_export_time(run, event->launch_ns), work->span.start_ns);
    /* Messages have the numbers below. */
    work->arrow = UINT32_MAX + ++drawing->launch_count;
    work->arrow_arrives = true;
    /* Both ends of an arrow have one category. */
    struct prof_slice launch = {{ns, ns}, "launch", work->category, .arrow = work->arrow};
    if (prof_catalog_keep(&drawing->part->catalog, &launch.name))
        return -ENOMEM;
    return draw_instant(drawing, event->record,
                        (struct prof_row_key){PROF_KIND_THREAD, .id = thread}, &launch);
}

static int draw_span(struct drawing *drawing, const struct prof_view *event,
                     struct prof_slice *slice)
{
    const struct prof_row_key key = row_key_of(event);
    struct prof_row *row = NULL;
    int err = draw_launch(drawing, event, slice);
    if (!err)
        err = find_row(drawing, event->record, key, &row);
    return err ? err
               : prof_tracks_draw(&drawing->tracks, row, slice, PROF_NO_DEPTH,
                                  key.kind == PROF_KIND_THREAD);
}

static int draw_counter(struct drawing *drawing, const struct prof_view *event)
{
    const struct prof_row_key key = {
        .kind = PROF_KIND_COUNTER,
        .id = event->lane_kind == PROF_KIND_TRACK ? event->lane : 0,
        .process = prof_process_id_of(drawing->part, event->record->thread),
        .agent = event->agent,
        .name = event->name ? event->name : PROF_UNNAMED,
    };
    struct prof_row *row = NULL;
    int err = prof_tracks_row(&drawing->tracks, drawing->part, key, event->unit, &row);
    return err ? err
               : drawing->writer->counter(drawing->user, &row->track, row->name,
                                          since_origin(drawing, event->span).start_ns,
                                          event->value);
}

static int draw_sample(struct drawing *drawing, prof_cpu_sample sample)
{
    struct prof_scan *part = drawing->part;
    struct prof_row *row = NULL;
    int err = prof_stack_resolve(&drawing->stack, part->run->symbols, part->index, &sample);
    if (!err)
        err = prof_tracks_thread(&drawing->tracks, part, sample.header.thread, &row);
    sample.time_ns = prof_export_time(part->run, sample.time_ns);
    return err ? err
               : drawing->writer->sample(drawing->user, &row->track, &sample, &drawing->stack);
}

/* The call is a region of its own, so a message marks only the moment: data leaves as the call
 * begins, and has arrived as it returns. */
static void mark_moment(struct prof_slice *slice, const prof_message_record *message)
{
    slice->arrow = prof_pair_number(message);
    slice->arrow_arrives = message->operation == PROF_MESSAGE_RECEIVE;
    if (message->phase == PROF_MESSAGE_WHOLE ? slice->arrow_arrives
                                             : message->phase != PROF_MESSAGE_POSTED)
        slice->span.start_ns = slice->span.end_ns;
    slice->span.end_ns = slice->span.start_ns;
}

static int draw_event(struct drawing *drawing, const prof_record *record)
{
    struct prof_view event;
    prof_catalog_view(&drawing->part->catalog, record, &event);
    const enum prof_shape shape = event.kind->shape;
    if (shape == PROF_SHAPE_SAMPLE)
        return draw_sample(drawing, *(const prof_cpu_sample *)record);
    if (shape == PROF_SHAPE_VALUE || shape == PROF_SHAPE_KERNEL_VALUE)
        return draw_counter(drawing, &event);

    struct prof_slice slice;
    if (slice_of(drawing, &event, &slice))
        return -ENOMEM;
    if (shape == PROF_SHAPE_MESSAGE)
        mark_moment(&slice, (const prof_message_record *)record);
    else if (event.kind->schema.fields[1].type == PROF_FIELD_TIME)
        return draw_span(drawing, &event, &slice);
    return draw_instant(drawing, record, row_key_of(&event), &slice);
}

/* Where parts disagree, the first one's value stands. */
static int put_metadata(struct drawing *drawing, const char *key, const char *value)
{
    uint32_t number = 0;
    if (!key || prof_strings_find(&drawing->metadata_keys, key))
        return 0;
    if (prof_strings_number(&drawing->metadata_keys, key, &number))
        return -ENOMEM;
    return drawing->writer->metadata(drawing->user, key, value ? value : "");
}

static int draw_source(struct drawing *drawing, const prof_record *record)
{
    const prof_source_info *source = (const prof_source_info *)record;
    const char *state = prof_word_for(record->kind, "state", source->state);
    struct prof_strings *strings = &drawing->part->run->strings;
    const char *key = NULL;
    const char *value = state ? state : "unknown";
    if (prof_strings_print(strings, &key, "prof.source.%s",
                           source->name ? source->name : PROF_UNNAMED) ||
        (source->reason && prof_strings_print(strings, &value, "%s: %s", value, source->reason)))
        return -ENOMEM;
    return put_metadata(drawing, key, value);
}

static int draw_agent(struct drawing *drawing, const prof_record *record)
{
    const prof_agent_info *agent = (const prof_agent_info *)record;
    struct prof_bytes key = {0};
    prof_append(&key, "prof.agent.");
    prof_append_agent(&key, drawing->part, agent->id);
    const char *text = prof_bytes_as_text(&key);
    const int err = key.failed ? -ENOMEM : put_metadata(drawing, text, agent->name);
    prof_bytes_free(&key);
    return err;
}

static int draw_description(struct drawing *drawing, const prof_record *record)
{
    const prof_metadata_info *metadata = (const prof_metadata_info *)record;
    struct prof_row *row = NULL;
    switch (record->kind) {
    case PROF_KIND_PROCESS:
        return prof_tracks_process(&drawing->tracks, drawing->part, prof_description_id(record),
                                   &row);
    case PROF_KIND_AGENT:
        return draw_agent(drawing, record);
    case PROF_KIND_METADATA:
        return put_metadata(drawing, metadata->key, metadata->value);
    case PROF_KIND_SOURCE:
        return draw_source(drawing, record);
    default:
        return 0;
    }
}

static int draw(struct prof_scan *part, const prof_record *record, void *user)
{
    struct drawing *drawing = user;
    drawing->part = part;
    int err;
    if (record->kind == PROF_KIND_REGION)
        err = draw_region(drawing, (const prof_region *)record);
    else if (prof_kind_is_description(record->kind))
        err = draw_description(drawing, record);
    else
        err = draw_event(drawing, record);
    return err ? err : prof_export_flush_if_full(drawing->job);
}

static int end_part(void *user)
{
    return prof_tracks_end_part(&((struct drawing *)user)->tracks);
}

int prof_write_track_events(struct prof_export_job *job, const struct prof_track_writer *writer,
                            void *user)
{
    const struct prof_records_visitor visitor = {
        .kinds = prof_kinds_in_time(),
        .order = PROF_ORDER_BY_TIME,
        .pairs_messages = true,
        .record = draw,
        .end_part = end_part,
    };
    struct drawing drawing = {
        .job = job, .writer = writer, .user = user, .tracks = {.writer = writer, .user = user}};
    int err = prof_export_scan(job, &visitor, &drawing);
    char origin[24];
    snprintf(origin, sizeof origin, "%" PRIu64, job->run->origin_ns);
    if (!err)
        err = put_metadata(&drawing, "prof.origin_ns", origin);
    prof_tracks_free(&drawing.tracks);
    prof_details_free(&drawing.details);
    prof_stack_free(&drawing.stack);
    prof_strings_free(&drawing.metadata_keys);
    return err;
}
