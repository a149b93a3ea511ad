#include "workload.h"

#include "host/gpus.h"

#include <string.h>

static struct gpu_queue queue;

bool workload_step(const char *step, uint64_t tag)
{
    if (strcmp(step, "open") == 0) {
        gpus_open();
        queue = gpus_queue(0, DEFAULT_QUEUE_SLOTS);
    } else if (strcmp(step, "launch") == 0) {
        LAUNCH(queue, .kernel = STENCIL, .job = {.tag = tag, .microseconds = 50000});
    } else if (strcmp(step, "block") == 0) {
        gpus_barrier(queue, HSA_PACKET_TYPE_BARRIER_AND, gpus_signal(1), NO_SIGNAL, NO_SIGNAL);
    } else if (strcmp(step, "wait") == 0) {
        gpus_drain(queue);
    } else if (strcmp(step, "close") == 0) {
        gpus_close();
    } else {
        return strcmp(step, "fail-to-init") == 0 && hsa_init() == HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    }
    return true;
}
