/* A growing byte string, and a bounded reader. In both, failure sticks, so check once at the end.
 */
#ifndef PROF_BASE_BYTES_H
#define PROF_BASE_BYTES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the store format is little-endian");

#define PROF_LONGEST_VARINT 10

struct prof_bytes {
    uint8_t *data;
    size_t size;
    size_t capacity;
    bool failed;
};

bool prof_bytes_grow(struct prof_bytes *bytes, size_t extra);
void prof_bytes_free(struct prof_bytes *bytes);

static inline void prof_bytes_clear(struct prof_bytes *bytes)
{
    bytes->size = 0;
    bytes->failed = false;
}

/* Room for `extra` bytes at the end, which the caller then adds to `size`. NULL on failure. */
static inline uint8_t *prof_bytes_room(struct prof_bytes *bytes, size_t extra)
{
    if (bytes->capacity - bytes->size <= extra && !prof_bytes_grow(bytes, extra))
        return NULL;
    return bytes->data + bytes->size;
}

/* Takes out the `size` bytes before the offset `end`. */
static inline void prof_bytes_remove(struct prof_bytes *bytes, size_t end, size_t size)
{
    if (size && end < bytes->size)
        memmove(bytes->data + end - size, bytes->data + end, bytes->size - end);
    bytes->size -= size;
}

static inline void prof_bytes_put(struct prof_bytes *bytes, const void *data, size_t size)
{
    uint8_t *room = size ? prof_bytes_room(bytes, size) : NULL;
    if (room && data) {
        memcpy(room, data, size);
        bytes->size += size;
    }
}

static inline uint8_t *prof_write_varint(uint8_t *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *at++ = (uint8_t)(value | 0x80);
    *at++ = (uint8_t)value;
    return at;
}

static inline void prof_bytes_put_varint(struct prof_bytes *bytes, uint64_t value)
{
    uint8_t *room = prof_bytes_room(bytes, PROF_LONGEST_VARINT);
    if (room)
        bytes->size += (size_t)(prof_write_varint(room, value) - room);
}

/* Maps differences near zero, of either sign, to small numbers. */
static inline uint64_t prof_zigzag(uint64_t difference)
{
    return difference << 1 ^ (0 - (difference >> 63));
}

static inline uint64_t prof_unzigzag(uint64_t value)
{
    return value >> 1 ^ (0 - (value & 1));
}

struct prof_input {
    const uint8_t *at;
    size_t left;
    bool failed;
};

static inline struct prof_input prof_input_of(const void *data, size_t size)
{
    return (struct prof_input){data, size, false};
}

static inline void prof_input_fail(struct prof_input *input)
{
    input->failed = true;
    input->left = 0;
}

/* NULL if there are not that many. */
static inline const uint8_t *prof_input_take(struct prof_input *input, uint64_t size)
{
    if (size > input->left) {
        prof_input_fail(input);
        return NULL;
    }
    const uint8_t *taken = input->at;
    if (size) {
        input->at += size;
        input->left -= size;
    }
    return taken;
}

static inline uint64_t prof_input_varint(struct prof_input *input)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64 && input->left; shift += 7) {
        uint8_t byte = *input->at++;
        input->left--;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    prof_input_fail(input);
    return 0;
}

/* A varint length and that many bytes. */
static inline struct prof_input prof_input_section(struct prof_input *input)
{
    uint64_t size = prof_input_varint(input);
    const uint8_t *data = prof_input_take(input, size);
    return (struct prof_input){data, input->failed ? 0 : size, input->failed};
}

static inline void prof_bytes_put_section(struct prof_bytes *bytes, const void *data, size_t size)
{
    prof_bytes_put_varint(bytes, size);
    prof_bytes_put(bytes, data, size);
}

#endif
