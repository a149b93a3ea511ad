#include "sources/hsa/runtime.h"

#include "base/clock.h"

struct prof_hsa_runtime prof_hsa;

void prof_hsa_count_loss(uint32_t kind, uint32_t agent, uint64_t count, uint32_t cause,
                         const char *detail)
{
    prof_loss loss = {.header = {.size = sizeof loss, .kind = PROF_KIND_LOSS, .agent = agent},
                      .time_ns = prof_local_now(),
                      .count = count,
                      .cause = cause,
                      .lost_kind = kind,
                      .detail = detail};
    prof_capture_emit(&loss.header);
}

const char *prof_hsa_status_text(const struct prof_hsa_functions *functions, hsa_status status)
{
    const char *text = NULL;
    HSA_FUNCTION(functions, status_string)(status, &text);
    return text ? text : "an unknown error";
}
