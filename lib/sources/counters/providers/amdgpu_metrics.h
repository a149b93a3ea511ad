/* The table in amdgpu's file gpu_metrics, in versions 1.1 to 1.9. */
#ifndef PROF_SOURCES_COUNTERS_PROVIDERS_AMDGPU_METRICS_H
#define PROF_SOURCES_COUNTERS_PROVIDERS_AMDGPU_METRICS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum prof_amdgpu_metric {
    PROF_AMDGPU_NO_METRIC,
    PROF_AMDGPU_EDGE_TEMPERATURE,
    PROF_AMDGPU_HOTSPOT_TEMPERATURE,
    PROF_AMDGPU_MEMORY_TEMPERATURE,
    PROF_AMDGPU_POWER,
    PROF_AMDGPU_ENERGY,
    PROF_AMDGPU_BUSY,
    PROF_AMDGPU_MEMORY_BUSY,
    PROF_AMDGPU_CLOCK,
    PROF_AMDGPU_MEMORY_CLOCK,
    PROF_AMDGPU_PCIE_WIDTH,
    PROF_AMDGPU_PCIE_SPEED,
    PROF_AMDGPU_PCIE_BANDWIDTH,
    PROF_AMDGPU_PCIE_REPLAYS,
    PROF_AMDGPU_XGMI_WIDTH,
    PROF_AMDGPU_XGMI_SPEED,
    PROF_AMDGPU_XGMI_READ,  /* one for each link */
    PROF_AMDGPU_XGMI_WRITE, /* likewise */
    PROF_AMDGPU_METRICS
};

enum {
    PROF_AMDGPU_XGMI_LINKS = 8,
    PROF_AMDGPU_WHOLE_GPU = PROF_AMDGPU_XGMI_LINKS, /* in place of a link */
    PROF_AMDGPU_LARGEST_TABLE = 4096                /* sysfs gives at most a page */
};

/* In the table's own units. */
struct prof_amdgpu_metrics {
    struct prof_amdgpu_value {
        bool is_known;
        uint64_t count;
    } values[PROF_AMDGPU_METRICS][PROF_AMDGPU_WHOLE_GPU + 1];
    char flaw[96]; /* why values that the GPU may have are unknown, or empty */
};

/* A table that is short, damaged or of another version gives a flaw and no value. */
void prof_amdgpu_parse_metrics(const uint8_t *table, size_t size,
                               struct prof_amdgpu_metrics *metrics);

#endif
