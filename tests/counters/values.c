/* From readings to values: wrap-around, resets, sentinels and scales. */
#include "scripted.h"
#include "sources/counters/meter.h"
#include "support/random.h"
#include "support/warnings.h"

#include <math.h>

static struct script script;

static prof_counter_reading count_of(uint64_t count)
{
    return (prof_counter_reading){.type = PROF_ARG_UINT, .value.u = count};
}

static prof_counter_reading real_of(double real)
{
    return (prof_counter_reading){.type = PROF_ARG_DOUBLE, .value.d = real};
}

Test(values, growth_is_exact_across_wraps_of_every_width)
{
    struct rng rng = {17};
    for (uint32_t bits = 1; bits <= 64; bits++) {
        prof_counter_spec spec = {.flags = PROF_COUNTER_CUMULATIVE, .bits = bits, .scale = 1};
        uint64_t mask = UINT64_MAX >> (64 - bits);
        struct prof_meter meter = {0};
        uint64_t first = mask - rng_below(&rng, 2);
        for (uint64_t step = 0, grown = 0; step < 200; step++) {
            double value;
            cr_assert(prof_meter_take(&meter, &spec, count_of((first + grown) & mask), &value));
            ASSERT_EQ(value, grown);
            grown += rng_next(&rng) & mask & 0xffffffffff;
        }
    }
}

Test(values, a_counter_without_a_width_that_falls_was_reset)
{
    prof_counter_spec spec = {.flags = PROF_COUNTER_CUMULATIVE, .scale = 1};
    const uint64_t readings[] = {1000, 1010, 3, 8};
    const uint64_t expected[] = {0, 10, 13, 18};
    struct prof_meter counts = {0};
    struct prof_meter reals = {0};
    for (size_t i = 0; i < COUNT_OF(readings); i++) {
        double value;
        cr_assert(prof_meter_take(&counts, &spec, count_of(readings[i]), &value));
        ASSERT_EQ(value, expected[i]);
        cr_assert(prof_meter_take(&reals, &spec, real_of((double)readings[i]), &value));
        ASSERT_EQ(value, expected[i]);
    }
}

Test(values, sentinels_and_non_numbers_are_no_readings_and_disturb_no_total)
{
    prof_counter_spec spec = {.flags = PROF_COUNTER_CUMULATIVE | PROF_COUNTER_ALL_ONES_UNSUPPORTED,
                              .bits = 16,
                              .scale = 0.5};
    struct prof_meter meter = {0};
    double value;
    cr_assert(prof_meter_take(&meter, &spec, count_of(0xfff0), &value));
    cr_assert_not(prof_meter_take(&meter, &spec, count_of(0xffff), &value));
    cr_assert_not(prof_meter_take(&meter, &spec, count_of(UINT64_MAX), &value));
    cr_assert_not(prof_meter_take(&meter, &spec, real_of(NAN), &value));
    cr_assert_not(prof_meter_take(&meter, &spec, real_of(INFINITY), &value));
    cr_assert_not(prof_meter_take(&meter, &spec, (prof_counter_reading){0}, &value));
    cr_assert(prof_meter_take(&meter, &spec, count_of(4), &value));
    ASSERT_NEAR(value, 10.0);
}

static void read_a_bit_of_everything(prof_counter_set *set, unsigned call)
{
    set_all_readings(set, (200 + 100 * (uint64_t)call) % 256);
    set->readings[1].type = PROF_ARG_INT;
    set->readings[1].value.i = -2500;
    set->readings[2].value.u = 255;
}

Test(values, reach_a_session_described_unwrapped_and_scaled)
{
    static const prof_counter_spec counters[] = {
        {.name = "narrow",
         .unit = "beats",
         .description = "Eight bits",
         .flags = PROF_COUNTER_CUMULATIVE,
         .bits = 8},
        {.name = "cold", .unit = "C", .scale = 0.001},
        {.name = "absent", .flags = PROF_COUNTER_ALL_ONES_UNSUPPORTED, .bits = 8},
        {0}};
    script = (struct script){.counters = counters, .read = read_a_bit_of_everything};
    script_register(&script);
    warnings_capture();
    struct listener *recording = counting_start("counters=test; counter-interval=1ms");
    await_values(recording, "test.narrow", 10);
    counting_stop(recording);

    const struct series *narrow = series_of(recording, "test.narrow", NULL);
    ASSERT_TEXT(narrow->info->unit, "beats");
    ASSERT_TEXT(narrow->info->description, "Eight bits");
    cr_assert(narrow->info->cumulative);
    ASSERT_EQ(narrow->last, 100 * (narrow->count - 1));
    const struct series *cold = series_of(recording, "test.cold", NULL);
    cr_assert_not(cold->info->cumulative);
    ASSERT_NEAR(cold->last, -2.5);

    ASSERT_EQ(count_values(recording, "test.absent"), 0);
    ASSERT_EQ(status_of(recording)->state, PROF_SOURCE_DEGRADED);
    ASSERT_CONTAINS(warnings_text(), "test.absent: it gave no reading");
}

static void skip_the_first(prof_counter_set *set, unsigned call)
{
    if (call)
        set_all_readings(set, call);
}

Test(values, a_gap_is_noted_without_a_warning)
{
    script.read = skip_the_first;
    script_register(&script);
    warnings_capture();
    struct listener *recording = record_briefly("counters=test.calls");
    ASSERT_EQ(count_values(recording, "test.calls"), script.reads - 1);
    ASSERT_TEXT(status_of(recording)->reason, "test.calls: some readings are missing");
    ASSERT_EQ(warnings_count(), 0);
}
