#include "sources/causal/regions.h"

#include "base/sanitizers.h"
#include "session/source.h"
#include "sources/causal/progress.h"

static _Atomic(struct prof_candidates *) region_candidates;
static _Atomic(const char *) progress_name;

static void began(const char *name)
{
    struct prof_candidates *candidates = atomic_load(&region_candidates);
    prof_sanitizer_enter_unordered();
    if (candidates)
        prof_candidates_add_region(candidates, name);
    prof_sanitizer_leave_unordered();
    prof_delays_enter_region(name);
}

static void ending(uint32_t inner)
{
    const char *name = prof_delays_leave_region(inner);
    const char *progress = atomic_load(&progress_name);
    if (name && progress && strcmp(name, progress) == 0)
        prof_progress_visit(progress);
}

static const struct prof_region_observer observer = {began, ending};
static bool is_watching;

bool prof_causal_watch_regions(struct prof_candidates *candidates, const char *progress_region)
{
    atomic_store(&region_candidates, candidates);
    atomic_store(&progress_name, progress_region);
    is_watching = prof_capture_observe_regions(&observer, true);
    return is_watching;
}

void prof_causal_unwatch_regions(void)
{
    if (is_watching)
        prof_capture_observe_regions(&observer, false);
    is_watching = false;
}
