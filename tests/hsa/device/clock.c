/* The clocks of the GPUs and of the HSA system. None starts where CLOCK_MONOTONIC does, so a tool
 * that does not convert its times gets them wrong. */
#include "internal.h"

#include <pthread.h>
#include <time.h>

#define NS_PER_S UINT64_C(1000000000)

enum {
    NS_PER_TICK = 40,
    PAUSE_NS = 50000
};

static uint64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * NS_PER_S + (uint64_t)now.tv_nsec;
}

uint64_t clock_now_ns(void)
{
    return read_clock(CLOCK_MONOTONIC) / NS_PER_TICK * NS_PER_TICK;
}

uint64_t clock_gpu_ticks(uint32_t gpu, uint64_t time_ns)
{
    return time_ns / NS_PER_TICK + (gpu + 1) * UINT64_C(123456789);
}

void clock_sleep_until(uint64_t time_ns)
{
    struct timespec until = {(time_t)(time_ns / NS_PER_S), (long)(time_ns % NS_PER_S)};
    while (read_clock(CLOCK_MONOTONIC) < time_ns)
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
}

void clock_pause(void)
{
    clock_sleep_until(clock_now_ns() + PAUSE_NS);
}

/* The system clock is CLOCK_BOOTTIME, which is ahead by the time spent suspended. */
static uint64_t suspended_ns;

static void find_time_suspended(void)
{
#ifdef ROCR_6
    /* This runtime reads the clock itself, so the answer must be the true one. */
    suspended_ns = UINT64_MAX;
    for (int attempt = 0; attempt < 100; attempt++) {
        uint64_t monotonic_ns = read_clock(CLOCK_MONOTONIC);
        uint64_t ahead_ns = read_clock(CLOCK_BOOTTIME) - monotonic_ns;
        if (ahead_ns < suspended_ns)
            suspended_ns = ahead_ns;
    }
#else
    suspended_ns = 3600 * NS_PER_S;
#endif
}

THUNK_CALL hsaKmtGetClockCounters(HSAuint32 node, HsaClockCounters *counters)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_time_suspended);

    uint64_t now_ns = clock_now_ns();
    *counters = (HsaClockCounters){
        .GPUClockCounter = node == CPU_NODE ? 0 : clock_gpu_ticks(GPU_OF_NODE(node), now_ns),
        .CPUClockCounter = now_ns,
        .SystemClockCounter = now_ns + suspended_ns,
        .SystemClockFrequencyHz = NS_PER_S};
    return HSAKMT_STATUS_SUCCESS;
}

#ifdef ROCR_6
#include <libdrm/amdgpu.h>

/* This runtime asks libdrm for the rate. */
EXPORTED int amdgpu_query_gpu_info(amdgpu_device_handle device, struct amdgpu_gpu_info *info)
{
    (void)device;
    *info = (struct amdgpu_gpu_info){.gpu_counter_freq = NS_PER_S / NS_PER_TICK / 1000};
    return 0;
}
#endif
