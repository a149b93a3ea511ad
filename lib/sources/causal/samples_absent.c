/* In place of samples.c and places.c, in a build without CPU sampling. */
#include "sources/causal/samples.h"

void prof_causal_probe_samples(struct prof_source_status *status)
{
    prof_source_status_set(status, PROF_SOURCE_UNAVAILABLE,
                           "this build cannot experiment on functions and lines",
                           "use regions, or build prof with CPU sampling");
}

bool prof_causal_watch_samples(const struct prof_causal_options *options,
                               struct prof_candidates *candidates,
                               struct prof_source_status *status)
{
    (void)options, (void)candidates;
    prof_causal_probe_samples(status);
    return false;
}

void prof_causal_unwatch_samples(uint64_t timeout_ns)
{
    (void)timeout_ns;
}

void prof_causal_forget_samples(void)
{
}
