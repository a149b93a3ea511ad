#include "sources/causal/pause.h"

#include "base/clock.h"

/* A sleep ends late, by the timer slack of 50 us and the time to wake. The other threads would have
 * to make up for that with sleeps that end late too, so the last stretch is spent awake. */
#define AWAKE_NS UINT64_C(120000)

void prof_causal_pause(uint64_t ns, struct prof_event *interruption, uint32_t ticket)
{
    if (ns > AWAKE_NS) {
        prof_event_sleep(interruption, ticket, ns - AWAKE_NS);
        return;
    }
    uint64_t end_ns = prof_local_now() + ns;
    while (prof_local_now() < end_ns)
        continue;
}
