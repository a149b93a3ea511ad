#include "store/format/column.h"
#include "support/check.h"
#include "support/random.h"

#include <criterion/criterion.h>

/* Returns the encoded size. */
static size_t assert_round_trip(const uint32_t *values, size_t count, uint8_t guess)
{
    uint32_t copy[PROF_COLUMN_LENGTH];
    memcpy(copy, values, count * sizeof *values);
    struct prof_bytes encoded = {0};
    prof_column_encode(&encoded, copy, count, &guess);

    struct prof_input input = prof_input_of(encoded.data, encoded.size);
    prof_column_decode(&input, copy, count);
    ASSERT_EQ(input.failed, false);
    ASSERT_EQ(input.left, 0);
    for (size_t i = 0; i < count; i++)
        ASSERT_EQ(copy[i], values[i]);
    size_t size = encoded.size;
    prof_bytes_free(&encoded);
    return size;
}

Test(column, keeps_every_length_and_width_with_any_outliers)
{
    struct rng rng = {3};
    for (size_t count = 1; count <= PROF_COLUMN_LENGTH; count++) {
        for (unsigned width = 0; width <= 32; width++) {
            uint32_t values[PROF_COLUMN_LENGTH];
            uint32_t base = (uint32_t)rng_extreme(&rng);
            uint64_t outlier_rarity = 1 + rng_below(&rng, 200);
            for (size_t i = 0; i < count; i++)
                values[i] = rng_one_in(&rng, outlier_rarity)
                                ? (uint32_t)rng_extreme(&rng)
                                : base + (uint32_t)rng_below(&rng, UINT64_C(1) << width);
            assert_round_trip(values, count, (uint8_t)rng_below(&rng, 33));
        }
    }
}

Test(column, is_not_widened_by_an_outlier_or_a_bad_guess)
{
    struct rng rng = {4};
    uint32_t values[PROF_COLUMN_LENGTH];
    for (size_t i = 0; i < PROF_COLUMN_LENGTH; i++)
        values[i] = 1000000 + (uint32_t)rng_below(&rng, 32);
    values[77] = UINT32_MAX;
    for (uint8_t guess = 0; guess <= 32; guess++)
        ASSERT_LE(assert_round_trip(values, PROF_COLUMN_LENGTH, guess),
                  PROF_COLUMN_LENGTH * 5 / 8 + 16);
}
