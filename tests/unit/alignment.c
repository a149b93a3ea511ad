/* The map between clocks, against a clock of known offset and drift. */
#include "analysis/clocks/alignment.h"
#include "support/check.h"
#include "support/random.h"

#include <criterion/criterion.h>

#define SECOND UINT64_C(1000000000)

/* Five seconds behind, and 100 parts in a million slow. */
static uint64_t run_time_of(uint64_t own_ns)
{
    return own_ns + own_ns / 10000 + 5 * SECOND;
}

Test(alignment, of_one_point_is_an_offset_that_stops_at_zero)
{
    struct prof_alignment alignment = {0};
    ASSERT_EQ(prof_align(&alignment, 7), 7);
    prof_alignment_add(&alignment, 1000, 400);
    ASSERT_EQ(prof_align(&alignment, 5000), 4400);
    ASSERT_EQ(prof_align(&alignment, 100), 0);
    ASSERT_EQ(prof_unalign(&alignment, 4400), 5000);
    ASSERT_EQ(prof_unalign(&alignment, UINT64_MAX), UINT64_MAX);
    prof_alignment_free(&alignment);
}

Test(alignment, keeps_the_outer_offsets_unless_it_extends_drift)
{
    struct prof_alignment alignment = {0};
    ASSERT_OK(prof_alignment_add(&alignment, 1000, 2000));
    ASSERT_OK(prof_alignment_add(&alignment, 2000, 3100));
    ASSERT_EQ(prof_align(&alignment, 500), 1500);
    ASSERT_EQ(prof_align(&alignment, 1500), 2550);
    ASSERT_EQ(prof_align(&alignment, 3000), 4100);
    alignment.extends_drift = true;
    ASSERT_EQ(prof_align(&alignment, 500), 1450);
    ASSERT_EQ(prof_align(&alignment, 3000), 4200);
    prof_alignment_free(&alignment);
}

Test(alignment, shifts_back_past_the_zero_of_the_run)
{
    struct prof_alignment alignment = {0};
    ASSERT_OK(prof_alignment_shift(&alignment, -300));
    ASSERT_EQ(prof_align(&alignment, 1000), 700);
    ASSERT_OK(prof_alignment_add(&alignment, 1300, 1100));
    ASSERT_OK(prof_alignment_shift(&alignment, -550));
    ASSERT_EQ(prof_align(&alignment, 700), 0);
    ASSERT_EQ(prof_align(&alignment, 900), 110);
    ASSERT_EQ(prof_align(&alignment, 1300), 550);
    prof_alignment_free(&alignment);
}

Test(alignment, follows_drift_between_and_beyond_any_number_of_points)
{
    struct prof_alignment alignment = {.extends_drift = true};
    for (uint64_t own_ns = 100 * SECOND; own_ns < 1000 * SECOND; own_ns += SECOND)
        prof_alignment_add(&alignment, own_ns, run_time_of(own_ns));
    prof_alignment_thin(&alignment, 32);
    ASSERT_EQ(alignment.points.count, 32);
    struct rng rng = {1};
    for (int i = 0; i < 1000; i++) {
        const uint64_t own_ns = rng_below(&rng, 2000 * SECOND);
        const uint64_t run_ns = prof_align(&alignment, own_ns);
        ASSERT_LE(run_ns - run_time_of(own_ns) + 1, 2);
        ASSERT_LE(prof_unalign(&alignment, run_ns) - own_ns + 2, 4);
    }
    prof_alignment_free(&alignment);
}

Test(alignment, keeps_the_order_of_times_whatever_was_measured)
{
    struct rng rng = {2};
    for (int round = 0; round < 200; round++) {
        struct prof_alignment alignment = {.extends_drift = round % 2};
        for (uint64_t i = 0; i < 50; i++)
            prof_alignment_add(&alignment, 100 * i + rng_below(&rng, 300),
                               100 * i + rng_below(&rng, 300));
        for (uint64_t ns = 0; ns < 6000; ns++)
            REQUIRE(prof_align(&alignment, ns) <= prof_align(&alignment, ns + 1));
        prof_alignment_free(&alignment);
    }
}
