/* amdgpu's files. The tables are built field by field, as the kernel's structs are laid out, so
 * that they check the provider's offsets. */
#include "counters/series.h"
#include "fake_tree.h"
#include "sources/counters/providers/amdgpu_metrics.h"
#include "support/scratch.h"

#include <string.h>

struct table {
    uint8_t bytes[1024];
    size_t size;
};

/* What the tests vary. */
struct state {
    uint16_t power;
    uint64_t energy;
    uint64_t xgmi_read; /* on links 1 and 2; the others are unsupported */
};

static void put(struct table *table, size_t width, uint64_t value)
{
    table->size = (table->size + width - 1) / width * width;
    memcpy(table->bytes + table->size, &value, width);
    table->size += width;
}

static void skip(struct table *table, size_t width, size_t count)
{
    while (count--)
        put(table, width, UINT64_MAX);
}

static void put_version_3(struct table *table, struct state state)
{
    put(table, 2, 41); /* temperatures: edge, hotspot, memory, regulators */
    put(table, 2, 55);
    put(table, 2, 48);
    skip(table, 2, 3);
    put(table, 2, 97); /* activity: compute, memory, media */
    put(table, 2, 33);
    skip(table, 2, 1);
    put(table, 2, state.power);
    put(table, 8, state.energy);
    skip(table, 8, 1);   /* time */
    skip(table, 2, 7);   /* average clocks */
    put(table, 2, 1700); /* clocks: compute, SoC, memory, media */
    skip(table, 2, 1);
    put(table, 2, 1600);
    skip(table, 2, 4);
    skip(table, 4, 1); /* throttling */
    skip(table, 2, 1); /* fan */
    put(table, 2, 16);
    put(table, 2, 160);
    skip(table, 8, 5);
    ASSERT_EQ(table->size, 120);
}

static void put_links_and_clocks(struct table *table, unsigned version, struct state state)
{
    put(table, 2, 16); /* width and speed: PCIe, xGMI */
    put(table, 2, 160);
    put(table, 2, 8);
    put(table, 2, 25);
    skip(table, 4, 2); /* accumulated activity */
    skip(table, 8, 1); /* PCIe: accumulated and present bandwidth, recoveries, replays, rollovers */
    put(table, 8, 21);
    skip(table, 8, 1);
    put(table, 8, 3);
    skip(table, 8, 1);
    skip(table, 4, version >= 5 ? 2 : 0); /* NAKs */
    for (unsigned link = 0; link < 8; link++)
        put(table, 8, link == 1 || link == 2 ? link * state.xgmi_read : UINT64_MAX);
    for (unsigned link = 0; link < 8; link++)
        put(table, 8, 900 + link);
    skip(table, 2, version >= 7 ? 9 : 0); /* link status */
    skip(table, 8, 1);                    /* time */
    put(table, 2, 1700);
    skip(table, 2, 7 + 3 * 4);
    put(table, 2, 1600);
    skip(table, 8, 40);
}

static void put_later_version(struct table *table, unsigned version, struct state state)
{
    put(table, 2, 55); /* temperatures: hotspot, memory, regulator */
    put(table, 2, 48);
    skip(table, 2, 1);
    put(table, 2, state.power);
    put(table, 2, 97);
    put(table, 2, 33);
    skip(table, 2, version <= 5 ? 4 : 0);  /* video activity */
    skip(table, 2, version == 5 ? 32 : 0); /* JPEG activity */
    skip(table, 8, version >= 7 ? 1 : 0);  /* memory bandwidth */
    put(table, 8, state.energy);
    skip(table, 8, 1);                    /* time */
    skip(table, 4, version >= 6 ? 7 : 2); /* throttling, and clock locks */
    put_links_and_clocks(table, version, state);
}

static struct table table_of(unsigned version, struct state state)
{
    struct table table = {.bytes = {0, 0, 1, (uint8_t)version}, .size = 4};
    if (version <= 3)
        put_version_3(&table, state);
    else
        put_later_version(&table, version, state);
    memcpy(table.bytes, &table.size, 2);
    return table;
}

static void set_metrics(const char *address, unsigned version, struct state state)
{
    struct table table = table_of(version, state);
    fake_bytes(address, "gpu_metrics", table.bytes, table.size);
}

static void add_gpu(const char *address, unsigned version, struct state state)
{
    fake_device(address, 0x1002, 0x74a1, 0x120000, "amdgpu");
    fake_file(address, "product_name", "AMD Instinct\n");
    fake_file(address, "mem_info_vram_used", "68719476736\n");
    set_metrics(address, version, state);
}

static double value_of(const struct listener *recording, const char *name)
{
    return series_of(recording, scratch_text("amdgpu.%s", name), FAKE_GPU)->last;
}

static struct prof_amdgpu_table start_of(struct table whole)
{
    struct prof_amdgpu_table table;
    table.size = whole.size < sizeof table.bytes ? whole.size : sizeof table.bytes;
    memcpy(table.bytes, whole.bytes, sizeof table.bytes);
    return table;
}

Test(amdgpu, every_metric_is_found_in_every_version)
{
    const uint64_t expected[PROF_AMDGPU_METRICS] = {0,    41, 55,  48, 300, 777, 97, 33, 1700,
                                                    1600, 16, 160, 21, 3,   8,   25, 10, 902};
    for (unsigned version = 1; version <= 8; version++) {
        struct prof_amdgpu_table table = start_of(table_of(version, (struct state){300, 777, 5}));
        for (unsigned metric = 1; metric < PROF_AMDGPU_METRICS; metric++) {
            bool exists = version <= 3 ? metric < PROF_AMDGPU_PCIE_BANDWIDTH
                                       : metric != PROF_AMDGPU_EDGE_TEMPERATURE;
            unsigned link = metric >= PROF_AMDGPU_XGMI_READ ? 2 : 0;
            uint64_t value = expected[metric];
            ASSERT_EQ(prof_amdgpu_metric(&table, metric, link, &value), exists);
            ASSERT_EQ(value, expected[metric]);
        }
    }
}

Test(amdgpu, short_and_unknown_tables_give_nothing)
{
    struct prof_amdgpu_table table = start_of(table_of(5, (struct state){300, 777, 5}));
    uint64_t value;
    for (table.size = 0; table.size < 100; table.size++)
        ASSERT_EQ(prof_amdgpu_metric(&table, PROF_AMDGPU_ENERGY, 0, &value), table.size >= 96);
    table.bytes[3] = 9;
    cr_assert_not(prof_amdgpu_metric(&table, PROF_AMDGPU_ENERGY, 0, &value));
    table.bytes[2] = 2;
    table.bytes[3] = 4;
    cr_assert_not(prof_amdgpu_metric(&table, PROF_AMDGPU_ENERGY, 0, &value));
}

Test(amdgpu, levels_and_totals_come_in_their_units)
{
    fake_tree_mount();
    add_gpu(FAKE_GPU, 5, (struct state){300, 1 << 20, 1000});
    struct listener *recording = counting_start("counters = amdgpu");
    set_metrics(FAKE_GPU, 5, (struct state){450, (1 << 20) + 3 * 65536, 1100});
    counting_stop(recording);

    ASSERT_EQ(status_of(recording)->state, PROF_SOURCE_AVAILABLE);
    ASSERT_EQ(value_of(recording, "power"), 450);
    ASSERT_NEAR(value_of(recording, "energy"), 3.0);
    ASSERT_EQ(value_of(recording, "temperature"), 55);
    ASSERT_EQ(value_of(recording, "memory_used"), UINT64_C(1) << 36);
    ASSERT_NEAR(value_of(recording, "pcie_link_speed"), 16.0);
    ASSERT_EQ(value_of(recording, "xgmi_read_link2"), 200);
    ASSERT_EQ(value_of(recording, "xgmi_read"), 300);
    ASSERT_EQ(count_values(recording, "amdgpu.xgmi_read_link0"), 0);
    ASSERT_TEXT(agent_of(recording, series_of(recording, "amdgpu.power", FAKE_GPU))->name,
                "AMD Instinct");
}

Test(amdgpu, the_second_die_of_an_mi250_has_no_power_and_neither_has_xgmi)
{
    fake_tree_mount();
    add_gpu(FAKE_GPU, 3, (struct state){.power = 300, .energy = 9});
    add_gpu(OTHER_FAKE_GPU, 3, (struct state){0});
    fake_file(OTHER_FAKE_GPU, "hwmon/hwmon7/power1_average", "0\n");
    ASSERT_TEXT(listing_of("amdgpu.power,amdgpu.busy,amdgpu.xgmi_read", "gpu1"),
                "amdgpu.power@" OTHER_FAKE_GPU "! amdgpu.busy@" OTHER_FAKE_GPU
                " amdgpu.xgmi_read@" OTHER_FAKE_GPU "!");

    struct listener *recording = record_briefly("counters = amdgpu.*");
    ASSERT_EQ(series_of(recording, "amdgpu.power", NULL)->last, 300);
    ASSERT_EQ(series_of(recording, "amdgpu.busy", OTHER_FAKE_GPU)->last, 97);
}

Test(amdgpu, a_value_that_turns_into_the_sentinel_is_left_out)
{
    fake_tree_mount();
    add_gpu(FAKE_GPU, 4, (struct state){.power = 300});
    struct listener *recording = counting_start("counters = amdgpu.power");
    set_metrics(FAKE_GPU, 4, (struct state){.power = UINT16_MAX});
    counting_stop(recording);
    ASSERT_EQ(value_of(recording, "power"), 300);
    ASSERT_CONTAINS(status_of(recording)->reason, "some readings are missing");
}

Test(amdgpu, without_a_known_table_single_files_serve)
{
    fake_tree_mount();
    add_gpu(FAKE_GPU, 9, (struct state){.power = 1});
    fake_file(FAKE_GPU, "gpu_busy_percent", "12\n");
    fake_file(FAKE_GPU, "hwmon/hwmon3/power1_input", "212500000\n");
    fake_file(FAKE_GPU, "hwmon/hwmon3/temp2_input", "61000\n");
    fake_file(FAKE_GPU, "hwmon/hwmon3/freq1_input", "2100000000\n");
    fake_file(FAKE_GPU, "pcie_bw", "1234 567 256\n");
    struct listener *recording = record_briefly("counters = amdgpu.*, amdgpu.pcie_packets_sent");
    ASSERT_EQ(value_of(recording, "busy"), 12);
    ASSERT_NEAR(value_of(recording, "power"), 212.5);
    ASSERT_EQ(value_of(recording, "temperature"), 61);
    ASSERT_EQ(value_of(recording, "clock"), 2100);
    ASSERT_EQ(value_of(recording, "pcie_packets_sent"), 567);
    ASSERT_EQ(count_values(recording, "amdgpu.pcie_packets_received"), 0);
}
