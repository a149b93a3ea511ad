/* How each kind of record is drawn. */
#include "export/timeline/canvas.h"

#include "analysis/profile/totals.h"
#include "export/details.h"
#include "export/fields.h"
#include "export/printing.h"
#include "export/timeline/arrows.h"
#include "export/timeline/tracks.h"
#include "export/words.h"

#include <errno.h>
#include <prof/gpu.h>

struct drawing {
    const struct prof_canvas *canvas;
    void *user;
    const struct prof_export_part *part;
    struct prof_tracks tracks;
    struct prof_arrows arrows;
    uint64_t launch_count;
    struct prof_details details;
    struct prof_stack stack;
    struct prof_packer names;
    struct prof_strings metadata_keys;
    struct prof_bytes key;
    struct prof_bytes value;
};

typedef int drawer(struct drawing *drawing, const prof_record *record);

static const char *text_field(const prof_record *record, const char *name)
{
    const prof_field *field = prof_field_named(prof_kind_schema(record->kind), name);
    return field ? prof_text_in(record, field) : NULL;
}

static int add_details(struct drawing *drawing, const prof_record *record, struct prof_shape *shape)
{
    int err = prof_details_of(&drawing->details, drawing->part, record);
    shape->args = drawing->details.args.items;
    shape->arg_count = drawing->details.args.count;
    return err;
}

/* Under the name that reports give it, unless `name` is another. */
static int shape_of(struct drawing *drawing, const prof_record *record, const char *name,
                    struct prof_shape *shape)
{
    const char *kind = prof_kind_schema(record->kind)->name;
    struct prof_observation seen;
    prof_observe(record, &drawing->part->catalog, &seen);
    if (!name)
        name = seen.name ? seen.name : text_field(record, "name");
    *shape = (struct prof_shape){
        .span = seen.span, .name = name ? name : kind, .category = seen.category};
    if (!shape->category && record->kind != PROF_KIND_MARK && record->kind != PROF_KIND_RANGE)
        shape->category = kind;
    if (prof_packer_keep(&drawing->names, &shape->name) ||
        prof_packer_keep(&drawing->names, &shape->category))
        return -ENOMEM;
    return add_details(drawing, record, shape);
}

static int find_row(struct drawing *drawing, const prof_record *record, struct prof_row_key key,
                    struct prof_row **row)
{
    const struct prof_export_part *part = drawing->part;
    const prof_record *described = prof_described(&part->descriptions, key.kind, key.id);
    if (described) {
        const prof_field *process = prof_field_named(prof_kind_schema(key.kind), "process");
        key.process = (uint32_t)prof_integer_in(described, process);
        key.agent = described->agent ? described->agent : key.agent;
    }
    if (!key.process)
        key.process = prof_process_id_of(part, record->thread);
    return prof_tracks_row(&drawing->tracks, part, key, NULL, row);
}

static int row_of_thread_or_track(struct drawing *drawing, const prof_record *record,
                                  uint32_t track, struct prof_row **row)
{
    if (track)
        return find_row(drawing, record, (struct prof_row_key){PROF_KIND_TRACK, .id = track}, row);
    return prof_tracks_thread(&drawing->tracks, drawing->part, record->thread, row);
}

static int draw_instant(struct drawing *drawing, const prof_record *record, uint32_t track,
                        const struct prof_shape *shape)
{
    struct prof_row *row = NULL;
    int err = row_of_thread_or_track(drawing, record, track, &row);
    return err ? err : drawing->canvas->instant(drawing->user, &row->track, shape);
}

static int draw_region(struct drawing *drawing, const prof_record *record)
{
    const prof_region *region = (const prof_region *)record;
    struct prof_shape shape = {
        .span = {region->start_ns, region->end_ns},
        .name = region->name,
        .category = region->category,
        .file = region->file,
        .line = region->line,
    };
    int err = 0;
    if (!shape.name)
        err = prof_strings_keep(drawing->names.strings, PROF_UNNAMED, &shape.name);
    if (!err && (region->arg_count | region->correlation | record->flags))
        err = add_details(drawing, record, &shape);
    struct prof_row *row = NULL;
    if (!err)
        err = row_of_thread_or_track(drawing, record, region->track, &row);
    return err ? err : prof_tracks_draw(&drawing->tracks, row, &shape, region->depth, true);
}

static int draw_mark(struct drawing *drawing, const prof_record *record)
{
    const prof_mark_record *mark = (const prof_mark_record *)record;
    struct prof_shape shape;
    int err = shape_of(drawing, record, NULL, &shape);
    shape.file = mark->file;
    shape.line = mark->line;
    return err ? err : draw_instant(drawing, record, mark->track, &shape);
}

/* On a row for its kind. This suits any event. */
static int draw_apart(struct drawing *drawing, const prof_record *record)
{
    struct prof_row_key key = {record->kind, .agent = record->agent};
    if (record->kind == PROF_KIND_RANGE) {
        const uint32_t track = ((const prof_range_record *)record)->track;
        key.id = record->thread;
        if (track)
            key = (struct prof_row_key){PROF_KIND_TRACK, .id = track};
    }
    struct prof_shape shape;
    struct prof_row *row = NULL;
    int err = shape_of(drawing, record, NULL, &shape);
    if (!err)
        err = find_row(drawing, record, key, &row);
    return err ? err : prof_tracks_draw(&drawing->tracks, row, &shape, PROF_NO_DEPTH, false);
}

static int draw_call(struct drawing *drawing, const prof_record *record)
{
    if (!record->thread)
        return draw_apart(drawing, record);
    struct prof_shape shape;
    struct prof_row *row = NULL;
    int err = shape_of(drawing, record, NULL, &shape);
    if (!err)
        err = row_of_thread_or_track(drawing, record, 0, &row);
    return err ? err : prof_tracks_draw(&drawing->tracks, row, &shape, PROF_NO_DEPTH, true);
}

static int draw_pc_sample(struct drawing *drawing, const prof_record *record)
{
    const char *reason = ((const prof_pc_sample *)record)->stall_reason;
    struct prof_shape shape;
    struct prof_row *row = NULL;
    int err = shape_of(drawing, record, reason ? reason : "sample", &shape);
    if (!err)
        err = find_row(drawing, record, (struct prof_row_key){record->kind, .agent = record->agent},
                       &row);
    return err ? err : drawing->canvas->instant(drawing->user, &row->track, &shape);
}

/* Where GPU work ran, and when it was launched. */
struct gpu_place {
    uint32_t track;
    uint32_t stream;
    uint32_t queue;
    uint64_t launch_ns;
};

static int draw_launch(struct drawing *drawing, const prof_record *record, uint64_t launch_ns,
                       struct prof_shape *work)
{
    /* A device's clock may be a little behind, and an arrow cannot point back. */
    launch_ns = prof_lesser(launch_ns, work->span.start_ns);
    work->arrow = drawing->arrows.count + ++drawing->launch_count;
    work->arrow_arrives = true;
    /* Both ends of an arrow have one category. */
    struct prof_shape shape = {
        {launch_ns, launch_ns}, "launch", work->category, .arrow = work->arrow};
    if (prof_packer_keep(&drawing->names, &shape.name))
        return -ENOMEM;
    return draw_instant(drawing, record, 0, &shape);
}

static int draw_gpu_work(struct drawing *drawing, const prof_record *record, struct gpu_place place)
{
    struct prof_row_key key = {record->kind, .agent = record->agent};
    if (place.track)
        key = (struct prof_row_key){PROF_KIND_TRACK, .id = place.track};
    else if (place.stream)
        key = (struct prof_row_key){PROF_KIND_STREAM, place.stream, .agent = record->agent};
    else if (place.queue)
        key = (struct prof_row_key){PROF_KIND_QUEUE, place.queue, .agent = record->agent};

    struct prof_shape shape;
    int err = shape_of(drawing, record, NULL, &shape);
    if (!err && record->thread && place.launch_ns &&
        place.launch_ns >= drawing->part->job->window.start_ns)
        err = draw_launch(drawing, record, place.launch_ns, &shape);
    struct prof_row *row = NULL;
    if (!err)
        err = find_row(drawing, record, key, &row);
    return err ? err : prof_tracks_draw(&drawing->tracks, row, &shape, PROF_NO_DEPTH, false);
}

static int draw_dispatch(struct drawing *drawing, const prof_record *record)
{
    const prof_dispatch *work = (const prof_dispatch *)record;
    return draw_gpu_work(
        drawing, record,
        (struct gpu_place){work->track, work->stream, work->queue, work->launch_ns});
}

static int draw_copy(struct drawing *drawing, const prof_record *record)
{
    const prof_copy *work = (const prof_copy *)record;
    return draw_gpu_work(
        drawing, record,
        (struct gpu_place){work->track, work->stream, work->queue, work->launch_ns});
}

static int draw_counter(struct drawing *drawing, const prof_record *record)
{
    const struct prof_export_part *part = drawing->part;
    struct prof_observation seen;
    prof_observe(record, &part->catalog, &seen);
    struct prof_row_key key = {
        .kind = PROF_KIND_COUNTER,
        .process = prof_process_id_of(part, record->thread),
        .agent = record->agent,
        .name = seen.name ? seen.name : PROF_UNNAMED,
    };
    if (record->kind == PROF_KIND_COUNTER_VALUE) {
        const prof_counter_value *value = (const prof_counter_value *)record;
        key.id = value->track;
        if (!key.agent)
            key.agent = prof_catalog_label(&part->catalog, PROF_KIND_COUNTER, value->counter).agent;
    }
    struct prof_row *row = NULL;
    int err = prof_tracks_row(&drawing->tracks, part, key, seen.unit, &row);
    return err ? err
               : drawing->canvas->counter(drawing->user, &row->track, row->name, seen.span.start_ns,
                                          seen.value);
}

static int draw_cpu_sample(struct drawing *drawing, const prof_record *record)
{
    const prof_cpu_sample *sample = (const prof_cpu_sample *)record;
    struct prof_row *row = NULL;
    int err = prof_stack_resolve(&drawing->stack, drawing->part, sample);
    if (!err)
        err = row_of_thread_or_track(drawing, record, 0, &row);
    return err ? err : drawing->canvas->sample(drawing->user, &row->track, sample, &drawing->stack);
}

/* The call is a region of its own, so this marks only the moment. */
static int draw_message(struct drawing *drawing, const prof_record *record)
{
    const prof_message_record *message = (const prof_message_record *)record;
    const char *operation = prof_word_for(record->kind, "operation", message->operation);
    struct prof_shape shape;
    int err = shape_of(drawing, record, operation ? operation : "message", &shape);
    shape.span.start_ns = shape.span.end_ns = prof_moment_of(message);
    shape.arrow_arrives = message->operation == PROF_MESSAGE_RECEIVE;
    if (!err)
        err = prof_arrows_take(&drawing->arrows, drawing->part->index, message, &shape.arrow);
    return err ? err : draw_instant(drawing, record, 0, &shape);
}

static int draw_loss(struct drawing *drawing, const prof_record *record)
{
    const prof_loss *loss = (const prof_loss *)record;
    struct prof_shape shape;
    struct prof_row *row = NULL;
    int err = shape_of(drawing, record, PROF_LOSS_IS_DROP(loss->cause) ? "events dropped" : "loss",
                       &shape);
    /* That of a part that cannot be read has no time. */
    shape.span.start_ns = shape.span.end_ns =
        prof_greater(loss->time_ns, drawing->part->job->origin_ns);
    if (!err && record->thread)
        return draw_instant(drawing, record, 0, &shape);
    if (!err)
        err = find_row(drawing, record, (struct prof_row_key){.kind = PROF_KIND_LOSS}, &row);
    return err ? err : drawing->canvas->instant(drawing->user, &row->track, &shape);
}

static int draw_process(struct drawing *drawing, const prof_record *record)
{
    const struct prof_row_key key = {PROF_KIND_PROCESS,
                                     .process = ((const prof_process_info *)record)->id};
    struct prof_row *row = NULL;
    return prof_tracks_row(&drawing->tracks, drawing->part, key, NULL, &row);
}

/* Where parts disagree, the first one's value stands. */
static int put_metadata(struct drawing *drawing, const char *key, const char *value)
{
    uint32_t number = 0;
    if (!key || prof_strings_find(&drawing->metadata_keys, key))
        return 0;
    if (drawing->key.failed || drawing->value.failed ||
        prof_strings_number(&drawing->metadata_keys, key, &number))
        return -ENOMEM;
    return drawing->canvas->metadata(drawing->user, key, value ? value : "");
}

static int draw_metadata(struct drawing *drawing, const prof_record *record)
{
    const prof_metadata_info *metadata = (const prof_metadata_info *)record;
    return put_metadata(drawing, metadata->key, metadata->value);
}

static int draw_source(struct drawing *drawing, const prof_record *record)
{
    const prof_source_info *source = (const prof_source_info *)record;
    const char *state = prof_word_for(record->kind, "state", source->state);
    prof_bytes_clear(&drawing->key);
    prof_bytes_clear(&drawing->value);
    prof_append_format(&drawing->key, "prof.source.%s", source->name ? source->name : PROF_UNNAMED);
    prof_append(&drawing->value, state ? state : "unknown");
    if (source->reason)
        prof_append_format(&drawing->value, ": %s", source->reason);
    return put_metadata(drawing, prof_bytes_as_text(&drawing->key),
                        prof_bytes_as_text(&drawing->value));
}

static int draw_agent(struct drawing *drawing, const prof_record *record)
{
    const prof_agent_info *agent = (const prof_agent_info *)record;
    prof_bytes_clear(&drawing->key);
    prof_append(&drawing->key, "prof.agent.");
    prof_append_agent(&drawing->key, drawing->part, agent->id);
    return put_metadata(drawing, prof_bytes_as_text(&drawing->key), agent->name);
}

static drawer *const drawers[] = {
    [PROF_KIND_REGION] = draw_region,
    [PROF_KIND_MARK] = draw_mark,
    [PROF_KIND_COUNTER_VALUE] = draw_counter,
    [PROF_KIND_DISPATCH] = draw_dispatch,
    [PROF_KIND_COPY] = draw_copy,
    [PROF_KIND_ALLOCATION] = draw_call,
    [PROF_KIND_API_CALL] = draw_call,
    [PROF_KIND_PC_SAMPLE] = draw_pc_sample,
    [PROF_KIND_DISPATCH_COUNTER] = draw_counter,
    [PROF_KIND_CPU_SAMPLE] = draw_cpu_sample,
    [PROF_KIND_THREAD_CREATE] = draw_call,
    [PROF_KIND_MESSAGE] = draw_message,
    [PROF_KIND_LOSS] = draw_loss,
    [PROF_KIND_PROCESS] = draw_process,
    [PROF_KIND_AGENT] = draw_agent,
    [PROF_KIND_METADATA] = draw_metadata,
    [PROF_KIND_SOURCE] = draw_source,
};

static int draw(const struct prof_export_part *part, const prof_record *record, void *user)
{
    struct drawing *drawing = user;
    drawing->part = part;
    if (record->kind < sizeof drawers / sizeof *drawers && drawers[record->kind])
        return drawers[record->kind](drawing, record);
    return record->kind < PROF_KIND_SUMMARY ? draw_apart(drawing, record) : 0;
}

static int end_part(const struct prof_export_part *part, void *user)
{
    (void)part;
    return prof_tracks_end_part(&((struct drawing *)user)->tracks);
}

int prof_canvas_draw(struct prof_export_job *job, const struct prof_canvas *canvas, void *user)
{
    static const struct prof_export_visitor visitor = {
        .kinds = ~PROF_KIND_BIT(PROF_KIND_SUMMARY),
        .order = PROF_EXPORT_BY_TIME,
        .record = draw,
        .end_part = end_part,
    };
    struct drawing drawing = {
        .canvas = canvas,
        .user = user,
        .tracks = {.canvas = canvas, .user = user},
        .names.strings = &job->strings,
    };
    int err = prof_arrows_find(&drawing.arrows, job);
    if (!err)
        err = prof_export_scan(job, &visitor, &drawing);
    prof_tracks_free(&drawing.tracks);
    prof_arrows_free(&drawing.arrows);
    prof_details_free(&drawing.details);
    prof_stack_free(&drawing.stack);
    prof_strings_free(&drawing.metadata_keys);
    prof_bytes_free(&drawing.key);
    prof_bytes_free(&drawing.value);
    return err;
}
