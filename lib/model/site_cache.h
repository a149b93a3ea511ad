/* Finds the site of a name that was given before at the same address, without hashing it. The text
 * is still compared, as the caller may have reused the memory. Zeroed, it is empty. */
#ifndef PROF_MODEL_SITE_CACHE_H
#define PROF_MODEL_SITE_CACHE_H

#include "base/map.h"
#include "model/names.h"

#define PROF_SITE_CACHE_SIZE 512

/* Each address has two places, the newer first, so that two names do not keep evicting each other.
 */
struct prof_site_cache {
    const struct prof_site *sites[PROF_SITE_CACHE_SIZE];
};

static inline size_t prof_site_cache_index(const struct prof_site *given)
{
    return (prof_mix(prof_mix((uintptr_t)given->name + given->line)) >> 55) & ~(size_t)1;
}

static inline bool prof_same_text(const char *interned, const char *given)
{
    return interned && given ? strcmp(interned, given) == 0 : interned == given;
}

/* `given` has the caller's own strings. 0 if it is not here. */
static inline uint32_t prof_site_cache_find(struct prof_site_cache *cache,
                                            const struct prof_site *given)
{
    const struct prof_site **pair = &cache->sites[prof_site_cache_index(given)];
    for (int i = 0; i < 2 && pair[i]; i++)
        if (pair[i]->line == given->line && prof_same_text(pair[i]->name, given->name) &&
            prof_same_text(pair[i]->category, given->category) &&
            prof_same_text(pair[i]->file, given->file))
            return prof_intern_prefix(pair[i])->id;
    return 0;
}

static inline void prof_site_cache_keep(struct prof_site_cache *cache,
                                        const struct prof_names *names,
                                        const struct prof_site *given, uint32_t id)
{
    const struct prof_site **pair = &cache->sites[prof_site_cache_index(given)];
    pair[1] = pair[0];
    pair[0] = prof_intern_get(&names->sites, id);
}

#endif
