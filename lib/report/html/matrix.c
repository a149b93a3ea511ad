/* Who sent to whom, on a grid that a screen can show. */
#include "report/html/pieces.h"

#include <errno.h>
#include <stdlib.h>

enum {
    MAX_SIDE = 128
};

struct cell {
    uint64_t messages;
    uint64_t bytes;
};

_Static_assert(MAX_SIDE *MAX_SIDE * 2 * PROF_LONGEST_VARINT * 4 / 3 < PROF_PAGE_MATRIX_BYTES,
               "the matrix always fits");

int prof_page_put_matrix(struct prof_json *data, const struct prof_message_matrix *matrix)
{
    const struct prof_rank_pair *pairs = matrix->pairs.list.items;
    const uint32_t pair_count = matrix->pairs.list.count;
    if (!pair_count)
        return 0;
    uint64_t highest = 0;
    for (uint32_t i = 0; i < pair_count; i++)
        highest = prof_greater(highest, prof_greater(pairs[i].from, pairs[i].to));
    uint32_t shift = matrix->shift;
    while (highest >> shift >= MAX_SIDE)
        shift++;

    const size_t side = (highest >> shift) + 1;
    struct cell *cells = calloc(side * side, sizeof *cells);
    if (!cells)
        return -ENOMEM;
    for (uint32_t i = 0; i < pair_count; i++) {
        struct cell *cell =
            &cells[((uint64_t)pairs[i].from >> shift) * side + ((uint64_t)pairs[i].to >> shift)];
        prof_capped_add(&cell->messages, pairs[i].messages);
        prof_capped_add(&cell->bytes, pairs[i].bytes);
    }

    struct prof_bytes binary = {0};
    for (size_t i = 0; i < side * side; i++) {
        prof_bytes_put_varint(&binary, cells[i].messages);
        prof_bytes_put_varint(&binary, cells[i].bytes);
    }
    prof_json_begin_object(data, "matrix");
    prof_json_count(data, "side", side);
    prof_json_count(data, "ranks_per_cell", UINT64_C(1) << shift);
    prof_data_binary(data, "cells", &binary);
    prof_json_end_object(data);
    prof_bytes_free(&binary);
    free(cells);
    return 0;
}
