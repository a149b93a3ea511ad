/* The table in amdgpu's file gpu_metrics, in versions 1.1 to 1.8. */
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
    PROF_AMDGPU_XGMI_LINKS = 8
};

/* The start of the file. No metric lies further in. */
struct prof_amdgpu_table {
    uint8_t bytes[512];
    size_t size;
};

/* In the table's own unit. False if the table is of another version, too short, or marks the
 * metric as unsupported. */
bool prof_amdgpu_metric(const struct prof_amdgpu_table *table, enum prof_amdgpu_metric metric,
                        unsigned link, uint64_t *value);

#endif
