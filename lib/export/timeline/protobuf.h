/* The wire format of Protocol Buffers, for writing only.
 *
 * A library would need Perfetto's schema in this repository, a generator in the build, and an
 * object for each packet. A trace is a sequence of packets with a few kinds of field.
 */
#ifndef PROF_EXPORT_TIMELINE_PROTOBUF_H
#define PROF_EXPORT_TIMELINE_PROTOBUF_H

#include "base/escaping.h"

enum prof_wire_type {
    PROF_WIRE_VARINT = 0,
    PROF_WIRE_FIXED64 = 1,
    PROF_WIRE_BYTES = 2
};

/** Where there is room already. Gives the place after it. */
static inline uint8_t *prof_proto_write_varint(uint8_t *at, uint32_t field, uint64_t value)
{
    return prof_write_varint(prof_write_varint(at, field << 3 | PROF_WIRE_VARINT), value);
}

static inline void prof_proto_varint(struct prof_bytes *out, uint32_t field, uint64_t value)
{
    uint8_t *room = prof_bytes_room(out, 2 * PROF_LONGEST_VARINT);
    if (room)
        out->size += (size_t)(prof_proto_write_varint(room, field, value) - room);
}

/** As prof_proto_open(), where there is room already. */
static inline uint8_t *prof_proto_write_opening(uint8_t *at, uint32_t field)
{
    return prof_write_varint(at, field << 3 | PROF_WIRE_BYTES) + 1;
}

/** For a fixed64 or a double. */
static inline void prof_proto_fixed(struct prof_bytes *out, uint32_t field, const void *value)
{
    prof_bytes_put_varint(out, field << 3 | PROF_WIRE_FIXED64);
    prof_bytes_put(out, value, sizeof(uint64_t));
}

/** Begins a message or string. Pass the result to prof_proto_close(), before any flush. */
static inline size_t prof_proto_open(struct prof_bytes *out, uint32_t field)
{
    uint8_t *room = prof_bytes_room(out, PROF_LONGEST_VARINT);
    if (room)
        out->size += (size_t)(prof_proto_write_opening(room, field) - room);
    return out->size;
}

/* One byte is left for the length, which suits nearly all. */
static inline void prof_proto_close(struct prof_bytes *out, size_t start)
{
    const size_t size = out->size - start;
    if (size < 0x80 && !out->failed) {
        out->data[start - 1] = (uint8_t)size;
        return;
    }
    uint8_t length[PROF_LONGEST_VARINT];
    const size_t extra = (size_t)(prof_write_varint(length, size) - length) - 1;
    if (!prof_bytes_room(out, extra) || out->failed)
        return;
    memmove(out->data + start + extra, out->data + start, size);
    memcpy(out->data + start - 1, length, extra + 1);
    out->size += extra;
}

static inline void prof_proto_text(struct prof_bytes *out, uint32_t field, const char *text)
{
    size_t start = prof_proto_open(out, field);
    prof_append_escaped(out, text, PROF_FOR_UTF8);
    prof_proto_close(out, start);
}

#endif
