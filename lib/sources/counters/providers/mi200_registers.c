#include "sources/counters/providers/mi200_registers.h"

enum {
    INDEX_OFFSET = 0x38,
    DATA_OFFSET = 0x3c,

    PCIE_CONTROL = 0x11180200,
    PCIE_EVENT = 0x11180234,
    PCIE_COUNT_LOW = 0x11180238,
    PCIE_PORT = 0x11180250,
    PCIE_COUNT_HIGH = 0x11180938,
    PCIE_STOP = 2,
    PCIE_RESET_AND_RUN = 5,

    XGMI_SELECT = 0x1d05c,
    XGMI_COUNT_LOW = 0x1d098,
    XGMI_COUNT_HIGH = 0x1d09c,
    XGMI_FIRST_INSTANCE = 0x4b,
    XGMI_OUTBOUND_DATA = 0x1af5,

    ATTEMPTS = 4
};

static bool points_at(const struct prof_mi200_bus *bus, uint32_t address)
{
    return bus->load(bus->device, INDEX_OFFSET) == address;
}

/* Reading the index back also makes the posted write arrive before the data is touched. */
static bool point_at(const struct prof_mi200_bus *bus, uint32_t address)
{
    bus->store(bus->device, INDEX_OFFSET, address);
    return points_at(bus, address);
}

static bool write_register(const struct prof_mi200_bus *bus, uint32_t address, uint32_t value)
{
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        if (point_at(bus, address)) {
            bus->store(bus->device, DATA_OFFSET, value);
            return true;
        }
    }
    return false;
}

static bool read_register(const struct prof_mi200_bus *bus, uint32_t address, uint32_t *value)
{
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        if (!point_at(bus, address))
            continue;
        *value = bus->load(bus->device, DATA_OFFSET);
        if (points_at(bus, address))
            return true;
    }
    return false;
}

/* The counter runs meanwhile, so a carry between the halves must not be mixed in. */
static bool read_halves(const struct prof_mi200_bus *bus, uint32_t low_address,
                        uint32_t high_address, uint32_t high_mask, uint64_t *count)
{
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        uint32_t high;
        uint32_t low;
        uint32_t high_again;
        if (!read_register(bus, high_address, &high) || !read_register(bus, low_address, &low) ||
            !read_register(bus, high_address, &high_again))
            return false;
        if (((high ^ high_again) & high_mask) == 0) {
            *count = (uint64_t)(high & high_mask) << 32 | low;
            return true;
        }
    }
    return false;
}

bool prof_mi200_pcie_start(const struct prof_mi200_bus *bus, uint32_t event)
{
    return write_register(bus, PCIE_PORT, 0) && write_register(bus, PCIE_EVENT, event) &&
           write_register(bus, PCIE_CONTROL, PCIE_RESET_AND_RUN);
}

bool prof_mi200_pcie_read(const struct prof_mi200_bus *bus, uint64_t *count)
{
    return read_halves(bus, PCIE_COUNT_LOW, PCIE_COUNT_HIGH, UINT16_MAX, count);
}

bool prof_mi200_pcie_stop(const struct prof_mi200_bus *bus)
{
    return write_register(bus, PCIE_CONTROL, PCIE_STOP);
}

bool prof_mi200_xgmi_read(const struct prof_mi200_bus *bus, uint32_t link, uint64_t *count)
{
    uint32_t selection = (XGMI_FIRST_INSTANCE + link) << 16 | XGMI_OUTBOUND_DATA;
    return write_register(bus, XGMI_SELECT, selection) &&
           read_halves(bus, XGMI_COUNT_LOW, XGMI_COUNT_HIGH, UINT32_MAX, count);
}
