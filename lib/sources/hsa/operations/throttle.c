#include "sources/hsa/operations/throttle.h"

#define LONGEST_INTERVAL 32
#define SPARE_SLOTS 2
#define SHORTEST_PAUSE_NS 20000
#define LONGEST_PAUSE_NS PROF_MILLISECOND

/* The device may be waiting for something that the program does only after this launch. */
#define TIMEOUT_NS PROF_SECOND

void prof_hsa_throttle_open(struct prof_hsa_throttle *throttle, uint32_t ring_size)
{
    *throttle = (struct prof_hsa_throttle){
        .ring_size = ring_size,
        .interval = ring_size / 4 < LONGEST_INTERVAL ? ring_size / 4 : LONGEST_INTERVAL,
        .watchdog.timeout_ns = TIMEOUT_NS};
    if (prof_hsa.layout.is_before_rocm_6 && throttle->interval >= 4)
        HSA(amd_signal_create)(0, 0, NULL, HSA_SIGNAL_WITHOUT_INTERRUPT, &throttle->progress);
}

void prof_hsa_throttle_close(struct prof_hsa_throttle *throttle)
{
    if (throttle->progress)
        HSA(signal_destroy)(throttle->progress);
    throttle->progress = 0;
}

void prof_hsa_throttle_wait(struct prof_hsa_throttle *throttle)
{
    if (!throttle->progress)
        return;
    struct prof_watchdog *watchdog = &throttle->watchdog;
    for (uint64_t pause_ns = SHORTEST_PAUSE_NS;;) {
        uint64_t passed = (uint64_t)-atomic_load(&prof_hsa_signal_block(throttle->progress)->value);
        if (passed != watchdog->progress)
            *watchdog = (struct prof_watchdog){.timeout_ns = TIMEOUT_NS, .progress = passed};
        /* The nth mark lies at or after the packet n intervals in. */
        if (throttle->written - passed * throttle->interval + SPARE_SLOTS <= throttle->ring_size ||
            watchdog->spent_ns >= watchdog->timeout_ns)
            return;
        prof_sleep(pause_ns);
        watchdog->spent_ns += pause_ns;
        if (pause_ns < LONGEST_PAUSE_NS)
            pause_ns *= 2;
    }
}

size_t prof_hsa_throttle_admit(struct prof_hsa_throttle *throttle, union hsa_packet *packets,
                               size_t count)
{
    if (!throttle->progress)
        return count;
    throttle->written += count;
    if (throttle->written >= (throttle->marks + 1) * throttle->interval) {
        packets[count++] = (union hsa_packet){
            .any = {.header = HSA_PACKET_BARRIER_AND, .completion = throttle->progress}};
        throttle->marks++;
        throttle->written++;
    }
    /* If the ring does overflow, the runtime spins for ever unless all slots but the last have been
     * used before. So no rewrite may straddle that one on the first lap. */
    while (throttle->written < throttle->ring_size - 1 &&
           throttle->written + PROF_HSA_THROTTLE_EXTRA >= throttle->ring_size) {
        packets[count++] = (union hsa_packet){.any = {.header = HSA_PACKET_BARRIER_AND}};
        throttle->written++;
    }
    return count;
}
