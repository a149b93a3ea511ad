#include "sources/sampling/perf.h"

#include "base/sync.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* A buffer should last this long, in case the sampler's thread is kept from running. */
#define WANTED_SPAN_NS (120 * PROF_MILLISECOND)
#define LARGEST_BUFFER (UINT64_C(4) << 20)
#define MOST_LOCKED (UINT64_C(512) << 20)
/* What the kernel's perf_event_mlock_kb gives each user by default, besides RLIMIT_MEMLOCK. */
#define ALLOWANCE_PER_CPU (UINT64_C(512) << 10)
#define FEWEST_SAMPLES 3

static uint64_t locked_bytes;

static size_t page_size(void)
{
    return (size_t)sysconf(_SC_PAGESIZE);
}

static int open_event(const struct prof_sample_plan *plan, uint32_t tid)
{
    struct perf_event_attr attributes = {.type = PERF_TYPE_SOFTWARE,
                                         .size = sizeof attributes,
                                         .config = PERF_COUNT_SW_TASK_CLOCK,
                                         .sample_period = plan->period_ns,
                                         .sample_type = PROF_SAMPLE_FIELDS,
                                         .exclude_kernel = !plan->includes_kernel,
                                         .exclude_hv = 1,
                                         .mmap = 1,
                                         .mmap2 = 1,
                                         .sample_id_all = 1,
                                         .use_clockid = 1,
                                         .clockid = CLOCK_MONOTONIC,
                                         .sample_regs_user = PROF_PERF_REGISTERS,
                                         .sample_stack_user = plan->stack_bytes};
    long descriptor =
        syscall(SYS_perf_event_open, &attributes, (pid_t)tid, -1, -1, PERF_FLAG_FD_CLOEXEC);
    return descriptor < 0 ? -errno : (int)descriptor;
}

int prof_perf_negotiate(struct prof_sample_plan *plan)
{
    plan->includes_kernel = true;
    int descriptor = open_event(plan, 0);
    if (descriptor < 0) {
        plan->includes_kernel = false;
        descriptor = open_event(plan, 0);
    }
    if (descriptor < 0)
        return descriptor;
    close(descriptor);
    return 0;
}

static uint64_t lockable_bytes(void)
{
    struct rlimit limit;
    uint64_t allowed = MOST_LOCKED;
    if (geteuid() != 0 && getrlimit(RLIMIT_MEMLOCK, &limit) == 0 && limit.rlim_cur < MOST_LOCKED)
        allowed = limit.rlim_cur + ALLOWANCE_PER_CPU * (uint64_t)sysconf(_SC_NPROCESSORS_ONLN);
    return allowed > locked_bytes ? allowed - locked_bytes : 0;
}

int prof_perf_buffer_open(const struct prof_sample_plan *plan, uint32_t tid, size_t thread_count,
                          struct prof_sample_buffer *buffer)
{
    uint64_t smallest = page_size();
    while (smallest < FEWEST_SAMPLES * prof_raw_sample_size(plan))
        smallest *= 2;
    uint64_t wanted = (WANTED_SPAN_NS / plan->period_ns + 16) * prof_raw_sample_size(plan);
    uint64_t share = lockable_bytes() / (thread_count + 6);
    uint64_t size = smallest;
    while (2 * size <= wanted && 2 * size <= share && size < LARGEST_BUFFER)
        size *= 2;

    int descriptor = open_event(plan, tid);
    if (descriptor < 0)
        return descriptor;
    int error = -ENOMEM;
    for (; size >= smallest && error; size /= 2) {
        uint8_t *memory =
            mmap(NULL, page_size() + size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
        if (memory == MAP_FAILED)
            continue;
        *buffer = (struct prof_sample_buffer){(void *)memory, memory + page_size(), size};
        locked_bytes += size;
        error = 0;
    }
    /* The mapping keeps the event alive, out of reach of a host that closes descriptors. */
    close(descriptor);
    return error;
}

void prof_perf_buffer_close(const struct prof_sample_buffer *buffer)
{
    munmap(buffer->control, page_size() + buffer->size);
    locked_bytes -= buffer->size;
}

void prof_perf_forget(void)
{
    locked_bytes = 0;
}
