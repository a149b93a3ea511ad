#include "sources/hsa/runtime/layout.h"

#include <stdio.h>

/* Before ROCm 6, functions were put in the middle with no new version, so only the size tells the
 * tables apart. Since then they are appended. */
enum {
    CORE_SLOTS = PROF_HSA_FIRST_AMD_FUNCTION,
    AMD_SLOTS_5_2 = 48,
    AMD_SLOTS_5_5 = 51,
    AMD_SLOTS_5_6 = 55,
    AMD_SLOTS_6_0 = 67
};

static uint32_t slot_count(const struct hsa_table *table)
{
    uint32_t size = table->version.size;
    return size < sizeof *table ? 0 : (uint32_t)((size - sizeof *table) / sizeof *table->slots);
}

bool prof_hsa_layout_of(const struct hsa_root_table *root, struct prof_hsa_layout *layout,
                        char *refusal, size_t refusal_size)
{
    uint32_t major = root->version.major;
    if (major < 1 || major > 3 || root->version.size < sizeof *root || !root->core || !root->amd) {
        snprintf(refusal, refusal_size,
                 "the HSA API table has an unknown layout: version %u, of %u bytes", major,
                 root->version.size);
        return false;
    }
    uint32_t core_major = root->core->version.major;
    uint32_t amd_major = root->amd->version.major;
    uint32_t core_count = slot_count(root->core);
    uint32_t count = slot_count(root->amd);
    *layout = (struct prof_hsa_layout){.amd_slot_count = count, .is_before_rocm_6 = major == 1};

    bool is_rocm_5 = major == 1 && core_major == 1 && amd_major == 1 && core_count == CORE_SLOTS &&
                     (count == AMD_SLOTS_5_2 || count == AMD_SLOTS_5_5 || count == AMD_SLOTS_5_6);
    bool is_later = major > 1 && core_major == 2 && amd_major == 2 && core_count >= CORE_SLOTS &&
                    count >= AMD_SLOTS_6_0;
    if (is_rocm_5 || is_later)
        return true;
    snprintf(refusal, refusal_size,
             "the HSA API table has an unknown layout: version %u, core table version %u with %u "
             "functions, AMD table version %u with %u functions",
             major, core_major, core_count, amd_major, count);
    return false;
}

static bool is_missing(const struct prof_hsa_layout *layout, int function)
{
    if (function == PROF_HSA_FN_amd_memory_async_copy_on_engine ||
        function == PROF_HSA_FN_amd_memory_copy_engine_status)
        return layout->amd_slot_count < AMD_SLOTS_5_6;
    return function >= PROF_HSA_FN_amd_spm_acquire &&
           function <= PROF_HSA_FN_amd_spm_set_dest_buffer &&
           layout->amd_slot_count < AMD_SLOTS_5_5;
}

hsa_any_function **prof_hsa_slot_of(const struct hsa_root_table *root,
                                    const struct prof_hsa_layout *layout,
                                    enum prof_hsa_function function)
{
    if (function < PROF_HSA_FIRST_AMD_FUNCTION)
        return &root->core->slots[function];
    uint32_t index = 0;
    for (int earlier = PROF_HSA_FIRST_AMD_FUNCTION; earlier < (int)function; earlier++)
        index += !is_missing(layout, earlier);
    bool is_present = !is_missing(layout, (int)function) && index < layout->amd_slot_count;
    return is_present ? &root->amd->slots[index] : NULL;
}
