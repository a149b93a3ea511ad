/* Where each function lies in the API tables of ROCm 5.2 and later. */
#ifndef PROF_SOURCES_HSA_RUNTIME_LAYOUT_H
#define PROF_SOURCES_HSA_RUNTIME_LAYOUT_H

#include "sources/hsa/runtime/abi.h"
#include "sources/hsa/runtime/functions.h"

struct prof_hsa_layout {
    uint32_t amd_slot_count;
    bool is_before_rocm_6;
};

/* False if it is none that is known; `refusal` then names its versions and sizes. */
bool prof_hsa_layout_of(const struct hsa_root_table *root, struct prof_hsa_layout *layout,
                        char *refusal, size_t refusal_size);

/* NULL if this runtime does not have the function. */
hsa_any_function **prof_hsa_slot_of(const struct hsa_root_table *root,
                                    const struct prof_hsa_layout *layout,
                                    enum prof_hsa_function function);

#endif
