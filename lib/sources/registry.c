#include "sources/registry.h"

extern const struct prof_source prof_threads_source;
extern const struct prof_source prof_hsa_source;
extern const struct prof_source prof_hsa_pc_source;
extern const struct prof_source prof_hsa_counters_source;
extern const struct prof_source prof_hsa_spm_source;
extern const struct prof_source prof_hsa_thread_trace_source;
extern const struct prof_source prof_cuda_source;
extern const struct prof_source prof_counters_source;
extern const struct prof_source prof_sampling_source;
extern const struct prof_source prof_causal_source;

const struct prof_source *const prof_built_in_sources[] = {
#ifdef PROF_HAVE_THREADS_SOURCE
    &prof_threads_source,
#endif
#ifdef PROF_HAVE_HSA_SOURCE
    &prof_hsa_source,
    &prof_hsa_pc_source,
    &prof_hsa_counters_source,
    &prof_hsa_spm_source,
    &prof_hsa_thread_trace_source,
#endif
#ifdef PROF_HAVE_CUDA_SOURCE
    &prof_cuda_source,
#endif
#ifdef PROF_HAVE_COUNTERS_SOURCE
    &prof_counters_source,
#endif
#ifdef PROF_HAVE_SAMPLING_SOURCE
    &prof_sampling_source,
#endif
#ifdef PROF_HAVE_CAUSAL_SOURCE
    &prof_causal_source,
#endif
    NULL,
};
