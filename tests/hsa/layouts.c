/* The API tables of each ROCm release, by their versions and sizes. programs/header_check.cpp
 * checks every slot, for the releases whose headers are at hand. */
#include "sources/hsa/runtime/layout.h"

#include "support/check.h"
#include "support/fields.h"
#include "support/scratch.h"

enum {
    CORE_SLOTS = 125,
    ABSENT = -1
};

static struct hsa_table *table_of(uint32_t major, uint32_t slots)
{
    uint32_t bytes = (uint32_t)(sizeof(struct hsa_table) + slots * sizeof(void *));
    struct hsa_table *table = lasting_memory(bytes);
    table->version = (struct hsa_table_version){.major = major, .size = bytes};
    return table;
}

struct tables {
    uint32_t root_major;
    uint32_t major;
    uint32_t core_slots;
    uint32_t amd_slots;
};

static struct hsa_root_table root_of(struct tables tables)
{
    /* ROCm 6.1 added a table, with the major version 3. */
    return (struct hsa_root_table){
        .version = {.major = tables.root_major, .size = tables.root_major < 3 ? 48 : 56},
        .core = table_of(tables.major, tables.core_slots),
        .amd = table_of(tables.major, tables.amd_slots)};
}

static void assert_slots(struct tables tables, int intercept_create, int copy_on_engine)
{
    struct hsa_root_table root = root_of(tables);
    struct prof_hsa_layout layout;
    char refusal[256] = "";
    cr_assert(prof_hsa_layout_of(&root, &layout, refusal, sizeof refusal), "%s", refusal);

#define SLOT(name) prof_hsa_slot_of(&root, &layout, PROF_HSA_FN_##name)
    ASSERT_EQ(SLOT(queue_create), &root.core->slots[7]);
    ASSERT_EQ(SLOT(executable_freeze), &root.core->slots[86]);
    ASSERT_EQ(SLOT(amd_memory_async_copy), &root.amd->slots[15]);
    ASSERT_EQ(SLOT(amd_queue_intercept_create), &root.amd->slots[intercept_create]);
    ASSERT_EQ(SLOT(amd_memory_async_copy_rect), &root.amd->slots[intercept_create + 3]);
    ASSERT_EQ(SLOT(amd_memory_async_copy_on_engine),
              copy_on_engine == ABSENT ? NULL : &root.amd->slots[copy_on_engine]);

    for (int function = PROF_HSA_FIRST_AMD_FUNCTION; function < PROF_HSA_FUNCTION_COUNT;
         function++) {
        hsa_any_function **slot = prof_hsa_slot_of(&root, &layout, function);
        if (slot)
            ASSERT_LE(slot - root.amd->slots, tables.amd_slots - 1);
    }
}

Test(layouts, of_rocm_5_2_to_5_5)
{
    assert_slots((struct tables){1, 1, CORE_SLOTS, 48}, 35, ABSENT);
    assert_slots((struct tables){1, 1, CORE_SLOTS, 51}, 35, ABSENT);
}

/* Two functions went into the middle, and no version changed. */
Test(layouts, of_rocm_5_6_and_5_7)
{
    assert_slots((struct tables){1, 1, CORE_SLOTS, 55}, 37, 16);
}

Test(layouts, of_rocm_6_and_7)
{
    static const uint32_t amd_slots[] = {68, 70, 71, 74};
    assert_slots((struct tables){2, 2, CORE_SLOTS, 67}, 37, 16);
    for (size_t i = 0; i < COUNT_OF(amd_slots); i++)
        assert_slots((struct tables){3, 2, CORE_SLOTS, amd_slots[i]}, 37, 16);
}

Test(layouts, that_are_unknown_are_refused_by_their_numbers)
{
    static const struct tables unknown[] = {{9, 2, CORE_SLOTS, 74},
                                            {3, 9, CORE_SLOTS, 74},
                                            {1, 1, CORE_SLOTS, 53},
                                            {3, 2, CORE_SLOTS, 40},
                                            {1, 1, 100, 48}};
    for (size_t i = 0; i < COUNT_OF(unknown); i++) {
        struct hsa_root_table root = root_of(unknown[i]);
        struct prof_hsa_layout layout;
        char refusal[256] = "";
        cr_assert_not(prof_hsa_layout_of(&root, &layout, refusal, sizeof refusal), "case %zu", i);
        ASSERT_CONTAINS(refusal, scratch_text("%u", unknown[i].root_major));
    }
}
