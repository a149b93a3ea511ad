/* Going through the frames of one volume, in either layout, whole or damaged. */
#ifndef PROF_STORE_READ_VOLUME_READER_H
#define PROF_STORE_READ_VOLUME_READER_H

#include "base/bytes.h"
#include "base/list.h"
#include "store/read/lmdb_tree.h"

#define PROF_TREE_LACKS_FRAMES "the LMDB tree lacks frames, so the file was searched instead"

/* A frame with a valid header. */
struct prof_frame_place {
    struct prof_frame_header header;
    uint64_t offset;
    const uint8_t *payload; /* if already read; valid until the volume's next call */
};

/* Zeroed, it is before the first frame. It stays valid when the volume is opened again. */
struct prof_volume_position {
    uint64_t sequence;
    uint64_t offset;
};

struct prof_volume_reader {
    bool is_open;
    bool is_lmdb;
    bool is_growing; /* so a bad end is one that is still being written */
    bool is_salvaged;
    bool was_searched;
    /* Damage that was stepped over. The owner reports and clears it. */
    const char *problem;
    struct prof_lmdb_tree tree;
    struct prof_list salvaged; /* places, sorted */
    struct prof_bytes copies;  /* whole frames from elsewhere, which a salvage takes too */
};

int prof_volume_open(struct prof_volume_reader *volume, const char *path, bool is_growing);
void prof_volume_reader_close(struct prof_volume_reader *volume);

/* The series' next frame after `position`, which moves. 1, 0 at the end, or a negative errno. */
int prof_volume_next(struct prof_volume_reader *volume, enum prof_series series,
                     struct prof_volume_position *position, struct prof_frame_place *place);

/* Stops trusting an LMDB tree, for the reason `problem`, and looks for frames in every byte of the
 * file. */
int prof_volume_salvage(struct prof_volume_reader *volume, const char *problem);

/* Salvages if the file holds a data frame, up to `last`, that the tree does not lead to. This is
 * for a series with gaps, where nothing else would show that. */
int prof_volume_find_hidden(struct prof_volume_reader *volume, uint64_t last);

/* -EBADMSG for a wrong checksum or a short file. */
int prof_volume_load(const struct prof_volume_reader *volume, const struct prof_frame_place *place,
                     struct prof_bytes *payload);

#endif
