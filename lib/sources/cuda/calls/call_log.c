#include "sources/cuda/calls/call_log.h"

struct prof_cuda_mailbox prof_cuda_call_log = {.item_size = sizeof(prof_api_call),
                                               .most_waiting_bytes = 4 << 20};

static void emit(const void *call)
{
    prof_capture_emit(call);
}

void prof_cuda_call_log_emit(void)
{
    prof_cuda_mailbox_collect(&prof_cuda_call_log, emit);
}

void prof_cuda_call_log_free(void)
{
    prof_cuda_mailbox_free(&prof_cuda_call_log);
}

void prof_cuda_call_log_forget(void)
{
    prof_cuda_mailbox_forget(&prof_cuda_call_log);
}
