/* What the ids of one part mean: the latest description of each, whole. */
#ifndef PROF_ANALYSIS_RUN_CATALOG_H
#define PROF_ANALYSIS_RUN_CATALOG_H

#include "base/bytes.h"
#include "base/string_pool.h"
#include "model/kinds.h"

enum {
    PROF_RECENT_NAMES = 256
};

/** Set the first two members, and the rest to zero. */
struct prof_catalog {
    struct prof_strings *strings; /**< keeps all texts, which so outlive the catalog */
    int32_t launcher_rank;        /**< prof_part_info.rank */
    struct prof_keyed_list of_kind[PROF_DESCRIPTION_KINDS];
    struct prof_keyed_list counter_ids;    /**< by the address of the name */
    const char *recent[PROF_RECENT_NAMES]; /**< kept names, by the address that they came from */
};

/** Takes a description of a known kind. 0 or -ENOMEM. */
int prof_catalog_add(struct prof_catalog *catalog, const prof_record *description);

/** Whether there is one that `description` would replace. */
bool prof_catalog_covers(const struct prof_catalog *catalog, const prof_record *description);

/** The struct of that kind, or NULL. It lasts until the id is described again. */
const void *prof_catalog_find(const struct prof_catalog *catalog, uint32_t kind, uint32_t id);

/** The same, but all zero for an id that was never described. */
const void *prof_catalog_get(const struct prof_catalog *catalog, uint32_t kind, uint32_t id);

/** In the order of their first mention, from 0; NULL past the last. */
const void *prof_catalog_at(const struct prof_catalog *catalog, uint32_t kind, uint32_t index);

static inline uint32_t prof_catalog_count(const struct prof_catalog *catalog, uint32_t kind)
{
    return catalog->of_kind[kind - PROF_KIND_NODE].list.count;
}

/** What it is called, or NULL. Devices often share a name, so an agent goes by its PCI address, or
 *  else as in "gpu0". */
const char *prof_catalog_label(const struct prof_catalog *catalog, uint32_t kind, uint32_t id);

/** NULL if the key has no value. */
const char *prof_catalog_metadata(const struct prof_catalog *catalog, const char *key);

/** All zero if there is none. */
const prof_counter_info *prof_catalog_counter_named(const struct prof_catalog *catalog,
                                                    const char *name);

/** Has the id, whether it was described or not. */
prof_thread_info prof_catalog_thread(const struct prof_catalog *catalog, uint32_t id);

/** The part's first process for an id that is 0 or unknown; all zero if it describes none. */
const prof_process_info *prof_catalog_process(const struct prof_catalog *catalog, uint32_t id);

/** -1 if it has none. The launcher's rank counts before the described one. */
int64_t prof_catalog_rank(const struct prof_catalog *catalog, const prof_process_info *process);

static inline const prof_process_info *prof_catalog_process_of(const struct prof_catalog *catalog,
                                                               uint32_t thread)
{
    const prof_thread_info *info = prof_catalog_get(catalog, PROF_KIND_THREAD, thread);
    return prof_catalog_process(catalog, info->process);
}

static inline int64_t prof_catalog_rank_of(const struct prof_catalog *catalog, uint32_t thread)
{
    return catalog->launcher_rank >= 0
               ? catalog->launcher_rank
               : prof_catalog_rank(catalog, prof_catalog_process_of(catalog, thread));
}

/** Whether a process has been described with a rank. */
bool prof_catalog_has_rank(const struct prof_catalog *catalog);

/** As prof_view_of(), with what the record leaves to descriptions: names, units and agents. */
void prof_catalog_view(const struct prof_catalog *catalog, const prof_record *record,
                       struct prof_view *view);

/** Replaces a name with its copy in `strings`, faster than the pool does. 0 or -ENOMEM. */
int prof_catalog_keep(struct prof_catalog *catalog, const char **name);

/** Replaces `copy` with a deep copy of a record of a known kind, whose names and keys are kept in
 *  `strings`. So it outlives its batch, and equal names have one address. NULL without memory. */
prof_record *prof_catalog_copy(struct prof_catalog *catalog, const prof_record *record,
                               struct prof_bytes *copy);

void prof_catalog_free(struct prof_catalog *catalog);

#endif
