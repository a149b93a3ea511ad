#include "analysis/thread_trace/libraries.h"

#include "base/error.h"
#include "base/module.h"

#include <stdlib.h>

static void *find(const char *name)
{
    const char *const roots[] = {secure_getenv("ROCM_PATH"), "/opt/rocm"};
    return prof_find_library(name, roots, 2, (const char *[]){"lib", NULL});
}

static int bind_all(void *library, const char *name, const char *functions, void *table)
{
    if (!library)
        return PROF_FAIL(ENOENT, "%s cannot be loaded (%s)", name, prof_library_error());
    const char *missing = prof_bind_functions(library, functions, table);
    return missing ? PROF_FAIL(ENOENT, "%s lacks %s", name, missing) : 0;
}

int prof_decoder_load(struct prof_decoder *decoder)
{
    return bind_all(find(PROF_DECODER_LIBRARY), PROF_DECODER_LIBRARY,
                    "rocprof_trace_decoder_parse_data\0"
                    "rocprof_trace_decoder_get_info_string\0"
                    "rocprof_trace_decoder_get_status_string\0",
                    decoder);
}

int prof_comgr_load(struct prof_comgr *comgr)
{
    void *library = find("libamd_comgr.so.3");
    return bind_all(library ? library : find("libamd_comgr.so.2"), "libamd_comgr",
                    "amd_comgr_create_data\0"
                    "amd_comgr_set_data\0"
                    "amd_comgr_get_data_isa_name\0"
                    "amd_comgr_release_data\0"
                    "amd_comgr_create_disassembly_info\0"
                    "amd_comgr_disassemble_instruction\0",
                    comgr);
}
