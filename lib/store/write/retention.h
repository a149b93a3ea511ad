/* Keeps a part's size bounded, under a disk budget or in summary mode.
 *
 * Data frames go to numbered volumes, and the oldest volume is deleted to make room. Before that,
 * its pinned frames move to the permanent volume, and the last stack of each quiet thread moves to
 * the newest one.
 */
#ifndef PROF_STORE_WRITE_RETENTION_H
#define PROF_STORE_WRITE_RETENTION_H

#include "base/bytes.h"
#include "base/list.h"
#include "base/map.h"
#include "model/period.h"
#include "store/write/volume_writer.h"

#define PROF_MAX_PINS 1024

struct prof_part_writer;

struct prof_retention {
    uint64_t budget; /* 0 in summary mode, which keeps two volumes */
    struct prof_volume_writer current;
    uint32_t oldest; /* volumes from here to before `next` exist */
    uint32_t next;
    uint64_t closed_bytes;
    struct prof_map last_stack; /* thread to the sequence number of its last frame, if inside */
    struct prof_list pins;      /* of struct prof_period */
    uint64_t pinned_bytes;
    bool pins_are_full;
    bool has_late_names;
};

/* A failure becomes the part's. */
void prof_retention_write(struct prof_part_writer *part, struct prof_frame *frames);

/* The size for chunks, so that many fit a volume. */
size_t prof_retention_chunk_target(uint64_t budget);

/* The size of the permanent volume from which new names and threads no longer go there. */
uint64_t prof_retention_catalogue_share(uint64_t budget);

void prof_retention_free(struct prof_retention *retention);

#endif
