/* What this machine allows. These ask the system and not prof, so that a fault of prof's cannot
 * turn into a skip. */
#ifndef TESTS_SUPPORT_MACHINE_H
#define TESTS_SUPPORT_MACHINE_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

/** Whether a thread may count this event in its own user code. */
static inline bool machine_has_perf_event(uint32_t type, uint64_t config)
{
    struct perf_event_attr event = {
        .size = sizeof event, .type = type, .config = config, .exclude_kernel = 1, .exclude_hv = 1};
    int descriptor = (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, 0);
    return descriptor >= 0 && close(descriptor) == 0;
}

static inline bool machine_has_perf(void)
{
    return machine_has_perf_event(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK);
}

#endif
