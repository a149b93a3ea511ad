#include "analysis/profile/packing.h"

#include <errno.h>

void prof_pack_text(struct prof_bytes *bytes, const char *text)
{
    prof_bytes_put_section(bytes, text, text ? strlen(text) + 1 : 0);
}

uint32_t prof_unpack_name(struct prof_unpacking *from)
{
    const struct prof_input text = prof_input_section(&from->input);
    uint32_t number = 0;
    if (text.left && text.at[text.left - 1])
        prof_input_fail(&from->input);
    else if (text.left)
        prof_unpack_check(from,
                          !prof_strings_number(from->strings, (const char *)text.at, &number));
    return number;
}

const char *prof_unpack_text(struct prof_unpacking *from)
{
    return prof_strings_text(from->strings, prof_unpack_name(from));
}

void prof_pack_real(struct prof_bytes *bytes, double real)
{
    prof_bytes_put(bytes, &real, sizeof real);
}

double prof_unpack_real(struct prof_unpacking *from)
{
    double real = 0;
    const uint8_t *taken = prof_input_take(&from->input, sizeof real);
    if (taken)
        memcpy(&real, taken, sizeof real);
    return real;
}

void prof_pack_item(struct prof_bytes *bytes, const struct prof_strings *strings,
                    const struct prof_packed_type *type, const void *item)
{
    const char *members = item;
    prof_bytes_put_section(bytes, item, type->size);
    for (size_t i = 0; i < sizeof type->texts / sizeof *type->texts && type->texts[i]; i++)
        prof_pack_text(bytes, *(const char *const *)(members + type->texts[i] - 1));
    if (type->name)
        prof_pack_text(bytes,
                       prof_strings_text(strings, *(const uint32_t *)(members + type->name - 1)));
}

void prof_pack_items(struct prof_bytes *bytes, const struct prof_strings *strings,
                     const struct prof_packed_type *type, const struct prof_list *items)
{
    for (uint32_t i = 0; i < items->count; i++)
        prof_pack_item(bytes, strings, type, (const char *)items->items + i * type->size);
    prof_bytes_put_varint(bytes, 0);
}

bool prof_unpack_item(struct prof_unpacking *from, const struct prof_packed_type *type, void *item)
{
    const struct prof_input packed = prof_input_section(&from->input);
    if (!packed.at || packed.left != type->size) {
        if (packed.left)
            prof_input_fail(&from->input);
        return false;
    }
    char *members = memcpy(item, packed.at, type->size);
    for (size_t i = 0; i < sizeof type->texts / sizeof *type->texts && type->texts[i]; i++)
        *(const char **)(members + type->texts[i] - 1) = prof_unpack_text(from);
    if (type->name)
        *(uint32_t *)(members + type->name - 1) = prof_unpack_name(from);
    return !from->input.failed;
}

void prof_add_sums(void *into, const void *from, size_t size)
{
    for (size_t i = 0; i < size / sizeof(uint64_t); i++)
        prof_capped_add((uint64_t *)into + i, ((const uint64_t *)from)[i]);
}

void prof_pack_durations(struct prof_bytes *bytes, const struct prof_durations *durations)
{
    prof_bytes_put_varint(bytes, durations->count);
    prof_bytes_put_varint(bytes, durations->sum_ns);
    prof_bytes_put_varint(bytes, durations->min_ns);
    prof_bytes_put_varint(bytes, durations->max_ns);

    for (struct prof_histogram_bin bin = {0}; prof_histogram_next(&durations->histogram, &bin);) {
        prof_bytes_put_varint(bytes, bin.count);
        prof_bytes_put_varint(bytes, bin.bucket);
    }
    prof_bytes_put_varint(bytes, 0);
}

void prof_absorb_durations(struct prof_unpacking *from, struct prof_durations *durations)
{
    struct prof_durations totals = {0};
    totals.count = prof_unpack_number(from);
    totals.sum_ns = prof_unpack_number(from);
    totals.min_ns = prof_unpack_number(from);
    totals.max_ns = prof_unpack_number(from);
    prof_unpack_check(from, !prof_durations_merge(durations, &totals));
    for (uint64_t times; (times = prof_unpack_number(from));) {
        const uint64_t bucket = prof_unpack_number(from);
        if (bucket > prof_histogram_bucket(UINT64_MAX))
            prof_input_fail(&from->input);
        else
            prof_unpack_check(from, !prof_histogram_add_to_bucket(&durations->histogram,
                                                                  (uint32_t)bucket, times));
    }
}

int prof_unpack_result(const struct prof_unpacking *from)
{
    if (from->lacks_memory)
        return -ENOMEM;
    return from->input.failed || from->input.left ? -EBADMSG : 0;
}
