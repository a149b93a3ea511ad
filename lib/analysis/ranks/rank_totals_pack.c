/* The figures of ranks.h as bytes; see packing.h. */
#include "analysis/ranks/rank_totals.h"

#define ROW_SUMS_SIZE (sizeof(struct prof_rank_row) - offsetof(struct prof_rank_row, events))
#define ROW_SUMS(row) ((char *)(row) + offsetof(struct prof_rank_row, events))

static void pack_rows(const struct prof_ranks *ranks, struct prof_bytes *bytes)
{
    prof_bytes_put_varint(bytes, ranks->rows.list.count);
    for (uint32_t i = 0; i < ranks->rows.list.count; i++) {
        const struct prof_rank_row *row = prof_rank_row_at(ranks, i);
        prof_bytes_put_varint(bytes, row->rank);
        prof_bytes_put_varint(bytes, row->parts);
        prof_bytes_put_varint(bytes, row->state);
        prof_bytes_put_varint(bytes, row->is_unmatched);
        prof_pack_text(bytes, row->host);
        prof_pack_sums(bytes, ROW_SUMS(row), ROW_SUMS_SIZE);
    }
}

/* One member has read the rank; the rows of the others hold only waiting. */
static void absorb_rows(struct prof_ranks *ranks, struct prof_unpacking *from)
{
    for (uint64_t left = prof_unpack_number(from); prof_unpack_more(from, &left);) {
        struct prof_rank_row *row = prof_ranks_row(ranks, prof_unpack_u32(from));
        if (!prof_unpack_check(from, row))
            return;
        row->parts += prof_unpack_u32(from);
        row->state = (uint32_t)prof_greater(row->state, prof_unpack_number(from));
        row->is_unmatched |= prof_unpack_number(from) != 0;
        const char *host = prof_unpack_text(from);
        row->host = host ? host : row->host;
        prof_absorb_sums(from, ROW_SUMS(row), ROW_SUMS_SIZE);
    }
}

static void pack_spread(const struct prof_spread *spread, struct prof_bytes *bytes)
{
    prof_bytes_put_varint(bytes, spread->sum_ns);
    prof_bytes_put_varint(bytes, spread->least_ns);
    prof_bytes_put_varint(bytes, spread->max_ns);
    prof_bytes_put_varint(bytes, spread->slowest_rank);
}

static struct prof_spread unpack_spread(struct prof_unpacking *from)
{
    struct prof_spread spread;
    spread.sum_ns = prof_unpack_number(from);
    spread.least_ns = prof_unpack_number(from);
    spread.max_ns = prof_unpack_number(from);
    spread.slowest_rank = prof_unpack_u32(from);
    return spread;
}

static void pack_regions(const struct prof_ranks *ranks, const struct prof_strings *strings,
                         struct prof_bytes *bytes)
{
    const struct prof_region_spread *spreads = ranks->spreads.list.items;
    prof_bytes_put_varint(bytes, ranks->spreads.list.count);
    for (uint32_t i = 0; i < ranks->spreads.list.count; i++) {
        prof_pack_text(bytes, prof_strings_text(strings, spreads[i].name));
        prof_bytes_put_varint(bytes, spreads[i].ranks);
        pack_spread(&spreads[i].total, bytes);
        pack_spread(&spreads[i].self, bytes);
    }
    const struct prof_rank_region *regions = ranks->regions.items;
    prof_bytes_put_varint(bytes, ranks->regions.count);
    for (uint32_t i = 0; i < ranks->regions.count; i++) {
        prof_bytes_put_varint(bytes, regions[i].rank);
        prof_pack_text(bytes, prof_strings_text(strings, regions[i].name));
        prof_bytes_put_varint(bytes, regions[i].self_ns);
    }
}

static void absorb_regions(struct prof_ranks *ranks, struct prof_unpacking *from)
{
    for (uint64_t left = prof_unpack_number(from); prof_unpack_more(from, &left);) {
        struct prof_region_spread spread;
        spread.name = prof_unpack_name(from);
        spread.ranks = prof_unpack_u32(from);
        spread.total = unpack_spread(from);
        spread.self = unpack_spread(from);
        prof_unpack_check(from, !prof_ranks_add_spread(ranks, &spread));
    }
    for (uint64_t left = prof_unpack_number(from); prof_unpack_more(from, &left);) {
        struct prof_rank_region region;
        region.rank = prof_unpack_u32(from);
        region.name = prof_unpack_name(from);
        region.self_ns = prof_unpack_number(from);
        prof_unpack_check(from, !prof_ranks_keep_region(ranks, region));
    }
}

static void pack_sites(const struct prof_ranks *ranks, struct prof_bytes *bytes)
{
    const struct prof_call_site *sites = ranks->sites.list.items;
    prof_bytes_put_varint(bytes, ranks->sites.list.count);
    for (uint32_t i = 0; i < ranks->sites.list.count; i++) {
        prof_bytes_put_varint(bytes, sites[i].key);
        prof_pack_text(bytes, sites[i].call);
        prof_pack_text(bytes, sites[i].region);
        prof_pack_sums(bytes, &sites[i].traffic, sizeof sites[i].traffic);
        prof_pack_sums(bytes, &sites[i].waiting, sizeof sites[i].waiting);
    }
}

/* A member that has only matched a site's messages knows it by its key alone. */
static void absorb_sites(struct prof_ranks *ranks, struct prof_unpacking *from)
{
    for (uint64_t left = prof_unpack_number(from); prof_unpack_more(from, &left);) {
        struct prof_call_site *site = prof_ranks_site(ranks, prof_unpack_number(from));
        if (!prof_unpack_check(from, site))
            return;
        const char *call = prof_unpack_text(from);
        const char *region = prof_unpack_text(from);
        if (!site->call) {
            site->call = call;
            site->region = region;
        }
        prof_absorb_sums(from, &site->traffic, sizeof site->traffic);
        prof_absorb_sums(from, &site->waiting, sizeof site->waiting);
    }
}

static void pack_matrix(const struct prof_message_matrix *matrix, struct prof_bytes *bytes)
{
    const struct prof_rank_pair *pairs = matrix->pairs.list.items;
    prof_bytes_put_varint(bytes, matrix->shift);
    prof_bytes_put_varint(bytes, matrix->pairs.list.count);
    for (uint32_t i = 0; i < matrix->pairs.list.count; i++) {
        prof_bytes_put_varint(bytes, pairs[i].from);
        prof_bytes_put_varint(bytes, pairs[i].to);
        prof_bytes_put_varint(bytes, pairs[i].messages);
        prof_bytes_put_varint(bytes, pairs[i].bytes);
    }
}

static void absorb_matrix(struct prof_message_matrix *matrix, struct prof_unpacking *from)
{
    const uint32_t shift = prof_unpack_u32(from) % 32;
    while (matrix->shift < shift)
        prof_unpack_check(from, !prof_message_matrix_coarsen(matrix));
    for (uint64_t left = prof_unpack_number(from); prof_unpack_more(from, &left);) {
        struct prof_rank_pair pair;
        pair.from = prof_unpack_u32(from);
        pair.to = prof_unpack_u32(from);
        pair.messages = prof_unpack_number(from);
        pair.bytes = prof_unpack_number(from);
        prof_unpack_check(from, !prof_message_matrix_add(matrix, pair));
    }
}

void prof_ranks_pack(const struct prof_ranks *ranks, const struct prof_strings *strings,
                     struct prof_bytes *bytes)
{
    pack_rows(ranks, bytes);
    pack_regions(ranks, strings, bytes);
    pack_sites(ranks, bytes);
    pack_matrix(&ranks->matrix, bytes);
    prof_bytes_put_varint(bytes, ranks->matching.unmatched_receives);
    prof_bytes_put_varint(bytes, ranks->matching.early_receives);
    prof_bytes_put_varint(bytes, ranks->matching.ranks_with_gaps);
    prof_bytes_put_varint(bytes, (uint32_t)-ranks->matching.error);
}

void prof_ranks_absorb(struct prof_ranks *ranks, struct prof_unpacking *from)
{
    absorb_rows(ranks, from);
    absorb_regions(ranks, from);
    absorb_sites(ranks, from);
    absorb_matrix(&ranks->matrix, from);
    ranks->matching.unmatched_receives += prof_unpack_number(from);
    ranks->matching.early_receives += prof_unpack_number(from);
    ranks->matching.ranks_with_gaps += prof_unpack_u32(from);
    const int error = -(int)prof_unpack_u32(from);
    if (!ranks->matching.error)
        ranks->matching.error = error;
}
