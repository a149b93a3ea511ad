/* The speed and width of any device's PCIe link, from sysfs. */
#include "sources/counters/pci.h"
#include "sources/counters/providers/built_in.h"

enum {
    COUNTERS = 4,
    WIDEST_LINK = 32
};

static const struct row {
    const char *name;
    const char *unit;
    const char *description;
    const char *file;
    bool is_width;
} rows[COUNTERS] = {
    {"link_speed", "GT/s", "Transfer rate of each lane now", "current_link_speed", false},
    {"link_width", "lanes", "Lanes in use now", "current_link_width", true},
    {"max_link_speed", "GT/s", "The fastest rate of the device", "max_link_speed", false},
    {"max_link_width", "lanes", "The most lanes of the device", "max_link_width", true},
};

static void list_rows(const struct prof_counter_callback *callback,
                      const struct prof_pci_device *device)
{
    for (unsigned i = 0; i < COUNTERS; i++) {
        prof_counter_spec spec = {.size = sizeof spec,
                                  .name = rows[i].name,
                                  .unit = rows[i].unit,
                                  .description = rows[i].description};
        if (device) {
            spec.agent = &device->agent;
            spec.key = prof_pci_key(device->slot, (uint16_t)i);
        } else {
            spec.reason = "no device here has a PCIe link";
        }
        callback->visit(&spec, callback->context);
    }
}

/* A device without a link, such as one inside the CPU, has no such files or an unknown speed. */
static bool list_device(const struct prof_pci_device *device, void *callback)
{
    double speed;
    if (!prof_pci_read_number(device->slot, "max_link_speed", &speed))
        return false;
    list_rows(callback, device);
    return true;
}

static void list_counters(prof_counter_visitor *visit, void *context, void *user)
{
    (void)user;
    struct prof_counter_callback callback = {visit, context};
    if (!prof_pci_visit_devices(list_device, &callback))
        list_rows(&callback, NULL);
}

/* A device that is asleep or gone has the speed "Unknown", and a width of 0 or of all ones. */
static void read_counters(prof_counter_set *set)
{
    for (size_t i = 0; i < set->count; i++) {
        uint64_t key = set->readings[i].key;
        const struct row *row = &rows[prof_pci_key_item(key)];
        double value;
        if (prof_pci_read_number(prof_pci_key_slot(key), row->file, &value) && value > 0 &&
            !(row->is_width && value > WIDEST_LINK))
            prof_reading_set_real(&set->readings[i], value);
    }
}

const prof_counter_provider prof_pcie_provider = {
    .size = sizeof prof_pcie_provider,
    .name = "pcie",
    .list = list_counters,
    .read = read_counters,
};
