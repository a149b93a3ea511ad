/* The parts of merging that must not depend on how ranks are grouped. */
#include "analysis/ranks/rank_totals.h"
#include "analysis/statistics/exact_sum.h"
#include "support/check.h"
#include "support/random.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

struct sum {
    double value;
    struct prof_exact_sum *exact;
};

/* Frees `from`. */
static void absorb(struct sum *into, struct sum from)
{
    struct prof_bytes bytes = {0};
    prof_pack_exact_sum(&bytes, from.value, from.exact);
    struct prof_unpacking packed = {.input = prof_input_of(bytes.data, bytes.size)};
    prof_absorb_exact_sum(&packed, &into->value, &into->exact);
    ASSERT_OK(prof_unpack_result(&packed));
    prof_bytes_free(&bytes);
    free(from.exact);
}

/* Sums the terms before `cut` and those from it on, and then the two sums. */
static double sum_of(const double *terms, size_t count, size_t cut)
{
    struct sum halves[2] = {{0}};
    for (size_t i = 0; i < count; i++)
        absorb(&halves[i >= cut], (struct sum){.value = terms[i]});
    absorb(&halves[0], halves[1]);
    free(halves[0].exact);
    return halves[0].value;
}

#define SUM(...) sum_of((const double[]){__VA_ARGS__}, COUNT_OF(((const double[]){__VA_ARGS__})), 2)

Test(merging, sums_are_rounded_once)
{
    cr_assert(SUM(1e100, 1.0, -1e100) == 1.0);
    cr_assert(SUM(DBL_MAX, DBL_MAX, -DBL_MAX) == DBL_MAX);
    cr_assert(SUM(-1.0, -0x1p-1074, 1.0) == -0x1p-1074);
    cr_assert(SUM(1.0, 0x1p-53, 0.0) == 1.0);
    cr_assert(SUM(1.0, 0x1p-53, 0x1p-500) == 1.0 + 0x1p-52);
    cr_assert(SUM(1.0, INFINITY, 3.0) == INFINITY);
    cr_assert(isnan(SUM(1.0, INFINITY, -INFINITY)));
}

static double random_real(struct rng *rng, int spread)
{
    return ldexp((double)(int64_t)rng_next(rng),
                 (int)rng_below(rng, (uint64_t)spread) - spread / 2 - 63);
}

Test(merging, sums_agree_with_the_processor_and_ignore_grouping)
{
    struct rng rng = {11};
    for (int round = 0; round < 2000; round++) {
        double terms[8];
        for (size_t i = 0; i < COUNT_OF(terms); i++)
            terms[i] = random_real(&rng, round % 2 ? 100 : 2040);
        REQUIRE(sum_of(terms, 2, 1) == terms[0] + terms[1]);
        REQUIRE(sum_of(terms, 8, 0) == sum_of(terms, 8, 1 + rng_below(&rng, 7)));
    }
}

Test(merging, a_dense_matrix_is_binned_and_loses_nothing)
{
    enum {
        RANKS = 800
    };
    struct prof_ranks halves[2] = {{0}};
    for (uint32_t from = 0; from < RANKS; from++) {
        for (uint32_t to = 0; to < RANKS; to++)
            ASSERT_OK(prof_message_matrix_add(&halves[from >= 10].matrix,
                                              (struct prof_rank_pair){from, to, 1, 8}));
    }
    struct prof_strings strings = {0};
    struct prof_bytes bytes = {0};
    prof_ranks_pack(&halves[1], &strings, &bytes);
    struct prof_unpacking packed = {prof_input_of(bytes.data, bytes.size), &strings, false};
    prof_ranks_absorb(&halves[0], &packed);
    ASSERT_OK(prof_unpack_result(&packed));

    const struct prof_message_matrix *matrix = &halves[0].matrix;
    ASSERT_EQ(matrix->shift, 1);
    ASSERT_EQ(matrix->pairs.list.count, RANKS * RANKS / 4);
    for (uint32_t i = 0; i < matrix->pairs.list.count; i++)
        ASSERT_EQ(((const struct prof_rank_pair *)matrix->pairs.list.items)[i].bytes, 32);
    prof_ranks_free(&halves[0]);
    prof_ranks_free(&halves[1]);
    prof_bytes_free(&bytes);
}
