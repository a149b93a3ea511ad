/* Sampled counters in the report: their agents, their rates, and their growth in regions. */
#include "support/command.h"

#include <math.h>
#include <string.h>

#define GROWTH ROWS("counters", ".name, .samples, .cumulative, .increase, .rate")

enum {
    MS = 1000000
};

static void describe(prof_writer *writer, uint32_t id, uint32_t agent, const char *name,
                     const char *unit, bool cumulative)
{
    const prof_counter_info info = {
        .header = {.size = sizeof info, .kind = PROF_KIND_COUNTER, .agent = agent},
        .id = id,
        .cumulative = cumulative,
        .name = name,
        .unit = unit,
    };
    ASSERT_OK(prof_writer_put(writer, &info.header));
}

static void put_reading(prof_writer *writer, uint32_t counter, uint64_t ms, double value)
{
    PUT(writer, prof_counter_value, PROF_KIND_COUNTER_VALUE, 1, .counter = counter,
        .time_ns = ms * MS, .value = value);
}

static prof_writer *open_part_with_gpus(void)
{
    prof_writer *writer = open_part();
    PUT(writer, prof_agent_info, PROF_KIND_AGENT, 0, .id = 1, .type = PROF_AGENT_GPU,
        .name = "MI210", .pci_address = "0000:c1:00.0");
    PUT(writer, prof_agent_info, PROF_KIND_AGENT, 0, .id = 2, .type = PROF_AGENT_GPU, .index = 1,
        .name = "MI210");
    return writer;
}

Test(counters, have_a_row_for_each_agent)
{
    prof_writer *writer = open_part_with_gpus();
    describe(writer, 1, 1, "energy", "J", true);
    describe(writer, 2, 2, "energy", "J", true);
    for (uint64_t second = 0; second <= 2; second++) {
        put_reading(writer, 1, 1000 * second, 100 * (double)second);
        put_reading(writer, 2, 1000 * second, 300 * (double)second);
    }
    close_part(writer);

    const char *json = JSON_OF("report");
    ASSERT_TEXT(jq(json, ROWS("counters", ".name, .agent, .samples, .increase, .rate, .unit")),
                "energy null 6 800 200 J");
    ASSERT_TEXT(jq(json, ROWS("agent_counters", ".agent, .agent_name, .increase, .rate")),
                "0000:c1:00.0 MI210 200 100, gpu1 MI210 600 300");
    ASSERT_CONTAINS(
        TEXT_OF("report"),
        "\nenergy   gpu1                3    0   300  600   600       600         300  J\n");
    ASSERT_TEXT(csv_row(TEXT_OF("report", "--format", "csv"), "agent_counters"),
                "name=energy min=0 mean=100 max=200 unit=J samples=3 agent=0000:c1:00.0 last=200 "
                "cumulative=true increase=200 rate=100 agent_name=MI210");
}

Test(counters, of_one_agent_are_shown_once_and_levels_have_no_rate)
{
    prof_writer *writer = open_part_with_gpus();
    describe(writer, 1, 1, "power", "W", false);
    put_reading(writer, 1, 0, 100);
    put_reading(writer, 1, 10, 200);
    close_part(writer);
    const char *json = JSON_OF("report");
    ASSERT_TEXT(jq(json, GROWTH), "power 2 false null null");
    ASSERT_TEXT(jq(json, ".counters == .agent_counters"), "true");
    ASSERT_EQ(count_of_text(TEXT_OF("report"), "\npower    0000:c1:00.0"), 1);
}

Test(counters, grow_neither_across_a_restart_nor_across_a_reset)
{
    prof_writer *writer = open_part();
    describe(writer, 1, 0, "read", "bytes", true);
    describe(writer, 2, 0, "read", "bytes", true);
    put_reading(writer, 1, 0, 0);
    put_reading(writer, 1, 250, NAN);
    put_reading(writer, 1, 500, 10);
    put_reading(writer, 2, 9000, 50);
    put_reading(writer, 2, 9250, 70);
    put_reading(writer, 2, 9500, 5);
    put_reading(writer, 2, 9750, 35);
    close_part(writer);
    ASSERT_TEXT(jq(JSON_OF("report"), GROWTH), "read 7 true 60 60");
    ASSERT_TEXT(jq(JSON_OF("report", "--from", "9s"), GROWTH), "read 4 true 50 100");
    ASSERT_TEXT(jq(JSON_OF("report", "--from", "9.6s"), GROWTH), "read 1 true null null");
}

Test(counters, keep_their_unit_in_summaries)
{
    prof_writer *writer = open_part();
    describe(writer, 1, 0, "power", "W", false);
    PUT(writer, prof_summary, PROF_KIND_SUMMARY, 0, .of_kind = PROF_KIND_COUNTER_VALUE,
        .name = "power", .count = 2, .value_sum = 6, .value_min = 2, .value_max = 4);
    close_part(writer);
    ASSERT_TEXT(jq(JSON_OF("report"), ROWS("counters", ".name, .mean, .unit")), "power 3 W");
}

static void put_faulting(prof_writer *writer, const char *name, uint64_t start_ns, uint64_t faults)
{
    const prof_arg args[] = {
        {.key = "iteration", .type = PROF_ARG_INT, .value.i = 5},
        {.key = "perf.page_faults", .type = PROF_ARG_UINT, .value.u = faults},
    };
    put_region_with(writer, (prof_region){.name = name,
                                          .category = name,
                                          .start_ns = start_ns,
                                          .end_ns = start_ns + 10,
                                          .args = args,
                                          .arg_count = COUNT_OF(args)});
}

Test(counters, are_summed_by_region)
{
    prof_writer *writer = open_part();
    describe(writer, 1, 0, "perf.page_faults", "faults", true);
    put_faulting(writer, "touch", 0, 30);
    put_faulting(writer, "touch", 10, 10);
    put_faulting(writer, "idle", 20, 0);
    close_part(writer);

    static const char rows[] =
        ROWS("region_counters", ".name, .region, .calls, .total, .mean, .unit");
    ASSERT_TEXT(jq(JSON_OF("report"), rows),
                "perf.page_faults idle 1 0 0 faults, perf.page_faults touch 2 40 20 faults");
    ASSERT_TEXT(jq(JSON_OF("report", "--top", "1"), rows), "perf.page_faults touch 2 40 20 faults");
    ASSERT_TEXT(jq(JSON_OF("report", "--category", "touch", "--from", "5ns"), rows),
                "perf.page_faults touch 1 10 10 faults");
}
