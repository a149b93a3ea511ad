/* prof diff, and its gate. */
#include "support/command.h"

#include <string.h>

#define MS UINT64_C(1000000)
#define US UINT64_C(1000)
#define NAMES ROWS("regions", ".name")

struct timed {
    const char *name;
    uint64_t ns;
};

#define TIMES(...) ((const struct timed[]){__VA_ARGS__, {NULL, 0}})

/* A run of regions that follow each other. The caller closes it. */
static prof_writer *open_run(const char *run, const struct timed *regions)
{
    prof_writer *writer = open_part_of(run, -1, PROF_LAYOUT_AUTO);
    for (uint64_t ns = 0; regions->name; ns += regions->ns, regions++)
        put_region(writer, regions->name, 0, ns, ns + regions->ns);
    return writer;
}

static void make_runs(const struct timed *before, const struct timed *after)
{
    close_part(open_run("before", before));
    close_part(open_run("after", after));
}

static void put_kernel(prof_writer *writer, const char *name, uint64_t ns)
{
    PUT(writer, prof_dispatch, PROF_KIND_DISPATCH, 1, .name = name, .end_ns = ns);
}

#define GATE(...) PROF("diff", the_store(), "--format", "json", "--fail-above", __VA_ARGS__)

static void assert_verdict(struct outcome outcome, const char *verdict, const char *reason)
{
    assert_exit_status(outcome, strcmp(verdict, "passed") != 0);
    ASSERT_TEXT(jq(outcome.out, ".gate.verdict"), verdict);
    ASSERT_CONTAINS(outcome.err, reason);
}

static void make_changed_solver(void)
{
    prof_writer *writer = open_part_of("before", -1, PROF_LAYOUT_AUTO);
    put_solver(writer);
    put_kernel(writer, "stencil", 4000);
    close_part(writer);

    writer = open_part_of("after", -1, PROF_LAYOUT_AUTO);
    put_region_with(writer,
                    (prof_region){.name = "halo", .category = "mpi", .depth = 2, .end_ns = 3000});
    put_region(writer, "solve", 1, 0, 4500);
    put_region(writer, "=check", 1, 5000, 5200);
    put_region(writer, "main", 0, 0, 10000);
    put_kernel(writer, "stencil", 2000);
    put_kernel(writer, "stencil", 3000);
    close_part(writer);
}

Test(diff, compares_calls_total_and_self)
{
    make_changed_solver();
    const char *json = JSON_OF("diff");
    ASSERT_TEXT(
        jq(json, ROWS("regions", ".name, .state, .calls_change, .total_change_ns, "
                                 ".total_ratio, .self_change_ns")),
        "solve common -2 -4500 0.5 -6000, halo common -1 1500 2 1500, "
        "write removed -1 -1000 0 -1000, =check added 1 200 null 200, main common 0 0 1 2300");
    ASSERT_TEXT(jq(json, ".kernels"),
                "[{\"name\":\"stencil\",\"old_total_ns\":4000,\"new_total_ns\":5000,"
                "\"total_change_ns\":1000,\"total_ratio\":1.25,\"old_calls\":1,\"new_calls\":2,"
                "\"calls_change\":1,\"state\":\"common\",\"regressed\":false}]");
    ASSERT_TEXT(jq(json, "[.old.run, .old.region_ns, .new.run, .new.region_ns, .gate]"),
                "[\"run-before\",13000,\"run-after\",10000,null]");
    ASSERT_TEXT(jq(JSON_OF("diff", "--sort", "self", "--top", "2"), NAMES), "solve, main");
    ASSERT_TEXT(jq(JSON_OF("diff", "--category", "mpi"), NAMES), "halo");
    ASSERT_TEXT(jq(JSON_OF("diff", "--thread", "worker"), ROWS("regions", ".name, .state")),
                "solve removed");
}

Test(diff, as_text_and_csv)
{
    make_changed_solver();
    const char *text = output_on_terminal(STRINGS("diff", the_store()), 60, 24);
    ASSERT_CONTAINS(text, "\nThe time in regions went from 13.0 us to 10.0 us (-23.1%).\n\n"
                          "region      old      new    change  change%  note\n"
                          "solve   9.00 us  4.50 us  -4.50 us   -50.0%\n"
                          "halo    1.50 us  3.00 us  +1.50 us  +100.0%\n"
                          "write   1.00 us     0 ns  -1.00 us  -100.0%  removed\n"
                          "=check     0 ns   200 ns   +200 ns           added\n");
    const char *csv = TEXT_OF("diff", "--format", "csv");
    ASSERT_CONTAINS(csv_row(csv, "regions"),
                    "name=solve old_total_ns=9000 new_total_ns=4500 total_change_ns=-4500");
    ASSERT_CONTAINS(csv, "\nregions,'=check,");
}

Test(diff, picks_stores_and_runs)
{
    close_part(open_run("first", TIMES({"solve", 1})));
    struct outcome alone = PROF("diff", the_store());
    assert_exit_status(alone, 1);
    ASSERT_CONTAINS(alone.err, "no earlier run");
    const char *copy = scratch_path("copy.prof");
    output_of(RUN("cp", "-r", the_store(), copy));
    close_part(open_run("second", TIMES({"solve", 2})));
    close_part(open_run("third", TIMES({"solve", 3})));

    static const char totals[] = ROWS("regions", ".old_total_ns, .new_total_ns");
    ASSERT_TEXT(jq(JSON_OF("diff"), totals), "2 3");
    ASSERT_TEXT(jq(JSON_OF("diff", "--new-run", "second"), totals), "1 2");
    ASSERT_TEXT(jq(JSON_OF("diff", "--old-run", "3", "--new-run", "1"), totals), "3 1");
    ASSERT_TEXT(jq(output_of(PROF("diff", "-f", "json", copy, the_store())), totals), "1 3");
    ASSERT_CONTAINS(TEXT_OF("diff", the_store()), "one and the same");
    assert_exit_status(PROF("diff", the_store(), scratch_path("none")), 1);
}

Test(diff, the_gate_fails_only_above_its_limit)
{
    make_runs(TIMES({"solve", 100 * MS}, {"write", 900 * MS}),
              TIMES({"solve", 107 * MS}, {"write", 700 * MS}));
    assert_verdict(GATE("7%"), "passed", "");
    assert_verdict(GATE(" 7.0 % "), "passed", "");
    assert_verdict(GATE("6.99"), "regressed", "'solve' went from 100 ms to 107 ms (+7.0%)");
    assert_verdict(GATE("5%", "--top", "1"), "regressed", "1 regression of more than 5%");
    ASSERT_TEXT(jq(GATE("5%").out, ROWS("regions", ".name, .regressed")),
                "write false, solve true");
    ASSERT_CONTAINS(TEXT_OF("diff", "--fail-above", "10%"),
                    "with at least 1% of the time grew by more than 10%");
}

Test(diff, tiny_regions_stay_under_the_floor)
{
    make_runs(TIMES({"solve", 1000 * MS}, {"tiny", 100 * US}),
              TIMES({"solve", 1000 * MS}, {"tiny", 900 * US}));
    assert_verdict(GATE("5%"), "passed", "");
    ASSERT_TEXT(jq(GATE("5%").out, ".gate.region_floor_ns"), "10001000");
    assert_verdict(GATE("5%", "--floor", "1 ms"), "passed", "");
    assert_verdict(GATE("5%", "--floor", "0.5ms"), "regressed", "'tiny'");
    assert_verdict(GATE("5%", "--floor", "0.05%"), "regressed", "'tiny'");
    assert_verdict(GATE("5%", "--floor", "0"), "regressed", "'tiny'");
}

Test(diff, a_new_name_counts_towards_the_whole)
{
    make_runs(TIMES({"solve", 100 * MS}, {"write", 100 * MS}),
              TIMES({"solve", 100 * MS}, {"store", 120 * MS}));
    assert_verdict(GATE("10%"), "passed", "");
    assert_verdict(GATE("5%"), "regressed", "the time in regions went from 200 ms to 220 ms");
}

Test(diff, kernels_are_gated_and_may_not_vanish)
{
    for (uint64_t run = 1; run <= 3; run++) {
        prof_writer *writer = open_run(scratch_text("job%d", (int)run), TIMES({"solve", 100 * MS}));
        if (run < 3)
            put_kernel(writer, "stencil", run * MS);
        close_part(writer);
    }
    assert_verdict(GATE("5%", "--new-run", "2"), "regressed", "the kernel 'stencil'");
    assert_verdict(GATE("5%"), "inconclusive", "only the old run has kernels");
}

Test(diff, the_gate_does_not_pass_on_lost_events)
{
    close_part(open_run("before", TIMES({"solve", 100 * MS})));
    prof_writer *writer = open_run("after", TIMES({"solve", 50 * MS}));
    ASSERT_OK(prof_writer_flush(writer));
    assert_verdict(GATE("5%"), "inconclusive", "the new run is incomplete");
    put_loss(writer, 1, PROF_LOSS_FULL, 3);
    close_part(writer);
    assert_verdict(GATE("5%"), "inconclusive", "the new run has lost events");
    assert_verdict(GATE("5%", "--allow-incomplete"), "passed", "new run: 3 events dropped");
    ASSERT_CONTAINS(TEXT_OF("diff"), "Note: new run: 3 events dropped");
}

Test(diff, the_gate_does_not_pass_on_missing_ranks)
{
    close_part(open_run("before", TIMES({"solve", 100 * MS})));
    prof_writer *writer = open_part_of("after", 0, PROF_LAYOUT_AUTO);
    put_region(writer, "solve", 0, 0, MS);
    close_part(writer);
    assert_verdict(GATE("5%"), "inconclusive", "lacks some of its ranks");
}

Test(diff, the_gate_does_not_pass_on_nothing)
{
    make_runs(TIMES({"solve", MS}), TIMES({"other", MS}));
    assert_verdict(GATE("5%", "--allow-incomplete"), "inconclusive",
                   "no region or kernel in common");
    assert_verdict(GATE("5%", "--category", "typo"), "inconclusive", "no regions or kernels");
    close_part(open_part_of("empty", -1, PROF_LAYOUT_AUTO));
    assert_verdict(GATE("5%", "--allow-incomplete"), "inconclusive", "the new run has no regions");
}

Test(diff, a_failed_gate_survives_a_file_and_a_closed_pipe)
{
    make_runs(TIMES({"solve", MS}), TIMES({"solve", 2 * MS}));
    const char *path = scratch_path("diff.json");
    assert_exit_status(PROF("diff", "--fail-above", "5%", "-o", path, the_store()), 1);
    ASSERT_TEXT(jq(output_of(RUN("cat", path)), ".gate.verdict"), "regressed");
    assert_exit_status(run_in_shell("\"$0\" diff --fail-above 5% \"$1\" | true"), 1);
}

Test(diff, doubtful_limits_are_refused)
{
    for (const char *const *limit = STRINGS("0.05", "-5%", "5,5%", "nan", "1e3", "5%%", "%", "5ms");
         *limit; limit++) {
        struct outcome outcome = GATE(*limit);
        assert_exit_status(outcome, 2);
        ASSERT_CONTAINS(outcome.err, scratch_text("--fail-above cannot be '%s'", *limit));
    }
    ASSERT_CONTAINS(GATE("5%", "--floor", "10").err, "a time such as 10ms, or a share");
    ASSERT_CONTAINS(PROF("diff", "--floor", "1ms", "x").err, "needs --fail-above");
}
