#include "sources/counters/providers/amdgpu_metrics.h"

#include <string.h>

enum {
    HEADER_SIZE = 4,
    FORMAT_OFFSET = 2,
    CONTENT_OFFSET = 3,
    DISCRETE_GPU_FORMAT = 1,
    LAYOUTS = 5
};

/* Byte offsets in the kernel's struct gpu_metrics_v1_N, and 0 where it has no such field. The
 * columns are for N = 1 to 3, 4, 5, 6, and 7 to 8. */
static const struct field {
    uint8_t size;
    uint16_t offsets[LAYOUTS];
} fields[PROF_AMDGPU_METRICS] = {
    [PROF_AMDGPU_EDGE_TEMPERATURE] = {2, {4, 0, 0, 0, 0}},
    [PROF_AMDGPU_HOTSPOT_TEMPERATURE] = {2, {6, 4, 4, 4, 4}},
    [PROF_AMDGPU_MEMORY_TEMPERATURE] = {2, {8, 6, 6, 6, 6}},
    [PROF_AMDGPU_POWER] = {2, {22, 10, 10, 10, 10}},
    [PROF_AMDGPU_ENERGY] = {8, {24, 24, 88, 16, 24}},
    [PROF_AMDGPU_BUSY] = {2, {16, 12, 12, 12, 12}},
    [PROF_AMDGPU_MEMORY_BUSY] = {2, {18, 14, 14, 14, 14}},
    [PROF_AMDGPU_CLOCK] = {2, {54, 240, 312, 264, 296}},
    [PROF_AMDGPU_MEMORY_CLOCK] = {2, {58, 280, 352, 304, 336}},
    [PROF_AMDGPU_PCIE_WIDTH] = {2, {74, 48, 112, 60, 68}},
    [PROF_AMDGPU_PCIE_SPEED] = {2, {76, 50, 114, 62, 70}},
    [PROF_AMDGPU_PCIE_BANDWIDTH] = {8, {0, 72, 136, 88, 96}},
    [PROF_AMDGPU_PCIE_REPLAYS] = {8, {0, 88, 152, 104, 112}},
    [PROF_AMDGPU_XGMI_WIDTH] = {2, {0, 52, 116, 64, 72}},
    [PROF_AMDGPU_XGMI_SPEED] = {2, {0, 54, 118, 66, 74}},
    [PROF_AMDGPU_XGMI_READ] = {8, {0, 104, 176, 128, 136}},
    [PROF_AMDGPU_XGMI_WRITE] = {8, {0, 168, 240, 192, 200}},
};

static size_t offset_of(const struct prof_amdgpu_table *table, const struct field *field)
{
    static const uint8_t layout_of_content[] = {0, 0, 0, 0, 1, 2, 3, 4, 4};
    if (table->size < HEADER_SIZE || table->bytes[FORMAT_OFFSET] != DISCRETE_GPU_FORMAT)
        return 0;
    uint8_t content = table->bytes[CONTENT_OFFSET];
    if (content == 0 || content >= sizeof layout_of_content)
        return 0;
    return field->offsets[layout_of_content[content]];
}

bool prof_amdgpu_metric(const struct prof_amdgpu_table *table, enum prof_amdgpu_metric metric,
                        unsigned link, uint64_t *value)
{
    const struct field *field = &fields[metric];
    size_t start = offset_of(table, field);
    size_t offset = start + (size_t)link * field->size;
    if (!start || offset + field->size > table->size)
        return false;
    *value = 0;
    memcpy(value, table->bytes + offset, field->size);

    /* The driver fills the table with ones first. But the second die of an MI250 gets zeros for
     * power and energy, which only the first one measures. */
    if (*value == 0)
        return metric != PROF_AMDGPU_POWER && metric != PROF_AMDGPU_ENERGY;
    return *value != UINT64_MAX >> (64 - 8 * field->size);
}
