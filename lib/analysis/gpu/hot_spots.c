#include "analysis/gpu/hot_spots.h"

#include "base/arithmetic.h"

#include <errno.h>
#include <string.h>

static const char *kernel_of(const struct prof_catalog *catalog, const prof_pc_sample *sample)
{
    const char *name = sample->name;
    if (!name)
        name = prof_catalog_label(catalog, PROF_KIND_KERNEL, sample->kernel);
    if (!name)
        name = prof_catalog_label(catalog, PROF_KIND_CODE_OBJECT, sample->code_object);
    return name ? name : PROF_UNNAMED;
}

static struct prof_hot_spot *spot_of(struct prof_hot_spots *hot_spots,
                                     const struct prof_catalog *catalog,
                                     const prof_pc_sample *sample)
{
    struct prof_strings *strings = catalog->strings;
    struct prof_instruction instruction = {.offset = sample->offset, .line = sample->line};
    if (prof_strings_keep(strings, kernel_of(catalog, sample), &instruction.kernel) ||
        prof_strings_keep(strings, sample->file, &instruction.file))
        return NULL;
    struct prof_hot_spot *spot =
        prof_keyed_match(&hot_spots->spots, &instruction, sizeof instruction, sizeof *spot);
    if (spot && !spot->instruction_type &&
        prof_strings_keep(strings, sample->instruction_type, &spot->instruction_type))
        return NULL;
    return spot;
}

/* Of equally common reasons the first by name wins, whatever the order of the samples. */
static void offer_reason(struct prof_hot_spot *spot, const char *reason, uint64_t samples)
{
    if (!spot->commonest_reason || samples > spot->commonest_reason_samples ||
        (samples == spot->commonest_reason_samples && strcmp(reason, spot->commonest_reason) < 0)) {
        spot->commonest_reason = reason;
        spot->commonest_reason_samples = samples;
    }
}

static int add_stall(struct prof_hot_spots *hot_spots, struct prof_strings *strings,
                     struct prof_hot_spot *spot, const char *reason, uint64_t samples)
{
    uint32_t number = 0;
    if (prof_strings_number(strings, reason ? reason : PROF_UNNAMED, &number) || !number)
        return -ENOMEM;
    const struct prof_kernel_stall_key key = {spot->instruction.kernel,
                                              prof_strings_text(strings, number)};
    const struct prof_hot_spot *spots = hot_spots->spots.list.items;
    uint64_t *at_spot = prof_keyed_obtain(
        &hot_spots->spot_stalls, prof_pair((uint32_t)(spot - spots), number), sizeof *at_spot);
    struct prof_kernel_stall *in_kernel =
        prof_keyed_match(&hot_spots->kernel_stalls, &key, sizeof key, sizeof *in_kernel);
    if (!at_spot || !in_kernel)
        return -ENOMEM;

    prof_capped_add(&spot->stalled_samples, samples);
    prof_capped_add(&in_kernel->samples, samples);
    prof_capped_add(at_spot, samples);
    offer_reason(spot, key.reason, *at_spot);
    return 0;
}

static int add_samples(struct prof_hot_spots *hot_spots, struct prof_hot_spot *spot,
                       uint64_t samples)
{
    uint64_t *in_kernel = prof_keyed_obtain(&hot_spots->kernel_samples,
                                            (uintptr_t)spot->instruction.kernel, sizeof *in_kernel);
    if (!in_kernel)
        return -ENOMEM;
    prof_capped_add(in_kernel, samples);
    prof_capped_add(&spot->samples, samples);
    prof_capped_add(&hot_spots->samples, samples);
    return 0;
}

int prof_hot_spots_add(struct prof_hot_spots *hot_spots, const struct prof_catalog *catalog,
                       const prof_pc_sample *sample)
{
    /* A writer that leaves the count out means the one sample. */
    const uint64_t samples = prof_greater(sample->count, 1);
    struct prof_hot_spot *spot = spot_of(hot_spots, catalog, sample);
    if (!spot || add_samples(hot_spots, spot, samples))
        return -ENOMEM;

    if (sample->issue == PROF_ISSUE_UNKNOWN && !sample->stall_reason)
        return 0;
    spot->knows_stalls = true;
    if (sample->issue == PROF_ISSUE_ISSUED)
        return 0;
    return add_stall(hot_spots, catalog->strings, spot, sample->stall_reason, samples);
}

uint64_t prof_hot_spots_in_kernel(const struct prof_hot_spots *hot_spots, const char *kernel)
{
    const uint64_t *samples =
        prof_keyed_find(&hot_spots->kernel_samples, (uintptr_t)kernel, sizeof *samples);
    return samples ? *samples : 0;
}

static void pack_instruction(const struct prof_hot_spot *spot, struct prof_bytes *bytes)
{
    prof_pack_text(bytes, spot->instruction.kernel);
    prof_pack_text(bytes, spot->instruction.file);
    prof_bytes_put_varint(bytes, spot->instruction.offset);
    prof_bytes_put_varint(bytes, spot->instruction.line);
}

/* NULL on failure. */
static struct prof_hot_spot *unpack_instruction(struct prof_hot_spots *hot_spots,
                                                struct prof_unpacking *from)
{
    struct prof_instruction instruction;
    instruction.kernel = prof_unpack_text(from);
    instruction.file = prof_unpack_text(from);
    instruction.offset = prof_unpack_number(from);
    instruction.line = prof_unpack_number(from);
    struct prof_hot_spot *spot =
        prof_keyed_match(&hot_spots->spots, &instruction, sizeof instruction, sizeof *spot);
    prof_unpack_check(from, spot);
    return spot;
}

void prof_hot_spots_pack(const struct prof_hot_spots *hot_spots, const struct prof_strings *strings,
                         struct prof_bytes *bytes)
{
    const struct prof_hot_spot *spots = hot_spots->spots.list.items;
    prof_bytes_put_varint(bytes, hot_spots->spots.list.count);
    for (uint32_t i = 0; i < hot_spots->spots.list.count; i++) {
        pack_instruction(&spots[i], bytes);
        prof_pack_text(bytes, spots[i].instruction_type);
        prof_bytes_put_varint(bytes, spots[i].knows_stalls);
        prof_bytes_put_varint(bytes, spots[i].samples);
    }

    const uint64_t *stalls = hot_spots->spot_stalls.list.items;
    const uint64_t *keys = hot_spots->spot_stalls.keys.items;
    prof_bytes_put_varint(bytes, hot_spots->spot_stalls.list.count);
    for (uint32_t i = 0; i < hot_spots->spot_stalls.list.count; i++) {
        pack_instruction(&spots[keys[i] >> 32], bytes);
        prof_pack_text(bytes, prof_strings_text(strings, (uint32_t)keys[i]));
        prof_bytes_put_varint(bytes, stalls[i]);
    }
}

void prof_hot_spots_absorb(struct prof_hot_spots *hot_spots, struct prof_unpacking *from)
{
    for (uint64_t left = prof_unpack_number(from); prof_unpack_more(from, &left);) {
        struct prof_hot_spot *spot = unpack_instruction(hot_spots, from);
        if (!spot)
            return;
        const char *type = prof_unpack_text(from);
        if (!spot->instruction_type)
            spot->instruction_type = type;
        spot->knows_stalls |= prof_unpack_number(from) != 0;
        prof_unpack_check(from, !add_samples(hot_spots, spot, prof_unpack_number(from)));
    }
    for (uint64_t left = prof_unpack_number(from); prof_unpack_more(from, &left);) {
        struct prof_hot_spot *spot = unpack_instruction(hot_spots, from);
        const char *reason = prof_unpack_text(from);
        const uint64_t samples = prof_unpack_number(from);
        prof_unpack_check(from,
                          spot && !add_stall(hot_spots, from->strings, spot, reason, samples));
    }
}

void prof_hot_spots_free(struct prof_hot_spots *hot_spots)
{
    prof_keyed_free(&hot_spots->spots);
    prof_keyed_free(&hot_spots->kernel_stalls);
    prof_keyed_free(&hot_spots->spot_stalls);
    prof_keyed_free(&hot_spots->kernel_samples);
    *hot_spots = (struct prof_hot_spots){0};
}
