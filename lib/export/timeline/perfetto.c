/* Perfetto's own format: track events on one packet sequence, and each thread's samples on one
 * of their own, with names and stacks interned. */
#include "base/json.h"
#include "export/timeline/perfetto_fields.h"
#include "export/timeline/protobuf.h"
#include "export/timeline/track_events.h"

#include <errno.h>

enum {
    SEQUENCE = 1,
    LONGEST_EVENT_HEAD = 64,
    /* Past this many, what is known is forgotten, and interned anew when it comes again. */
    MOST_INTERNED = 1 << 17
};

/* Texts are known by their addresses. It has no padding. */
struct entry_key {
    uint64_t table; /* its field in InternedData, and in the upper half its sequence */
    uint64_t subject;
    uint64_t detail;
};

struct entry {
    struct entry_key key;
    uint64_t iid;
};

struct perfetto {
    struct prof_bytes *out;
    struct prof_keyed_list entries;
    uint64_t iid_count;
    uint32_t sequence;                /* of the next packet */
    struct prof_map sample_sequences; /* those that have begun */
    struct prof_bytes interned;       /* what the next packet brings */
    struct prof_bytes scratch;
};

/* Sets *iid. If it is new, gives where its message in `interned` begins, for the caller to fill and
 * close. Else gives 0. */
static size_t intern(struct perfetto *trace, struct entry_key key, uint64_t *iid)
{
    if (trace->entries.list.count >= MOST_INTERNED)
        prof_keyed_free(&trace->entries);
    key.table |= (uint64_t)trace->sequence << 32;
    uint64_t hash = prof_mix(prof_mix(key.subject) + key.detail) + key.table;
    struct entry *entry = prof_keyed_obtain(&trace->entries, hash, sizeof *entry);
    if (entry && memcmp(&entry->key, &key, sizeof key) == 0) {
        *iid = entry->iid;
        return 0;
    }
    *iid = ++trace->iid_count;
    if (entry)
        *entry = (struct entry){key, *iid};
    const size_t start = prof_proto_open(&trace->interned, (uint32_t)key.table);
    prof_proto_varint(&trace->interned, ENTRY_IID, *iid);
    return start;
}

static uint64_t intern_text(struct perfetto *trace, uint32_t table, const char *text)
{
    uint64_t iid = 0;
    const size_t start = intern(trace, (struct entry_key){table, (uintptr_t)text, 0}, &iid);
    if (start) {
        prof_proto_text(&trace->interned, ENTRY_TEXT, text ? text : "");
        prof_proto_close(&trace->interned, start);
    }
    return iid;
}

static uint64_t intern_source(struct perfetto *trace, const char *file, uint32_t line)
{
    uint64_t iid = 0;
    const size_t start =
        intern(trace, (struct entry_key){INTERNED_SOURCE_LOCATIONS, (uintptr_t)file, line}, &iid);
    if (start) {
        prof_proto_text(&trace->interned, LOCATION_FILE, file);
        prof_proto_varint(&trace->interned, LOCATION_LINE, line);
        prof_proto_close(&trace->interned, start);
    }
    return iid;
}

static uint64_t intern_mapping(struct perfetto *trace, const char *module)
{
    const uint64_t path = intern_text(trace, INTERNED_MAPPING_PATHS, module ? module : "[unknown]");
    uint64_t iid = 0;
    const size_t start = intern(trace, (struct entry_key){INTERNED_MAPPINGS, path, 0}, &iid);
    if (start) {
        prof_proto_varint(&trace->interned, MAPPING_PATH_IDS, path);
        prof_proto_close(&trace->interned, start);
    }
    return iid;
}

static uint64_t intern_frame(struct perfetto *trace, const struct prof_location *location)
{
    const uint64_t function = intern_text(trace, INTERNED_FUNCTION_NAMES, location->function);
    const uint64_t mapping = intern_mapping(trace, location->module);
    const uint64_t file =
        location->file ? intern_text(trace, INTERNED_SOURCE_PATHS, location->file) : 0;
    uint64_t iid = 0;
    const size_t start =
        intern(trace, (struct entry_key){INTERNED_FRAMES, (uintptr_t)location, 0}, &iid);
    if (!start)
        return iid;
    prof_proto_varint(&trace->interned, FRAME_FUNCTION_NAME_ID, function);
    prof_proto_varint(&trace->interned, FRAME_MAPPING_ID, mapping);
    /* Frames of one name are told apart by this, and an inlined one has no address of its own. */
    prof_proto_varint(&trace->interned, FRAME_REL_PC, location->line);
    if (file) {
        prof_proto_varint(&trace->interned, FRAME_SOURCE_PATH_IID, file);
        prof_proto_varint(&trace->interned, FRAME_LINE, location->line);
    }
    prof_proto_close(&trace->interned, start);
    return iid;
}

static uint64_t intern_stack(struct perfetto *trace, const struct prof_stack *stack)
{
    struct prof_bytes *frames = &trace->scratch;
    prof_bytes_clear(frames);
    struct entry_key key = {.table = INTERNED_CALLSTACKS};
    for (uint32_t i = 0; i < stack->locations.count; i++) {
        uint64_t frame = intern_frame(trace, prof_stack_at(stack, i));
        prof_proto_varint(frames, CALLSTACK_FRAME_IDS, frame);
        key.subject = prof_mix(key.subject + frame);
    }
    /* Two hashes of it stand for the whole. */
    key.detail = prof_key_of_bytes(frames->data, frames->size);
    uint64_t iid = 0;
    const size_t start = intern(trace, key, &iid);
    if (start) {
        prof_bytes_put(&trace->interned, frames->data, frames->size);
        prof_proto_close(&trace->interned, start);
    }
    return iid;
}

struct packet {
    size_t start;
    size_t body;
};

static inline struct packet open_packet(struct perfetto *trace, uint32_t field,
                                        const uint64_t *time_ns)
{
    struct packet packet = {.start = prof_proto_open(trace->out, TRACE_PACKET)};
    if (time_ns)
        prof_proto_varint(trace->out, PACKET_TIMESTAMP, *time_ns);
    prof_proto_varint(trace->out, PACKET_SEQUENCE_ID, trace->sequence);
    packet.body = prof_proto_open(trace->out, field);
    return packet;
}

static inline int close_packet(struct perfetto *trace, struct packet packet, uint32_t flags)
{
    struct prof_bytes *out = trace->out;
    prof_proto_close(out, packet.body);
    if (flags)
        prof_proto_varint(out, PACKET_SEQUENCE_FLAGS, flags);
    if (trace->interned.size) {
        size_t start = prof_proto_open(out, PACKET_INTERNED_DATA);
        prof_bytes_put(out, trace->interned.data, trace->interned.size);
        prof_proto_close(out, start);
        trace->interned.size = 0;
    }
    prof_proto_close(out, packet.start);
    return trace->interned.failed || trace->scratch.failed ? -ENOMEM : 0;
}

static void put_process(struct prof_bytes *out, const struct prof_track *track,
                        const struct prof_track_label *label)
{
    prof_proto_varint(out, TRACK_SIBLING_ORDER_RANK, (uint64_t)label->order);
    size_t start = prof_proto_open(out, TRACK_PROCESS);
    prof_proto_varint(out, PROCESS_PID, track->pid);
    prof_proto_text(out, PROCESS_NAME, label->name);
    if (label->detail && *label->detail)
        prof_proto_text(out, PROCESS_LABELS, label->detail);
    prof_proto_close(out, start);
}

static int put_track(void *user, const struct prof_track *track,
                     const struct prof_track_label *label)
{
    struct perfetto *trace = user;
    struct prof_bytes *out = trace->out;
    struct packet packet = open_packet(trace, PACKET_TRACK_DESCRIPTOR, NULL);
    prof_proto_varint(out, TRACK_UUID, track->number);
    if (label->type == PROF_TRACK_PROCESS) {
        put_process(out, track, label);
    } else if (label->type == PROF_TRACK_THREAD) {
        size_t start = prof_proto_open(out, TRACK_THREAD);
        prof_proto_varint(out, THREAD_PID, track->pid);
        prof_proto_varint(out, THREAD_TID, track->tid);
        prof_proto_text(out, THREAD_NAME, label->name);
        prof_proto_close(out, start);
    } else {
        /* The viewer merges the lanes of a row, since they have one name. */
        prof_proto_varint(out, TRACK_PARENT_UUID, label->process);
        prof_proto_text(out, TRACK_NAME, label->name);
    }
    if (label->type == PROF_TRACK_COUNTER) {
        size_t start = prof_proto_open(out, TRACK_COUNTER);
        if (label->detail)
            prof_proto_text(out, COUNTER_UNIT_NAME, label->detail);
        prof_proto_close(out, start);
    }
    return close_packet(trace, packet, 0);
}

static void put_annotation(struct perfetto *trace, const prof_arg *args, size_t index)
{
    struct prof_bytes *out = trace->out;
    const prof_arg *arg = &args[index];
    size_t start = prof_proto_open(out, EVENT_DEBUG_ANNOTATIONS);
    uint32_t repeats = prof_repeats_of_key(args, index);
    if (repeats) {
        prof_bytes_clear(&trace->scratch);
        prof_append_format(&trace->scratch, "%s#%u", arg->key ? arg->key : "", repeats + 1);
        prof_proto_text(out, ANNOTATION_NAME, prof_bytes_as_text(&trace->scratch));
    } else {
        prof_proto_varint(out, ANNOTATION_NAME_IID,
                          intern_text(trace, INTERNED_ANNOTATION_NAMES, arg->key));
    }
    if (arg->type == PROF_ARG_DOUBLE)
        prof_proto_fixed(out, ANNOTATION_DOUBLE, &arg->value.d);
    else if (arg->type == PROF_ARG_STRING)
        prof_proto_text(out, ANNOTATION_STRING, arg->value.s ? arg->value.s : "");
    else
        prof_proto_varint(out, arg->type == PROF_ARG_INT ? ANNOTATION_INT : ANNOTATION_UINT,
                          arg->value.u);
    prof_proto_close(out, start);
}

/* As open_packet(), in one step: nearly all packets are these. */
static inline struct packet open_event(struct perfetto *trace, const struct prof_track *track,
                                       uint32_t type, uint64_t time_ns)
{
    struct prof_bytes *out = trace->out;
    uint8_t *at = prof_bytes_room(out, LONGEST_EVENT_HEAD);
    if (!at)
        return (struct packet){0};
    at = prof_proto_write_opening(at, TRACE_PACKET);
    struct packet packet = {.start = (size_t)(at - out->data)};
    at = prof_proto_write_varint(at, PACKET_TIMESTAMP, time_ns);
    at = prof_proto_write_varint(at, PACKET_SEQUENCE_ID, SEQUENCE);
    at = prof_proto_write_opening(at, PACKET_TRACK_EVENT);
    packet.body = (size_t)(at - out->data);
    at = prof_proto_write_varint(at, EVENT_TYPE, type);
    at = prof_proto_write_varint(at, EVENT_TRACK_UUID, track->number);
    out->size = (size_t)(at - out->data);
    return packet;
}

static int put_event(struct perfetto *trace, const struct prof_track *track, uint32_t type,
                     const struct prof_slice *slice)
{
    struct prof_bytes *out = trace->out;
    struct packet packet = open_event(trace, track, type, slice->span.start_ns);
    prof_proto_varint(out, EVENT_NAME_IID, intern_text(trace, INTERNED_EVENT_NAMES, slice->name));
    if (slice->category)
        prof_proto_varint(out, EVENT_CATEGORY_IIDS,
                          intern_text(trace, INTERNED_CATEGORIES, slice->category));
    if (slice->file)
        prof_proto_varint(out, EVENT_SOURCE_LOCATION_IID,
                          intern_source(trace, slice->file, slice->line));
    for (size_t i = 0; i < slice->arg_count; i++)
        put_annotation(trace, slice->args, i);
    if (slice->arrow)
        prof_proto_fixed(out, slice->arrow_arrives ? EVENT_TERMINATING_FLOW_IDS : EVENT_FLOW_IDS,
                         &slice->arrow);
    return close_packet(trace, packet, NEEDS_INCREMENTAL_STATE);
}

static int put_begin(void *user, const struct prof_track *track, const struct prof_slice *slice)
{
    return put_event(user, track, TYPE_SLICE_BEGIN, slice);
}

static int put_instant(void *user, const struct prof_track *track, const struct prof_slice *slice)
{
    return put_event(user, track, TYPE_INSTANT, slice);
}

static int put_end(void *user, const struct prof_track *track, uint64_t end_ns)
{
    return close_packet(user, open_event(user, track, TYPE_SLICE_END, end_ns), 0);
}

static int put_counter(void *user, const struct prof_track *track, const char *name,
                       uint64_t time_ns, double value)
{
    (void)name;
    struct perfetto *trace = user;
    struct packet packet = open_event(trace, track, TYPE_COUNTER, time_ns);
    prof_proto_fixed(trace->out, EVENT_DOUBLE_COUNTER_VALUE, &value);
    return close_packet(trace, packet, 0);
}

/* A sample takes its thread and time from its sequence. The time is set anew for each, because
 * older trace processors sort a sample by the time before its delta, and not after it. */
static int put_sample_origin(struct perfetto *trace, const struct prof_track *track,
                             uint64_t time_ns)
{
    const bool is_first = !prof_map_get(&trace->sample_sequences, trace->sequence);
    if (is_first && !prof_map_set(&trace->sample_sequences, trace->sequence, 1))
        return -ENOMEM;
    struct packet packet = open_packet(trace, PACKET_THREAD_DESCRIPTOR, NULL);
    prof_proto_varint(trace->out, THREAD_PID, track->pid);
    prof_proto_varint(trace->out, THREAD_TID, track->tid);
    prof_proto_varint(trace->out, THREAD_REFERENCE_TIMESTAMP_US,
                      prof_lesser(time_ns, INT64_MAX) / 1000);
    return close_packet(trace, packet, is_first ? INCREMENTAL_STATE_CLEARED : 0);
}

/* A PerfSample would keep nanoseconds and the CPU's mode, but always brings a `cpu-clock` counter
 * track with it. A StackSample is unknown before Perfetto 58. */
static int put_sample(void *user, const struct prof_track *track, const prof_cpu_sample *sample,
                      const struct prof_stack *stack)
{
    struct perfetto *trace = user;
    trace->sequence = SEQUENCE + (uint32_t)track->number;
    int err = put_sample_origin(trace, track, sample->time_ns);
    if (!err) {
        struct packet packet = open_packet(trace, PACKET_STREAMING_PROFILE, NULL);
        prof_proto_varint(trace->out, PROFILE_CALLSTACK_IID, intern_stack(trace, stack));
        prof_proto_varint(trace->out, PROFILE_TIMESTAMP_DELTA_US, 0);
        err = close_packet(trace, packet, NEEDS_INCREMENTAL_STATE);
    }
    trace->sequence = SEQUENCE;
    return err;
}

/* Samples are always on the monotonic clock. Unless the trace is too, each counts as an error. */
static void put_clock(struct perfetto *trace)
{
    struct packet packet = open_packet(trace, PACKET_CLOCK_SNAPSHOT, NULL);
    prof_proto_varint(trace->out, SNAPSHOT_PRIMARY_TRACE_CLOCK, BUILTIN_CLOCK_MONOTONIC);
    close_packet(trace, packet, 0);
}

static int put_metadata(void *user, const char *key, const char *value)
{
    struct perfetto *trace = user;
    struct packet packet = open_packet(trace, PACKET_TRACE_ATTRIBUTES, NULL);
    size_t start = prof_proto_open(trace->out, ATTRIBUTES_ATTRIBUTE);
    prof_proto_text(trace->out, ATTRIBUTE_KEY, key);
    prof_proto_text(trace->out, ATTRIBUTE_STRING, value);
    prof_proto_close(trace->out, start);
    return close_packet(trace, packet, 0);
}

/* Starts the sequence, and has the processes shown by rank. */
static void put_root(struct perfetto *trace)
{
    struct packet packet = open_packet(trace, PACKET_TRACK_DESCRIPTOR, NULL);
    prof_proto_varint(trace->out, TRACK_UUID, 0);
    prof_proto_varint(trace->out, TRACK_PROCESS_ORDERING, PROCESS_ORDERING_EXPLICIT);
    close_packet(trace, packet, INCREMENTAL_STATE_CLEARED);
}

static int write_perfetto(struct prof_export_job *job)
{
    static const struct prof_track_writer writer = {
        .track = put_track,
        .begin = put_begin,
        .end = put_end,
        .instant = put_instant,
        .counter = put_counter,
        .sample = put_sample,
        .metadata = put_metadata,
    };
    struct perfetto trace = {.out = &job->out, .sequence = SEQUENCE};
    put_clock(&trace);
    put_root(&trace);
    int err = prof_write_track_events(job, &writer, &trace);
    prof_keyed_free(&trace.entries);
    prof_map_free(&trace.sample_sequences);
    prof_bytes_free(&trace.interned);
    prof_bytes_free(&trace.scratch);
    return err;
}

const struct prof_export_format prof_perfetto_format = {
    .name = "perfetto",
    .write = write_perfetto,
    .is_binary = true,
};
