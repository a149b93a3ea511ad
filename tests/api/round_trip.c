/* Whatever is put into a writer comes out of the reader unchanged. */
#include "helpers/all.h"
#include "support/generator.h"

static uint32_t random_kind(struct rng *rng)
{
    for (;;) {
        uint32_t kind = (uint32_t)rng_below(rng, TALLY_KINDS);
        bool description = PROF_KIND_BIT(kind) & PROF_KINDS_DESCRIPTIONS;
        if (prof_kind_schema(kind) && (!description || rng_one_in(rng, 4)))
            return kind;
    }
}

static void put_and_keep(prof_writer *writer, struct trace *kept, const prof_record *record)
{
    ASSERT_OK(prof_writer_put(writer, record));
    trace_add(kept, record);
}

static void assert_store_holds(const char *store, struct trace *put)
{
    struct trace *read = trace_of_store(store, NULL);
    ASSERT_EQ(trace_length(read), trace_length(put));
    assert_same_records(read, put, PROF_KINDS_EVENTS);
    for (uint32_t kind = PROF_KIND_SUMMARY; kind < TALLY_KINDS; kind++)
        assert_same_records(read, put, PROF_KIND_BIT(kind));
}

TEST_EACH_LAYOUT(round_trip, every_field_of_every_kind)
{
    for (uint64_t seed = 1; seed <= 6; seed++) {
        const char *store = scratch_path("seed-%u", (unsigned)seed);
        struct generator generator = {.rng = {seed}};
        struct trace *put = trace_new();
        prof_writer *writer = NULL;
        ASSERT_OK(prof_writer_open(WRITER_OPTS(.store = store, .store_layout = layout), &writer));
        for (int i = 0; i < 2500; i++) {
            put_and_keep(writer, put, generate_record(&generator, random_kind(&generator.rng)));
            if (rng_one_in(&generator.rng, 500))
                ASSERT_OK(prof_writer_flush(writer));
        }
        ASSERT_OK(prof_writer_close(writer));
        for (uint32_t kind = 0; kind < TALLY_KINDS; kind++)
            ASSERT_EQ(trace_count(put, kind) > 0, prof_kind_schema(kind) != NULL);
        assert_store_holds(store, put);
        ASSERT_EQ(only_part(store).layout, layout);
    }
}

/* Plain, nested regions are the common case, which a codec treats apart. Each member leaves
 * that pattern now and then. */
static void next_nearly_plain_region(struct rng *rng, prof_region *region)
{
    static const char *names[200];
    static const prof_arg arg = {"step", PROF_ARG_INT, {.i = -3}};
    uint64_t choice = rng_below(rng, rng_one_in(rng, 2) ? 4 : COUNT_OF(names));
    if (!names[choice])
        names[choice] = scratch_text("name %u", (unsigned)choice);
    uint64_t gap = rng_next(rng) >> (30 + rng_below(rng, 34));
    uint64_t duration = rng_next(rng) >> (30 + rng_below(rng, 34));

    region->name = names[choice];
    region->end_ns += gap + (rng_one_in(rng, 4) ? 0 : duration);
    region->start_ns = region->end_ns - duration;
    region->depth = rng_one_in(rng, 50) ? (uint32_t)rng_extreme(rng) : (uint32_t)rng_below(rng, 4);
    if (rng_one_in(rng, 50))
        region->header.thread = 1 + (uint32_t)rng_below(rng, 3);
    if (rng_one_in(rng, 50))
        region->correlation = rng_one_in(rng, 2) ? 0 : rng_extreme(rng);
    region->header.flags = rng_one_in(rng, 50) ? PROF_RECORD_OPEN : 0;
    region->category = rng_one_in(rng, 50) ? "io" : NULL;
    region->line = rng_one_in(rng, 50);
    region->site = (uint32_t)rng_next(rng);
    region->args = &arg;
    region->arg_count = rng_one_in(rng, 50);
}

TEST_EACH_LAYOUT(round_trip, long_streams_of_nearly_plain_regions)
{
    const char *store = scratch_path("store");
    prof_writer *writer = open_writer(WRITER_OPTS(.store = store, .store_layout = layout), 3);
    struct rng rng = {7};
    struct trace *put = trace_new();
    prof_region region = make_region(1, "", 0, UINT64_C(1) << 50);
    for (int i = 0; i < 100000; i++) {
        next_nearly_plain_region(&rng, &region);
        put_and_keep(writer, put, &region.header);
    }
    ASSERT_OK(prof_writer_close(writer));
    assert_same_records(trace_of_store(store, NULL), put, PROF_KINDS_EVENTS);
}

TEST_EACH_LAYOUT(round_trip, every_pair_of_extreme_times_after_every_other)
{
    const uint64_t times[] = {
        0, 1, UINT32_MAX, INT64_MAX, (uint64_t)INT64_MAX + 1, UINT64_MAX - 1, UINT64_MAX};
    const size_t count = COUNT_OF(times);
    const char *store = scratch_path("store");
    prof_writer *writer = open_writer(WRITER_OPTS(.store = store, .store_layout = layout), 1);
    struct trace *put = trace_new();
    for (size_t i = 0; i < count * count * count * count; i++) {
        const size_t spans[] = {i % (count * count), i / (count * count)};
        for (size_t j = 0; j < COUNT_OF(spans); j++) {
            prof_region region =
                make_region(1, "r", times[spans[j] % count], times[spans[j] / count]);
            if (region.start_ns <= region.end_ns)
                put_and_keep(writer, put, &region.header);
        }
    }
    ASSERT_OK(prof_writer_close(writer));
    assert_same_records(trace_of_store(store, NULL), put, PROF_KINDS_EVENTS);
}
