#include "sources/counters/providers/register_bar.h"

#include "base/error.h"

#if PROF_HAVE_PCIACCESS

#include "base/file.h"
#include "base/isolation.h"
#include "base/module.h"

#include <fcntl.h>
#include <pciaccess.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#define LIBRARY "libpciaccess.so.0"

enum {
    BARS = 6,
    USUAL_BAR = 5,
    SMALLEST_BAR = 256 * 1024,
    LARGEST_BAR = 4 * 1024 * 1024
};

#define FOR_EACH_FUNCTION(X)          \
    X(pci_system_init)                \
    X(pci_slot_match_iterator_create) \
    X(pci_iterator_destroy)           \
    X(pci_device_find_by_slot)        \
    X(pci_device_probe)               \
    X(pci_device_map_range)           \
    X(pci_device_unmap_range)

static struct {
    FOR_EACH_FUNCTION(PROF_FUNCTION_POINTER)
} library;

static bool is_loaded;
static pthread_once_t loading = PTHREAD_ONCE_INIT;

static void load_once(void)
{
    is_loaded = !prof_bind_functions(prof_load_helper_library(LIBRARY),
                                     FOR_EACH_FUNCTION(PROF_FUNCTION_NAME), &library);
}

static bool load(void)
{
    pthread_once(&loading, load_once);
    return is_loaded;
}

static struct prof_pci_text resource_path(struct prof_pci_slot slot, int index)
{
    char file[32];
    snprintf(file, sizeof file, "resource%d", index);
    return prof_pci_path(slot, file);
}

void prof_register_bar_check(struct prof_pci_slot slot, prof_counter_spec *counter)
{
    if (!load()) {
        counter->reason = LIBRARY " cannot be loaded";
        counter->remedy = prof_library_remedy("install libpciaccess");
    } else if (faccessat(AT_FDCWD, resource_path(slot, USUAL_BAR).text, W_OK, AT_EACCESS) != 0 &&
               errno != ENOENT) {
        counter->reason = "there is no permission to map the GPU's registers";
        counter->remedy = "run as root with a writable /sys, or use the amdgpu counters";
    }
}

/* The library has one global list of devices, and the host may use it too (hwloc does). So we make
 * it only if there is none, never free it, and keep no pointer into it. */
static bool has_device_list(void)
{
    struct pci_device_iterator *iterator = library.pci_slot_match_iterator_create(NULL);
    bool exists = iterator != NULL;
    if (exists)
        library.pci_iterator_destroy(iterator);
    return exists;
}

static struct pci_device *find_device(struct prof_pci_slot slot)
{
    return library.pci_device_find_by_slot(slot.domain, slot.bus, slot.device, slot.function);
}

static int find_register_bar(const struct pci_device *device)
{
    for (int i = BARS - 1; i >= 0; i--) {
        const struct pci_mem_region *region = &device->regions[i];
        if (!region->is_IO && !region->is_64 && !region->is_prefetchable &&
            region->size >= SMALLEST_BAR && region->size <= LARGEST_BAR)
            return i;
    }
    return -1;
}

static int take_lock(struct prof_register_bar *bar, int index)
{
    struct prof_pci_text path = resource_path(bar->slot, index);
    bar->lock = prof_open(path.text, O_RDWR);
    if (bar->lock < 0)
        return PROF_FAIL_SYSTEM(-bar->lock, "cannot open %s", path.text);
    if (flock(bar->lock, LOCK_EX | LOCK_NB) == 0)
        return 0;
    close(bar->lock);
    return PROF_FAIL(EBUSY, "another session or process is using the registers of %s",
                     prof_pci_address(bar->slot).text);
}

/* Where we share the host's table, a forked child has a copy, so closing would not be enough. */
static void drop_lock(const struct prof_register_bar *bar)
{
    flock(bar->lock, LOCK_UN);
    close(bar->lock);
}

static int map_bar(void *argument)
{
    struct prof_register_bar *bar = argument;
    struct prof_pci_slot slot = bar->slot;
    struct prof_pci_text address = prof_pci_address(slot);
    int error = has_device_list() ? 0 : library.pci_system_init();
    if (error)
        return PROF_FAIL_SYSTEM(error, "libpciaccess cannot list the devices");
    struct pci_device *device = find_device(slot);
    error = device ? library.pci_device_probe(device) : ENODEV;
    if (error)
        return PROF_FAIL_SYSTEM(error, "libpciaccess cannot probe %s", address.text);
    int index = find_register_bar(device);
    if (index < 0)
        return PROF_FAIL(ENODEV, "%s has no BAR that looks like its registers", address.text);

    const struct pci_mem_region *region = &device->regions[index];
    bar->size = region->size;
    error = take_lock(bar, index);
    if (error)
        return error;
    error = library.pci_device_map_range(device, region->base_addr, region->size,
                                         PCI_DEV_MAP_FLAG_WRITABLE, &bar->memory);
    if (!error)
        return 0;
    drop_lock(bar);
    return PROF_FAIL_SYSTEM(error, "cannot map the registers of %s", address.text);
}

int prof_register_bar_map(struct prof_pci_slot slot, struct prof_register_bar *bar)
{
    if (!load())
        return PROF_FAIL(ENOENT, LIBRARY " cannot be loaded");
    *bar = (struct prof_register_bar){.slot = slot};
    return prof_try_isolated(map_bar, bar);
}

static void unmap_bar(void *argument)
{
    const struct prof_register_bar *bar = argument;
    /* If the host has freed or replaced the list, the library no longer knows the mapping. */
    struct pci_device *device = has_device_list() ? find_device(bar->slot) : NULL;
    if (!device || library.pci_device_unmap_range(device, bar->memory, bar->size) != 0)
        munmap(bar->memory, bar->size);
    drop_lock(bar);
}

void prof_register_bar_unmap(const struct prof_register_bar *bar)
{
    prof_run_isolated(unmap_bar, (void *)bar);
}

#else

#define NOT_BUILT "prof was built without libpciaccess"

void prof_register_bar_check(struct prof_pci_slot slot, prof_counter_spec *counter)
{
    (void)slot;
    counter->reason = NOT_BUILT;
    counter->remedy = "install libpciaccess-dev, and build prof again";
}

int prof_register_bar_map(struct prof_pci_slot slot, struct prof_register_bar *bar)
{
    (void)slot;
    (void)bar;
    return PROF_FAIL(ENOTSUP, NOT_BUILT);
}

void prof_register_bar_unmap(const struct prof_register_bar *bar)
{
    (void)bar;
}

#endif
