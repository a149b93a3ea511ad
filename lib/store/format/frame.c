#include "store/format/frame.h"

#include "base/checksum.h"

#include <stdlib.h>
#include <string.h>

struct prof_frame *prof_frame_create(const struct prof_frame_header *header, const void *payload,
                                     size_t size)
{
    struct prof_frame *frame = size <= UINT32_MAX ? malloc(sizeof *frame + size) : NULL;
    if (!frame)
        return NULL;
    *frame = (struct prof_frame){.header = *header};
    frame->header.payload_size = (uint32_t)size;
    if (payload) {
        memcpy(frame->payload, payload, size);
        prof_frame_sum_payload(frame);
    }
    return frame;
}

void prof_frame_sum_payload(struct prof_frame *frame)
{
    frame->header.payload_checksum = prof_checksum(frame->payload, frame->header.payload_size);
}

void prof_frames_free(struct prof_frame *first)
{
    while (first) {
        struct prof_frame *next = first->next;
        free(first);
        first = next;
    }
}

static uint32_t header_checksum(const struct prof_frame_header *header)
{
    return prof_checksum(header, offsetof(struct prof_frame_header, checksum));
}

void prof_frame_sign(struct prof_frame_header *header)
{
    memcpy(header->magic, PROF_FRAME_MAGIC, sizeof header->magic);
    header->format = PROF_STORE_FORMAT;
    header->checksum = header_checksum(header);
}

bool prof_frame_header_is_valid(const struct prof_frame_header *header)
{
    return memcmp(header->magic, PROF_FRAME_MAGIC, sizeof header->magic) == 0 &&
           header->format == PROF_STORE_FORMAT && header->checksum == header_checksum(header);
}

bool prof_frame_payload_is_valid(const struct prof_frame_header *header, const void *payload)
{
    return header->payload_checksum == prof_checksum(payload, header->payload_size);
}

/* Big-endian, so that LMDB's byte order is the order of the numbers. */
void prof_frame_key(enum prof_series series, uint64_t sequence, uint8_t key[PROF_KEY_SIZE])
{
    uint64_t swapped = __builtin_bswap64(sequence);
    key[0] = (uint8_t)series;
    memcpy(key + 1, &swapped, sizeof swapped);
}
