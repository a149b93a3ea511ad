#include "store/write/retention.h"

#include "base/file.h"
#include "store/format/chunk.h"
#include "store/format/late_names.h"
#include "store/read/volume_reader.h"
#include "store/write/part_writer.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    VOLUMES_PER_BUDGET = 8,
    /* What a commit may add beside its values: tree pages, and a new volume's first pages. */
    COMMIT_OVERHEAD = 48 * 1024,
    SMALLEST_SUMMARY_VOLUME = 64 * 1024,
    SUMMARY_CATALOGUE_SHARE = 256 * 1024
};

size_t prof_retention_chunk_target(uint64_t budget)
{
    return budget && budget / 64 < PROF_CHUNK_TARGET ? budget / 64 : PROF_CHUNK_TARGET;
}

uint64_t prof_retention_catalogue_share(uint64_t budget)
{
    return budget ? budget / 16 : SUMMARY_CATALOGUE_SHARE;
}

void prof_retention_free(struct prof_retention *retention)
{
    prof_volume_close(&retention->current);
    prof_map_free(&retention->last_stack);
    prof_list_free(&retention->pins);
}

static void append_data(struct prof_part_writer *part, struct prof_frame *first,
                        const struct prof_frame *end)
{
    if (part->error || prof_part_append(part, &part->retention.current, first, end))
        return;
    for (const struct prof_frame *frame = first; frame != end; frame = frame->next) {
        const struct prof_frame_header *header = &frame->header;
        /* If memory runs out here, the stack is merely missing from the next volume. */
        if (header->flags & PROF_FRAME_INSIDE)
            prof_map_set(&part->retention.last_stack, header->thread, header->sequence);
        else
            prof_map_remove(&part->retention.last_stack, header->thread);
    }
}

/* What must be stored for `frame`: it, after a new frame with its late names if it has any. */
static struct prof_frame *lead_with_names(struct prof_part_writer *part, struct prof_frame *frame)
{
    struct prof_frame *names = NULL;
    if (part->retention.has_late_names &&
        !prof_late_names_frame(part->names, part->saved_names, frame, &names))
        prof_part_fail(part, -ENOMEM);
    if (!names)
        return frame;
    names->next = frame;
    return names;
}

static void append_with_names(struct prof_part_writer *part, struct prof_frame *frame)
{
    struct prof_frame *first = lead_with_names(part, frame);
    append_data(part, first, frame->next);
    if (first != frame)
        free(first);
}

static void rotate(struct prof_part_writer *part)
{
    struct prof_retention *retention = &part->retention;
    /* Later syncs reach only the open volumes. */
    if (prof_part_fail(part, prof_volume_sync(&retention->current)))
        return;
    retention->closed_bytes += retention->current.size;
    prof_volume_close(&retention->current);
    if (!retention->next)
        retention->oldest = retention->next = 1;
    char path[PATH_MAX];
    prof_volume_path(part->directory, retention->next++, part->status.layout, path);
    prof_part_fail(part, prof_volume_create(&retention->current, path, part->status.layout));
    part->synced.has_directory = false;
}

static bool is_pinned(struct prof_retention *retention, const struct prof_frame_header *header)
{
    const struct prof_period *pins = retention->pins.items;
    for (size_t i = 0; i < retention->pins.count && header->kinds & ~PROF_KINDS_DESCRIPTIONS; i++) {
        if (!prof_period_overlaps((struct prof_period){header->min_ns, header->max_ns}, pins[i]))
            continue;
        if (retention->pinned_bytes + prof_frame_size(header) > retention->budget / 2)
            retention->pins_are_full = true;
        return !retention->pins_are_full;
    }
    return false;
}

static void keep_pinned(struct prof_part_writer *part, struct prof_frame_header header,
                        const struct prof_bytes *payload)
{
    header.flags = (header.flags & PROF_FRAME_MIXED) | PROF_FRAME_PINNED;
    struct prof_frame *frame = prof_frame_create(&header, payload->data, payload->size);
    if (!frame) {
        prof_part_fail(part, -ENOMEM);
        return;
    }
    uint64_t size_before = part->permanent.size;
    prof_frame_sign(&frame->header);
    prof_part_fail(part, prof_volume_append(&part->permanent, frame, NULL));
    part->retention.pinned_bytes += part->permanent.size - size_before;
    free(frame);
}

static void carry_stack(struct prof_part_writer *part, uint32_t thread,
                        const struct prof_bytes *payload)
{
    struct prof_chunk chunk = {
        .header = {.thread = thread, .flags = PROF_FRAME_HAS_STATE | PROF_FRAME_INSIDE}};
    struct prof_frame *frame = prof_chunk_seal(
        &chunk, PROF_FRAME_EVENTS, prof_chunk_state(prof_input_of(payload->data, payload->size)));
    if (frame)
        append_with_names(part, frame);
    free(frame);
}

/* True if it has moved to the permanent volume. */
static bool evict_frame(struct prof_part_writer *part, const struct prof_volume_reader *volume,
                        const struct prof_frame_place *place, struct prof_bytes *payload)
{
    const struct prof_frame_header *header = &place->header;
    bool pinned = is_pinned(&part->retention, header);
    bool carried = prof_map_get(&part->retention.last_stack, header->thread) == header->sequence;
    bool loaded = (pinned || carried) && prof_volume_load(volume, place, payload) == 0;
    if (carried && loaded)
        carry_stack(part, header->thread, payload);
    if (pinned && loaded) {
        keep_pinned(part, *header, payload);
    } else if (header->type == PROF_FRAME_EVENTS) {
        part->status.evicted_events += header->events;
        part->status.evicted_drops += header->dropped;
    }
    part->status.evicted_through = header->sequence;
    return pinned && loaded;
}

static void evict_oldest(struct prof_part_writer *part)
{
    struct prof_retention *retention = &part->retention;
    char path[PATH_MAX];
    prof_volume_path(part->directory, retention->oldest++, part->status.layout, path);
    struct prof_volume_reader volume;
    if (prof_part_fail(part, prof_volume_open(&volume, path, false)))
        return;
    uint64_t size = prof_file_size(volume.tree.descriptor);
    retention->closed_bytes -= size < retention->closed_bytes ? size : retention->closed_bytes;

    bool was_promised = part->status.evicted_through < part->synced.promised_frames;
    uint64_t frames_before = part->status.data_frames;
    bool keeps_pinned = false;
    struct prof_volume_position position = {0};
    struct prof_frame_place place;
    struct prof_bytes payload = {0};
    while (!part->error && prof_volume_next(&volume, PROF_SERIES_DATA, &position, &place) > 0)
        keeps_pinned |= evict_frame(part, &volume, &place, &payload);
    prof_bytes_free(&payload);
    prof_volume_reader_close(&volume);

    /* What moved must be safe, and the status must explain the gap, before the gap exists. Where a
     * flush has returned for these frames, that must hold after a power cut too. */
    if (!part->error && (was_promised || keeps_pinned))
        prof_part_sync_files(part);
    else if (!part->error)
        prof_part_write_status(part);
    /* A newer summary or a carried stack now stands for what was promised. */
    if (was_promised && (!retention->budget || part->status.data_frames != frames_before))
        part->synced.promised_frames = part->status.data_frames;
    if (!part->error)
        unlink(path);
}

static uint64_t bytes_on_disk(const struct prof_part_writer *part)
{
    return part->permanent.size + part->retention.closed_bytes + part->retention.current.size +
           part->synced.copies_size;
}

/* Also leaves room for what evicting the next volume copies before it frees anything. */
static void make_room(struct prof_part_writer *part, uint64_t incoming)
{
    struct prof_retention *retention = &part->retention;
    uint64_t headroom = incoming + COMMIT_OVERHEAD;
    if (retention->pins.count && !retention->pins_are_full)
        headroom += retention->budget / VOLUMES_PER_BUDGET + COMMIT_OVERHEAD;
    while (!part->error && retention->oldest + 1 < retention->next &&
           bytes_on_disk(part) + headroom > retention->budget)
        evict_oldest(part);
}

/* Writes data frames from `first` on, as many as suit one commit, and returns the next frame. */
static struct prof_frame *write_within_budget(struct prof_part_writer *part,
                                              struct prof_frame *frame)
{
    struct prof_frame *first = lead_with_names(part, frame);
    struct prof_retention *retention = &part->retention;
    uint64_t volume_limit = retention->budget / VOLUMES_PER_BUDGET;
    uint64_t incoming = 0;
    struct prof_frame *end = first;
    while (end && prof_frame_series(&end->header) == PROF_SERIES_DATA &&
           (retention->has_late_names ? end != frame->next : incoming < volume_limit / 4)) {
        /* LMDB rounds a value up to whole pages, or leaves up to half a page empty. */
        size_t size = prof_frame_size(&end->header);
        incoming += size + (size < 4096 ? size : 4096);
        end = end->next;
    }
    if (!retention->next || retention->current.size + incoming > volume_limit)
        rotate(part);
    make_room(part, incoming);
    append_data(part, first, end);
    if (first == frame)
        return end;
    free(first);
    return frame->next;
}

/* A summary replaces those before it, so a volume may go once a later one begins with a summary.
 * The one before that stays too, in case the machine dies before the newest is on the disk. */
static struct prof_frame *write_summarised(struct prof_part_writer *part, struct prof_frame *frame)
{
    struct prof_retention *retention = &part->retention;
    bool renews =
        frame->header.type == PROF_FRAME_SUMMARY &&
        retention->current.size > SMALLEST_SUMMARY_VOLUME + 4 * prof_frame_size(&frame->header);
    if (!retention->next || renews)
        rotate(part);
    append_with_names(part, frame);
    while (!part->error && retention->oldest + 2 < retention->next)
        evict_oldest(part);
    return frame->next;
}

void prof_retention_write(struct prof_part_writer *part, struct prof_frame *frames)
{
    while (frames && !part->error) {
        if (prof_frame_series(&frames->header) == PROF_SERIES_CATALOGUE) {
            prof_part_append(part, &part->permanent, frames, frames->next);
            frames = frames->next;
        } else if (part->retention.budget) {
            frames = write_within_budget(part, frames);
        } else {
            frames = write_summarised(part, frames);
        }
    }
}
