/* Interned names, and the sites (name, category, file, line) that regions refer to by number.
 *
 * Inside the library, every PROF_FIELD_NAME and argument key points into such a table, so names
 * compare by address and know their ids.
 */
#ifndef PROF_MODEL_NAMES_H
#define PROF_MODEL_NAMES_H

#include "base/bytes.h"
#include "base/intern.h"

/* The name and the site that stand in when a table can take no more. Users index arrays by site,
 * so decoders refuse anything larger. */
#define PROF_OVERFLOW_ID (PROF_INTERN_MAX_COUNT + 1)

struct prof_site {
    const char *name;
    const char *category;
    const char *file;
    uint64_t line;
};

/* Zeroed, it is empty. */
struct prof_names {
    struct prof_intern texts;
    struct prof_intern sites;
};

/* How much of a table has been saved. */
struct prof_names_mark {
    uint32_t texts;
    uint32_t sites;
};

void prof_names_free(struct prof_names *names);

/* These never fail: they cut the text or give the stand-in, and then set *altered.
 * NULL stays NULL. A site's strings must be interned already. */
const char *prof_names_add(struct prof_names *names, const char *text, bool *altered);
uint32_t prof_names_add_site(struct prof_names *names, const struct prof_site *site, bool *altered);

static inline uint32_t prof_name_id(const char *interned)
{
    return interned ? prof_intern_prefix(interned)->id : 0;
}

/* An id that the table lacks, as in a damaged store, gives a stand-in. */
const char *prof_name_by_id(const struct prof_names *names, uint64_t id);
const struct prof_site *prof_missing_site(uint32_t id);

static inline const struct prof_site *prof_site_by_id(const struct prof_names *names, uint32_t id)
{
    const struct prof_site *site = prof_intern_get(&names->sites, id);
    return site ? site : prof_missing_site(id);
}

bool prof_names_are_saved(const struct prof_names *names, struct prof_names_mark mark);

/* Encodes a bounded share of what follows `mark`, and moves the mark past it. */
void prof_names_save(const struct prof_names *names, struct prof_names_mark *mark,
                     struct prof_bytes *output);
void prof_names_save_between(const struct prof_names *names, struct prof_names_mark *mark,
                             struct prof_names_mark end, struct prof_bytes *output);
bool prof_names_load(struct prof_names *names, struct prof_input input);

/* Adds another process's saved names to `names`, which may have texts of its own but no sites.
 * `mirror` finds them there by the ids that the other process uses. */
bool prof_names_merge(struct prof_names *names, struct prof_names *mirror, struct prof_input input);

#endif
