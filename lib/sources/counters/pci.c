#include "sources/counters/pci.h"

#include "base/file.h"
#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEVICES "/sys/bus/pci/devices"

enum {
    CLASS_DISPLAY = 0x03,
    CLASS_ACCELERATOR = 0x12
};

/* Takes hexadecimal digits and the character `end` off the text. */
static bool take_field(const char **text, char end, uint64_t largest, uint32_t *value)
{
    size_t length = strspn(*text, "0123456789abcdefABCDEF");
    if (!length || (*text)[length] != end)
        return false;
    uint64_t number = strtoull(*text, NULL, 16);
    *value = (uint32_t)number;
    *text += length + 1;
    return number <= largest;
}

bool prof_pci_parse(const char *text, struct prof_pci_slot *slot)
{
    uint32_t domain = 0;
    uint32_t bus;
    uint32_t device;
    uint32_t function;
    bool has_domain = strchr(text, ':') != strrchr(text, ':');
    if ((has_domain && !take_field(&text, ':', UINT32_MAX, &domain)) ||
        !take_field(&text, ':', 0xff, &bus) || !take_field(&text, '.', 0x1f, &device) ||
        !take_field(&text, '\0', 7, &function))
        return false;
    *slot = (struct prof_pci_slot){domain, (uint8_t)bus, (uint8_t)device, (uint8_t)function};
    return true;
}

struct prof_pci_text prof_pci_address(struct prof_pci_slot slot)
{
    struct prof_pci_text address;
    snprintf(address.text, sizeof address.text, "%04x:%02x:%02x.%x", slot.domain, slot.bus,
             slot.device, slot.function);
    return address;
}

struct prof_pci_text prof_pci_path(struct prof_pci_slot slot, const char *file)
{
    struct prof_pci_text path;
    snprintf(path.text, sizeof path.text, DEVICES "/%.20s/%.80s", prof_pci_address(slot).text,
             file);
    return path;
}

bool prof_pci_read_number(struct prof_pci_slot slot, const char *file, double *value)
{
    char text[64];
    if (prof_read_text(prof_pci_path(slot, file).text, text, sizeof text) <= 0)
        return false;
    /* Not strtod(), which would follow the host's locale. */
    char *end;
    *value = (double)strtoll(text, &end, strncmp(text, "0x", 2) == 0 ? 16 : 10);
    if (end == text)
        return false;
    if (*end == '.') {
        double weight = 1;
        while (*++end >= '0' && *end <= '9') {
            weight /= 10;
            *value += weight * (*end - '0');
        }
    }
    return true;
}

uint64_t prof_pci_key(struct prof_pci_slot slot, uint16_t item)
{
    return (uint64_t)slot.domain << 32 | (uint64_t)slot.bus << 24 | (uint64_t)slot.device << 19 |
           (uint64_t)slot.function << 16 | item;
}

struct prof_pci_slot prof_pci_key_slot(uint64_t key)
{
    return (struct prof_pci_slot){(uint32_t)(key >> 32), (uint8_t)(key >> 24),
                                  (uint8_t)(key >> 19 & 0x1f), (uint8_t)(key >> 16 & 7)};
}

size_t prof_pci_count_same_device(const prof_counter_reading *readings, size_t count)
{
    size_t same = 1;
    while (same < count && readings[same].key >> 16 == readings[0].key >> 16)
        same++;
    return same;
}

static uint32_t read_id(struct prof_pci_slot slot, const char *file)
{
    double id;
    return prof_pci_read_number(slot, file, &id) && id >= 0 && id <= UINT32_MAX ? (uint32_t)id : 0;
}

static const char *read_driver(struct prof_pci_slot slot, char *link, size_t size)
{
    ssize_t length = readlink(prof_pci_path(slot, "driver").text, link, size - 1);
    link[length > 0 ? length : 0] = '\0';
    const char *slash = strrchr(link, '/');
    return slash ? slash + 1 : link;
}

static const char *read_name(const struct prof_pci_device *device, char *name, size_t size)
{
    prof_read_text(prof_pci_path(device->slot, "product_name").text, name, size);
    const char *product = prof_trim(name);
    if (*product)
        return product;
    snprintf(name, size, "PCI %04x:%04x%s%.32s", device->vendor_id, device->device_id,
             *device->driver ? " " : "", device->driver);
    return name;
}

/* How many of each kind have been seen. */
struct census {
    uint32_t amd_gpus;
    uint32_t nvidia_gpus;
    uint32_t others;
};

/* The display controller of a server's management chip must not take the place of GPU 0. */
static void classify(struct prof_pci_device *device, struct census *census)
{
    uint32_t base_class = read_id(device->slot, "class") >> 16;
    bool computes = base_class == CLASS_DISPLAY || base_class == CLASS_ACCELERATOR;
    prof_agent_info *agent = &device->agent;
    agent->type = PROF_AGENT_GPU;
    if (computes && device->vendor_id == PROF_PCI_AMD) {
        agent->vendor = "AMD";
        agent->index = census->amd_gpus++;
    } else if (computes && device->vendor_id == PROF_PCI_NVIDIA) {
        agent->vendor = "NVIDIA";
        agent->index = census->nvidia_gpus++;
    } else {
        agent->type = PROF_AGENT_OTHER;
        agent->index = census->others++;
    }
}

/* Not strverscmp(), which reads runs of digits as decimal numbers. */
static int compare_addresses(const void *left, const void *right)
{
    const char *a = *(char *const *)left;
    const char *b = *(char *const *)right;
    return strlen(a) == strlen(b) ? strcmp(a, b) : (int)strlen(a) - (int)strlen(b);
}

bool prof_pci_visit_devices(prof_pci_visitor *visit, void *context)
{
    struct prof_listing listing;
    if (prof_list_directory(DEVICES, "", &listing) != 0 || !listing.count)
        return false;
    qsort(listing.names, listing.count, sizeof *listing.names, compare_addresses);

    struct census census = {0};
    bool found = false;
    for (size_t i = 0; i < listing.count; i++) {
        struct prof_pci_device device = {.agent.pci_address = listing.names[i]};
        if (!prof_pci_parse(listing.names[i], &device.slot))
            continue;
        char link[512];
        char name[128];
        device.vendor_id = read_id(device.slot, "vendor");
        device.device_id = read_id(device.slot, "device");
        device.driver = read_driver(device.slot, link, sizeof link);
        device.agent.name = read_name(&device, name, sizeof name);
        classify(&device, &census);
        found |= visit(&device, context);
    }
    prof_listing_free(&listing);
    return found;
}
