/* The providers that come with prof. They use the same interface as a user's. */
#ifndef PROF_SOURCES_COUNTERS_PROVIDERS_BUILT_IN_H
#define PROF_SOURCES_COUNTERS_PROVIDERS_BUILT_IN_H

#include <prof/counters.h>

#include <stdbool.h>

extern const prof_counter_provider prof_process_provider;
extern const prof_counter_provider prof_perf_provider;
extern const prof_counter_provider prof_pcie_provider;
extern const prof_counter_provider prof_amdgpu_provider;
extern const prof_counter_provider prof_mi200_provider;
extern const prof_counter_provider prof_nvml_provider; /* with PROF_HAVE_NVML_PROVIDER */

static inline bool prof_provider_is_of_process(const prof_counter_provider *provider)
{
    return provider == &prof_process_provider || provider == &prof_perf_provider;
}

/* The arguments of `list`, to pass through another visit. */
struct prof_counter_callback {
    prof_counter_visitor *visit;
    void *context;
};

static inline void prof_reading_set_count(prof_counter_reading *reading, uint64_t count)
{
    reading->type = PROF_ARG_UINT;
    reading->value.u = count;
}

static inline void prof_reading_set_real(prof_counter_reading *reading, double real)
{
    reading->type = PROF_ARG_DOUBLE;
    reading->value.d = real;
}

#endif
