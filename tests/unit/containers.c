/* The small pieces of lib/base, against known values and simple models. */
#include "base/checksum.h"
#include "base/list.h"
#include "base/module.h"
#include "support/check.h"
#include "support/random.h"

#include <criterion/criterion.h>

#include <dlfcn.h>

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
        uint64_t key = rng_below(&rng, KEYS);
        model[key] = rng_one_in(&rng, 2) ? 0 : rng_next(&rng) | 1;
        if (model[key] || rng_one_in(&rng, 2))
            ASSERT_EQ(prof_map_set(&map, key, model[key]), true);
        else
            prof_map_remove(&map, key);
        key = rng_below(&rng, KEYS);
        ASSERT_EQ(prof_map_get(&map, key), model[key]);
    }
    prof_map_free(&map);
}

Test(keyed_list, keeps_items_in_the_order_of_first_use)
{
    struct prof_keyed_list keyed = {0};
    for (int round = 0; round < 2; round++)
        for (uint64_t i = 0; i < 1000; i++)
            *(uint64_t *)prof_keyed_obtain(&keyed, i << 54, sizeof i) += i;
    ASSERT_EQ(keyed.list.count, 1000);
    for (uint64_t i = 0; i < 1000; i++) {
        ASSERT_EQ(((const uint64_t *)keyed.list.items)[i], 2 * i);
        ASSERT_EQ(((const uint64_t *)keyed.keys.items)[i], i << 54);
    }
    ASSERT_EQ(prof_keyed_find(&keyed, 1, sizeof(uint64_t)) == NULL, true);
    prof_keyed_free(&keyed);
}

Test(loader, binds_functions_in_order_and_names_the_first_that_is_missing)
{
    struct {
        int (*abs)(int);
        long (*labs)(long);
    } table = {0};
    void *library = prof_load_helper_library("libc.so.6");
    ASSERT_EQ(prof_bind_functions(library, "abs\0labs\0", &table) == NULL, true);
    ASSERT_EQ(table.abs(-2) + table.labs(-(1L << 40)), 2 + (1L << 40));
    ASSERT_TEXT(prof_bind_functions(library, "abs\0no_such_function\0", &table),
                "no_such_function");
    ASSERT_EQ(dlerror() == NULL, true);
    ASSERT_TEXT(prof_bind_functions(NULL, "abs\0", &table), "abs");
}
