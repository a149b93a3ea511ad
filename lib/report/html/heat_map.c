/* The self time of the largest regions, on each rank. */
#include "report/html/pieces.h"

#include <errno.h>
#include <stdlib.h>

enum {
    MAX_REGIONS = 20,
    MAX_COLUMNS = 4096
};

struct heat_map {
    const struct prof_profile *profile;
    const struct prof_region_spread *regions[MAX_REGIONS]; /* by falling self time */
    uint32_t region_count;
    uint32_t ranks_per_column;
    uint64_t (*columns)[MAX_REGIONS];
};

/* Ties go by name, so that the order does not depend on how the run was read. */
static bool is_larger(const struct prof_strings *strings, const struct prof_region_spread *a,
                      const struct prof_region_spread *b)
{
    if (a->self.sum_ns != b->self.sum_ns)
        return a->self.sum_ns > b->self.sum_ns;
    return strcmp(prof_strings_text(strings, a->name), prof_strings_text(strings, b->name)) < 0;
}

static void choose_regions(struct heat_map *map)
{
    const struct prof_list *spreads = &map->profile->ranks.spreads.list;
    for (uint32_t i = 0; i < spreads->count; i++) {
        const struct prof_region_spread *region =
            (const struct prof_region_spread *)spreads->items + i;
        if (!region->self.sum_ns)
            continue;
        uint32_t at = map->region_count;
        for (; at && is_larger(&map->profile->strings, region, map->regions[at - 1]); at--) {
            if (at < MAX_REGIONS)
                map->regions[at] = map->regions[at - 1];
        }
        if (at < MAX_REGIONS)
            map->regions[at] = region;
        map->region_count += map->region_count < MAX_REGIONS;
    }
}

/* Where ranks share a column, it has the most of any, so that one slow rank still shows. */
static void fill_columns(const struct heat_map *map)
{
    const struct prof_ranks *ranks = &map->profile->ranks;
    const struct prof_rank_region *cells = ranks->regions.items;
    memset(map->columns, 0, MAX_COLUMNS * sizeof *map->columns);
    uint32_t row = 0;
    for (uint32_t i = 0; i < ranks->regions.count; i++) {
        while (row + 1 < ranks->rows.list.count &&
               prof_rank_row_at(ranks, row)->rank < cells[i].rank)
            row++;
        uint64_t *column = map->columns[row / map->ranks_per_column];
        for (uint32_t r = 0; r < map->region_count; r++) {
            if (map->regions[r]->name == cells[i].name)
                column[r] = prof_greater(column[r], cells[i].self_ns);
        }
    }
}

static void put_map(struct prof_json *data, const struct heat_map *map)
{
    const struct prof_ranks *ranks = &map->profile->ranks;
    prof_json_begin_object(data, "heat_map");
    prof_json_count(data, "ranks_per_column", map->ranks_per_column);
    prof_json_count(data, "region_count", ranks->spreads.list.count);
    prof_json_begin_array(data, "regions");
    for (uint32_t r = 0; r < map->region_count; r++) {
        const struct prof_region_spread *region = map->regions[r];
        prof_json_begin_object(data, NULL);
        prof_data_name(data, "name", prof_strings_text(&map->profile->strings, region->name));
        prof_json_count(data, "mean_ns", prof_spread_mean_ns(ranks, &region->self));
        prof_json_count(data, "max_ns", region->self.max_ns);
        prof_json_count(data, "slowest_rank", region->self.slowest_rank);
        prof_json_end_object(data);
    }
    prof_json_end_array(data);

    struct prof_bytes binary = {0};
    for (uint32_t row = 0; row < ranks->rows.list.count; row += map->ranks_per_column) {
        prof_bytes_put_varint(&binary, prof_rank_row_at(ranks, row)->rank);
        for (uint32_t r = 0; r < map->region_count; r++)
            prof_bytes_put_varint(&binary, map->columns[row / map->ranks_per_column][r]);
    }
    prof_data_binary(data, "columns", &binary);
    prof_bytes_free(&binary);
    prof_json_end_object(data);
}

int prof_page_put_heat_map(struct prof_json *data, const struct prof_profile *profile)
{
    const uint32_t rank_count = profile->ranks.rows.list.count;
    struct heat_map map = {.profile = profile, .ranks_per_column = rank_count / MAX_COLUMNS};
    choose_regions(&map);
    if (rank_count < 2 || !map.region_count || !profile->ranks.regions.count)
        return 0;
    map.ranks_per_column += rank_count % MAX_COLUMNS != 0;
    map.columns = malloc(MAX_COLUMNS * sizeof *map.columns);
    if (!map.columns)
        return -ENOMEM;
    const size_t start = data->out->size;
    do {
        data->out->size = start;
        fill_columns(&map);
        put_map(data, &map);
        map.ranks_per_column *= 2;
    } while (data->out->size - start > PROF_PAGE_HEAT_MAP_BYTES);
    free(map.columns);
    return 0;
}
