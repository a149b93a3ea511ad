/* The report's communication matrix: a list of pairs for scripts, and a small grid for people. */
#include "report/report.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define PAIR(member) PROF_MEMBER(struct prof_rank_pair, member)

static struct prof_cell bin_cell(const struct prof_table *table, uint32_t index, int field)
{
    (void)index, (void)field;
    return prof_count_cell(UINT64_C(1) << ((const struct prof_message_matrix *)table->data)->shift);
}

int prof_communication_section(const struct prof_profile *profile, struct prof_table *table)
{
    static const struct prof_column columns[] = {
        {"from_rank", NULL, PROF_COLUMN_NUMBER, PAIR(from), 0},
        {"to_rank", NULL, PROF_COLUMN_NUMBER, PAIR(to), 0},
        {"messages", NULL, PROF_COLUMN_COUNT, PAIR(messages), 0},
        {"bytes", "bytes", PROF_COLUMN_BYTES, PAIR(bytes), 0},
        {"ranks_per_bin", NULL, PROF_COLUMN_COUNT, 0, 0},
    };
    *table = (struct prof_table){
        PROF_COLUMNS(columns),
        PROF_ROWS(profile->ranks.matrix.pairs.list, struct prof_rank_pair),
        .cell = bin_cell,
        .order_when_cut = "bytes",
        .data = &profile->ranks.matrix,
        .is_for_scripts = true,
    };
    return 0;
}

enum {
    MOST_BINS = 16,
    CELL_WIDTH = 4,
    GAP = 2,
    LABEL_WIDTH = 16
};

struct word {
    char text[32];
};

/* Column 0 names the senders. */
struct grid {
    struct prof_column columns[1 + MOST_BINS];
    struct word headings[1 + MOST_BINS];
    struct word cells[MOST_BINS][1 + MOST_BINS];
};

static struct prof_cell grid_cell(const struct prof_table *table, uint32_t row, int field)
{
    const struct grid *grid = table->owned;
    return prof_text_cell(grid->cells[row][field].text);
}

/* As ls -h does, in CELL_WIDTH characters. */
static struct word say_briefly(uint64_t bytes)
{
    static const char *const units[] = {"", "K", "M", "G", "T", "P", "E"};
    double size = (double)bytes;
    size_t unit = 0;
    while (size >= 999.5 && unit + 1 < PROF_LENGTH_OF(units)) {
        size /= 1024;
        unit++;
    }
    struct word word;
    snprintf(word.text, sizeof word.text, "%.*f%s", unit && size < 9.95, size, units[unit]);
    return word;
}

static int digits_of(uint64_t number)
{
    return snprintf(NULL, 0, "%" PRIu64, number);
}

static void fill_grid(struct grid *grid, const struct prof_message_matrix *matrix, uint32_t shift,
                      uint64_t highest)
{
    struct prof_rank_pair sums[MOST_BINS][MOST_BINS] = {{{0}}};
    const struct prof_rank_pair *pairs = matrix->pairs.list.items;
    for (uint32_t i = 0; i < matrix->pairs.list.count; i++) {
        struct prof_rank_pair *sum = &sums[pairs[i].from >> shift][pairs[i].to >> shift];
        prof_capped_add(&sum->messages, pairs[i].messages);
        prof_capped_add(&sum->bytes, pairs[i].bytes);
    }

    const int width = digits_of(highest) > CELL_WIDTH ? digits_of(highest) : CELL_WIDTH;
    const uint32_t bins = (uint32_t)(highest >> shift) + 1;
    grid->columns[0] = (struct prof_column){.heading = "bytes from \\ to"};
    for (uint32_t bin = 0; bin < bins; bin++) {
        const uint64_t first = (uint64_t)bin << shift;
        const uint64_t last = prof_lesser(first + (UINT64_C(1) << shift) - 1, highest);
        char *heading = grid->headings[1 + bin].text;
        snprintf(heading, sizeof(struct word), "%*" PRIu64, width, first);
        grid->columns[1 + bin] = (struct prof_column){.heading = heading, .field = 1 + (int)bin};
        struct word *row = grid->cells[bin];
        if (last == first)
            snprintf(row->text, sizeof row->text, "%" PRIu64, first);
        else
            snprintf(row->text, sizeof row->text, "%" PRIu64 "-%" PRIu64, first, last);
        for (uint32_t to = 0; to < bins; to++)
            snprintf(row[1 + to].text, sizeof row->text, "%*.8s", width,
                     sums[bin][to].messages ? say_briefly(sums[bin][to].bytes).text : ".");
    }
}

int prof_matrix_section(const struct prof_profile *profile, struct prof_table *table)
{
    const struct prof_message_matrix *matrix = &profile->ranks.matrix;
    const struct prof_rank_pair *pairs = matrix->pairs.list.items;
    uint64_t highest = prof_floored_difference(profile->ranks.job_size, 1);
    for (uint32_t i = 0; i < matrix->pairs.list.count; i++)
        highest = prof_greater(highest, prof_greater(pairs[i].from, pairs[i].to));

    const uint64_t room = prof_floored_difference(prof_output_width(), LABEL_WIDTH) /
                          (GAP + prof_greater((uint64_t)digits_of(highest), CELL_WIDTH));
    const uint64_t most_bins = prof_lesser(prof_greater(room, 2), MOST_BINS);
    uint32_t shift = matrix->shift;
    while (highest >> shift >= most_bins)
        shift++;

    struct grid *grid = calloc(1, sizeof *grid);
    if (!grid)
        return -ENOMEM;
    fill_grid(grid, matrix, shift, highest);
    const uint32_t bins = (uint32_t)(highest >> shift) + 1;
    *table = (struct prof_table){
        .columns = grid->columns,
        .column_count = 1 + bins,
        .row_count = matrix->pairs.list.count ? bins : 0,
        .cell = grid_cell,
        .owned = grid,
        .release = free,
    };
    return 0;
}
