/* The functions of <prof/causal.h>. Those behind them keep errno, and are no cancellation points.
 */
#include "api/recorder.h"
#include "sources/causal/api.h"

#include <prof/causal.h>

#include <stdbool.h>

static const struct prof_causal_api *causal_api(void)
{
    /* Relaxed: the table is constant, and every thread finds the same. */
    static _Atomic(const struct prof_causal_api *) found;
    const struct prof_causal_api *api = atomic_load_explicit(&found, memory_order_relaxed);
    if (!api) {
        api = prof_recorder()->source_api("causal");
        atomic_store_explicit(&found, api, memory_order_relaxed);
    }
    return api;
}

void prof_progress(const char *name)
{
    bool is_enabled = __atomic_load_n(&prof_inline_enabled, __ATOMIC_RELAXED);
    const struct prof_causal_api *api = is_enabled ? causal_api() : NULL;
    if (api)
        api->progress(name);
}

/* These two also count outside of sessions, since one may start or stop between them. */
void prof_causal_sync_begin(void)
{
    const struct prof_causal_api *api = causal_api();
    if (api)
        api->scope_begin();
}

void prof_causal_sync_end(void)
{
    const struct prof_causal_api *api = causal_api();
    if (api)
        api->scope_end();
}
