/* The small pieces of lib/base, against known values and simple models. */
#include "base/checksum.h"
#include "base/map.h"
#include "support/check.h"
#include "support/random.h"

#include <criterion/criterion.h>

Test(checksum, is_crc32c)
{
    /* The check value of the CRC catalogues, and 32 zero bytes from RFC 3720, B.4. */
    const char zeros[32] = {0};
    ASSERT_EQ(prof_checksum("123456789", 9), 0xe3069283U);
    ASSERT_EQ(prof_checksum(zeros, sizeof zeros), 0x8a9136aaU);
}

Test(checksum, is_the_same_with_and_without_the_instruction)
{
    struct rng rng = {1};
    uint8_t bytes[300];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)rng_next(&rng);
    for (size_t start = 0; start < 9; start++)
        for (size_t size = 0; start + size <= sizeof bytes; size++)
            ASSERT_EQ(prof_checksum(bytes + start, size),
                      prof_checksum_portable(bytes + start, size));
}

Test(map, agrees_with_an_array_through_additions_and_removals)
{
    enum {
        KEYS = 500
    };
    struct rng rng = {2};
    struct prof_map map = {0};
    uint64_t model[KEYS] = {0};
    for (int step = 0; step < 50000; step++) {
        uint64_t key = 1 + rng_below(&rng, KEYS - 1);
        model[key] = rng_one_in(&rng, 2) ? 0 : rng_next(&rng) | 1;
        if (model[key])
            ASSERT_EQ(prof_map_set(&map, key, model[key]), true);
        else
            prof_map_remove(&map, key);
        key = 1 + rng_below(&rng, KEYS - 1);
        ASSERT_EQ(prof_map_get(&map, key), model[key]);
    }
    prof_map_free(&map);
}
