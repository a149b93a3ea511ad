#include "sources/hsa/runtime/timeline.h"

#include "base/clock.h"
#include "sources/hsa/runtime/runtime.h"

#define READINGS 5

/* Neither variable depends on the other, so their order does not matter. */
static _Atomic uint64_t frequency = PROF_SECOND;
static _Atomic uint64_t offset_ns;

static uint64_t to_ns(uint64_t tick)
{
    uint64_t hertz = atomic_load(&frequency);
    if (hertz == PROF_SECOND)
        return tick;
    return (uint64_t)(__extension__(unsigned __int128) tick * PROF_SECOND / hertz);
}

void prof_hsa_timeline_sync(void)
{
    uint64_t hertz = 0;
    if (HSA(system_get_info)(HSA_SYSTEM_TIMESTAMP_FREQUENCY, &hertz) != HSA_SUCCESS || !hertz)
        return;
    atomic_store(&frequency, hertz);

    uint64_t narrowest = UINT64_MAX;
    uint64_t best_offset = 0;
    for (int i = 0; i < READINGS; i++) {
        uint64_t tick = 0;
        uint64_t before = prof_local_now();
        HSA(system_get_info)(HSA_SYSTEM_TIMESTAMP, &tick);
        uint64_t width = prof_local_now() - before;
        if (width < narrowest) {
            narrowest = width;
            best_offset = before + width / 2 - to_ns(tick);
        }
    }
    /* A change within the reading's error would only add jitter. Offsets may wrap around. */
    uint64_t change = best_offset - atomic_load(&offset_ns);
    if (change > narrowest && 0 - change > narrowest)
        atomic_store(&offset_ns, best_offset);
}

uint64_t prof_hsa_timeline_ns(uint64_t system_tick)
{
    return to_ns(system_tick) + atomic_load(&offset_ns);
}
