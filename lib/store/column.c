/* Layout: the base and the width as varints; the packed bits, lowest first; the number of
 * exceptions; and for each its index and its zigzag distance from the base. */
#include "store/column.h"

enum {
    /* With up to seven bits pending, a value of this width still fits one word. */
    WIDEST = 56,
    SAMPLE_STRIDE = 5,
    EXCEPTION_BITS = 24,
    LONGEST_COLUMN = PROF_COLUMN_LENGTH * (8 + 2 + PROF_LONGEST_VARINT) + 64
};

static unsigned bit_length(uint64_t value)
{
    return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}

/* The cheapest width for a sample. The stride is odd, as call patterns often have even periods. */
static unsigned choose_width(const uint64_t *values, size_t count, uint64_t base)
{
    uint8_t with_length[65] = {0};
    uint64_t all_bits = 0;
    unsigned samples = 0;
    size_t stride = count == PROF_COLUMN_LENGTH ? SAMPLE_STRIDE : 1;
    for (size_t i = 0; i < count; i += stride, samples++) {
        with_length[bit_length(values[i] - base)]++;
        all_bits |= values[i] - base;
    }
    unsigned best_width = 0;
    unsigned best_cost = UINT32_MAX;
    unsigned exceptions = 0;
    for (unsigned width = bit_length(all_bits) + 1; width-- > 0;) {
        unsigned cost = samples * width + exceptions * (width + EXCEPTION_BITS);
        if (width <= WIDEST && cost < best_cost) {
            best_cost = cost;
            best_width = width;
        }
        exceptions += with_length[width];
        if (exceptions > samples / 2 && best_cost != UINT32_MAX)
            break;
    }
    return best_width;
}

static uint64_t minimum(const uint64_t *values, size_t count)
{
    /* Two chains, since each comparison waits for the one before it. */
    uint64_t even = values[count - 1];
    uint64_t odd = even;
    for (size_t i = 0; i + 1 < count; i += 2) {
        even = values[i] < even ? values[i] : even;
        odd = values[i + 1] < odd ? values[i + 1] : odd;
    }
    return even < odd ? even : odd;
}

static bool is_constant(const uint64_t *values, size_t count)
{
    return memcmp(values, values + 1, (count - 1) * sizeof *values) == 0;
}

void prof_column_encode(struct prof_bytes *output, const uint64_t *values, size_t count)
{
    uint8_t *start = prof_bytes_room(output, LONGEST_COLUMN);
    if (!start)
        return;
    bool constant = is_constant(values, count);
    uint64_t base = constant ? values[0] : minimum(values, count);
    unsigned width = constant ? 0 : choose_width(values, count, base);
    uint8_t *at = prof_write_varint(prof_write_varint(start, base), width);

    const uint64_t largest = (UINT64_C(1) << width) - 1;
    uint8_t exceptions[PROF_COLUMN_LENGTH];
    size_t exception_count = 0;
    uint64_t pending = 0;
    unsigned pending_bits = 0;
    for (size_t i = constant ? count : 0; i < count; i++) {
        uint64_t offset = values[i] - base;
        if (__builtin_expect(offset > largest, 0)) {
            exceptions[exception_count++] = (uint8_t)i;
            offset = 0;
        }
        pending |= offset << pending_bits;
        pending_bits += width;
        memcpy(at, &pending, sizeof pending);
        at += pending_bits / 8;
        pending >>= pending_bits & 56;
        pending_bits %= 8;
    }
    at = prof_write_varint(at + (pending_bits > 0), exception_count);
    for (size_t i = 0; i < exception_count; i++) {
        *at++ = exceptions[i];
        at = prof_write_varint(at, prof_zigzag(values[exceptions[i]] - base));
    }
    output->size += (size_t)(at - start);
}

void prof_column_decode(struct prof_input *input, uint64_t *values, size_t count)
{
    uint64_t base = prof_input_varint(input);
    uint64_t width = prof_input_varint(input);
    size_t size = width <= WIDEST ? (count * width + 7) / 8 : SIZE_MAX;
    const uint8_t *packed = prof_input_take(input, size);
    if (input->failed)
        return;

    /* Whole words are loaded, which near the end of the input needs a padded copy. */
    uint8_t padded[PROF_COLUMN_LENGTH * WIDEST / 8 + 8];
    if (input->left < 8) {
        memset(padded + size, 0, 8);
        packed = memcpy(padded, packed, size);
    }
    const uint64_t mask = (UINT64_C(1) << width) - 1;
    for (size_t i = 0, bit = 0; i < count; i++, bit += width) {
        uint64_t word;
        memcpy(&word, packed + bit / 8, sizeof word);
        values[i] = base + (word >> bit % 8 & mask);
    }

    for (uint64_t left = prof_input_varint(input); left && !input->failed; left--) {
        uint64_t index = prof_input_varint(input);
        if (index < count)
            values[index] = base + prof_unzigzag(prof_input_varint(input));
        else
            prof_input_fail(input);
    }
}
