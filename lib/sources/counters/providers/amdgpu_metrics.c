#include "sources/counters/providers/amdgpu_metrics.h"

#include <stdio.h>
#include <string.h>

enum {
    HEADER_SIZE = 4, /* the table's size in two bytes, then its version */
    FORMAT_OFFSET = 2,
    CONTENT_OFFSET = 3,
    DISCRETE_GPU_FORMAT = 1,
    ATTRIBUTE_CONTENT = 9,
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

/* From the kernel's enum amdgpu_metrics_attr_unit. */
enum unit {
    NO_UNIT = 0,
    MEGAHERTZ = 1,
    CELSIUS = 2,
    WATTS = 3,
    GIGATRANSFERS = 6,
    TENTHS_OF_GIGATRANSFERS = 7,
    GIGABYTES_PER_SECOND = 8,
    KILOBYTES = 9,
    PERCENT = 10
};

/* The attributes of version 1.9, by the kernel's enum amdgpu_metrics_attr_id. */
static const struct attribute {
    enum prof_amdgpu_metric metric;
    enum unit unit;
} attributes[] = {
    [0] = {PROF_AMDGPU_HOTSPOT_TEMPERATURE, CELSIUS},
    [1] = {PROF_AMDGPU_MEMORY_TEMPERATURE, CELSIUS},
    [3] = {PROF_AMDGPU_POWER, WATTS},
    [4] = {PROF_AMDGPU_BUSY, PERCENT},
    [5] = {PROF_AMDGPU_MEMORY_BUSY, PERCENT},
    [7] = {PROF_AMDGPU_ENERGY, NO_UNIT},
    [16] = {PROF_AMDGPU_PCIE_WIDTH, NO_UNIT},
    [17] = {PROF_AMDGPU_PCIE_SPEED, TENTHS_OF_GIGATRANSFERS},
    [18] = {PROF_AMDGPU_XGMI_WIDTH, NO_UNIT},
    [19] = {PROF_AMDGPU_XGMI_SPEED, GIGATRANSFERS},
    [23] = {PROF_AMDGPU_PCIE_BANDWIDTH, GIGABYTES_PER_SECOND},
    [25] = {PROF_AMDGPU_PCIE_REPLAYS, NO_UNIT},
    [29] = {PROF_AMDGPU_XGMI_READ, KILOBYTES},
    [30] = {PROF_AMDGPU_XGMI_WRITE, KILOBYTES},
    [33] = {PROF_AMDGPU_CLOCK, MEGAHERTZ},
    [37] = {PROF_AMDGPU_MEMORY_CLOCK, MEGAHERTZ},
};

/* The values of one metric, one for each link or die. */
struct array {
    const uint8_t *bytes;
    size_t count;
    size_t width;
    bool is_signed;
};

#define SET_FLAW(metrics, ...) \
    snprintf((metrics)->flaw, sizeof(metrics)->flaw, "gpu_metrics " __VA_ARGS__)

static uint64_t number_at(const uint8_t *bytes, size_t width)
{
    uint64_t number = 0;
    memcpy(&number, bytes, width);
    return number;
}

static bool has_links(enum prof_amdgpu_metric metric)
{
    return metric == PROF_AMDGPU_XGMI_READ || metric == PROF_AMDGPU_XGMI_WRITE;
}

/* The driver fills the table with ones first. But the second die of an MI250 gets zeros for power
 * and energy, which only the first one measures. */
static bool is_measured(enum prof_amdgpu_metric metric, struct array array, uint64_t count)
{
    uint64_t ones = UINT64_MAX >> (64 - 8 * array.width);
    if (count == 0)
        return metric != PROF_AMDGPU_POWER && metric != PROF_AMDGPU_ENERGY;
    return array.is_signed ? count <= ones / 2 : count != ones;
}

/* Traffic adds up. Of a level, such as a clock, the first die's stands for the GPU. */
static void take(struct prof_amdgpu_metrics *metrics, enum prof_amdgpu_metric metric,
                 struct array array)
{
    struct prof_amdgpu_value *values = metrics->values[metric];
    bool adds_up = has_links(metric) || metric == PROF_AMDGPU_PCIE_BANDWIDTH;
    for (size_t i = 0; i < (adds_up ? array.count : 1); i++) {
        uint64_t count = number_at(array.bytes + i * array.width, array.width);
        if (!is_measured(metric, array, count))
            continue;
        values[PROF_AMDGPU_WHOLE_GPU].is_known = true;
        values[PROF_AMDGPU_WHOLE_GPU].count += count;
        /* A single value is the total of all links. */
        if (has_links(metric) && array.count > 1 && i < PROF_AMDGPU_XGMI_LINKS)
            values[i] = (struct prof_amdgpu_value){true, count};
    }
}

/* This and the next return the damage, or NULL. */
static const char *take_fields(const uint8_t *table, size_t size,
                               struct prof_amdgpu_metrics *metrics)
{
    static const uint8_t layout_of_content[ATTRIBUTE_CONTENT] = {0, 0, 0, 0, 1, 2, 3, 4, 4};
    for (enum prof_amdgpu_metric metric = 0; metric < PROF_AMDGPU_METRICS; metric++) {
        size_t offset = fields[metric].offsets[layout_of_content[table[CONTENT_OFFSET]]];
        size_t count = has_links(metric) ? PROF_AMDGPU_XGMI_LINKS : 1;
        if (offset + count * fields[metric].size > size)
            return "it is too small for its version";
        if (offset)
            take(metrics, metric,
                 (struct array){table + offset, count, fields[metric].size, false});
    }
    return NULL;
}

/* After the header comes a count of 4 bytes. Each attribute is an encoding of 8 bytes and then its
 * values, with no padding. From its lowest bit, an encoding has 10 bits for the number of values,
 * 10 for the id, 4 for the type (u8, s8, u16, and so on to s64), and then the unit. */
static const char *take_attributes(const uint8_t *table, size_t size,
                                   struct prof_amdgpu_metrics *metrics)
{
    static const char overrun[] = "its attributes run past its end";
    bool is_seen[PROF_AMDGPU_METRICS] = {false};
    size_t offset = HEADER_SIZE + 4;
    if (offset > size)
        return overrun;
    for (uint64_t left = number_at(table + HEADER_SIZE, 4); left; left--) {
        if (offset + 8 > size)
            return overrun;
        uint64_t encoding = number_at(table + offset, 8);
        unsigned id = encoding >> 10 & 0x3ff;
        unsigned type = encoding >> 20 & 0xf;
        struct array array = {table + offset + 8, encoding & 0x3ff, 1U << type / 2, type % 2};
        if (array.width > 8 || !array.count)
            return "an attribute has an unknown type or no value";
        offset += 8 + array.count * array.width;
        if (offset > size)
            return overrun;
        if (id >= sizeof attributes / sizeof *attributes || !attributes[id].metric)
            continue;
        if (is_seen[attributes[id].metric])
            return "an attribute comes twice";
        is_seen[attributes[id].metric] = true;
        if (encoding >> 24 == attributes[id].unit)
            take(metrics, attributes[id].metric, array);
        else
            SET_FLAW(metrics, "gives attribute %u in an unexpected unit", id);
    }
    return offset < size ? "its attributes do not fill it" : NULL;
}

void prof_amdgpu_parse_metrics(const uint8_t *table, size_t size,
                               struct prof_amdgpu_metrics *metrics)
{
    *metrics = (struct prof_amdgpu_metrics){0};
    if (size < HEADER_SIZE) {
        SET_FLAW(metrics, "is cut short, at %zu bytes", size);
        return;
    }
    size_t whole = number_at(table, 2);
    unsigned format = table[FORMAT_OFFSET];
    unsigned content = table[CONTENT_OFFSET];
    if (format != DISCRETE_GPU_FORMAT || content == 0 || content > ATTRIBUTE_CONTENT) {
        SET_FLAW(metrics, "has version %u.%u, and prof reads 1.1 to 1.9", format, content);
        return;
    }
    if (size < whole) {
        SET_FLAW(metrics, "is cut short, at %zu of %zu bytes", size, whole);
        return;
    }
    const char *damage = content == ATTRIBUTE_CONTENT ? take_attributes(table, whole, metrics)
                                                      : take_fields(table, whole, metrics);
    if (damage) {
        *metrics = (struct prof_amdgpu_metrics){0};
        SET_FLAW(metrics, "is damaged: %s", damage);
    }
}
