/* What the amdgpu driver shows to every user in sysfs. */
#include "base/error.h"
#include "base/file.h"
#include "base/isolation.h"
#include "sources/counters/pci.h"
#include "sources/counters/providers/amdgpu_metrics.h"
#include "sources/counters/providers/built_in.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum packets {
    NO_PACKETS,
    RECEIVED_PACKETS,
    SENT_PACKETS
};

#define METRIC(name) .metric = PROF_AMDGPU_##name
#define HWMON(name, units) .file = (name), .is_in_hwmon = true, .file_units = (units)
#define PLAIN_FILE(name) .file = (name), .file_units = 1
#define TOTAL .flags = PROF_COUNTER_CUMULATIVE

/* A value comes from the table of metrics if it is there, and else from a file of its own. */
static const struct row {
    const char *name;
    const char *unit;
    const char *description;
    const char *file;
    const char *newer_file;
    double file_units; /* in one unit of the counter */
    double scale;
    enum prof_amdgpu_metric metric;
    enum packets packets;
    uint32_t flags;
    bool is_in_hwmon;
    bool has_links;
} rows[] = {
    {"power", "W", "Power of the whole package", METRIC(POWER), HWMON("power1_average", 1e6),
     .newer_file = "power1_input"},
    {"energy", "J", "Energy used by the whole package", METRIC(ENERGY), TOTAL, .scale = 0x1p-16},
    {"temperature", "C", "Temperature of the hottest spot", METRIC(HOTSPOT_TEMPERATURE),
     HWMON("temp2_input", 1e3)},
    {"edge_temperature", "C", "Temperature at the edge of the die", METRIC(EDGE_TEMPERATURE),
     HWMON("temp1_input", 1e3)},
    {"memory_temperature", "C", "Temperature of the memory", METRIC(MEMORY_TEMPERATURE),
     HWMON("temp3_input", 1e3)},
    {"clock", "MHz", "Clock of the compute units", METRIC(CLOCK), HWMON("freq1_input", 1e6)},
    {"memory_clock", "MHz", "Clock of the memory", METRIC(MEMORY_CLOCK), HWMON("freq2_input", 1e6)},
    {"busy", "%", "How busy the compute units are", METRIC(BUSY), PLAIN_FILE("gpu_busy_percent")},
    {"memory_busy", "%", "How busy the memory controller is", METRIC(MEMORY_BUSY),
     PLAIN_FILE("mem_busy_percent")},
    {"memory_used", "bytes", "Device memory in use, by all processes",
     PLAIN_FILE("mem_info_vram_used")},
    {"memory_total", "bytes", "Device memory in all", PLAIN_FILE("mem_info_vram_total")},
    {"pcie_link_width", "lanes", "PCIe lanes in use", METRIC(PCIE_WIDTH)},
    {"pcie_link_speed", "GT/s", "Transfer rate of each PCIe lane", METRIC(PCIE_SPEED),
     .scale = 0.1},
    {"pcie_bandwidth", "GB/s", "PCIe traffic now, as the driver gives it", METRIC(PCIE_BANDWIDTH)},
    {"pcie_replays", "replays", "PCIe packets that were sent again", METRIC(PCIE_REPLAYS), TOTAL,
     PLAIN_FILE("pcie_replay_count")},
    {"pcie_packets_received", "packets/s", "PCIe packets received; a reading takes a second",
     .packets = RECEIVED_PACKETS, .flags = PROF_COUNTER_OPT_IN},
    {"pcie_packets_sent", "packets/s", "PCIe packets sent; a reading takes a second",
     .packets = SENT_PACKETS, .flags = PROF_COUNTER_OPT_IN},
    {"xgmi_link_width", "lanes", "Width of the xGMI links", METRIC(XGMI_WIDTH)},
    {"xgmi_link_speed", "Gb/s", "Bit rate of the xGMI links", METRIC(XGMI_SPEED)},
    {"xgmi_read", "KB", "Data read over xGMI", METRIC(XGMI_READ), TOTAL, .has_links = true},
    {"xgmi_write", "KB", "Data written over xGMI", METRIC(XGMI_WRITE), TOTAL, .has_links = true},
};

/* A key's item is a row, and above that a link or PROF_AMDGPU_WHOLE_GPU. */
enum {
    ROWS = sizeof rows / sizeof *rows,
    LINK_SHIFT = 8
};

/* One GPU at one moment. Each file that serves several counters is read once, when needed. */
struct snapshot {
    struct prof_pci_slot slot;
    bool has_metrics;
    bool is_asleep;
    struct prof_amdgpu_metrics metrics;
    bool has_hwmon;
    char hwmon[32];
    bool has_packets;
    char packets[80];
};

static void read_table(void *argument)
{
    struct snapshot *gpu = argument;
    int descriptor = prof_open(prof_pci_path(gpu->slot, "gpu_metrics").text, O_RDONLY);
    if (descriptor < 0)
        return;
    /* One call, since each has the firmware fill the table anew. */
    uint8_t table[PROF_AMDGPU_LARGEST_TABLE];
    ssize_t size = read(descriptor, table, sizeof table);
    gpu->is_asleep = size < 0 && (errno == EPERM || errno == EBUSY);
    close(descriptor);
    if (size >= 0)
        prof_amdgpu_parse_metrics(table, (size_t)size, &gpu->metrics);
}

static const struct prof_amdgpu_metrics *metrics_of(struct snapshot *gpu)
{
    if (!gpu->has_metrics)
        prof_run_isolated(read_table, gpu);
    gpu->has_metrics = true;
    return &gpu->metrics;
}

static bool read_metric(struct snapshot *gpu, const struct row *row, unsigned link, uint64_t *count)
{
    struct prof_amdgpu_value value = metrics_of(gpu)->values[row->metric][link];
    *count = value.count;
    return value.is_known;
}

static const char *hwmon_of(struct snapshot *gpu)
{
    struct prof_listing listing;
    if (!gpu->has_hwmon &&
        prof_list_directory(prof_pci_path(gpu->slot, "hwmon").text, "hwmon", &listing) == 0) {
        if (listing.count)
            snprintf(gpu->hwmon, sizeof gpu->hwmon, "hwmon/%s/", listing.names[0]);
        prof_listing_free(&listing);
    }
    gpu->has_hwmon = true;
    return gpu->hwmon;
}

static bool read_file(struct snapshot *gpu, const struct row *row, const char *name, double *value)
{
    if (!name)
        return false;
    char file[80];
    snprintf(file, sizeof file, "%s%s", row->is_in_hwmon ? hwmon_of(gpu) : "", name);
    if (!prof_pci_read_number(gpu->slot, file, value))
        return false;
    *value /= row->file_units;
    return *value != 0 || row->metric != PROF_AMDGPU_POWER;
}

/* The driver counts for a second, and then gives "received sent largest-payload". */
static void count_packets(void *argument)
{
    struct snapshot *gpu = argument;
    prof_read_text(prof_pci_path(gpu->slot, "pcie_bw").text, gpu->packets, sizeof gpu->packets);
}

static bool read_packets(struct snapshot *gpu, enum packets which, uint64_t *count)
{
    /* On a thread of its own, or all other file work would wait for that second. */
    pthread_t thread;
    if (!gpu->has_packets && prof_spawn_isolated(&thread, "prof-packets", count_packets, gpu) == 0)
        pthread_join(thread, NULL);
    gpu->has_packets = true;
    const char *field = which == SENT_PACKETS ? strchr(gpu->packets, ' ') : gpu->packets;
    if (!field)
        return false;
    char *end;
    *count = strtoull(field, &end, 10);
    return end != field && *count != UINT64_MAX;
}

static const struct row *row_of(const prof_counter_reading *reading)
{
    return &rows[prof_pci_key_item(reading->key) % (1 << LINK_SHIFT)];
}

static void read_counter(struct snapshot *gpu, prof_counter_reading *reading)
{
    const struct row *row = row_of(reading);
    unsigned link = prof_pci_key_item(reading->key) >> LINK_SHIFT;
    uint64_t count;
    double real;
    if ((row->metric && read_metric(gpu, row, link, &count)) ||
        (row->packets && read_packets(gpu, row->packets, &count)))
        prof_reading_set_count(reading, count);
    else if (read_file(gpu, row, row->file, &real) || read_file(gpu, row, row->newer_file, &real))
        prof_reading_set_real(reading, real);
}

/* A GPU that is powered down cannot be asked, so it is taken to have the counter. */
static bool is_supported(struct snapshot *gpu, const struct row *row, uint64_t key)
{
    if (row->packets)
        return access(prof_pci_path(gpu->slot, "pcie_bw").text, R_OK) == 0;
    prof_counter_reading reading = {.key = key};
    read_counter(gpu, &reading);
    return reading.type || gpu->is_asleep;
}

/* Without a GPU, `gpu` and `agent` are NULL. */
static void list_counter(const struct prof_counter_callback *callback, struct snapshot *gpu,
                         const prof_agent_info *agent, unsigned index, unsigned link)
{
    const struct row *row = &rows[index];
    prof_counter_spec spec = {.size = sizeof spec,
                              .name = row->name,
                              .unit = row->unit,
                              .description = row->description,
                              .agent = agent,
                              .scale = row->scale,
                              .flags = row->flags};
    char name[64];
    char description[128];
    if (link != PROF_AMDGPU_WHOLE_GPU) {
        snprintf(name, sizeof name, "%s_link%u", row->name, link);
        snprintf(description, sizeof description, "%s link %u", row->description, link);
        spec.name = name;
        spec.description = description;
    }
    if (!gpu) {
        spec.reason = "no device here uses the amdgpu driver";
    } else {
        spec.key = prof_pci_key(gpu->slot, (uint16_t)(index | link << LINK_SHIFT));
        if (!is_supported(gpu, row, spec.key))
            spec.reason = row->metric && gpu->metrics.flaw[0]
                              ? gpu->metrics.flaw
                              : "this GPU or its driver does not report it";
    }
    callback->visit(&spec, callback->context);
}

static void list_rows(const struct prof_counter_callback *callback, struct snapshot *gpu,
                      const prof_agent_info *agent)
{
    for (unsigned i = 0; i < ROWS; i++) {
        list_counter(callback, gpu, agent, i, PROF_AMDGPU_WHOLE_GPU);
        for (unsigned link = 0; rows[i].has_links && link < PROF_AMDGPU_XGMI_LINKS; link++)
            list_counter(callback, gpu, agent, i, link);
    }
}

static bool list_device(const struct prof_pci_device *device, void *callback)
{
    if (strcmp(device->driver, "amdgpu") != 0)
        return false;
    list_rows(callback, &(struct snapshot){.slot = device->slot}, &device->agent);
    return true;
}

static void list_counters(prof_counter_visitor *visit, void *context, void *user)
{
    (void)user;
    struct prof_counter_callback callback = {visit, context};
    if (!prof_pci_visit_devices(list_device, &callback))
        list_rows(&callback, NULL, NULL);
}

/* A wildcard leaves out in silence what cannot be read, so a table with a flaw is told here. */
static int warn_of_flaws(prof_counter_set *set)
{
    for (size_t first = 0; first < set->count;) {
        size_t end = first + prof_pci_count_same_device(&set->readings[first], set->count - first);
        struct snapshot gpu = {.slot = prof_pci_key_slot(set->readings[first].key)};
        bool needs_table = false;
        for (; first < end; first++)
            needs_table |= row_of(&set->readings[first])->metric != PROF_AMDGPU_NO_METRIC;
        if (needs_table && metrics_of(&gpu)->flaw[0])
            prof_warn("%s lacks some amdgpu counters: %s", prof_pci_address(gpu.slot).text,
                      gpu.metrics.flaw);
    }
    return 0;
}

static void read_counters(prof_counter_set *set)
{
    for (size_t first = 0; first < set->count;) {
        size_t end = first + prof_pci_count_same_device(&set->readings[first], set->count - first);
        struct snapshot gpu = {.slot = prof_pci_key_slot(set->readings[first].key)};
        for (; first < end; first++)
            read_counter(&gpu, &set->readings[first]);
        if (gpu.metrics.flaw[0])
            snprintf(set->reason, sizeof set->reason, "%s", gpu.metrics.flaw);
    }
}

const prof_counter_provider prof_amdgpu_provider = {
    .size = sizeof prof_amdgpu_provider,
    .name = "amdgpu",
    .list = list_counters,
    .open = warn_of_flaws,
    .read = read_counters,
};
