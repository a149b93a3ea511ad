#include "store/read/part_reader.h"

#include "store/format/late_names.h"
#include "store/read/frame_stream.h"
#include "store/read/thread_ends.h"

#include <prof/session.h>

#include <stdlib.h>

enum phase {
    PHASE_BEGIN,
    PHASE_CATALOGUE,
    PHASE_DATA,
    PHASE_THREAD_ENDS,
    PHASE_SUMMARY,
    PHASE_NOTES,
    PHASE_END
};

enum {
    MOST_DETAILS = 100
};

struct prof_part_reader {
    const prof_query *query;
    enum phase phase;
    struct prof_frame_stream stream;
    struct prof_names names;
    struct prof_thread_ends ends;
    struct prof_bytes payload;
    struct prof_bytes summary;
    struct prof_frame *made_up;
    bool finished; /* its writer is dead, and all has been delivered */

    struct prof_chunk notes;
    unsigned detail_count;
    uint64_t undetailed_damage;
    uint64_t events_accounted;
    uint64_t bytes_passed;
    struct prof_status reported; /* the losses of the status that have been delivered */
};

static void note(struct prof_part_reader *reader, uint32_t cause, uint64_t count,
                 const char *detail)
{
    prof_loss loss = {.header = {.size = sizeof loss, .kind = PROF_KIND_LOSS},
                      .time_ns = reader->stream.status.last_ns,
                      .count = count,
                      .cause = cause,
                      .detail = detail};
    prof_chunk_add_record(&reader->notes, &loss.header);
}

static void note_damage(void *context, uint64_t events, const char *detail)
{
    struct prof_part_reader *reader = context;
    if (reader->detail_count++ < MOST_DETAILS)
        note(reader, PROF_LOSS_DAMAGED, events, detail);
    else
        reader->undetailed_damage += events;
}

struct prof_part_reader *prof_part_reader_create(const char *directory, const prof_query *query)
{
    struct prof_part_reader *reader = calloc(1, sizeof *reader);
    if (!reader)
        return NULL;
    reader->query = query;
    reader->stream.directory = directory;
    reader->stream.on_damage = note_damage;
    reader->stream.context = reader;
    return reader;
}

static void release_between_visits(struct prof_part_reader *reader)
{
    prof_frame_stream_pause(&reader->stream);
    prof_bytes_free(&reader->payload);
    prof_chunk_release(&reader->notes);
    free(reader->made_up);
    reader->made_up = NULL;
}

void prof_part_reader_destroy(struct prof_part_reader *reader)
{
    if (!reader)
        return;
    release_between_visits(reader);
    prof_thread_ends_free(&reader->ends);
    prof_bytes_free(&reader->summary);
    prof_names_free(&reader->names);
    free(reader);
}

void prof_part_reader_report_undecodable(struct prof_part_reader *reader)
{
    prof_frame_stream_report(&reader->stream, 0, "%s: a frame cannot be decoded to its end",
                             reader->stream.directory);
}

static int begin(struct prof_part_reader *reader)
{
    struct prof_frame_stream *stream = &reader->stream;
    int error = prof_frame_stream_refresh(stream);
    if (!error && stream->status.state == PROF_PART_UNKNOWN)
        prof_frame_stream_report(stream, 0, "%s: %s", stream->directory, stream->status.problem);
    return error;
}

static int give_payload(struct prof_part_chunk *chunk, const struct prof_bytes *payload,
                        uint32_t thread)
{
    chunk->payload = prof_input_of(payload->data, payload->size);
    chunk->thread = thread;
    return 1;
}

static int give_frame(struct prof_part_reader *reader, struct prof_frame *frame,
                      struct prof_part_chunk *chunk)
{
    free(reader->made_up);
    reader->made_up = frame;
    if (!frame)
        return -ENOMEM;
    chunk->payload = prof_input_of(frame->payload, frame->header.payload_size);
    chunk->thread = frame->header.thread;
    return 1;
}

static int next_description(struct prof_part_reader *reader, struct prof_part_chunk *chunk)
{
    struct prof_frame_stream *stream = &reader->stream;
    struct prof_frame_place place;
    int found;
    while ((found = prof_frame_stream_next(stream, PROF_SERIES_CATALOGUE, &place)) > 0) {
        bool is_names = place.header.type == PROF_FRAME_NAMES;
        if (!is_names && !(place.header.kinds & reader->query->kinds))
            continue;
        int loaded = prof_frame_stream_load(stream, 0, &place, &reader->payload);
        if (loaded < 0)
            return loaded;
        if (loaded && !is_names)
            return give_payload(chunk, &reader->payload, 0);
        if (loaded && !prof_names_load(&reader->names,
                                       prof_input_of(reader->payload.data, reader->payload.size)))
            prof_part_reader_report_undecodable(reader);
    }
    return found;
}

static bool is_wanted(const prof_query *query, const struct prof_frame_header *header)
{
    if (header->kinds & query->kinds & PROF_KINDS_DESCRIPTIONS)
        return true;
    return !(query->flags & PROF_QUERY_OPEN_REGIONS) &&
           (header->kinds & query->kinds || header->dropped) && header->min_ns <= query->to_ns &&
           header->max_ns >= query->from_ns &&
           (!query->thread || header->thread == query->thread || header->flags & PROF_FRAME_MIXED ||
            header->kinds & PROF_KIND_BIT(PROF_KIND_SUMMARY));
}

static bool needs_thread_ends(const struct prof_part_reader *reader)
{
    return reader->query->flags & (PROF_QUERY_OPEN_REGIONS | PROF_QUERY_FOLLOW) ||
           reader->stream.status.state != PROF_PART_COMPLETE;
}

/* Each summary replaces the one before, so only the last whole one is kept. */
static int keep_summary(struct prof_part_reader *reader, const struct prof_frame_place *place)
{
    struct prof_frame_stream *stream = &reader->stream;
    int loaded = prof_frame_stream_load(stream, stream->data_number, place, &reader->payload);
    if (loaded > 0) {
        struct prof_bytes older = reader->summary;
        reader->summary = reader->payload;
        reader->payload = older;
    }
    return loaded < 0 ? loaded : 0;
}

static int keep_late_names(struct prof_part_reader *reader, const struct prof_frame_place *place)
{
    struct prof_frame_stream *stream = &reader->stream;
    int loaded = prof_frame_stream_load(stream, stream->data_number, place, &reader->payload);
    if (loaded > 0 && !prof_late_names_load(&reader->names, prof_input_of(reader->payload.data,
                                                                          reader->payload.size)))
        prof_part_reader_report_undecodable(reader);
    return loaded < 0 ? loaded : 0;
}

static int next_data(struct prof_part_reader *reader, struct prof_part_chunk *chunk)
{
    struct prof_frame_stream *stream = &reader->stream;
    struct prof_frame_place place;
    int found;
    while ((found = prof_frame_stream_next(stream, PROF_SERIES_DATA, &place)) > 0) {
        reader->events_accounted += place.header.events;
        reader->bytes_passed += prof_frame_size(&place.header);
        if (needs_thread_ends(reader) &&
            !prof_thread_ends_see(&reader->ends, stream->data_number, &place))
            return -ENOMEM;
        int loaded = 0;
        if (place.header.type == PROF_FRAME_SUMMARY)
            loaded = keep_summary(reader, &place);
        else if (place.header.type == PROF_FRAME_LATE_NAMES)
            loaded = keep_late_names(reader, &place);
        else if (place.header.type == PROF_FRAME_EVENTS && is_wanted(reader->query, &place.header))
            loaded = prof_frame_stream_load(stream, stream->data_number, &place, &reader->payload);
        if (loaded)
            return loaded < 0 ? loaded : give_payload(chunk, &reader->payload, place.header.thread);
    }
    return found;
}

static bool writer_is_gone(const struct prof_part_reader *reader)
{
    uint32_t state = reader->stream.status.state;
    return state == PROF_PART_INTERRUPTED || state == PROF_PART_UNKNOWN;
}

static int next_thread_end(struct prof_part_reader *reader, struct prof_part_chunk *chunk)
{
    bool follows = reader->query->flags & PROF_QUERY_FOLLOW;
    if (!needs_thread_ends(reader) || (follows && !writer_is_gone(reader)))
        return 0;
    struct prof_frame *frame;
    int found = prof_thread_ends_next(&reader->ends, &reader->stream, &reader->names, reader->query,
                                      &frame);
    return found > 0 ? give_frame(reader, frame, chunk) : found;
}

/* To a follower, a summary comes once it is final, so that nothing is counted twice. */
static int give_summary(struct prof_part_reader *reader, struct prof_part_chunk *chunk)
{
    uint32_t flags = reader->query->flags;
    if (!reader->summary.size || flags & PROF_QUERY_OPEN_REGIONS ||
        (flags & PROF_QUERY_FOLLOW && prof_frame_stream_is_growing(&reader->stream)))
        return 0;
    chunk->whole_part = true;
    give_payload(chunk, &reader->summary, 0);
    reader->summary.size = 0;
    return 1;
}

static void note_growth(struct prof_part_reader *reader, uint32_t cause, uint64_t total,
                        uint64_t *reported, const char *detail)
{
    if (total > *reported)
        note(reader, cause, total - *reported, detail);
    *reported = total;
}

static void note_status(struct prof_part_reader *reader)
{
    const struct prof_status *status = &reader->stream.status;
    struct prof_status *reported = &reader->reported;
    note_growth(reader, PROF_LOSS_STORE, status->unstored, &reported->unstored,
                status->problem[0] ? status->problem : "out of memory, or the disk was stuck");
    /* A follower may have seen the events before they were evicted. */
    if (reader->query->flags & PROF_QUERY_FOLLOW && status->rotates)
        return;
    note_growth(reader, PROF_LOSS_EVICTED, status->evicted_events, &reported->evicted_events, NULL);
    note_growth(reader, PROF_LOSS_FULL, status->evicted_drops, &reported->evicted_drops,
                "the reason was in a stretch that has since been evicted");

    uint64_t accounted = reader->events_accounted + status->evicted_events;
    if (reader->detail_count && status->events > accounted) {
        reader->events_accounted += status->events - accounted;
        note(reader, PROF_LOSS_DAMAGED, status->events - accounted, "events in the missing frames");
    }
}

static int give_notes(struct prof_part_reader *reader, struct prof_part_chunk *chunk)
{
    note_status(reader);
    if (reader->detail_count > MOST_DETAILS) {
        note(reader, PROF_LOSS_DAMAGED, reader->undetailed_damage, "more damage of the same kind");
        reader->detail_count = MOST_DETAILS;
        reader->undetailed_damage = 0;
    }
    if (prof_chunk_is_empty(&reader->notes))
        return 0;
    chunk->whole_part = true;
    return give_frame(
        reader, prof_chunk_seal(&reader->notes, PROF_FRAME_EVENTS, (struct prof_input){0}), chunk);
}

static int run_phase(struct prof_part_reader *reader, struct prof_part_chunk *chunk)
{
    switch (reader->phase) {
    case PHASE_BEGIN:
        return begin(reader);
    case PHASE_CATALOGUE:
        return next_description(reader, chunk);
    case PHASE_DATA:
        return next_data(reader, chunk);
    case PHASE_THREAD_ENDS:
        return next_thread_end(reader, chunk);
    case PHASE_SUMMARY:
        return give_summary(reader, chunk);
    default:
        return give_notes(reader, chunk);
    }
}

int prof_part_reader_next(struct prof_part_reader *reader, struct prof_part_chunk *chunk)
{
    if (reader->finished)
        return 0;
    for (; reader->phase < PHASE_END; reader->phase++) {
        *chunk = (struct prof_part_chunk){.names = &reader->names};
        int found = run_phase(reader, chunk);
        chunk->bytes_passed = reader->bytes_passed;
        if (found)
            return found;
    }
    /* A part without a format may be one that its writer is only just creating. */
    const struct prof_frame_stream *stream = &reader->stream;
    reader->finished = writer_is_gone(reader) && (stream->format || stream->status.problem[0]);
    reader->phase = PHASE_BEGIN;
    release_between_visits(reader);
    return 0;
}
