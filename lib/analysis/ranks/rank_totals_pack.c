/* The figures of ranks.h as bytes; see packing.h. */
#include "analysis/ranks/rank_totals.h"

static const struct prof_packed_type row_type = {
    sizeof(struct prof_rank_row), .texts = {PROF_PACKED(struct prof_rank_row, host)}};
static const struct prof_packed_type spread_type = {
    sizeof(struct prof_region_spread), .name = PROF_PACKED(struct prof_region_spread, name)};
static const struct prof_packed_type region_type = {
    sizeof(struct prof_rank_region), .name = PROF_PACKED(struct prof_rank_region, name)};
static const struct prof_packed_type site_type = {
    sizeof(struct prof_call_site), .texts = {PROF_PACKED(struct prof_call_site, call),
                                             PROF_PACKED(struct prof_call_site, region)}};
static const struct prof_packed_type pair_type = {.size = sizeof(struct prof_rank_pair)};
static const struct prof_packed_type health_type = {.size = sizeof(struct prof_matching_health)};

void prof_ranks_pack(const struct prof_ranks *ranks, const struct prof_strings *strings,
                     struct prof_bytes *bytes)
{
    prof_pack_items(bytes, strings, &row_type, &ranks->rows.list);
    prof_pack_items(bytes, strings, &spread_type, &ranks->spreads.list);
    prof_pack_items(bytes, strings, &region_type, &ranks->regions);
    prof_pack_items(bytes, strings, &site_type, &ranks->sites.list);
    prof_bytes_put_varint(bytes, ranks->matrix.shift);
    prof_pack_items(bytes, strings, &pair_type, &ranks->matrix.pairs.list);
    prof_pack_item(bytes, strings, &health_type, &ranks->matching);
}

/* One member has read the rank; the rows of the others hold only waiting. */
static bool merge_row(struct prof_ranks *ranks, const struct prof_rank_row *other)
{
    struct prof_rank_row *row = prof_ranks_row(ranks, other->rank);
    if (!row)
        return false;
    row->parts += other->parts;
    row->state = (uint32_t)prof_greater(row->state, other->state);
    row->is_unmatched |= other->is_unmatched;
    row->host = other->host ? other->host : row->host;
    prof_add_sums(&row->events, &other->events,
                  sizeof *row - offsetof(struct prof_rank_row, events));
    return true;
}

/* A member that has only matched a site's messages knows it by its key alone. */
static bool merge_site(struct prof_ranks *ranks, const struct prof_call_site *other)
{
    struct prof_call_site *site = prof_ranks_site(ranks, other->key);
    if (!site)
        return false;
    if (!site->call) {
        site->call = other->call;
        site->region = other->region;
    }
    prof_add_sums(&site->traffic, &other->traffic, sizeof site->traffic);
    prof_add_sums(&site->waiting, &other->waiting, sizeof site->waiting);
    return true;
}

void prof_ranks_absorb(struct prof_ranks *ranks, struct prof_unpacking *from)
{
    for (struct prof_rank_row row; prof_unpack_item(from, &row_type, &row);)
        prof_unpack_check(from, merge_row(ranks, &row));
    for (struct prof_region_spread spread; prof_unpack_item(from, &spread_type, &spread);)
        prof_unpack_check(from, !prof_ranks_add_spread(ranks, &spread));
    for (struct prof_rank_region region; prof_unpack_item(from, &region_type, &region);)
        prof_unpack_check(from, prof_list_push(&ranks->regions, &region, sizeof region));
    for (struct prof_call_site site; prof_unpack_item(from, &site_type, &site);)
        prof_unpack_check(from, merge_site(ranks, &site));

    for (uint64_t shift = prof_unpack_number(from) % 32; ranks->matrix.shift < shift;)
        prof_unpack_check(from, !prof_message_matrix_coarsen(&ranks->matrix));
    for (struct prof_rank_pair pair; prof_unpack_item(from, &pair_type, &pair);)
        prof_unpack_check(from, !prof_message_matrix_add(&ranks->matrix, pair));

    struct prof_matching_health other = {0};
    prof_unpack_item(from, &health_type, &other);
    ranks->matching.unmatched_receives += other.unmatched_receives;
    ranks->matching.early_receives += other.early_receives;
    ranks->matching.ranks_with_gaps += other.ranks_with_gaps;
    if (!ranks->matching.error)
        ranks->matching.error = other.error;
}
