#include "store/format/leaf_copies.h"

#include "base/file.h"
#include "store/read/lmdb_tree.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Three leaves, of the largest page size. */
#define MOST_BYTES (UINT64_C(3) * PROF_LMDB_LARGEST_PAGE)

int prof_leaf_copies_collect(const struct prof_volume_writer *volume, bool is_permanent,
                             struct prof_bytes *frames)
{
    if (!volume->environment)
        return 0;
    struct prof_lmdb_tree tree = {.descriptor = volume->descriptor};
    uint8_t key[PROF_KEY_SIZE];
    prof_frame_key(PROF_SERIES_DATA, UINT64_MAX, key);
    int error = prof_lmdb_tree_copy_leaf(&tree, key, frames);
    if (!error && is_permanent) {
        uint64_t data_leaf = tree.page_number;
        size_t size = frames->size;
        prof_frame_key(PROF_SERIES_CATALOGUE, UINT64_MAX, key);
        error = prof_lmdb_tree_copy_leaf(&tree, key, frames);
        if (tree.page_number == data_leaf)
            frames->size = size;
    }
    free(tree.page);
    return frames->failed ? -ENOMEM : error;
}

static int read_copies(const char *directory, struct prof_bytes *bytes)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" PROF_STATUS_FILE, directory);
    int descriptor = prof_open(path, O_RDONLY);
    if (descriptor < 0)
        return 0;
    uint64_t size = prof_file_size(descriptor);
    size = size > PROF_LEAF_COPIES_OFFSET ? size - PROF_LEAF_COPIES_OFFSET : 0;
    size = size < MOST_BYTES ? size : MOST_BYTES;
    uint8_t *room = size ? prof_bytes_room(bytes, size) : NULL;
    ssize_t got = room ? prof_read_at(descriptor, room, size, PROF_LEAF_COPIES_OFFSET) : 0;
    bytes->size = got > 0 ? (size_t)got : 0;
    close(descriptor);
    return bytes->failed ? -ENOMEM : 0;
}

static bool is_in_permanent_volume(bool rotates, const struct prof_frame_header *header)
{
    return !rotates || prof_frame_series(header) == PROF_SERIES_CATALOGUE ||
           header->flags & PROF_FRAME_PINNED;
}

int prof_leaf_copies_load(const char *directory, bool rotates, bool of_permanent,
                          struct prof_bytes *frames)
{
    struct prof_bytes bytes = {0};
    int error = read_copies(directory, &bytes);
    struct prof_frame_header header;
    /* What is left of an earlier, longer set may follow the last frame. */
    for (size_t at = 0; bytes.size - at >= sizeof header; at += prof_frame_size(&header)) {
        memcpy(&header, bytes.data + at, sizeof header);
        if (!prof_frame_header_is_valid(&header) || prof_frame_size(&header) > bytes.size - at)
            break;
        if (is_in_permanent_volume(rotates, &header) == of_permanent &&
            prof_frame_payload_is_valid(&header, bytes.data + at + sizeof header))
            prof_bytes_put(frames, bytes.data + at, prof_frame_size(&header));
    }
    prof_bytes_free(&bytes);
    return frames->failed ? -ENOMEM : error;
}
