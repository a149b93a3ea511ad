#include "sources/sampling/perf.h"

#include "base/sync.h"
#include "session/source.h"

#include <errno.h>
#include <unistd.h>

/* A buffer should last this long, in case its reader is kept from running. */
#define WANTED_SPAN_NS (120 * PROF_MILLISECOND)
#define LARGEST_BUFFER (UINT64_C(4) << 20)
#define SMALLEST_BUFFER (UINT64_C(16) << 10)
#define FEWEST_SAMPLES 3

/* Without a `watermark`, the event also reports new mappings of code. */
static int open_event(const struct prof_sample_plan *plan, uint32_t tid, uint32_t watermark)
{
    struct perf_event_attr attributes = {.config = PERF_COUNT_SW_TASK_CLOCK,
                                         .sample_period = plan->period_ns,
                                         .sample_type = PROF_SAMPLE_FIELDS,
                                         .exclude_kernel = !plan->includes_kernel,
                                         .mmap = !watermark,
                                         .mmap2 = !watermark,
                                         .watermark = watermark != 0,
                                         .wakeup_watermark = watermark,
                                         .sample_regs_user = PROF_PERF_REGISTERS,
                                         .sample_stack_user = plan->stack_bytes};
    return prof_perf_open_software_event(attributes, tid);
}

int prof_perf_negotiate(struct prof_sample_plan *plan)
{
    plan->includes_kernel = true;
    int descriptor = open_event(plan, 0, 0);
    if (descriptor < 0) {
        plan->includes_kernel = false;
        descriptor = open_event(plan, 0, 0);
    }
    if (descriptor < 0)
        return descriptor;
    close(descriptor);
    return 0;
}

/* The most stack with which a buffer of that size holds a few samples. */
static uint32_t stack_that_fits(const struct prof_sample_plan *plan, uint64_t size)
{
    uint64_t rest = prof_raw_sample_size(plan) - plan->stack_bytes;
    uint64_t room = (size / FEWEST_SAMPLES - rest) / sizeof(uint64_t) * sizeof(uint64_t);
    return room < plan->stack_bytes ? (uint32_t)room : plan->stack_bytes;
}

int prof_perf_buffer_open(const struct prof_sample_plan *plan, uint32_t tid, size_t sharers,
                          bool wakes, struct prof_perf_buffer *buffer)
{
    uint64_t page = (uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t smallest = page > SMALLEST_BUFFER ? page : SMALLEST_BUFFER;
    uint64_t wanted = (WANTED_SPAN_NS / plan->period_ns + 16) * prof_raw_sample_size(plan);
    uint64_t lockable = prof_perf_lockable_bytes(prof_source_local_ranks());
    uint64_t size = smallest;
    /* Room for whole stacks matters more than leaving memory for later threads. */
    while (2 * size <= wanted && size < LARGEST_BUFFER &&
           2 * size <=
               lockable / (stack_that_fits(plan, size) < plan->stack_bytes ? 4 : sharers + 6))
        size *= 2;

    /* The user's other processes may have taken the whole allowance. The stack's size and the
     * watermark are fixed as the event is opened, so each size takes a try of its own. */
    for (struct prof_sample_plan fitted = *plan; size >= smallest; size /= 2) {
        fitted.stack_bytes = stack_that_fits(plan, size);
        int descriptor = open_event(&fitted, tid, wakes ? (uint32_t)size / 4 : 0);
        if (descriptor < 0 || prof_perf_buffer_map(descriptor, size, size, buffer))
            return descriptor;
        close(descriptor);
    }
    return -ENOMEM;
}
