/* Random call trees, against totals that are worked out call by call. */
#include "support/command.h"
#include "support/random.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    NAMES = 4,
    MAX_DEPTH = 7,
    CALLS = 6000,
    THREADS = 2
};

struct call {
    char path[MAX_DEPTH + 1]; /* a letter for each name, from the outermost */
    uint32_t thread;
    uint64_t start_ns;
    uint64_t end_ns;
    struct call *parent;
    uint64_t ns; /* within the window */
    uint64_t self_ns;
    bool in_window;
};

struct model {
    struct call calls[CALLS];
    size_t count;
};

struct lane {
    struct call *innermost;
    uint64_t now_ns;
};

static char name_of(const struct call *call)
{
    return call->path[strlen(call->path) - 1];
}

static void begin_call(struct model *model, struct lane *lane, uint32_t thread, struct rng *rng)
{
    struct call *call = &model->calls[model->count++];
    *call = (struct call){.thread = thread, .start_ns = lane->now_ns, .parent = lane->innermost};
    if (call->parent)
        memcpy(call->path, call->parent->path, sizeof call->path);
    call->path[strlen(call->path)] = (char)('a' + rng_below(rng, NAMES));
    lane->innermost = call;
}

static void end_call(prof_writer *writer, struct lane *lane)
{
    struct call *call = lane->innermost;
    call->end_ns = lane->now_ns;
    const char name[] = {name_of(call), '\0'};
    PUT(writer, prof_region, PROF_KIND_REGION, call->thread, .name = name,
        .depth = (uint32_t)strlen(call->path) - 1, .start_ns = call->start_ns,
        .end_ns = call->end_ns);
    lane->innermost = call->parent;
}

/* Outer regions end rarely, so that parents come many batches after their first children. */
static void write_model(struct model *model, struct rng *rng, const char *run)
{
    prof_writer *writer = open_part_of(run, -1, PROF_LAYOUT_AUTO);
    struct lane lanes[THREADS] = {{0}};
    for (uint32_t i = 0; i < THREADS; i++)
        begin_call(model, &lanes[i], i + 1, rng);
    while (model->count < CALLS) {
        uint32_t i = (uint32_t)rng_below(rng, THREADS);
        size_t depth = lanes[i].innermost ? strlen(lanes[i].innermost->path) : 0;
        lanes[i].now_ns += rng_below(rng, UINT64_C(1) << rng_below(rng, 14));
        if (depth == MAX_DEPTH || (depth && rng_below(rng, 10) < (depth < 3 ? 3 : 7)))
            end_call(writer, &lanes[i]);
        else
            begin_call(model, &lanes[i], i + 1, rng);
        if (rng_one_in(rng, 1500))
            ASSERT_OK(prof_writer_flush(writer));
    }
    for (uint32_t i = 0; i < THREADS; i++) {
        while (lanes[i].innermost)
            end_call(writer, &lanes[i]);
    }
    close_part(writer);
}

/* A parent comes before its children. */
static void apply_window(struct model *model, uint64_t from_ns, uint64_t to_ns)
{
    for (struct call *call = model->calls; call < model->calls + model->count; call++) {
        uint64_t start = call->start_ns > from_ns ? call->start_ns : from_ns;
        uint64_t end = call->end_ns < to_ns ? call->end_ns : to_ns;
        call->in_window = start < end || (call->start_ns >= from_ns && call->start_ns < to_ns);
        call->ns = call->self_ns = start < end ? end - start : 0;
        if (call->parent)
            call->parent->self_ns -= call->ns;
    }
}

static int compare_numbers(const void *left, const void *right)
{
    return (*(const uint64_t *)left > *(const uint64_t *)right) -
           (*(const uint64_t *)left < *(const uint64_t *)right);
}

static uint64_t next_number(char **text)
{
    return strtoull(*text, text, 10);
}

/* `numbers` are calls, total, self, min, max, p50, p90 and p99. Gives the calls. */
static size_t check_row(const struct model *model, const char *path, bool flat, char **numbers)
{
    static uint64_t durations[CALLS];
    size_t count = 0;
    uint64_t total_ns = 0;
    uint64_t self_ns = 0;
    for (const struct call *call = model->calls; call < model->calls + model->count; call++) {
        if (!call->in_window || (flat ? name_of(call) != *path : strcmp(call->path, path) != 0))
            continue;
        durations[count++] = call->ns;
        self_ns += call->self_ns;
        if (!flat || !call->parent || !strchr(call->parent->path, *path))
            total_ns += call->ns;
    }
    ASSERT_EQ(next_number(numbers), count);
    ASSERT_LE(1, count);
    ASSERT_EQ(next_number(numbers), total_ns);
    ASSERT_EQ(next_number(numbers), self_ns);

    qsort(durations, count, sizeof *durations, compare_numbers);
    ASSERT_EQ(next_number(numbers), durations[0]);
    ASSERT_EQ(next_number(numbers), durations[count - 1]);
    static const size_t percents[] = {50, 90, 99};
    for (size_t i = 0; i < COUNT_OF(percents); i++) {
        uint64_t exact = durations[(count * percents[i] + 99) / 100 - 1];
        uint64_t reported = next_number(numbers);
        ASSERT_LE(exact - exact / 64, reported);
        ASSERT_LE(reported, exact + exact / 64);
    }
    return count;
}

static void check_section(const struct model *model, const char *json, const char *section)
{
    char *rows = strdup(jq(json, scratch_text(".%s[] | [.depth // 0, .name, .calls, .total_ns, "
                                              ".self_ns, .min_ns, .max_ns, .p50_ns, .p90_ns, "
                                              ".p99_ns] | @tsv",
                                              section)));
    REQUIRE(rows);
    char path[MAX_DEPTH + 1] = "";
    size_t calls = 0;
    for (char *at = rows; *at;) {
        uint64_t depth = next_number(&at);
        REQUIRE(depth < MAX_DEPTH);
        path[depth] = at[1];
        path[depth + 1] = '\0';
        at += 2;
        calls += check_row(model, path, strcmp(section, "regions") == 0, &at);
    }
    free(rows);

    size_t expected = 0;
    for (size_t i = 0; i < model->count; i++)
        expected += model->calls[i].in_window;
    ASSERT_EQ(calls, expected);
}

static void check_window(struct model *model, uint64_t from_ns, uint64_t to_ns)
{
    apply_window(model, from_ns, to_ns);
    const char *json = JSON_OF("report", "--tree", "--from", scratch_text("%" PRIu64 "ns", from_ns),
                               "--to", scratch_text("%" PRIu64 "ns", to_ns));
    check_section(model, json, "regions");
    check_section(model, json, "tree");
}

Test(model, random_trees_give_the_exact_totals)
{
    static struct model model;
    for (uint64_t seed = 1; seed <= 6; seed++) {
        struct rng rng = {seed};
        model.count = 0;
        write_model(&model, &rng, scratch_text("seed-%" PRIu64, seed));
        check_window(&model, 0, UINT32_MAX);
        uint64_t from_ns = rng_below(&rng, 1000000);
        check_window(&model, from_ns, from_ns + 1 + rng_below(&rng, 2000000));
    }
}

Test(model, regions_in_any_order_and_depth_are_all_counted)
{
    struct rng rng = {7};
    prof_writer *writer = open_part();
    uint64_t sum_ns = 0;
    for (unsigned i = 0; i < 50000; i++) {
        uint64_t start_ns = rng_below(&rng, 1000);
        uint64_t ns = rng_below(&rng, 1000);
        uint32_t depth =
            (uint32_t)(rng_one_in(&rng, 50) ? rng_below(&rng, 1000000) : rng_below(&rng, 40));
        put_region(writer, rng_one_in(&rng, 2) ? "a" : "b", depth, start_ns, start_ns + ns);
        sum_ns += ns;
        if (rng_one_in(&rng, 30))
            put_loss(writer, 1, PROF_LOSS_FULL, 1);
    }
    close_part(writer);

    const char *json = JSON_OF("report", "--tree");
    ASSERT_TEXT(jq(json, "[([.regions[].calls] | add), ([.tree[].calls] | add)]"), "[50000,50000]");
    ASSERT_TEXT(jq(json, "[.tree[].total_ns] | add"), scratch_text("%" PRIu64, sum_ns));
    ASSERT_TEXT(jq(json, "all(.tree[]; .self_ns <= .total_ns)"), "true");
}
