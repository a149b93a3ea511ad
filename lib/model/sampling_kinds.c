/* The kinds of <prof/sampling.h>. */
#include "model/fields.h"

#include <prof/sampling.h>

static const prof_field cpu_sample_fields[] = {
    FIELD(prof_cpu_sample, time_ns, TIME),    FIELD(prof_cpu_sample, name, NAME),
    FIELD(prof_cpu_sample, period_ns, U64),   FIELD(prof_cpu_sample, in_kernel, U32),
    FIELD(prof_cpu_sample, truncated, U32),   FIELD(prof_cpu_sample, region, NAME),
    FIELD(prof_cpu_sample, correlation, U64), FIELD(prof_cpu_sample, frames, U64S),
};

static const prof_field thread_create_fields[] = {
    FIELD(prof_thread_create_record, start_ns, TIME),
    FIELD(prof_thread_create_record, end_ns, TIME),
    FIELD(prof_thread_create_record, name, NAME),
    REFERENCE(prof_thread_create_record, child, THREAD),
    FIELD(prof_thread_create_record, result, U32),
    FIELD(prof_thread_create_record, region, NAME),
    FIELD(prof_thread_create_record, correlation, U64),
};

static const prof_field module_fields[] = {
    FIELD(prof_module_info, id, U32),          REFERENCE(prof_module_info, process, PROCESS),
    FIELD(prof_module_info, path, TEXT),       FIELD(prof_module_info, build_id, TEXT),
    FIELD(prof_module_info, fingerprint, U64),
};

const prof_schema prof_sampling_kinds[PROF_KIND_LIMIT] = {
    [PROF_KIND_CPU_SAMPLE] = SCHEMA(cpu_sample, prof_cpu_sample),
    [PROF_KIND_THREAD_CREATE] = SCHEMA(thread_create, prof_thread_create_record),
    [PROF_KIND_MODULE] = SCHEMA(module, prof_module_info),
};
