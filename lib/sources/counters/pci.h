/* PCI addresses, and what sysfs says of the devices. Nothing here writes to a device. */
#ifndef PROF_SOURCES_COUNTERS_PCI_H
#define PROF_SOURCES_COUNTERS_PCI_H

#include <prof/counters.h>

#include <stdbool.h>

enum {
    PROF_PCI_AMD = 0x1002,
    PROF_PCI_NVIDIA = 0x10de
};

struct prof_pci_slot {
    uint32_t domain;
    uint8_t bus;
    uint8_t device;
    uint8_t function;
};

struct prof_pci_text {
    char text[128];
};

/* "0000:c1:00.0", in either case, and with a domain of any width or none. */
bool prof_pci_parse(const char *text, struct prof_pci_slot *slot);

/* As the kernel writes it. */
struct prof_pci_text prof_pci_address(struct prof_pci_slot slot);

/* Of a file in the device's directory. */
struct prof_pci_text prof_pci_path(struct prof_pci_slot slot, const char *file);

/* The number that such a file starts with: decimal with a fraction, or hexadecimal after "0x". */
bool prof_pci_read_number(struct prof_pci_slot slot, const char *file, double *value);

/* A counter's key holds its device, and 16 bits of the provider's own. */
uint64_t prof_pci_key(struct prof_pci_slot slot, uint16_t item);
struct prof_pci_slot prof_pci_key_slot(uint64_t key);

static inline uint16_t prof_pci_key_item(uint64_t key)
{
    return (uint16_t)key;
}

/* How many readings, from the first on, are of one device. */
size_t prof_pci_count_same_device(const prof_counter_reading *readings, size_t count);

struct prof_pci_device {
    struct prof_pci_slot slot;
    uint32_t vendor_id;
    uint32_t device_id;
    const char *driver; /* "" if it has none */
    prof_agent_info agent;
};

/* Returns whether the device was of interest. It is valid until then. */
typedef bool prof_pci_visitor(const struct prof_pci_device *device, void *context);

/* By rising address. Returns whether any was of interest. */
bool prof_pci_visit_devices(prof_pci_visitor *visit, void *context);

#endif
