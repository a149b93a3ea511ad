/* PCIe and xGMI traffic of AMD MI200 GPUs, straight from their registers. That needs root and races
 * the driver, so every counter is opt-in. They have the names that AMD's tools give them. */
#include "base/error.h"
#include "sources/counters/providers/built_in.h"
#include "sources/counters/providers/mi200_registers.h"
#include "sources/counters/providers/register_bar.h"

#include <stdio.h>
#include <stdlib.h>

/* A key's item is the number of a PCIe event, or this plus an xGMI link. */
enum {
    FIRST_XGMI_ITEM = 0x100
};

static const struct pcie_event {
    uint16_t number;
    const char *name;
    const char *unit;
    const char *description;
} pcie_events[] = {
    {35, "CI_PERF_slv_totalTx", "transactions", "All PCIe transactions"},
    {41, "CI_PERF_slv_totalMemTx", "transactions", "PCIe memory transactions"},
    {42, "CI_PERF_slv_totalMemRdTx", "transactions", "PCIe memory reads"},
    {43, "CI_PERF_slv_totalMemWrTx", "transactions", "PCIe memory writes"},
    {59, "CI_PERF_slv_MemRd_Bandwidth0", "counts", "Data read over PCIe, in an unpublished unit"},
    {60, "CI_PERF_slv_MemWr_Bandwidth0", "counts",
     "Data written over PCIe, in an unpublished unit"},
    {30, "CI_PERF_slv_total32BMemRdTx", "transactions", "PCIe memory reads of 32 bytes"},
    {31, "CI_PERF_slv_total64BMemRdTx", "transactions", "PCIe memory reads of 64 bytes"},
    {32, "CI_PERF_slv_total16BMemWrTx", "transactions", "PCIe memory writes of 16 bytes"},
    {33, "CI_PERF_slv_total32BMemWrTx", "transactions", "PCIe memory writes of 32 bytes"},
    {34, "CI_PERF_slv_total64BMemWrTx", "transactions", "PCIe memory writes of 64 bytes"},
    {29, "CI_PERF_slv_total128BRdCpl", "completions", "PCIe read completions of 128 bytes"},
    {65, "P_request_latency_100ns_or_less", "requests", "Posted requests of up to 100 ns"},
    {64, "P_request_latency_100_to_250ns", "requests", "Posted requests of 100 to 250 ns"},
    {63, "P_request_latency_250_to_500ns", "requests", "Posted requests of 250 to 500 ns"},
    {62, "P_request_latency_500ns_or_more", "requests", "Posted requests of 500 ns or more"},
    {69, "NP_request_latency_100ns_or_less", "requests", "Non-posted requests of up to 100 ns"},
    {68, "NP_request_latency_100_to_250ns", "requests", "Non-posted requests of 100 to 250 ns"},
    {67, "NP_request_latency_250_to_500ns", "requests", "Non-posted requests of 250 to 500 ns"},
    {66, "NP_request_latency_500ns_or_more", "requests", "Non-posted requests of 500 ns or more"},
};

struct gpu {
    struct prof_register_bar bar;
    struct prof_mi200_bus bus;
    size_t reading_count;
    bool counts_pcie;
};

struct gpus {
    size_t count;
    struct gpu gpus[];
};

/* `spec` has the agent, or the reason why there is none. */
static void list_rows(const struct prof_counter_callback *callback, struct prof_pci_slot slot,
                      prof_counter_spec spec)
{
    spec.size = sizeof spec;
    /* A device that has dropped off the bus reads as all ones. */
    spec.flags = PROF_COUNTER_CUMULATIVE | PROF_COUNTER_OPT_IN | PROF_COUNTER_ALL_ONES_UNSUPPORTED;
    spec.bits = PROF_MI200_PCIE_BITS;
    for (size_t i = 0; i < sizeof pcie_events / sizeof *pcie_events; i++) {
        spec.name = pcie_events[i].name;
        spec.unit = pcie_events[i].unit;
        spec.description = pcie_events[i].description;
        spec.key = prof_pci_key(slot, pcie_events[i].number);
        callback->visit(&spec, callback->context);
    }

    char name[64];
    spec.name = name;
    spec.unit = "counts";
    spec.description = "Data sent over one xGMI link, in an unpublished unit";
    spec.bits = 0;
    for (unsigned link = 0; link < PROF_MI200_XGMI_LINKS; link++) {
        snprintf(name, sizeof name, "xgmi_link%u_data_outbound", link);
        spec.key = prof_pci_key(slot, (uint16_t)(FIRST_XGMI_ITEM + link));
        callback->visit(&spec, callback->context);
    }
}

/* The MI250X, MI250 and MI210. On any other GPU, these addresses mean something else. */
static bool is_mi200(const struct prof_pci_device *device)
{
    return device->vendor_id == PROF_PCI_AMD &&
           (device->device_id == 0x7408 || device->device_id == 0x740c ||
            device->device_id == 0x740f);
}

static bool list_device(const struct prof_pci_device *device, void *callback)
{
    if (!is_mi200(device))
        return false;
    prof_counter_spec spec = {.agent = &device->agent};
    prof_register_bar_check(device->slot, &spec);
    list_rows(callback, device->slot, spec);
    return true;
}

static void list_counters(prof_counter_visitor *visit, void *context, void *user)
{
    (void)user;
    struct prof_counter_callback callback = {visit, context};
    if (!prof_pci_visit_devices(list_device, &callback))
        list_rows(&callback, (struct prof_pci_slot){0},
                  (prof_counter_spec){.reason = "there is no MI200 GPU here"});
}

static uint32_t load_word(void *memory, uint32_t offset)
{
    return ((volatile uint32_t *)memory)[offset / sizeof(uint32_t)];
}

static void store_word(void *memory, uint32_t offset, uint32_t value)
{
    ((volatile uint32_t *)memory)[offset / sizeof(uint32_t)] = value;
}

static bool is_pcie(const prof_counter_reading *reading)
{
    return prof_pci_key_item(reading->key) < FIRST_XGMI_ITEM;
}

/* A GPU's PCIe events were listed, and so come, before its xGMI links. */
static int open_gpu(struct gpu *gpu, const prof_counter_reading *readings, size_t count)
{
    struct prof_pci_slot slot = prof_pci_key_slot(readings[0].key);
    if (count > 1 && is_pcie(&readings[1]))
        return PROF_FAIL(EINVAL, "a GPU counts one PCIe event at a time, but several were chosen");
    int error = prof_register_bar_map(slot, &gpu->bar);
    if (error)
        return error;
    gpu->bus = (struct prof_mi200_bus){load_word, store_word, gpu->bar.memory};
    gpu->reading_count = count;
    gpu->counts_pcie = is_pcie(&readings[0]);
    if (!gpu->counts_pcie || prof_mi200_pcie_start(&gpu->bus, prof_pci_key_item(readings[0].key)))
        return 0;
    prof_register_bar_unmap(&gpu->bar);
    return PROF_FAIL(EIO, "the registers of %s do not answer", prof_pci_address(slot).text);
}

static void close_counters(prof_counter_set *set)
{
    struct gpus *gpus = set->state;
    for (size_t i = 0; i < gpus->count; i++) {
        if (gpus->gpus[i].counts_pcie)
            prof_mi200_pcie_stop(&gpus->gpus[i].bus);
        prof_register_bar_unmap(&gpus->gpus[i].bar);
    }
    free(gpus);
}

static int open_counters(prof_counter_set *set)
{
    struct gpus *gpus = calloc(1, sizeof *gpus + set->count * sizeof(struct gpu));
    if (!gpus)
        return -ENOMEM;
    set->state = gpus;
    for (size_t first = 0; first < set->count; gpus->count++) {
        size_t count = prof_pci_count_same_device(&set->readings[first], set->count - first);
        int error = open_gpu(&gpus->gpus[gpus->count], &set->readings[first], count);
        if (error) {
            snprintf(set->reason, sizeof set->reason, "%s", prof_local_last_error());
            close_counters(set);
            return error;
        }
        first += count;
    }
    return 0;
}

static void read_counter(const struct gpu *gpu, prof_counter_reading *reading)
{
    uint32_t link = prof_pci_key_item(reading->key) - (uint32_t)FIRST_XGMI_ITEM;
    uint64_t count;
    if (is_pcie(reading) ? prof_mi200_pcie_read(&gpu->bus, &count)
                         : prof_mi200_xgmi_read(&gpu->bus, link, &count))
        prof_reading_set_count(reading, count);
}

static void read_counters(prof_counter_set *set)
{
    const struct gpus *gpus = set->state;
    prof_counter_reading *reading = set->readings;
    for (const struct gpu *gpu = gpus->gpus; gpu < gpus->gpus + gpus->count; gpu++)
        for (size_t i = 0; i < gpu->reading_count; i++)
            read_counter(gpu, reading++);
}

const prof_counter_provider prof_mi200_provider = {
    .size = sizeof prof_mi200_provider,
    .name = "mi200",
    .list = list_counters,
    .open = open_counters,
    .read = read_counters,
    .close = close_counters,
};
