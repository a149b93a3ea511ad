#include "sources/causal/candidates.h"

#include "base/map.h"

#include <math.h>

static struct prof_candidate *entry_of(struct prof_candidates *candidates, const char *name)
{
    uint64_t first = prof_mix((uintptr_t)name);
    for (uint64_t probe = 0; probe < PROF_CANDIDATES_PLACES; probe++) {
        struct prof_candidate *entry =
            &candidates->entries[(first + probe) % PROF_CANDIDATES_PLACES];
        const char *found = atomic_load(&entry->name);
        if (!found && atomic_load(&candidates->name_count) >= PROF_CANDIDATES_MAX_NAMES)
            break;
        if (!found && atomic_compare_exchange_strong(&entry->name, &found, name)) {
            atomic_fetch_add(&candidates->name_count, 1);
            return entry;
        }
        if (found == name)
            return entry;
    }
    atomic_store(&candidates->has_overflowed, true);
    return NULL;
}

void prof_candidates_add_region(struct prof_candidates *candidates, const char *name)
{
    /* Read first, so that threads share the cache line. */
    struct prof_candidate *entry = entry_of(candidates, name);
    if (entry && !atomic_load(&entry->hits))
        atomic_store(&entry->hits, 1);
}

void prof_candidates_add_sample(struct prof_candidates *candidates, const char *name)
{
    struct prof_candidate *entry = entry_of(candidates, name);
    if (entry)
        atomic_fetch_add(&entry->hits, 1);
}

void prof_candidates_count(struct prof_candidates *candidates)
{
    double total = 0;
    for (size_t i = 0; i < PROF_CANDIDATES_PLACES; i++) {
        struct prof_candidate *entry = &candidates->entries[i];
        entry->counted_hits = atomic_load(&entry->hits) ? atomic_exchange(&entry->hits, 0) : 0;
        total += entry->counted_hits;
    }
    for (size_t i = 0; i < PROF_CANDIDATES_PLACES; i++)
        candidates->entries[i].share = total > 0 ? candidates->entries[i].counted_hits / total : 0;
}

const char *prof_candidates_choose(struct prof_candidates *candidates,
                                   const struct prof_gpu_filter *filter, double smallest_share)
{
    struct prof_candidate *best = NULL;
    double best_claim = 0;
    for (size_t i = 0; i < PROF_CANDIDATES_PLACES; i++) {
        struct prof_candidate *entry = &candidates->entries[i];
        if (entry->share <= 0 || entry->share < smallest_share)
            continue;
        /* Hot code has more to gain, but the square root keeps it from taking all the trials. */
        double claim = sqrt(entry->share) / (entry->trials + 1);
        if (claim > best_claim &&
            prof_gpu_filter_passes_name(filter, atomic_load(&entry->name), NULL)) {
            best = entry;
            best_claim = claim;
        }
    }
    if (!best)
        return NULL;
    best->trials++;
    return atomic_load(&best->name);
}

void prof_candidates_clear(struct prof_candidates *candidates)
{
    for (size_t i = 0; i < PROF_CANDIDATES_PLACES; i++) {
        atomic_store(&candidates->entries[i].name, NULL);
        atomic_store(&candidates->entries[i].hits, 0);
        candidates->entries[i].share = 0;
        candidates->entries[i].trials = 0;
    }
    atomic_store(&candidates->name_count, 0);
    atomic_store(&candidates->has_overflowed, false);
}
