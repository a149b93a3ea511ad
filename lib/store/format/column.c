/* Layout: the base and the width as varints; the packed offsets; the number of exceptions; and for
 * each its index, as one byte, and the bits beyond the width, as a varint.
 *
 * Offsets are packed into 32-bit words, interleaved eight ways with offset i in way i % 8, so that
 * vector instructions do eight at once. Loops run over whole columns for the same reason.
 */
#include "store/format/column.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

enum {
    WAYS = 8,
    /* An exception takes about 24 bits, and a bit of width takes 256. */
    EXCEPTIONS_PER_BIT = 10,
    /* Below this, whole words of padding would cost more than exceptions do. */
    SHORTEST_PACKED = 16,
    LONGEST_COLUMN = PROF_COLUMN_LENGTH * (4 + 1 + 5) + 64
};

typedef uint32_t row __attribute__((vector_size(WAYS * sizeof(uint32_t))));

static size_t row_count(size_t count)
{
    return (count + WAYS - 1) / WAYS;
}

static size_t packed_size(size_t count, unsigned width)
{
    return (row_count(count) * width + 31) / 32 * sizeof(row);
}

static uint32_t largest_of(unsigned width)
{
    return (uint32_t)((UINT64_C(1) << width) - 1);
}

ALWAYS_INLINE uint32_t count_exceptions(const uint32_t *offsets, unsigned width)
{
    const uint32_t excess = ~largest_of(width);
    uint32_t count = 0;
    for (int i = 0; i < PROF_COLUMN_LENGTH; i++)
        count += (offsets[i] & excess) != 0;
    return count;
}

/* Walks from the guess to where a bit more or less no longer pays. */
ALWAYS_INLINE unsigned choose_width(const uint32_t *offsets, unsigned guess, unsigned widest,
                                    uint32_t *exceptions)
{
    unsigned width = guess < widest ? guess : widest;
    *exceptions = width < widest ? count_exceptions(offsets, width) : 0;
    if (*exceptions > 2 * EXCEPTIONS_PER_BIT) {
        while (*exceptions > 2 * EXCEPTIONS_PER_BIT)
            *exceptions = count_exceptions(offsets, ++width);
        return width;
    }
    for (; width; width--) {
        uint32_t narrower = count_exceptions(offsets, width - 1);
        if (narrower > EXCEPTIONS_PER_BIT)
            break;
        *exceptions = narrower;
    }
    return width;
}

ALWAYS_INLINE uint8_t *pack(uint8_t *at, const uint32_t *offsets, size_t count, unsigned width)
{
    row pending = {0};
    unsigned used = 0;
    for (size_t i = 0; width && i < row_count(count); i++) {
        row next;
        memcpy(&next, offsets + i * WAYS, sizeof next);
        next &= largest_of(width);
        pending |= next << used;
        used += width;
        if (used >= 32) {
            memcpy(at, &pending, sizeof pending);
            at += sizeof pending;
            used -= 32;
            /* In two steps, since a shift by all 32 bits is undefined. */
            pending = next >> (width - used - 1) >> 1;
        }
    }
    memcpy(at, &pending, sizeof pending);
    return used ? at + sizeof pending : at;
}

ALWAYS_INLINE uint8_t *write_exceptions(uint8_t *at, const uint32_t *offsets, unsigned width,
                                        uint32_t left)
{
    const uint64_t excess = ~largest_of(width) * UINT64_C(0x100000001);
    at = prof_write_varint(at, left);
    for (size_t first = 0; left; first += WAYS) {
        uint64_t pairs[WAYS / 2];
        memcpy(pairs, offsets + first, sizeof pairs);
        if (!((pairs[0] | pairs[1] | pairs[2] | pairs[3]) & excess))
            continue;
        for (size_t i = first; i < first + WAYS; i++) {
            if (offsets[i] >> width) {
                *at++ = (uint8_t)i;
                at = prof_write_varint(at, offsets[i] >> width);
                left--;
            }
        }
    }
    return at;
}

ALWAYS_INLINE uint8_t *encode(uint8_t *restrict at, uint32_t *restrict values, size_t count,
                              uint8_t *width)
{
    for (size_t i = count; i < PROF_COLUMN_LENGTH; i++)
        values[i] = values[0];
    uint32_t base = UINT32_MAX;
    uint32_t highest = 0;
    for (int i = 0; i < PROF_COLUMN_LENGTH; i++) {
        base = values[i] < base ? values[i] : base;
        highest = values[i] > highest ? values[i] : highest;
    }
    at = prof_write_varint(at, base);
    if (base == highest)
        return prof_write_varint(prof_write_varint(at, 0), 0);

    for (int i = 0; i < PROF_COLUMN_LENGTH; i++)
        values[i] -= base;
    for (size_t i = count; i < PROF_COLUMN_LENGTH; i++)
        values[i] = 0;
    uint32_t exceptions;
    unsigned widest = 32 - (unsigned)__builtin_clz(highest - base);
    if (count < SHORTEST_PACKED) {
        *width = 0;
        exceptions = count_exceptions(values, 0);
    } else {
        *width = (uint8_t)choose_width(values, *width ? *width : widest, widest, &exceptions);
    }
    at = pack(prof_write_varint(at, *width), values, count, *width);
    return write_exceptions(at, values, *width, exceptions);
}

ALWAYS_INLINE void unpack(const uint8_t *packed, uint32_t *values, size_t count, uint32_t base,
                          unsigned width)
{
    row word = {0};
    unsigned left = 0;
    for (size_t i = 0; i < row_count(count); i++) {
        row next = word;
        if (left < width) {
            memcpy(&word, packed, sizeof word);
            packed += sizeof word;
            next |= word << left;
            word = word >> (width - left - 1) >> 1;
            left += 32;
        } else {
            word >>= width;
        }
        left -= width;
        next = (next & largest_of(width)) + base;
        memcpy(values + i * WAYS, &next, sizeof next);
    }
}

#if defined(__x86_64__)
#define WIDE_VECTORS __attribute__((target("avx2")))
#define HAS_WIDE_VECTORS __builtin_cpu_supports("avx2")
#else
#define WIDE_VECTORS
#define HAS_WIDE_VECTORS 0
#endif

WIDE_VECTORS static uint8_t *encode_wide(uint8_t *at, uint32_t *values, size_t count,
                                         uint8_t *width)
{
    return encode(at, values, count, width);
}

WIDE_VECTORS static void unpack_wide(const uint8_t *packed, uint32_t *values, size_t count,
                                     uint32_t base, unsigned width)
{
    unpack(packed, values, count, base, width);
}

void prof_column_encode(struct prof_bytes *output, uint32_t values[PROF_COLUMN_LENGTH],
                        size_t count, uint8_t *width)
{
    uint8_t *start = prof_bytes_room(output, LONGEST_COLUMN);
    if (!start)
        return;
    /* Short columns take the portable code, so that every machine's tests run both. */
    uint8_t *end = HAS_WIDE_VECTORS && count == PROF_COLUMN_LENGTH
                       ? encode_wide(start, values, count, width)
                       : encode(start, values, count, width);
    output->size += (size_t)(end - start);
}

void prof_column_decode(struct prof_input *input, uint32_t values[PROF_COLUMN_LENGTH], size_t count)
{
    uint32_t base = (uint32_t)prof_input_varint(input);
    uint64_t width = prof_input_varint(input);
    const uint8_t *packed =
        prof_input_take(input, width <= 32 ? packed_size(count, (unsigned)width) : SIZE_MAX);
    if (input->failed)
        return;
    if (HAS_WIDE_VECTORS && count == PROF_COLUMN_LENGTH)
        unpack_wide(packed, values, count, base, (unsigned)width);
    else
        unpack(packed, values, count, base, (unsigned)width);

    for (uint64_t left = prof_input_varint(input); left && !input->failed; left--) {
        const uint8_t *index = prof_input_take(input, 1);
        if (index && *index < count)
            values[*index] += (uint32_t)(prof_input_varint(input) << width);
        else
            prof_input_fail(input);
    }
}
