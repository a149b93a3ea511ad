#include "store/read/frame_stream.h"

#include "base/file.h"
#include "store/format/leaf_copies.h"
#include "store/write/volume_writer.h"

#include <prof/session.h>

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void prof_frame_stream_report(struct prof_frame_stream *stream, uint64_t events, const char *format,
                              ...)
{
    char detail[PATH_MAX + 256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    stream->on_damage(stream->context, events, detail);
}

void prof_frame_stream_pause(struct prof_frame_stream *stream)
{
    prof_volume_reader_close(&stream->volume);
    prof_list_free(&stream->numbers);
}

int prof_frame_stream_refresh(struct prof_frame_stream *stream)
{
    prof_frame_stream_pause(stream);
    stream->format = prof_status_read(stream->directory, &stream->status);
    stream->layout = stream->status.layout;

    struct prof_listing listing;
    if (prof_list_directory(stream->directory, "data", &listing) == -ENOMEM)
        return -ENOMEM;
    bool has_memory = true;
    for (size_t i = 0; i < listing.count && has_memory; i++) {
        char *rest = listing.names[i] + strlen("data");
        uint32_t number = *rest == '-' ? (uint32_t)strtoul(rest + 1, &rest, 10) : 0;
        bool is_lmdb = strcmp(rest, ".mdb") == 0;
        if (!is_lmdb && strcmp(rest, ".log") != 0)
            continue;
        if (!stream->layout)
            stream->layout = is_lmdb ? PROF_LAYOUT_LMDB : PROF_LAYOUT_LOG;
        if (number)
            has_memory = prof_list_push(&stream->numbers, &number, sizeof number);
    }
    prof_listing_free(&listing);
    return has_memory ? 0 : -ENOMEM;
}

/* 0 if there is none. */
static uint32_t number_after(const struct prof_frame_stream *stream, uint32_t number)
{
    const uint32_t *numbers = stream->numbers.items;
    for (size_t i = 0; i < stream->numbers.count; i++)
        if (numbers[i] > number)
            return numbers[i];
    return 0;
}

static int use_volume(struct prof_frame_stream *stream, uint32_t number)
{
    if (stream->volume.is_open && stream->open_number == number)
        return 0;
    prof_volume_reader_close(&stream->volume);
    prof_volume_path(stream->directory, number, stream->layout, stream->path);
    stream->open_number = number;
    struct prof_volume_reader *volume = &stream->volume;
    int error = prof_volume_open(volume, stream->path, prof_frame_stream_is_growing(stream));
    bool is_newest = !number_after(stream, number);
    if (error || !volume->is_lmdb || volume->is_growing || (number && !is_newest))
        return error;
    /* A part without a status is known to rotate by its files. */
    bool rotates = stream->status.rotates || number_after(stream, 0);
    return prof_leaf_copies_load(stream->directory, rotates, !number, &volume->copies);
}

static void report_system_error(struct prof_frame_stream *stream, uint64_t events, int error)
{
    char reason[100];
    prof_frame_stream_report(stream, events, "%s: cannot be read: %s", stream->path,
                             strerror_r(-error, reason, sizeof reason));
}

static uint64_t promised(const struct prof_frame_stream *stream, enum prof_series series)
{
    return series == PROF_SERIES_DATA ? stream->status.data_frames
                                      : stream->status.catalogue_frames;
}

/* Whether the frames after `last` and before `next` should have been there. */
static bool is_gap(const struct prof_frame_stream *stream, enum prof_series series, uint64_t last,
                   uint64_t next)
{
    if (next <= last + 1)
        return false;
    if (series == PROF_SERIES_CATALOGUE)
        return true;
    /* A running part evicts while we read, and without a status we cannot know what it did. */
    if (stream->status.state == PROF_PART_UNKNOWN)
        return !number_after(stream, 0);
    return next - 1 > stream->status.evicted_through &&
           !(stream->status.rotates && prof_frame_stream_is_growing(stream));
}

/* An eviction copies the pinned frames, saves the status and deletes the volume, and its writer may
 * die in between. The status decides whether it has happened. */
static int next_unevicted(struct prof_frame_stream *stream, enum prof_series series,
                          struct prof_volume_position *position, struct prof_frame_place *place)
{
    const struct prof_status *status = &stream->status;
    if (series != PROF_SERIES_DATA || !status->rotates ||
        (status->state != PROF_PART_INTERRUPTED && status->state != PROF_PART_COMPLETE))
        return prof_volume_next(&stream->volume, series, position, place);
    if (stream->open_number) {
        if (position->sequence < status->evicted_through)
            position->sequence = status->evicted_through;
        return prof_volume_next(&stream->volume, series, position, place);
    }
    int error = status->state == PROF_PART_INTERRUPTED && status->evicted_through
                    ? prof_volume_find_hidden(&stream->volume, status->evicted_through)
                    : 0;
    struct prof_volume_position before = *position;
    int found = error ? error : prof_volume_next(&stream->volume, series, position, place);
    if (found <= 0 || place->header.sequence <= status->evicted_through)
        return found;
    *position = before;
    return 0;
}

/* A flipped bit can make a tree that looks sound hide frames. So any gap is looked into. */
static int next_or_salvage(struct prof_frame_stream *stream, enum prof_series series,
                           struct prof_volume_position *position, bool is_last_volume,
                           struct prof_frame_place *place)
{
    struct prof_volume_reader *volume = &stream->volume;
    struct prof_volume_position before = *position;
    int found = next_unevicted(stream, series, position, place);
    uint64_t next = is_last_volume ? promised(stream, series) + 1 : 0;
    if (found > 0)
        next = place->header.sequence;
    if (found < 0 || !volume->is_lmdb || volume->is_salvaged || volume->is_growing ||
        !is_gap(stream, series, before.sequence, next))
        return found;
    *position = before;
    int error = prof_volume_salvage(volume, PROF_TREE_LACKS_FRAMES);
    return error ? error : next_unevicted(stream, series, position, place);
}

static int next_in_volume(struct prof_frame_stream *stream, enum prof_series series,
                          uint32_t number, struct prof_volume_position *position,
                          struct prof_frame_place *place)
{
    bool is_data = series == PROF_SERIES_DATA;
    int found = use_volume(stream, number);
    if (!found)
        found = next_or_salvage(stream, series, position, !is_data || !number_after(stream, number),
                                place);
    /* Both series pass over a log's damage; once is enough to tell of it. */
    if (stream->volume.problem && (is_data || stream->volume.is_lmdb))
        prof_frame_stream_report(stream, 0, "%s: %s", stream->path, stream->volume.problem);
    stream->volume.problem = NULL;
    if (found >= 0 || found == -ENOMEM)
        return found;
    /* A missing file that mattered shows as missing frames. */
    if (found != -ENOENT && is_data)
        report_system_error(stream, 0, found);
    return 0;
}

static int next_data(struct prof_frame_stream *stream, struct prof_frame_place *place)
{
    for (;;) {
        int found =
            next_in_volume(stream, PROF_SERIES_DATA, stream->data_number, &stream->data, place);
        uint32_t next_number = found ? 0 : number_after(stream, stream->data_number);
        if (!next_number)
            return found;
        stream->data_number = next_number;
        stream->data.offset = 0;
    }
}

int prof_frame_stream_next(struct prof_frame_stream *stream, enum prof_series series,
                           struct prof_frame_place *place)
{
    bool is_data = series == PROF_SERIES_DATA;
    struct prof_volume_position *position = is_data ? &stream->data : &stream->catalogue;
    uint64_t last = position->sequence;
    bool growing = prof_frame_stream_is_growing(stream);
    /* Beyond the status, a frame might need names that we have not read. */
    bool may_grow = growing || stream->status.state == PROF_PART_COMPLETE;
    if (stream->format > PROF_STORE_FORMAT || (may_grow && last >= promised(stream, series)))
        return 0;

    int found =
        is_data ? next_data(stream, place) : next_in_volume(stream, series, 0, position, place);
    if (found < 0 || (!found && growing))
        return found;
    uint64_t next = found ? place->header.sequence : promised(stream, series) + 1;
    if (is_gap(stream, series, last, next)) {
        prof_frame_stream_report(stream, 0, "%s: %s frames %ju to %ju are missing: the file is %s",
                                 stream->path, is_data ? "event" : "name and description",
                                 (uintmax_t)last + 1, (uintmax_t)next - 1,
                                 found ? "damaged" : "truncated, damaged or gone");
        if (!found)
            position->sequence = next - 1;
    }
    return found;
}

int prof_frame_stream_load(struct prof_frame_stream *stream, uint32_t number,
                           const struct prof_frame_place *place, struct prof_bytes *payload)
{
    int error = place->payload ? 0 : use_volume(stream, number);
    if (!error)
        error = prof_volume_load(&stream->volume, place, payload);
    if (!error || error == -ENOMEM)
        return error ? error : 1;
    if (error == -EBADMSG)
        prof_frame_stream_report(stream, place->header.events,
                                 "%s: the frame at byte %ju has a wrong checksum or is truncated",
                                 stream->path, (uintmax_t)place->offset);
    else if (error != -ENOENT)
        report_system_error(stream, place->header.events, error);
    return 0;
}
