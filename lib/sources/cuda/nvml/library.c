#include "sources/cuda/nvml/library.h"

#include "base/module.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>

#define LIBRARY_NAME "libnvidia-ml.so.1"

enum {
    VALUE_UNSIGNED_INT = 1,
    VALUE_SIGNED_LONG_LONG = 4,
    ERROR_NOT_SUPPORTED = 3,
    FIRST_NVLINK_THROUGHPUT = 138,
    LAST_NVLINK_THROUGHPUT = 141
};

/* nvmlFieldValue_t */
struct field {
    unsigned id;
    unsigned scope;
    long long timestamp;
    long long latency;
    int type;
    int error;
    union {
        uint32_t narrow;
        uint64_t wide;
    } value;
};

/* nvmlPciInfo_t */
struct pci {
    char legacy_address[16];
    unsigned domain;
    unsigned bus;
    unsigned device;
    unsigned device_id;
    unsigned subsystem_id;
    char address[32];
};

/* nvmlMemory_v2_t. The first version counts the driver's reserve as used. */
struct memory {
    unsigned version;
    unsigned long long total;
    unsigned long long reserved;
    unsigned long long free;
    unsigned long long used;
};

int nvmlInit_v2(void);
int nvmlShutdown(void);
const char *nvmlErrorString(int error);
int nvmlDeviceGetCount_v2(unsigned *count);
int nvmlDeviceGetHandleByIndex_v2(unsigned index, void **device);
int nvmlDeviceGetName(void *device, char *name, unsigned size);
int nvmlDeviceGetPciInfo_v3(void *device, struct pci *pci);
int nvmlDeviceGetFieldValues(void *device, int count, struct field *fields);
int nvmlDeviceGetClockInfo(void *device, unsigned clock, unsigned *megahertz);
int nvmlDeviceGetTemperature(void *device, unsigned sensor, unsigned *celsius);
int nvmlDeviceGetUtilizationRates(void *device, unsigned *percentages);
int nvmlDeviceGetMemoryInfo_v2(void *device, struct memory *memory);

/* clang-format off */
#define FUNCTIONS(X)                                                                             \
    X(nvmlInit_v2) X(nvmlShutdown) X(nvmlErrorString) X(nvmlDeviceGetCount_v2)                   \
    X(nvmlDeviceGetHandleByIndex_v2) X(nvmlDeviceGetName) X(nvmlDeviceGetPciInfo_v3)             \
    X(nvmlDeviceGetFieldValues) X(nvmlDeviceGetClockInfo) X(nvmlDeviceGetTemperature)            \
    X(nvmlDeviceGetUtilizationRates) X(nvmlDeviceGetMemoryInfo_v2)
/* clang-format on */

static struct {
    FUNCTIONS(PROF_FUNCTION_POINTER)
} nvml;

static pthread_once_t load_once = PTHREAD_ONCE_INIT;
static char load_failure[256];

static void load(void)
{
    void *library = prof_load_library(LIBRARY_NAME, RTLD_LAZY);
    if (!library) {
        snprintf(load_failure, sizeof load_failure, "there is no NVIDIA driver (%s)",
                 prof_library_error());
        return;
    }
    const char *missing = prof_bind_functions(library, FUNCTIONS(PROF_FUNCTION_NAME), &nvml);
    if (missing)
        snprintf(load_failure, sizeof load_failure, LIBRARY_NAME " lacks %s", missing);
}

bool prof_nvml_open(char *reason, size_t size)
{
    pthread_once(&load_once, load);
    if (load_failure[0]) {
        snprintf(reason, size, "%s", load_failure);
        return false;
    }
    int error = nvml.nvmlInit_v2();
    if (error)
        snprintf(reason, size, "NVML does not start: %s", nvml.nvmlErrorString(error));
    return !error;
}

void prof_nvml_close(void)
{
    nvml.nvmlShutdown();
}

int prof_nvml_device_count(unsigned *count)
{
    return nvml.nvmlDeviceGetCount_v2(count);
}

int prof_nvml_identify(unsigned device, struct prof_nvml_identity *identity)
{
    void *handle;
    struct pci pci = {0};
    int error = nvml.nvmlDeviceGetHandleByIndex_v2(device, &handle);
    if (!error)
        error = nvml.nvmlDeviceGetName(handle, identity->name, sizeof identity->name);
    if (!error)
        error = nvml.nvmlDeviceGetPciInfo_v3(handle, &pci);
    snprintf(identity->pci_address, sizeof identity->pci_address, "%04x:%02x:%02x.0", pci.domain,
             pci.bus, pci.device);
    return error;
}

static int read_field(void *handle, unsigned id, uint64_t *value)
{
    bool is_per_link = id >= FIRST_NVLINK_THROUGHPUT && id <= LAST_NVLINK_THROUGHPUT;
    struct field field = {.id = id, .scope = is_per_link ? UINT_MAX : 0};
    int error = nvml.nvmlDeviceGetFieldValues(handle, 1, &field);
    if (error || field.error)
        return error ? error : field.error;
    if (field.type < VALUE_UNSIGNED_INT || field.type > VALUE_SIGNED_LONG_LONG)
        return ERROR_NOT_SUPPORTED;
    *value = field.type == VALUE_UNSIGNED_INT ? field.value.narrow : field.value.wide;
    return 0;
}

int prof_nvml_read(unsigned device, enum prof_nvml_query query, unsigned which, uint64_t *value)
{
    void *handle;
    int error = nvml.nvmlDeviceGetHandleByIndex_v2(device, &handle);
    if (error)
        return error;
    unsigned numbers[2] = {0};
    struct memory memory = {.version = sizeof memory | 2U << 24};
    switch (query) {
    case PROF_NVML_FIELD:
        return read_field(handle, which, value);
    case PROF_NVML_CLOCK:
        error = nvml.nvmlDeviceGetClockInfo(handle, which, numbers);
        *value = numbers[0];
        break;
    case PROF_NVML_TEMPERATURE:
        error = nvml.nvmlDeviceGetTemperature(handle, which, numbers);
        *value = numbers[0];
        break;
    case PROF_NVML_BUSY:
        error = nvml.nvmlDeviceGetUtilizationRates(handle, numbers);
        *value = numbers[which];
        break;
    case PROF_NVML_MEMORY_USED:
        error = nvml.nvmlDeviceGetMemoryInfo_v2(handle, &memory);
        *value = memory.used;
        break;
    }
    return error;
}

const char *prof_nvml_error_text(int error)
{
    return nvml.nvmlErrorString(error);
}
