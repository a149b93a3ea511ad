#include "analysis/ranks/rank_totals.h"

#include <errno.h>
#include <stdlib.h>

struct prof_rank_row *prof_ranks_row(struct prof_ranks *ranks, uint32_t rank)
{
    struct prof_rank_row *row = prof_keyed_obtain(&ranks->rows, rank, sizeof *row);
    if (row)
        row->rank = rank;
    return row;
}

struct prof_call_site *prof_ranks_site(struct prof_ranks *ranks, uint64_t key)
{
    struct prof_call_site *site = prof_keyed_obtain(&ranks->sites, key, sizeof *site);
    if (site)
        site->key = key;
    return site;
}

/* Ranks come in rising order, so of equally slow ones the lowest stays. */
static void merge_spread(struct prof_spread *into, const struct prof_spread *from, bool is_first)
{
    if (is_first || from->max_ns > into->max_ns) {
        into->max_ns = from->max_ns;
        into->slowest_rank = from->slowest_rank;
    }
    into->least_ns = is_first ? from->least_ns : prof_lesser(into->least_ns, from->least_ns);
    prof_capped_add(&into->sum_ns, from->sum_ns);
}

static int add_spread(struct prof_ranks *ranks, const struct prof_region_spread *from)
{
    struct prof_region_spread *into = prof_keyed_obtain(&ranks->spreads, from->name, sizeof *into);
    if (!into)
        return -ENOMEM;
    merge_spread(&into->total, &from->total, !into->ranks);
    merge_spread(&into->self, &from->self, !into->ranks);
    into->name = from->name;
    into->ranks += from->ranks;
    return 0;
}

static int compare_self_times(const void *left, const void *right)
{
    const struct prof_rank_region *a = left;
    const struct prof_rank_region *b = right;
    if (a->self_ns != b->self_ns)
        return a->self_ns > b->self_ns ? -1 : 1;
    return (a->name > b->name) - (a->name < b->name);
}

int prof_ranks_add_regions(struct prof_ranks *ranks, uint32_t rank,
                           const struct prof_region_rows *regions)
{
    const struct prof_region_row *rows = regions->rows.items;
    const uint32_t first = ranks->regions.count;
    for (uint32_t i = 0; i < regions->rows.count; i++) {
        const struct prof_region_row *row = &rows[i];
        const struct prof_region_spread spread = {
            .name = row->name,
            .ranks = 1,
            .total = {row->total_ns, row->total_ns, row->total_ns, rank},
            .self = {row->self_ns, row->self_ns, row->self_ns, rank},
        };
        const struct prof_rank_region kept = {rank, row->name, row->self_ns};
        if (add_spread(ranks, &spread) ||
            (ranks->keeps_regions && !prof_list_push(&ranks->regions, &kept, sizeof kept)))
            return -ENOMEM;
    }
    if (ranks->regions.count - first > PROF_REGIONS_KEPT_PER_RANK) {
        qsort((struct prof_rank_region *)ranks->regions.items + first, ranks->regions.count - first,
              sizeof(struct prof_rank_region), compare_self_times);
        ranks->regions.count = first + PROF_REGIONS_KEPT_PER_RANK;
    }
    return 0;
}

int prof_ranks_add_waiting(struct prof_ranks *ranks, uint32_t rank, uint64_t site,
                           uint32_t awaited_rank, const struct prof_waiting *waiting)
{
    struct prof_call_site *call = prof_ranks_site(ranks, site);
    struct prof_rank_row *waiter = prof_ranks_row(ranks, rank);
    if (!call || !waiter)
        return -ENOMEM;
    prof_add_sums(&call->waiting, waiting, sizeof *waiting);
    prof_add_sums(&waiter->waiting, waiting, sizeof *waiting);
    struct prof_rank_row *awaited = prof_ranks_row(ranks, awaited_rank);
    if (!awaited)
        return -ENOMEM;
    prof_capped_add(&awaited->caused_wait_ns, prof_waiting_ns(waiting));
    return 0;
}

static int add_to_cell(struct prof_message_matrix *matrix, struct prof_rank_pair pair)
{
    const uint32_t from = pair.from >> matrix->shift << matrix->shift;
    const uint32_t to = pair.to >> matrix->shift << matrix->shift;
    struct prof_rank_pair *cell =
        prof_keyed_obtain(&matrix->pairs, prof_pair(from, to), sizeof *cell);
    if (!cell)
        return -ENOMEM;
    cell->from = from;
    cell->to = to;
    prof_capped_add(&cell->messages, pair.messages);
    prof_capped_add(&cell->bytes, pair.bytes);
    return 0;
}

/* Takes twice as many ranks together. */
static int coarsen(struct prof_message_matrix *matrix)
{
    struct prof_message_matrix coarser = {.shift = matrix->shift + 1};
    const struct prof_rank_pair *pairs = matrix->pairs.list.items;
    int err = 0;
    for (uint32_t i = 0; i < matrix->pairs.list.count && !err; i++)
        err = add_to_cell(&coarser, pairs[i]);
    prof_keyed_free(&matrix->pairs);
    *matrix = coarser;
    return err;
}

/* It ends at the finest grain that fits, whatever the order of the pairs. */
int prof_message_matrix_add(struct prof_message_matrix *matrix, struct prof_rank_pair pair)
{
    int err = add_to_cell(matrix, pair);
    while (!err && matrix->pairs.list.count >= PROF_MOST_RANK_PAIRS)
        err = coarsen(matrix);
    return err;
}

/* ---- As bytes; see packing.h ---- */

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
        prof_unpack_check(from, !add_spread(ranks, &spread));
    for (struct prof_rank_region region; prof_unpack_item(from, &region_type, &region);)
        prof_unpack_check(from, prof_list_push(&ranks->regions, &region, sizeof region));
    for (struct prof_call_site site; prof_unpack_item(from, &site_type, &site);)
        prof_unpack_check(from, merge_site(ranks, &site));

    for (uint64_t shift = prof_unpack_number(from) % 32; ranks->matrix.shift < shift;)
        prof_unpack_check(from, !coarsen(&ranks->matrix));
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

/* ---- The final order ---- */

static int compare_keys(const void *left, const void *right)
{
    const uint64_t a = *(const uint64_t *)left;
    const uint64_t b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* `is_kept` may be NULL for all. */
static int sort_by_key(struct prof_keyed_list *keyed, size_t item_size,
                       bool (*is_kept)(const void *item))
{
    /* Items are found through the map, so the old list does not miss the order of its keys. */
    uint64_t *keys = keyed->keys.items;
    const uint32_t count = keyed->list.count;
    if (count)
        qsort(keys, count, sizeof *keys, compare_keys);

    struct prof_keyed_list sorted = {0};
    int err = 0;
    for (uint32_t i = 0; i < count && !err; i++) {
        const void *item = prof_keyed_find(keyed, keys[i], item_size);
        if (is_kept && !is_kept(item))
            continue;
        void *copy = prof_keyed_obtain(&sorted, keys[i], item_size);
        if (copy)
            memcpy(copy, item, item_size);
        else
            err = -ENOMEM;
    }
    prof_keyed_free(keyed);
    *keyed = sorted;
    return err;
}

static bool was_read(const void *row)
{
    return ((const struct prof_rank_row *)row)->parts > 0;
}

/* Some of it would pass for all of it. */
static void forget_waiting(struct prof_ranks *ranks)
{
    struct prof_rank_row *rows = ranks->rows.list.items;
    for (uint32_t i = 0; i < ranks->rows.list.count; i++) {
        rows[i].waiting = (struct prof_waiting){0};
        rows[i].caused_wait_ns = 0;
    }
    struct prof_call_site *sites = ranks->sites.list.items;
    for (uint32_t i = 0; i < ranks->sites.list.count; i++)
        sites[i].waiting = (struct prof_waiting){0};
    ranks->matching = (struct prof_matching_health){.error = ranks->matching.error};
}

int prof_ranks_finish(struct prof_ranks *ranks)
{
    if (ranks->matching.error)
        forget_waiting(ranks);
    if (sort_by_key(&ranks->rows, sizeof(struct prof_rank_row), was_read) ||
        sort_by_key(&ranks->sites, sizeof(struct prof_call_site), NULL) ||
        sort_by_key(&ranks->matrix.pairs, sizeof(struct prof_rank_pair), NULL))
        return -ENOMEM;
    ranks->counted = 0;
    for (uint32_t i = 0; i < ranks->rows.list.count; i++)
        ranks->counted += prof_rank_row_at(ranks, i)->state != PROF_RANK_UNREADABLE;
    return 0;
}

void prof_ranks_free(struct prof_ranks *ranks)
{
    prof_keyed_free(&ranks->rows);
    prof_keyed_free(&ranks->spreads);
    prof_keyed_free(&ranks->sites);
    prof_keyed_free(&ranks->matrix.pairs);
    prof_list_free(&ranks->missing);
    prof_list_free(&ranks->regions);
    *ranks = (struct prof_ranks){.keeps_regions = ranks->keeps_regions};
}
