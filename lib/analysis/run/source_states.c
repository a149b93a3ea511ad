#include "analysis/run/source_states.h"

#include <errno.h>

static int count_parts(struct prof_source_states *states, const struct prof_source_outcome *source,
                       uint32_t parts)
{
    struct prof_source_state_row *row =
        prof_keyed_match(&states->rows, source, sizeof *source, sizeof *row);
    if (row)
        row->parts += parts;
    return row ? 0 : -ENOMEM;
}

int prof_source_states_add(struct prof_source_states *states, const struct prof_catalog *catalog)
{
    const prof_source_info *info;
    for (uint32_t i = 0; (info = prof_catalog_at(catalog, PROF_KIND_SOURCE, i)); i++) {
        struct prof_source_outcome source = {info->name, info->reason, info->remedy, info->state};
        if ((!source.name && prof_strings_keep(catalog->strings, PROF_UNNAMED, &source.name)) ||
            count_parts(states, &source, 1))
            return -ENOMEM;
    }
    return 0;
}

static const struct prof_packed_type row_type = {
    sizeof(struct prof_source_state_row),
    .texts = {PROF_PACKED(struct prof_source_state_row, source.name),
              PROF_PACKED(struct prof_source_state_row, source.reason),
              PROF_PACKED(struct prof_source_state_row, source.remedy)}};

void prof_source_states_pack(const struct prof_source_states *states, struct prof_bytes *bytes)
{
    prof_pack_items(bytes, NULL, &row_type, &states->rows.list);
}

void prof_source_states_absorb(struct prof_source_states *states, struct prof_unpacking *from)
{
    for (struct prof_source_state_row row; prof_unpack_item(from, &row_type, &row);)
        prof_unpack_check(from, !count_parts(states, &row.source, row.parts));
}
