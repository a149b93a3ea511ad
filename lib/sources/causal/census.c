#include "sources/causal/census.h"

#include "base/map.h"

#include <math.h>

static struct prof_census_entry *entry_of(struct prof_census *census, const char *name)
{
    uint64_t first = prof_mix((uintptr_t)name);
    for (uint64_t probe = 0; probe < PROF_CENSUS_PLACES; probe++) {
        struct prof_census_entry *entry = &census->entries[(first + probe) % PROF_CENSUS_PLACES];
        const char *found = atomic_load(&entry->name);
        if (!found && atomic_load(&census->name_count) >= PROF_CENSUS_MAX_NAMES)
            break;
        if (!found && atomic_compare_exchange_strong(&entry->name, &found, name)) {
            atomic_fetch_add(&census->name_count, 1);
            return entry;
        }
        if (found == name)
            return entry;
    }
    atomic_store(&census->has_overflowed, true);
    return NULL;
}

void prof_census_add_region(struct prof_census *census, const char *name)
{
    /* Read first, so that threads share the cache line. */
    struct prof_census_entry *entry = entry_of(census, name);
    if (entry && !atomic_load(&entry->hits))
        atomic_store(&entry->hits, 1);
}

void prof_census_add_sample(struct prof_census *census, const char *name)
{
    struct prof_census_entry *entry = entry_of(census, name);
    if (entry)
        atomic_fetch_add(&entry->hits, 1);
}

void prof_census_count(struct prof_census *census)
{
    double total = 0;
    for (size_t i = 0; i < PROF_CENSUS_PLACES; i++) {
        struct prof_census_entry *entry = &census->entries[i];
        entry->counted_hits = atomic_load(&entry->hits) ? atomic_exchange(&entry->hits, 0) : 0;
        total += entry->counted_hits;
    }
    for (size_t i = 0; i < PROF_CENSUS_PLACES; i++)
        census->entries[i].share = total > 0 ? census->entries[i].counted_hits / total : 0;
}

const char *prof_census_choose(struct prof_census *census, const struct prof_gpu_filter *filter,
                               double smallest_share)
{
    struct prof_census_entry *best = NULL;
    double best_claim = 0;
    for (size_t i = 0; i < PROF_CENSUS_PLACES; i++) {
        struct prof_census_entry *entry = &census->entries[i];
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

void prof_census_clear(struct prof_census *census)
{
    for (size_t i = 0; i < PROF_CENSUS_PLACES; i++) {
        atomic_store(&census->entries[i].name, NULL);
        atomic_store(&census->entries[i].hits, 0);
        census->entries[i].share = 0;
        census->entries[i].trials = 0;
    }
    atomic_store(&census->name_count, 0);
    atomic_store(&census->has_overflowed, false);
}
