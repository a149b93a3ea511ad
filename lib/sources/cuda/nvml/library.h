/* The little of NVML's interface that we use. It is stable, so no header of NVIDIA's is needed. */
#ifndef PROF_SOURCES_CUDA_NVML_LIBRARY_H
#define PROF_SOURCES_CUDA_NVML_LIBRARY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum prof_nvml_query {
    PROF_NVML_FIELD, /* `which` is an NVML_FI_* number; links are summed */
    PROF_NVML_CLOCK, /* `which` is an nvmlClockType_t */
    PROF_NVML_TEMPERATURE,
    PROF_NVML_BUSY, /* `which` is 0 for the SMs and 1 for the memory */
    PROF_NVML_MEMORY_USED
};

struct prof_nvml_identity {
    char name[96];
    char pci_address[32];
};

/* Calls nest. On failure it says why. */
bool prof_nvml_open(char *reason, size_t size);
void prof_nvml_close(void);

/* The rest need it open, and return 0 or an error of NVML's. Devices are numbered from 0. */
int prof_nvml_device_count(unsigned *count);
int prof_nvml_identify(unsigned device, struct prof_nvml_identity *identity);
int prof_nvml_read(unsigned device, enum prof_nvml_query query, unsigned which, uint64_t *value);
const char *prof_nvml_error_text(int error);

#endif
