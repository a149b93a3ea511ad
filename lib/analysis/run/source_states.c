#include "analysis/run/source_states.h"

#include <errno.h>

static int count_part(struct prof_source_states *states, const struct prof_source_outcome *source)
{
    struct prof_source_state_row *row =
        prof_keyed_match(&states->rows, source, sizeof *source, sizeof *row);
    if (row)
        row->parts++;
    return row ? 0 : -ENOMEM;
}

int prof_source_states_add(struct prof_source_states *states, const struct prof_catalog *catalog)
{
    /* That MPI calls are missing shows only after the source has given its state, and overrules it.
     * If an adapter took the process's MPI, only some are missing. */
    struct prof_source_outcome mpi = {
        .reason = prof_catalog_metadata(catalog, "mpi.unrecorded"),
        .state = prof_catalog_metadata(catalog, "mpi.library") ? PROF_SOURCE_DEGRADED
                                                               : PROF_SOURCE_UNAVAILABLE,
    };
    if (mpi.reason && *mpi.reason &&
        (prof_strings_keep(catalog->strings, "mpi", &mpi.name) || count_part(states, &mpi)))
        return -ENOMEM;
    const prof_source_info *info;
    for (uint32_t i = 0; (info = prof_catalog_at(catalog, PROF_KIND_SOURCE, i)); i++) {
        struct prof_source_outcome source = {info->name, info->reason, info->remedy, info->state};
        if ((!source.name && prof_strings_keep(catalog->strings, PROF_UNNAMED, &source.name)) ||
            (source.name != mpi.name && count_part(states, &source)))
            return -ENOMEM;
    }
    return 0;
}

void prof_source_states_pack(const struct prof_source_states *states, struct prof_bytes *bytes)
{
    const struct prof_source_state_row *rows = states->rows.list.items;
    prof_bytes_put_varint(bytes, states->rows.list.count);
    for (uint32_t i = 0; i < states->rows.list.count; i++) {
        prof_pack_text(bytes, rows[i].source.name);
        prof_pack_text(bytes, rows[i].source.reason);
        prof_pack_text(bytes, rows[i].source.remedy);
        prof_bytes_put_varint(bytes, rows[i].source.state);
        prof_bytes_put_varint(bytes, rows[i].parts);
    }
}

void prof_source_states_absorb(struct prof_source_states *states, struct prof_unpacking *from)
{
    for (uint64_t left = prof_unpack_number(from); prof_unpack_more(from, &left);) {
        struct prof_source_outcome source;
        source.name = prof_unpack_text(from);
        source.reason = prof_unpack_text(from);
        source.remedy = prof_unpack_text(from);
        source.state = prof_unpack_number(from);
        struct prof_source_state_row *row =
            prof_keyed_match(&states->rows, &source, sizeof source, sizeof *row);
        if (prof_unpack_check(from, row))
            row->parts += prof_unpack_u32(from);
    }
}
