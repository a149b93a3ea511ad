#include "connector.h"

#include <prof/source.h>

#include <inttypes.h>
#include <stdio.h>

void kokkosp_init_library(int load_order, uint64_t version, uint32_t device_count, void *devices)
{
    (void)load_order, (void)device_count, (void)devices;
    prof_source_register(&(prof_source_spec){.size = sizeof(prof_source_spec), .name = "kokkos"});
    char text[24];
    snprintf(text, sizeof text, "%" PRIu64, version);
    kokkosp_declare_metadata("tools_interface", text);
}

/* By default Kokkos fences around every kernel for a tool, which would keep host and device from
 * overlapping. The GPU sources time the kernels on the device. */
void kokkosp_request_tool_settings(uint32_t count, struct prof_kokkos_settings *settings)
{
    if (count > 0)
        settings->requires_global_fencing = false;
}

void kokkosp_declare_metadata(const char *key, const char *value)
{
    char full_key[PROF_KOKKOS_LONGEST_NAME];
    snprintf(full_key, sizeof full_key, "kokkos.%s", prof_kokkos_name(key));
    prof_metadata(full_key, value);
}
