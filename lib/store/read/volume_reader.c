#include "store/read/volume_reader.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    SEARCH_WINDOW = 16 * 1024
};

int prof_volume_open(struct prof_volume_reader *volume, const char *path, bool is_growing)
{
    int descriptor = prof_open(path, O_RDONLY);
    const char *extension = strrchr(path, '.');
    *volume = (struct prof_volume_reader){.is_open = descriptor >= 0,
                                          .is_lmdb = extension && strcmp(extension, ".mdb") == 0,
                                          .is_growing = is_growing,
                                          .tree.descriptor = descriptor};
    return descriptor < 0 ? descriptor : 0;
}

void prof_volume_reader_close(struct prof_volume_reader *volume)
{
    if (volume->is_open)
        close(volume->tree.descriptor);
    free(volume->tree.page);
    prof_list_free(&volume->salvaged);
    prof_bytes_free(&volume->copies);
    *volume = (struct prof_volume_reader){0};
}

int prof_volume_load(const struct prof_volume_reader *volume, const struct prof_frame_place *place,
                     struct prof_bytes *payload)
{
    size_t size = place->header.payload_size;
    uint64_t offset = place->offset + sizeof place->header;
    prof_bytes_clear(payload);
    if (!place->payload && size > payload->capacity &&
        offset + size > prof_file_size(volume->tree.descriptor))
        return -EBADMSG;
    uint8_t *room = prof_bytes_room(payload, size);
    if (!room)
        return -ENOMEM;
    ssize_t got = (ssize_t)size;
    if (place->payload)
        memcpy(room, place->payload, size);
    else
        got = prof_read_at(volume->tree.descriptor, room, size, offset);
    if (got < 0)
        return (int)got;
    if ((size_t)got < size || !prof_frame_payload_is_valid(&place->header, room))
        return -EBADMSG;
    payload->size = size;
    return 0;
}

/* The first valid header from `offset` on. 1, 0 if none, or a negative errno. */
static int search(int descriptor, uint64_t offset, struct prof_frame_place *place)
{
    uint8_t window[SEARCH_WINDOW];
    const size_t header_size = sizeof place->header;
    for (;;) {
        ssize_t size = prof_read_at(descriptor, window, sizeof window, offset);
        if (size < (ssize_t)header_size)
            return size < 0 ? (int)size : 0;
        const uint8_t *end = window + size - header_size + 1;
        for (const uint8_t *at = window; (at = memchr(at, PROF_FRAME_MAGIC[0], (size_t)(end - at)));
             at++) {
            memcpy(&place->header, at, header_size);
            if (prof_frame_header_is_valid(&place->header)) {
                place->offset = offset + (uint64_t)(at - window);
                place->payload = NULL;
                return 1;
            }
        }
        offset += (uint64_t)(end - window);
    }
}

static int next_in_log(struct prof_volume_reader *volume, enum prof_series series,
                       struct prof_volume_position *position, struct prof_frame_place *place)
{
    int descriptor = volume->tree.descriptor;
    uint64_t file_size = prof_file_size(descriptor);
    for (;;) {
        *place = (struct prof_frame_place){.offset = position->offset};
        ssize_t size =
            prof_read_at(descriptor, &place->header, sizeof place->header, place->offset);
        if (size != sizeof place->header)
            return size < 0 ? (int)size : 0;
        if (!prof_frame_header_is_valid(&place->header)) {
            if (volume->is_growing)
                return 0;
            volume->problem = "a frame's header has a wrong checksum";
            int found = search(descriptor, place->offset + 1, place);
            if (found <= 0)
                return found;
        }
        /* Half a frame is what a kill leaves. The status tells if it was once whole. */
        if (place->offset + prof_frame_size(&place->header) > file_size)
            return 0;
        position->offset = place->offset + prof_frame_size(&place->header);
        if (prof_frame_series(&place->header) == series &&
            place->header.sequence > position->sequence)
            return 1;
    }
}

static int next_in_tree(struct prof_volume_reader *volume, const uint8_t *key,
                        struct prof_frame_place *place)
{
    struct prof_lmdb_value value;
    int found = prof_lmdb_tree_seek(&volume->tree, key, &value);
    if (found <= 0 || value.key[0] != key[0])
        return found < 0 ? found : 0;
    if (value.size < sizeof place->header)
        return -EBADMSG;

    *place = (struct prof_frame_place){.offset = value.offset};
    if (value.bytes) {
        memcpy(&place->header, value.bytes, sizeof place->header);
        place->payload = value.bytes + sizeof place->header;
    } else {
        prof_read_at(volume->tree.descriptor, &place->header, sizeof place->header, value.offset);
    }
    uint8_t own_key[PROF_KEY_SIZE];
    prof_frame_key(prof_frame_series(&place->header), place->header.sequence, own_key);
    bool sound = prof_frame_header_is_valid(&place->header) &&
                 prof_frame_size(&place->header) == value.size &&
                 memcmp(own_key, value.key, sizeof own_key) == 0;
    /* A leaf may be torn, while its frames are whole where it lay before. */
    if (sound && place->payload && !volume->is_growing)
        sound = prof_frame_payload_is_valid(&place->header, place->payload);
    return sound ? 1 : -EBADMSG;
}

static int compare_with(const struct prof_frame_header *header, enum prof_series series,
                        uint64_t sequence)
{
    if (prof_frame_series(header) != series)
        return prof_frame_series(header) < series ? -1 : 1;
    return (header->sequence > sequence) - (header->sequence < sequence);
}

static int compare_places(const void *left, const void *right)
{
    const struct prof_frame_header *other = &((const struct prof_frame_place *)right)->header;
    return compare_with(&((const struct prof_frame_place *)left)->header, prof_frame_series(other),
                        other->sequence);
}

/* False without memory. */
static bool add_copies(struct prof_volume_reader *volume)
{
    struct prof_frame_place place = {0};
    for (size_t at = 0; at < volume->copies.size; at += prof_frame_size(&place.header)) {
        memcpy(&place.header, volume->copies.data + at, sizeof place.header);
        place.payload = volume->copies.data + at + sizeof place.header;
        if (!prof_list_push(&volume->salvaged, &place, sizeof place))
            return false;
    }
    return true;
}

static int search_whole_file(struct prof_volume_reader *volume)
{
    if (volume->was_searched)
        return 0;
    volume->was_searched = true;
    bool has_memory = add_copies(volume);
    struct prof_bytes payload = {0};
    struct prof_frame_place place;
    int found;
    /* Pages that the tree has left behind hold copies of small frames; any whole one will do. */
    for (uint64_t offset = 0; (found = search(volume->tree.descriptor, offset, &place)) > 0;) {
        bool whole = prof_volume_load(volume, &place, &payload) == 0;
        if (whole)
            has_memory &= prof_list_push(&volume->salvaged, &place, sizeof place);
        offset = place.offset + (whole ? prof_frame_size(&place.header) : 1);
    }
    prof_bytes_free(&payload);
    if (volume->salvaged.count)
        qsort(volume->salvaged.items, volume->salvaged.count, sizeof place, compare_places);
    return has_memory ? found : -ENOMEM;
}

int prof_volume_salvage(struct prof_volume_reader *volume, const char *problem)
{
    volume->is_salvaged = true;
    volume->problem = problem;
    return search_whole_file(volume);
}

int prof_volume_find_hidden(struct prof_volume_reader *volume, uint64_t last)
{
    if (!volume->is_lmdb || volume->was_searched)
        return 0;
    int error = search_whole_file(volume);
    const struct prof_frame_place *places = volume->salvaged.items;
    for (size_t i = 0; !error && i < volume->salvaged.count; i++) {
        const struct prof_frame_header *header = &places[i].header;
        if (prof_frame_series(header) != PROF_SERIES_DATA || header->sequence > last)
            continue;
        uint8_t key[PROF_KEY_SIZE];
        struct prof_frame_place place;
        prof_frame_key(PROF_SERIES_DATA, header->sequence, key);
        if (next_in_tree(volume, key, &place) != 1 || place.header.sequence != header->sequence)
            return prof_volume_salvage(volume, PROF_TREE_LACKS_FRAMES);
    }
    return error;
}

static int next_salvaged(const struct prof_volume_reader *volume, enum prof_series series,
                         uint64_t after, struct prof_frame_place *place)
{
    const struct prof_frame_place *places = volume->salvaged.items;
    size_t count = volume->salvaged.count;
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = (low + high) / 2;
        if (compare_with(&places[middle].header, series, after) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == count || prof_frame_series(&places[low].header) != series)
        return 0;
    *place = places[low];
    return 1;
}

static int next_in_lmdb(struct prof_volume_reader *volume, enum prof_series series, uint64_t after,
                        struct prof_frame_place *place)
{
    if (after == UINT64_MAX)
        return 0;
    if (!volume->is_salvaged) {
        uint8_t key[PROF_KEY_SIZE];
        prof_frame_key(series, after + 1, key);
        int found = next_in_tree(volume, key, place);
        if (found != -EBADMSG)
            return found;
        /* An empty file is one whose writer died, or is still busy, creating it. */
        if (volume->is_growing || !prof_file_size(volume->tree.descriptor))
            return 0;
        int error = prof_volume_salvage(
            volume, "the LMDB tree is damaged or truncated, so the file was searched instead");
        if (error)
            return error;
    }
    return next_salvaged(volume, series, after, place);
}

int prof_volume_next(struct prof_volume_reader *volume, enum prof_series series,
                     struct prof_volume_position *position, struct prof_frame_place *place)
{
    int found = volume->is_lmdb ? next_in_lmdb(volume, series, position->sequence, place)
                                : next_in_log(volume, series, position, place);
    if (found > 0)
        position->sequence = place->header.sequence;
    return found;
}
