/* Runs of plain regions that are long enough for a second thread to sum them. */
#include "support/command.h"

enum {
    STEPS = 60000,
    STEP_NS = 100,
    /* Rare enough for the second thread to start in between. */
    STEPS_PER_MARK = 25000
};

static void write_steps(void)
{
    prof_writer *writer = open_part();
    for (uint64_t step = 0; step < STEPS; step++) {
        const uint64_t start_ns = 1000 + step * STEP_NS;
        put_region(writer, "halo", 3, start_ns + 10, start_ns + 11 + step % 2);
        put_region(writer, "smooth", 2, start_ns + 5, start_ns + 35);
        put_region(writer, step < STEPS / 2 ? "early" : "late", 2, start_ns + 40, start_ns + 60);
        put_region(writer, "step", 1, start_ns, start_ns + 90);
        if (step % STEPS_PER_MARK == STEPS_PER_MARK - 1)
            PUT(writer, prof_mark_record, PROF_KIND_MARK, 1, .name = "checkpoint",
                .time_ns = start_ns + 95);
    }
    put_region(writer, "main", 0, 1000, 1000 + (uint64_t)STEPS * STEP_NS);
    close_part(writer);
}

Test(long_runs, are_summed_exactly)
{
    write_steps();
    ASSERT_TEXT(jq(JSON_OF("report", "--tree", "--sort", "name"), TREE),
                "0 main 1 6000000 600000, 1 step 60000 5400000 2400000, "
                "2 early 30000 600000 600000, 2 late 30000 600000 600000, "
                "2 smooth 60000 1800000 1710000, 3 halo 60000 90000 90000");
}

Test(long_runs, are_cut_to_a_window)
{
    write_steps();
    ASSERT_TEXT(
        jq(JSON_OF("report", "--tree", "--sort", "name", "--from", "3ms", "--until", "5000050ns"),
           TREE),
        "0 main 1 2000050 200000, 1 step 20001 1800050 800010, 2 late 20001 400010 400010, "
        "2 smooth 20001 600030 570029, 3 halo 20001 30001 30001");
}
