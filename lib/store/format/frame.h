/* The unit of storage: a checksummed header and payload that can be recognised anywhere.
 * docs/format.md is the reference. */
#ifndef PROF_STORE_FORMAT_FRAME_H
#define PROF_STORE_FORMAT_FRAME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PROF_STORE_FORMAT 1
#define PROF_FRAME_MAGIC "PROF"

enum prof_frame_type {
    PROF_FRAME_STATUS = 1,
    PROF_FRAME_NAMES = 2,
    PROF_FRAME_DESCRIPTIONS = 3,
    PROF_FRAME_EVENTS = 4,
    PROF_FRAME_SUMMARY = 5,
    PROF_FRAME_LATE_NAMES = 6
};

/* Each series has its own sequence numbers, from 1. The values lead the LMDB keys. */
enum prof_series {
    PROF_SERIES_CATALOGUE = 'C',
    PROF_SERIES_DATA = 'D'
};

enum prof_frame_flag {
    PROF_FRAME_HAS_STATE = 1, /* ends with its thread's assembler state */
    PROF_FRAME_INSIDE = 2,    /* and that state has open regions */
    PROF_FRAME_STOPPED = 4,   /* holds the regions that were open at a stop */
    PROF_FRAME_MIXED = 8,     /* also holds records of other threads */
    PROF_FRAME_PINNED = 16    /* was copied out of an evicted volume */
};

struct prof_frame_header {
    char magic[4];
    uint16_t format;
    uint8_t type;
    uint8_t flags;
    uint32_t payload_size;
    uint32_t payload_checksum;
    uint64_t sequence;
    uint64_t min_ns;
    uint64_t max_ns;
    uint64_t kinds;
    uint32_t thread;
    uint32_t events;
    uint32_t dropped;
    uint32_t checksum; /* of the bytes before it */
};

_Static_assert(sizeof(struct prof_frame_header) == 64, "the header is part of the format");

#define PROF_KEY_SIZE 9

/* A frame on its way to the disk. Free it with free(). */
struct prof_frame {
    struct prof_frame *next;
    bool stored;
    /* For whoever queued it, to learn that it has been dealt with. */
    void (*done)(void *context, uint64_t position);
    void *context;
    uint64_t position;
    struct prof_frame_header header;
    uint8_t payload[];
};

/* Copies the payload, unless NULL; then fill it and call prof_frame_sum_payload(). */
struct prof_frame *prof_frame_create(const struct prof_frame_header *header, const void *payload,
                                     size_t size);
void prof_frame_sum_payload(struct prof_frame *frame);
void prof_frames_free(struct prof_frame *first);

/* Completes a header whose other fields are final. */
void prof_frame_sign(struct prof_frame_header *header);

bool prof_frame_header_is_valid(const struct prof_frame_header *header);
bool prof_frame_payload_is_valid(const struct prof_frame_header *header, const void *payload);

static inline size_t prof_frame_size(const struct prof_frame_header *header)
{
    return sizeof *header + header->payload_size;
}

static inline enum prof_series prof_frame_series(const struct prof_frame_header *header)
{
    return header->type < PROF_FRAME_EVENTS ? PROF_SERIES_CATALOGUE : PROF_SERIES_DATA;
}

void prof_frame_key(enum prof_series series, uint64_t sequence, uint8_t key[PROF_KEY_SIZE]);

#endif
