/* The Trace Event Format of chrome://tracing: a JSON object, with one event to a line. */
#include "analysis/sorter.h"
#include "base/json.h"
#include "export/timeline/track_events.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>

enum {
    /* Past this many, the known frames are forgotten, and get new ids when they come again. */
    MOST_FRAMES = 1 << 17,
    SPOOL_BUDGET = 2 << 20,
    RECENT_SITES = 1024
};

/* A node in the tree of stacks. */
struct frame {
    struct frame_key {
        uint64_t parent;
        const char *function;
        const char *module;
    } key;
    uint64_t id;
};

/* The JSON of what a slice shares with the others from the same place. */
struct site {
    const char *name;
    const char *category;
    const char *file;
    uint32_t line;
    size_t head_size; /* of its name and category; then comes its source */
    struct prof_bytes json;
};

struct chrome {
    struct prof_export_job *job;
    struct prof_bytes *out;
    bool has_event;
    struct prof_keyed_list frames;
    uint64_t frame_count;
    struct prof_sorter new_frames; /* they belong after the events */
    struct prof_sorter arrivals;
    struct prof_bytes metadata;
    struct site sites[RECENT_SITES];
};

/* Microseconds, and exact. */
static void put_time(struct prof_bytes *out, uint64_t ns)
{
    prof_append_unsigned(out, ns / 1000);
    const unsigned rest = ns % 1000;
    const char fraction[] = {'.', (char)('0' + rest / 100), (char)('0' + rest / 10 % 10),
                             (char)('0' + rest % 10)};
    prof_bytes_put(out, fraction, rest ? sizeof fraction : 0);
}

static inline void open_event(struct chrome *trace, char phase, const struct prof_track *track)
{
    struct prof_bytes *out = trace->out;
    if (trace->has_event)
        prof_append(out, ",");
    trace->has_event = true;
    prof_append(out, "\n{\"ph\":\"");
    prof_bytes_put(out, &phase, 1);
    prof_append(out, "\",\"pid\":");
    prof_append_unsigned(out, track->pid);
    prof_append(out, ",\"tid\":");
    prof_append_unsigned(out, track->tid);
}

static void put_timestamp(struct chrome *trace, uint64_t ns)
{
    prof_append(trace->out, ",\"ts\":");
    put_time(trace->out, ns);
}

static void put_text_property(struct chrome *trace, const struct prof_track *track,
                              const char *property, const char *key, const char *value)
{
    open_event(trace, 'M', track);
    prof_append_format(trace->out, ",\"name\":\"%s\",\"args\":{\"%s\":", property, key);
    prof_append_json_string(trace->out, value);
    prof_append(trace->out, "}}");
}

static int put_track(void *user, const struct prof_track *track,
                     const struct prof_track_label *label)
{
    struct chrome *trace = user;
    if (label->type == PROF_TRACK_THREAD || label->type == PROF_TRACK_ROW)
        put_text_property(trace, track, "thread_name", "name", label->name);
    if (label->type != PROF_TRACK_PROCESS)
        return 0;
    put_text_property(trace, track, "process_name", "name", label->name);
    if (label->detail && *label->detail)
        put_text_property(trace, track, "process_labels", "labels", label->detail);
    open_event(trace, 'M', track);
    prof_append_format(trace->out,
                       ",\"name\":\"process_sort_index\",\"args\":{\"sort_index\":%" PRId32 "}}",
                       label->order);
    return 0;
}

static const struct site *site_of(struct chrome *trace, const struct prof_slice *slice)
{
    uint32_t hash = prof_key_scatter((uintptr_t)slice->name + slice->line);
    struct site *site = &trace->sites[hash % RECENT_SITES];
    if (site->name == slice->name && site->category == slice->category &&
        site->file == slice->file && site->line == slice->line)
        return site;

    /* Long names would otherwise leave every slot large. */
    prof_bytes_free(&site->json);
    *site = (struct site){slice->name, slice->category, slice->file, .line = slice->line};
    struct prof_bytes *json = &site->json;
    prof_append(json, ",\"name\":");
    prof_append_json_string(json, slice->name);
    if (slice->category) {
        prof_append(json, ",\"cat\":");
        prof_append_json_string(json, slice->category);
    }
    site->head_size = json->size;
    if (slice->file) {
        prof_append(json, "\"prof.source\":\"");
        prof_append_escaped(json, slice->file, PROF_FOR_JSON);
        prof_append_format(json, ":%" PRIu32 "\"", slice->line);
    }
    return site;
}

/* Viewers bind it to the slice that encloses its time. DevTools also wants that slice's category.
 */
static void put_arrow_end(struct chrome *trace, const struct prof_track *track,
                          const struct prof_slice *slice)
{
    open_event(trace, slice->arrow_arrives ? 'f' : 's', track);
    put_timestamp(trace, slice->span.start_ns);
    prof_append(trace->out, slice->arrow_arrives ? ",\"bp\":\"e\"" : "");
    prof_append(trace->out, ",\"name\":\"flow\",\"cat\":");
    prof_append_json_string(trace->out, slice->category);
    prof_append(trace->out, ",\"id\":");
    prof_append_unsigned(trace->out, slice->arrow);
    prof_append(trace->out, "}");
}

static int put_arrivals(struct chrome *trace)
{
    struct prof_sorted item;
    int found;
    while ((found = prof_sorter_next(&trace->arrivals, &item)) > 0) {
        prof_bytes_put(trace->out, item.payload, item.size);
        int err = prof_export_flush_if_full(trace->job);
        if (err)
            return err;
    }
    return found;
}

static int put_event(struct chrome *trace, const struct prof_track *track,
                     const struct prof_slice *slice, bool is_slice)
{
    struct prof_bytes *out = trace->out;
    const struct site *site = site_of(trace, slice);
    if (site->json.failed)
        return -ENOMEM;
    open_event(trace, is_slice ? 'X' : 'I', track);
    put_timestamp(trace, slice->span.start_ns);
    if (is_slice) {
        prof_append(out, ",\"dur\":");
        /* speedscope ends a slice without duration before it has begun the one around it. */
        put_time(out, prof_greater(slice->span.end_ns - slice->span.start_ns, slice->arrow != 0));
    } else {
        prof_append(out, ",\"s\":\"t\"");
    }
    prof_bytes_put(out, site->json.data, site->head_size);
    if (slice->arrow) {
        prof_append(out, ",\"id\":");
        prof_append_unsigned(out, slice->arrow);
    }
    if (slice->arg_count || slice->file) {
        prof_append(out, ",\"args\":{");
        prof_json_members(&(struct prof_json){.out = out}, slice->args, slice->arg_count);
        if (slice->arg_count && slice->file)
            prof_append(out, ",");
        prof_bytes_put(out, site->json.data + site->head_size, site->json.size - site->head_size);
        prof_append(out, "}");
    }
    prof_append(out, "}");
    if (slice->arrow)
        put_arrow_end(trace, track, slice);
    return 0;
}

static int put_slice(void *user, const struct prof_track *track, const struct prof_slice *slice)
{
    return put_event(user, track, slice, true);
}

static int skip_end(void *user, const struct prof_track *track, uint64_t end_ns)
{
    (void)user;
    (void)track;
    (void)end_ns;
    return 0;
}

/* An arrow needs a slice. DevTools draws it from the end that comes first in the file, and a
 * message's sender may be in a later part, so arrivals wait for the last event. */
static int put_instant(void *user, const struct prof_track *track, const struct prof_slice *slice)
{
    struct chrome *trace = user;
    struct prof_bytes *out = trace->out;
    const size_t start = out->size;
    int err = put_event(trace, track, slice, slice->arrow != 0);
    if (err || out->failed || !slice->arrow || !slice->arrow_arrives)
        return err;
    const size_t size = out->size - start;
    out->size = start;
    return prof_sorter_add(&trace->arrivals, (struct prof_sort_key){0}, out->data + start, size);
}

static int put_counter(void *user, const struct prof_track *track, const char *name,
                       uint64_t time_ns, double value)
{
    struct chrome *trace = user;
    if (!isfinite(value))
        return prof_run_note(trace->job->run,
                             "counter values that are NaN or infinite are left out: JSON has "
                             "no such numbers.");
    open_event(trace, 'C', &(struct prof_track){.pid = track->pid, .tid = track->pid});
    put_timestamp(trace, time_ns);
    prof_append(trace->out, ",\"name\":");
    prof_append_json_string(trace->out, name);
    prof_append(trace->out, ",\"args\":{\"value\":");
    prof_append_double(trace->out, value);
    prof_append(trace->out, "}}");
    return 0;
}

static int find_stack(struct chrome *trace, const struct prof_stack *stack, uint64_t *id)
{
    if (trace->frames.list.count >= MOST_FRAMES)
        prof_keyed_free(&trace->frames);
    *id = 0;
    for (uint32_t i = 0; i < stack->locations.count; i++) {
        const struct prof_location *location = prof_stack_at(stack, i);
        const struct frame_key key = {*id, location->function, location->module};
        struct frame *frame = prof_keyed_match(&trace->frames, &key, sizeof key, sizeof *frame);
        if (!frame)
            return -ENOMEM;
        if (!frame->id) {
            frame->id = ++trace->frame_count;
            int err = prof_sorter_add(&trace->new_frames, (struct prof_sort_key){0}, frame,
                                      sizeof *frame);
            if (err)
                return err;
        }
        *id = frame->id;
    }
    return 0;
}

static int put_sample(void *user, const struct prof_track *track, const prof_cpu_sample *sample,
                      const struct prof_stack *stack)
{
    struct chrome *trace = user;
    uint64_t frame = 0;
    int err = find_stack(trace, stack, &frame);
    open_event(trace, 'P', track);
    put_timestamp(trace, sample->time_ns);
    prof_append(trace->out, ",\"name\":\"cpu_sample\",\"cat\":\"cpu_sample\",\"sf\":");
    prof_append_unsigned(trace->out, frame);
    prof_append(trace->out, ",\"args\":{\"period_ns\":");
    prof_append_unsigned(trace->out, sample->period_ns);
    prof_append(trace->out, "}}");
    return err;
}

static int keep_metadata(void *user, const char *key, const char *value)
{
    struct prof_bytes *metadata = &((struct chrome *)user)->metadata;
    prof_append(metadata, metadata->size ? ",\n" : "\n");
    prof_append_json_string(metadata, key);
    prof_append(metadata, ":");
    prof_append_json_string(metadata, value);
    return metadata->failed ? -ENOMEM : 0;
}

static int put_frames(struct chrome *trace)
{
    struct prof_bytes *out = trace->out;
    struct prof_sorted item;
    int found;
    while ((found = prof_sorter_next(&trace->new_frames, &item)) > 0) {
        const struct frame *frame = item.payload;
        prof_append_format(out, "%s\n\"%" PRIu64 "\":{\"name\":", frame->id > 1 ? "," : "",
                           frame->id);
        prof_append_json_string(out, frame->key.function);
        prof_append(out, ",\"category\":");
        prof_append_json_string(out, frame->key.module ? frame->key.module : "");
        if (frame->key.parent)
            prof_append_format(out, ",\"parent\":\"%" PRIu64 "\"", frame->key.parent);
        prof_append(out, "}");
        int err = prof_export_flush_if_full(trace->job);
        if (err)
            return err;
    }
    return found;
}

static int put_ending(struct chrome *trace)
{
    struct prof_bytes *out = trace->out;
    prof_append(out, "\n],\n\"displayTimeUnit\":\"ns\",\n\"stackFrames\":{");
    int err = put_frames(trace);
    prof_append(out, "},\n\"otherData\":{");
    prof_bytes_put(out, trace->metadata.data, trace->metadata.size);
    prof_append(out, "}}\n");
    return err;
}

static int write_chrome(struct prof_export_job *job)
{
    static const struct prof_track_writer writer = {
        .track = put_track,
        .begin = put_slice,
        .end = skip_end,
        .instant = put_instant,
        .counter = put_counter,
        .sample = put_sample,
        .metadata = keep_metadata,
    };
    struct chrome trace = {
        .job = job,
        .out = &job->out,
        .new_frames = {.folder = job->destination->scratch, .budget = SPOOL_BUDGET},
        .arrivals = {.folder = job->destination->scratch, .budget = SPOOL_BUDGET},
    };
    prof_append(&job->out, "{\"traceEvents\":[");
    int err = prof_write_track_events(job, &writer, &trace);
    if (!err)
        err = put_arrivals(&trace);
    if (!err)
        err = put_ending(&trace);
    prof_keyed_free(&trace.frames);
    prof_sorter_free(&trace.new_frames);
    prof_sorter_free(&trace.arrivals);
    prof_bytes_free(&trace.metadata);
    for (size_t i = 0; i < RECENT_SITES; i++)
        prof_bytes_free(&trace.sites[i].json);
    return err;
}

const struct prof_export_format prof_chrome_format = {
    .name = "chrome",
    .write = write_chrome,
};
