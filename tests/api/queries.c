/* Queries by kind, thread and window, against a plain scan of what was put. */
#include "helpers/all.h"
#include "support/generator.h"

enum {
    THREADS = 4,
    RECORDS = 4000,
    STEP_NS = 10,
    QUERIES = 150
};

struct span {
    uint64_t start_ns;
    uint64_t end_ns;
};

static struct span span_of(const prof_record *record)
{
    const prof_field *instant = find_field(record->kind, "time_ns");
    return (struct span){
        field_get(record, instant ? instant : find_field(record->kind, "start_ns")),
        field_get(record, instant ? instant : find_field(record->kind, "end_ns"))};
}

/* Mostly short and in order, but some are long and some far out of place. */
static void place_in_time(struct rng *rng, prof_record *record, uint64_t now_ns)
{
    uint64_t end_ns = rng_one_in(rng, 300) ? rng_below(rng, RECORDS * STEP_NS) + 1 : now_ns;
    uint64_t longest = rng_one_in(rng, 300) || end_ns < 30 ? end_ns : 30;
    const prof_field *instant = find_field(record->kind, "time_ns");
    if (instant) {
        field_set(record, instant, end_ns);
        return;
    }
    field_set(record, find_field(record->kind, "start_ns"), end_ns - rng_below(rng, longest));
    field_set(record, find_field(record->kind, "end_ns"), end_ns);
}

static struct trace *fill_store(const char *store, uint32_t layout)
{
    struct generator generator = {.rng = {11}};
    struct rng *rng = &generator.rng;
    struct trace *put = trace_new();
    prof_writer *writer = open_writer(WRITER_OPTS(.store = store, .store_layout = layout), THREADS);
    for (uint64_t i = 1; i <= RECORDS; i++) {
        uint32_t kind = 1 + (uint32_t)rng_below(rng, PROF_KIND_ALLOCATION);
        prof_record *record =
            generate_record(&generator, rng_one_in(rng, 40) ? PROF_KIND_LOSS : kind);
        record->thread = (uint32_t)rng_below(rng, THREADS + 1);
        if (record->kind == PROF_KIND_LOSS)
            ((prof_loss *)record)->lost_kind = rng_one_in(rng, 2) ? kind : 0;
        place_in_time(rng, record, i * STEP_NS);
        ASSERT_OK(prof_writer_put(writer, record));
        trace_add(put, record);
        if (rng_one_in(rng, 150))
            ASSERT_OK(prof_writer_flush(writer));
    }
    ASSERT_OK(prof_writer_close(writer));
    return put;
}

/* A query for some kinds of events does not hear of the loss of others. */
static bool has_selected_kind(const prof_record *record, uint64_t kinds)
{
    uint32_t lost = record->kind == PROF_KIND_LOSS ? ((const prof_loss *)record)->lost_kind : 0;
    if (lost && kinds & PROF_KINDS_EVENTS && !(kinds & PROF_KIND_BIT(lost)))
        return false;
    return !kinds || kinds & PROF_KIND_BIT(record->kind);
}

static bool is_selected(const prof_record *record, const prof_query *query)
{
    struct span span = span_of(record);
    return has_selected_kind(record, query->kinds) &&
           (!query->thread || query->thread == record->thread) && span.end_ns >= query->from_ns &&
           (!query->to_ns || span.start_ns <= query->to_ns);
}

static prof_query random_query(struct rng *rng)
{
    prof_query query = {.size = sizeof query};
    if (!rng_one_in(rng, 3))
        query.kinds = rng_next(rng);
    if (rng_one_in(rng, 2))
        query.thread = 1 + (uint32_t)rng_below(rng, THREADS + 1);
    if (!rng_one_in(rng, 10))
        query.from_ns = rng_below(rng, RECORDS * STEP_NS + 100);
    if (!rng_one_in(rng, 10))
        query.to_ns = query.from_ns + rng_below(rng, rng_one_in(rng, 2) ? 20 : 2000);
    return query;
}

TEST_EACH_LAYOUT(queries, agree_with_a_scan)
{
    const char *store = scratch_path("store");
    struct trace *put = fill_store(store, layout);
    struct rng rng = {12};
    size_t matches = 0;
    for (int round = 0; round < QUERIES; round++) {
        prof_query query = random_query(&rng);
        struct trace *expected = trace_new();
        for (size_t i = 0; i < RECORDS; i++)
            if (is_selected(trace_at(put, i), &query))
                trace_add(expected, trace_at(put, i));
        struct trace *read = trace_of_store(store, &query);
        assert_same_records(read, expected, PROF_KINDS_EVENTS);
        assert_same_records(read, expected, PROF_KIND_BIT(PROF_KIND_LOSS));
        bool wants_threads = !query.kinds || query.kinds & PROF_KIND_BIT(PROF_KIND_THREAD);
        ASSERT_EQ(trace_count(read, PROF_KIND_THREAD), wants_threads ? THREADS : 0);
        matches += trace_length(expected);
    }
    ASSERT_LE(RECORDS, matches);
}

static const char *names_in(const char *store, uint64_t from_ns, uint64_t to_ns)
{
    return trace_names(trace_of_store(store, QUERY(.from_ns = from_ns, .to_ns = to_ns)));
}

Test(queries, a_window_includes_both_of_its_ends)
{
    const char *store = scratch_path("store");
    prof_writer *writer = open_writer(WRITER_OPTS(.store = store), 1);
    put_region_on(writer, 1, "early", 100, 200);
    ASSERT_OK(prof_writer_flush(writer));
    put_region_on(writer, 1, "instant", 300, 300);
    ASSERT_OK(prof_writer_flush(writer));
    put_region_on(writer, 1, "whole", 0, UINT64_MAX);
    ASSERT_OK(prof_writer_close(writer));

    ASSERT_TEXT(names_in(store, 0, 99), "whole");
    ASSERT_TEXT(names_in(store, 0, 100), "early whole");
    ASSERT_TEXT(names_in(store, 150, 160), "early whole");
    ASSERT_TEXT(names_in(store, 200, 299), "early whole");
    ASSERT_TEXT(names_in(store, 201, 299), "whole");
    ASSERT_TEXT(names_in(store, 300, 300), "instant whole");
    ASSERT_TEXT(names_in(store, 201, 0), "instant whole");
    ASSERT_TEXT(names_in(store, UINT64_MAX, UINT64_MAX), "whole");
}

Test(queries, a_window_of_a_recorded_store_has_exactly_its_regions)
{
    struct recording recording = recording_start();
    PROF_BEGIN("whole");
    for (int i = 0; i < 10; i++) {
        record_work(1000);
        ASSERT_OK(prof_session_flush(recording.session));
    }
    PROF_END();
    struct trace *all = trace_of_kinds(recording_finish(recording), PROF_KINDS_EVENTS);
    prof_query query = {.size = sizeof query,
                        .from_ns = span_of(trace_at(all, 2500)).end_ns,
                        .to_ns = span_of(trace_at(all, 5000)).start_ns};
    struct trace *expected = trace_new();
    for (size_t i = 0; i < trace_length(all); i++)
        if (is_selected(trace_at(all, i), &query))
            trace_add(expected, trace_at(all, i));
    ASSERT_LE(2502, trace_length(expected));
    assert_same_records(trace_of_store(recording.store, &query), expected, PROF_KINDS_EVENTS);
}
