/* The PCIe and xGMI counters of an MI200, which lie behind an index and a data register. */
#ifndef PROF_SOURCES_COUNTERS_PROVIDERS_MI200_REGISTERS_H
#define PROF_SOURCES_COUNTERS_PROVIDERS_MI200_REGISTERS_H

#include <stdbool.h>
#include <stdint.h>

enum {
    PROF_MI200_PCIE_BITS = 48,
    PROF_MI200_XGMI_LINKS = 8
};

/* The 32-bit words of the register BAR, by byte offset. */
struct prof_mi200_bus {
    uint32_t (*load)(void *device, uint32_t offset);
    void (*store)(void *device, uint32_t offset, uint32_t value);
    void *device;
};

/* The driver uses the same pair of registers, under a lock that user space cannot take. An access
 * is tried again if the index is seen to have changed, and these return false if that persists.
 * This narrows the race, but cannot close it. */

/* Resets the one PCIe counter, and has it count `event`. */
bool prof_mi200_pcie_start(const struct prof_mi200_bus *bus, uint32_t event);
bool prof_mi200_pcie_read(const struct prof_mi200_bus *bus, uint64_t *count);
bool prof_mi200_pcie_stop(const struct prof_mi200_bus *bus);

bool prof_mi200_xgmi_read(const struct prof_mi200_bus *bus, uint32_t link, uint64_t *count);

#endif
