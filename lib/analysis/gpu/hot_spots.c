#include "analysis/gpu/hot_spots.h"

#include "base/arithmetic.h"

#include <errno.h>
#include <string.h>

struct spot_stall {
    struct {
        struct prof_instruction instruction;
        const char *reason;
    } key;
    uint64_t samples;
};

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
                                     const struct prof_instruction *instruction)
{
    return prof_keyed_match(&hot_spots->spots, instruction, sizeof *instruction,
                            sizeof(struct prof_hot_spot));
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

static int add_stall(struct prof_hot_spots *hot_spots, const struct spot_stall *stall)
{
    const struct prof_kernel_stall_key key = {stall->key.instruction.kernel, stall->key.reason};
    struct prof_hot_spot *spot = spot_of(hot_spots, &stall->key.instruction);
    struct spot_stall *at_spot =
        prof_keyed_match(&hot_spots->spot_stalls, &stall->key, sizeof stall->key, sizeof *at_spot);
    struct prof_kernel_stall *in_kernel =
        prof_keyed_match(&hot_spots->kernel_stalls, &key, sizeof key, sizeof *in_kernel);
    if (!spot || !at_spot || !in_kernel)
        return -ENOMEM;

    prof_capped_add(&spot->stalled_samples, stall->samples);
    prof_capped_add(&in_kernel->samples, stall->samples);
    prof_capped_add(&at_spot->samples, stall->samples);
    offer_reason(spot, key.reason, at_spot->samples);
    return 0;
}

/* All but its stalls. */
static int add_spot(struct prof_hot_spots *hot_spots, const struct prof_hot_spot *other)
{
    struct prof_hot_spot *spot = spot_of(hot_spots, &other->instruction);
    uint64_t *in_kernel = prof_keyed_obtain(
        &hot_spots->kernel_samples, (uintptr_t)other->instruction.kernel, sizeof *in_kernel);
    if (!spot || !in_kernel)
        return -ENOMEM;
    if (!spot->instruction_type)
        spot->instruction_type = other->instruction_type;
    spot->knows_stalls |= other->knows_stalls;
    prof_capped_add(in_kernel, other->samples);
    prof_capped_add(&spot->samples, other->samples);
    prof_capped_add(&hot_spots->samples, other->samples);
    return 0;
}

int prof_hot_spots_add(struct prof_hot_spots *hot_spots, const struct prof_catalog *catalog,
                       const prof_pc_sample *sample)
{
    struct prof_strings *strings = catalog->strings;
    struct prof_hot_spot spot = {
        .instruction = {.offset = sample->offset, .line = sample->line},
        /* A writer that leaves the count out means the one sample. */
        .samples = prof_greater(sample->count, 1),
        .knows_stalls = sample->issue != PROF_ISSUE_UNKNOWN || sample->stall_reason,
    };
    if (prof_strings_keep(strings, kernel_of(catalog, sample), &spot.instruction.kernel) ||
        prof_strings_keep(strings, sample->file, &spot.instruction.file) ||
        prof_strings_keep(strings, sample->instruction_type, &spot.instruction_type) ||
        add_spot(hot_spots, &spot))
        return -ENOMEM;
    if (!spot.knows_stalls || sample->issue == PROF_ISSUE_ISSUED)
        return 0;
    struct spot_stall stall = {.key.instruction = spot.instruction, .samples = spot.samples};
    const char *reason = sample->stall_reason ? sample->stall_reason : PROF_UNNAMED;
    return prof_strings_keep(strings, reason, &stall.key.reason) ? -ENOMEM
                                                                 : add_stall(hot_spots, &stall);
}

uint64_t prof_hot_spots_in_kernel(const struct prof_hot_spots *hot_spots, const char *kernel)
{
    const uint64_t *samples =
        prof_keyed_find(&hot_spots->kernel_samples, (uintptr_t)kernel, sizeof *samples);
    return samples ? *samples : 0;
}

static const struct prof_packed_type spot_type = {
    sizeof(struct prof_hot_spot), .texts = {PROF_PACKED(struct prof_hot_spot, instruction.kernel),
                                            PROF_PACKED(struct prof_hot_spot, instruction.file),
                                            PROF_PACKED(struct prof_hot_spot, instruction_type)}};
static const struct prof_packed_type stall_type = {
    sizeof(struct spot_stall), .texts = {PROF_PACKED(struct spot_stall, key.instruction.kernel),
                                         PROF_PACKED(struct spot_stall, key.instruction.file),
                                         PROF_PACKED(struct spot_stall, key.reason)}};

void prof_hot_spots_pack(const struct prof_hot_spots *hot_spots, struct prof_bytes *bytes)
{
    prof_pack_items(bytes, NULL, &spot_type, &hot_spots->spots.list);
    prof_pack_items(bytes, NULL, &stall_type, &hot_spots->spot_stalls.list);
}

void prof_hot_spots_absorb(struct prof_hot_spots *hot_spots, struct prof_unpacking *from)
{
    for (struct prof_hot_spot other; prof_unpack_item(from, &spot_type, &other);)
        prof_unpack_check(from, !add_spot(hot_spots, &other));
    for (struct spot_stall other; prof_unpack_item(from, &stall_type, &other);)
        prof_unpack_check(from, !add_stall(hot_spots, &other));
}

void prof_hot_spots_free(struct prof_hot_spots *hot_spots)
{
    prof_keyed_free(&hot_spots->spots);
    prof_keyed_free(&hot_spots->kernel_stalls);
    prof_keyed_free(&hot_spots->spot_stalls);
    prof_keyed_free(&hot_spots->kernel_samples);
    *hot_spots = (struct prof_hot_spots){0};
}
