#include "model/names.h"

#include "model/schema.h"

/* Small shares keep the harm of one damaged frame small. */
enum {
    SHARE_BYTES = 64 * 1024
};

struct stand_in {
    struct prof_intern_prefix prefix;
    char text[24];
};

static const struct stand_in too_many = {{PROF_OVERFLOW_ID, 16}, "(too many names)"};
static const struct stand_in unknown = {{PROF_OVERFLOW_ID + 1, 14}, "(unknown name)"};

void prof_names_free(struct prof_names *names)
{
    prof_intern_free(&names->texts);
    prof_intern_free(&names->sites);
}

const char *prof_names_add(struct prof_names *names, const char *text, bool *altered)
{
    if (!text)
        return NULL;
    size_t length = strnlen(text, PROF_MAX_TEXT);
    const char *interned = prof_intern_add(&names->texts, text, length);
    if (!interned || text[length])
        *altered = true;
    return interned ? interned : too_many.text;
}

uint32_t prof_names_add_site(struct prof_names *names, const struct prof_site *site, bool *altered)
{
    const void *interned = prof_intern_add(&names->sites, site, sizeof *site);
    if (!interned)
        *altered = true;
    return interned ? prof_intern_prefix(interned)->id : PROF_OVERFLOW_ID;
}

const char *prof_name_by_id(const struct prof_names *names, uint64_t id)
{
    const char *name = prof_intern_get(&names->texts, id);
    if (name || !id)
        return name;
    return id == PROF_OVERFLOW_ID ? too_many.text : unknown.text;
}

const struct prof_site *prof_missing_site(uint32_t id)
{
    static const struct prof_site too_many_site = {.name = too_many.text};
    static const struct prof_site unknown_site = {.name = unknown.text};
    return id == PROF_OVERFLOW_ID ? &too_many_site : &unknown_site;
}

bool prof_names_are_saved(const struct prof_names *names, struct prof_names_mark mark)
{
    return mark.sites == prof_intern_count(&names->sites) &&
           mark.texts == prof_intern_count(&names->texts);
}

/* Layout: the first text's id; each text's length plus one and its bytes; 0; the first site's id;
 * then four numbers for each site. */
void prof_names_save_between(const struct prof_names *names, struct prof_names_mark *mark,
                             struct prof_names_mark end, struct prof_bytes *output)
{
    size_t limit = output->size + SHARE_BYTES;

    prof_bytes_put_varint(output, mark->texts + 1);
    while (mark->texts < end.texts && output->size < limit) {
        const char *text = prof_intern_get(&names->texts, ++mark->texts);
        uint32_t length = prof_intern_prefix(text)->size;
        prof_bytes_put_varint(output, length + 1);
        prof_bytes_put(output, text, length);
    }
    prof_bytes_put_varint(output, 0);

    prof_bytes_put_varint(output, mark->sites + 1);
    while (mark->texts == end.texts && mark->sites < end.sites && output->size < limit) {
        const struct prof_site *site = prof_site_by_id(names, ++mark->sites);
        prof_bytes_put_varint(output, prof_name_id(site->name));
        prof_bytes_put_varint(output, prof_name_id(site->category));
        prof_bytes_put_varint(output, prof_name_id(site->file));
        prof_bytes_put_varint(output, site->line);
    }
}

void prof_names_save(const struct prof_names *names, struct prof_names_mark *mark,
                     struct prof_bytes *output)
{
    /* Sites are counted first, so that the texts they refer to are among those counted next. */
    struct prof_names_mark end = {.sites = prof_intern_count(&names->sites)};
    end.texts = prof_intern_count(&names->texts);
    prof_names_save_between(names, mark, end, output);
}

static bool place(struct prof_intern *table, struct prof_intern *home, uint32_t id,
                  const void *data, size_t size)
{
    if (table == home)
        return prof_intern_place(table, id, data, size);
    const void *entry = prof_intern_add(home, data, size);
    return entry && prof_intern_alias(table, id, entry);
}

bool prof_names_merge(struct prof_names *names, struct prof_names *mirror, struct prof_input input)
{
    uint32_t id = (uint32_t)prof_input_varint(&input);
    for (uint64_t size; (size = prof_input_varint(&input)); id++) {
        const uint8_t *text = prof_input_take(&input, size - 1);
        if (!text || size - 1 > PROF_MAX_TEXT ||
            !place(&mirror->texts, &names->texts, id, text, size - 1))
            return false;
    }
    for (id = (uint32_t)prof_input_varint(&input); input.left; id++) {
        struct prof_site site;
        site.name = prof_name_by_id(mirror, prof_input_varint(&input));
        site.category = prof_name_by_id(mirror, prof_input_varint(&input));
        site.file = prof_name_by_id(mirror, prof_input_varint(&input));
        site.line = prof_input_varint(&input);
        if (input.failed || !site.name ||
            !place(&mirror->sites, &names->sites, id, &site, sizeof site))
            return false;
    }
    return !input.failed;
}

bool prof_names_load(struct prof_names *names, struct prof_input input)
{
    return prof_names_merge(names, names, input);
}
