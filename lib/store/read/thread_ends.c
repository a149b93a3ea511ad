#include "store/read/thread_ends.h"

#include "base/file.h"
#include "store/format/recovery.h"

#include <prof/session.h>

#include <stdlib.h>

/* A thread's last frame. A header without flags means that there is none. */
struct end {
    struct prof_frame_place place;
    uint8_t *payload_copy;
    uint32_t volume;
    bool has_ring;
};

static struct end *end_at(const struct prof_thread_ends *ends, size_t index)
{
    return (struct end *)ends->by_thread.list.items + index;
}

static struct end *end_of(struct prof_thread_ends *ends, uint32_t thread)
{
    struct end *end = prof_keyed_obtain(&ends->by_thread, thread, sizeof *end);
    if (end)
        end->place.header.thread = thread;
    return end;
}

bool prof_thread_ends_see(struct prof_thread_ends *ends, uint32_t volume,
                          const struct prof_frame_place *place)
{
    const struct prof_frame_header *header = &place->header;
    if (!header->thread || !(header->flags & PROF_FRAME_HAS_STATE))
        return true;
    struct end *end = end_of(ends, header->thread);
    if (!end)
        return false;
    free(end->payload_copy);
    *end = (struct end){.place = *place, .volume = volume};
    if (!place->payload)
        return true;
    end->place.payload = end->payload_copy = malloc(header->payload_size + 1);
    if (end->payload_copy)
        memcpy(end->payload_copy, place->payload, header->payload_size);
    return end->payload_copy != NULL;
}

void prof_thread_ends_free(struct prof_thread_ends *ends)
{
    for (size_t i = 0; i < ends->by_thread.list.count; i++)
        free(end_at(ends, i)->payload_copy);
    prof_keyed_free(&ends->by_thread);
}

static int look_for_rings(struct prof_thread_ends *ends, struct prof_frame_stream *stream,
                          struct prof_names *names)
{
    struct prof_listing listing;
    int error = prof_list_directory(stream->directory, PROF_RING_PREFIX, &listing);
    for (size_t i = 0; i < listing.count && !error; i++) {
        uint32_t thread = (uint32_t)strtoul(listing.names[i] + strlen(PROF_RING_PREFIX), NULL, 10);
        struct end *end = thread ? end_of(ends, thread) : NULL;
        if (end)
            end->has_ring = true;
        else if (thread)
            error = -ENOMEM;
    }
    if (listing.count && !prof_recover_names(stream->directory, names))
        prof_frame_stream_report(stream, 0, "%s/" PROF_NAMES_JOURNAL ": it is damaged",
                                 stream->directory);
    prof_listing_free(&listing);
    return error == -ENOMEM ? error : 0;
}

struct ending {
    struct prof_frame_stream *stream;
    const prof_query *query;
    struct prof_assembler assembler;
    struct prof_chunk chunk;
    struct prof_bytes payload;
};

static int replay(struct ending *ending, bool was_described)
{
    struct prof_frame_stream *stream = ending->stream;
    uint32_t thread = ending->assembler.thread;
    struct prof_ring *ring = NULL;
    int error = prof_recover_ring(stream->directory, thread, &ring);
    if (error == -ENOMEM)
        return error;
    if (!error && !was_described) {
        prof_thread_info info = {.header = {.size = sizeof info, .kind = PROF_KIND_THREAD},
                                 .id = thread,
                                 .process = 1,
                                 .tid = ring->tid,
                                 .name = ring->name,
                                 .start_ns = ring->start_ns};
        prof_chunk_add_record(&ending->chunk, &info.header);
    }
    if (error || !prof_replay_ring(ring, &ending->assembler, &ending->chunk))
        prof_frame_stream_report(stream, 0, "%s/" PROF_RING_PREFIX "%u: it is damaged or truncated",
                                 stream->directory, thread);
    free(ring);
    return 0;
}

/* In a running job, the regions' ends may yet come. */
static void ignore_missing_ends(void *context, const prof_loss *loss, const char *category)
{
    (void)context;
    (void)loss;
    (void)category;
}

static int resume(struct ending *ending, const struct end *end)
{
    struct prof_frame_stream *stream = ending->stream;
    bool has_state = end->place.header.flags & PROF_FRAME_HAS_STATE;
    int loaded =
        has_state ? prof_frame_stream_load(stream, end->volume, &end->place, &ending->payload) : 0;
    if (loaded < 0)
        return loaded;
    struct prof_input payload = prof_input_of(ending->payload.data, ending->payload.size);
    if (!loaded || !prof_assembler_load(&ending->assembler, prof_chunk_state(payload))) {
        prof_assembler_reset(&ending->assembler, 0);
        ending->assembler.position = 0;
    }
    int error = end->has_ring ? replay(ending, has_state) : 0;
    if (!error && !(ending->query->flags & PROF_QUERY_FOLLOW)) {
        struct prof_assembler_output output = prof_chunk_output(&ending->chunk);
        if (prof_frame_stream_is_growing(stream))
            output.loss = ignore_missing_ends;
        prof_assembler_emit_open(&ending->assembler, stream->status.last_ns, &output);
    }
    return error;
}

static int make_chunk(struct ending *ending, const struct end *end, struct prof_frame **frame)
{
    uint8_t flags = end->place.header.flags;
    if (flags & PROF_FRAME_STOPPED && !end->has_ring &&
        ending->query->flags & PROF_QUERY_OPEN_REGIONS) {
        int loaded =
            prof_frame_stream_load(ending->stream, end->volume, &end->place, &ending->payload);
        if (loaded <= 0)
            return loaded;
        *frame = prof_frame_create(&end->place.header, ending->payload.data, ending->payload.size);
        return *frame ? 1 : -ENOMEM;
    }
    /* A failed store has counted these regions as dropped when they ended. */
    if ((!(flags & PROF_FRAME_INSIDE) && !end->has_ring) ||
        ending->stream->status.state == PROF_PART_FAILED)
        return 0;
    int error = resume(ending, end);
    if (error || prof_chunk_is_empty(&ending->chunk))
        return error;
    *frame = prof_chunk_seal(&ending->chunk, PROF_FRAME_EVENTS, (struct prof_input){0});
    return *frame ? 1 : -ENOMEM;
}

int prof_thread_ends_next(struct prof_thread_ends *ends, struct prof_frame_stream *stream,
                          struct prof_names *names, const prof_query *query,
                          struct prof_frame **frame)
{
    const struct prof_status *status = &stream->status;
    int found = 0;
    if (!ends->looked_for_rings && status->state == PROF_PART_INTERRUPTED &&
        status->flags & PROF_SESSION_CRASH_SAFE) {
        ends->looked_for_rings = true;
        found = look_for_rings(ends, stream, names);
    }
    while (!found && ends->next < ends->by_thread.list.count) {
        const struct end *end = end_at(ends, ends->next++);
        uint32_t thread = end->place.header.thread;
        struct ending ending = {.stream = stream,
                                .query = query,
                                .assembler = {.names = names,
                                              .thread = thread,
                                              .line_is_fixed = true,
                                              .line = status->clock},
                                .chunk.header.thread = thread};
        found = make_chunk(&ending, end, frame);
        prof_assembler_free(&ending.assembler);
        prof_chunk_release(&ending.chunk);
        prof_bytes_free(&ending.payload);
    }
    return found;
}
