/* Finds the site of a name that was given before at the same address, without hashing it. The text
 * is still compared, as the caller may have reused the memory. Zeroed, it is empty. */
#ifndef PROF_MODEL_SITE_CACHE_H
#define PROF_MODEL_SITE_CACHE_H

#include "base/map.h"
#include "model/names.h"

#define PROF_SITE_CACHE_SIZE 256

struct prof_site_cache {
    const struct prof_site *sites[PROF_SITE_CACHE_SIZE];
};

static inline const struct prof_site **prof_site_cache_slot(struct prof_site_cache *cache,
                                                            const struct prof_site *given)
{
    uint64_t hash = prof_mix((uintptr_t)given->name + given->line);
    return &cache->sites[(hash >> 56) % PROF_SITE_CACHE_SIZE];
}

static inline bool prof_same_text(const char *interned, const char *given)
{
    return interned && given ? strcmp(interned, given) == 0 : interned == given;
}

/* `given` has the caller's own strings. 0 if it is not here. */
static inline uint32_t prof_site_cache_find(struct prof_site_cache *cache,
                                            const struct prof_site *given)
{
    const struct prof_site *site = *prof_site_cache_slot(cache, given);
    bool found = site && site->line == given->line && prof_same_text(site->name, given->name) &&
                 prof_same_text(site->category, given->category) &&
                 prof_same_text(site->file, given->file);
    return found ? prof_intern_prefix(site)->id : 0;
}

static inline void prof_site_cache_keep(struct prof_site_cache *cache,
                                        const struct prof_names *names,
                                        const struct prof_site *given, uint32_t id)
{
    *prof_site_cache_slot(cache, given) = prof_intern_get(&names->sites, id);
}

#endif
