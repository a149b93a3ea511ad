#include "sources/hsa/runtime/runtime.h"

struct prof_hsa_runtime prof_hsa;

const char *prof_hsa_status_text(const struct prof_hsa_functions *functions, hsa_status status)
{
    const char *text = NULL;
    HSA_FUNCTION(functions, status_string)(status, &text);
    return text ? text : "an unknown error";
}
