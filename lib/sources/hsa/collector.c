#include "sources/hsa/collector.h"

#include "base/clock.h"
#include "sources/hsa/operations/pending.h"
#include "sources/hsa/pc/sampler.h"
#include "sources/hsa/runtime/timeline.h"

#define TICK_NS (25 * PROF_MILLISECOND)

enum {
    TICKS_PER_FLUSH = 4,
    TICKS_PER_SYNC = 40
};

static pthread_t thread;
static _Atomic bool is_running;
static struct prof_event stopping;

static void run(void *unused)
{
    (void)unused;
    for (uint64_t tick = 1;; tick++) {
        uint32_t ticket = prof_event_ticket(&stopping);
        if (!atomic_load(&is_running))
            return;
        prof_event_sleep(&stopping, ticket, TICK_NS);
        if (tick % TICKS_PER_SYNC == 0)
            prof_hsa_timeline_sync();
        bool is_thorough = tick % TICKS_PER_FLUSH == 0;
        /* The thread that holds a busy list collects it, so this one does not wait. */
        prof_hsa_pending_collect_all(is_thorough ? PROF_HSA_ENDED : PROF_HSA_OLDEST,
                                     prof_local_now());
        if (is_thorough)
            prof_hsa_sampler_flush();
    }
}

void prof_hsa_collector_start(void)
{
    if (!atomic_exchange(&is_running, true) && prof_spawn(&thread, "prof-hsa", run, NULL) != 0)
        atomic_store(&is_running, false);
}

void prof_hsa_collector_stop(void)
{
    if (!atomic_exchange(&is_running, false))
        return;
    prof_event_wake_all(&stopping);
    pthread_join(thread, NULL);
}
