/* amdgpu's files. The tables are built field by field, as the kernel's structs are laid out, so
 * that they check the provider's offsets. */
#include "counters/series.h"
#include "fake_tree.h"
#include "sources/counters/providers/amdgpu_metrics.h"
#include "support/random.h"
#include "support/scratch.h"
#include "support/warnings.h"

#include <stdlib.h>
#include <string.h>

struct table {
    uint8_t bytes[4096];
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

/* The kernel's enums for version 1.9, as far as the tests use them. */
enum type {
    U8,
    S8,
    U16,
    S16,
    U32,
    S32,
    U64,
    S64
};
enum unit {
    NONE,
    CLOCK_1,
    TEMP_1,
    POWER_1,
    TIME_1,
    TIME_2,
    SPEED_1,
    SPEED_2,
    BW_1,
    DATA_1,
    PERCENT
};
enum id {
    HOTSPOT,
    MEM,
    VRSOC,
    SOCKET_POWER,
    GFX_ACTIVITY,
    UMC_ACTIVITY,
    MEM_MAX_BANDWIDTH,
    ENERGY,
    PCIE_WIDTH = 16,
    PCIE_SPEED,
    XGMI_WIDTH,
    XGMI_SPEED,
    PCIE_BANDWIDTH = 23,
    PCIE_REPLAYS = 25,
    XGMI_READ = 29,
    XGMI_WRITE,
    GFXCLK = 33,
    UCLK = 37,
    JPEG_BUSY = 41,
    GFX_BUSY_ACC = 43,
    NEVER_SEEN = 1023
};

static struct table no_attributes(void)
{
    return (struct table){.bytes = {8, 0, 1, 9}, .size = 8};
}

/* Values beyond those that are given are all ones. */
static void add_attribute(struct table *table, unsigned id, uint64_t unit, unsigned type,
                          unsigned count, const uint64_t *values, size_t given)
{
    static const size_t widths[] = {1, 1, 2, 2, 4, 4, 8, 8};
    uint64_t encoding = unit << 24 | type << 20 | id << 10 | count;
    memcpy(table->bytes + table->size, &encoding, 8);
    table->size += 8;
    for (size_t i = 0; i < count; i++, table->size += widths[type])
        memcpy(table->bytes + table->size, &(uint64_t){i < given ? values[i] : UINT64_MAX},
               widths[type]);
    table->bytes[4]++;
    memcpy(table->bytes, &table->size, 2);
}

#define ADD(table, id, unit, type, count, ...)                             \
    add_attribute(table, id, unit, type, count, (uint64_t[]){__VA_ARGS__}, \
                  COUNT_OF(((uint64_t[]){__VA_ARGS__})))

/* With the types and units of an MI300, and long attributes that prof has no use for. */
static struct table version_9(struct state state)
{
    struct table table = no_attributes();
    ADD(&table, HOTSPOT, TEMP_1, U16, 1, 55);
    ADD(&table, MEM, TEMP_1, U16, 1, 48);
    ADD(&table, VRSOC, TEMP_1, U16, 1, 44);
    ADD(&table, SOCKET_POWER, POWER_1, U16, 1, state.power);
    ADD(&table, GFX_ACTIVITY, PERCENT, U16, 1, 97);
    ADD(&table, UMC_ACTIVITY, PERCENT, U16, 1, 33);
    ADD(&table, MEM_MAX_BANDWIDTH, BW_1, U64, 1, 5300);
    ADD(&table, JPEG_BUSY, PERCENT, U16, 40, 1);
    ADD(&table, NEVER_SEEN, 200, S8, 1023, 1);
    ADD(&table, ENERGY, NONE, U64, 1, state.energy);
    ADD(&table, PCIE_WIDTH, NONE, U16, 1, 16);
    ADD(&table, PCIE_SPEED, SPEED_2, U16, 1, 160);
    ADD(&table, XGMI_WIDTH, NONE, U16, 1, 8);
    ADD(&table, XGMI_SPEED, SPEED_1, U16, 1, 25);
    ADD(&table, PCIE_BANDWIDTH, BW_1, U64, 1, 21);
    ADD(&table, PCIE_REPLAYS, NONE, U64, 1, 3);
    ADD(&table, XGMI_READ, DATA_1, U64, 8, UINT64_MAX, state.xgmi_read, 2 * state.xgmi_read);
    ADD(&table, XGMI_WRITE, DATA_1, U64, 8, 900, 901, 902, 903, 904, 905, 906, 907);
    ADD(&table, GFXCLK, CLOCK_1, U16, 8, 1700, 1710);
    ADD(&table, UCLK, CLOCK_1, U16, 1, 1600);
    ADD(&table, GFX_BUSY_ACC, PERCENT, U64, 8, 1);
    return table;
}

static struct table table_of(unsigned version, struct state state)
{
    if (version == 9)
        return version_9(state);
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

/* From a copy of the exact size, so that a sanitizer sees a read past the end. */
static struct prof_amdgpu_metrics parsed(const struct table *table)
{
    struct prof_amdgpu_metrics metrics;
    uint8_t *copy = malloc(table->size ? table->size : 1);
    REQUIRE(copy);
    prof_amdgpu_parse_metrics(memcpy(copy, table->bytes, table->size), table->size, &metrics);
    free(copy);
    return metrics;
}

#define UNKNOWN UINT64_MAX

static uint64_t metric_of(const struct table *table, unsigned metric, unsigned link)
{
    struct prof_amdgpu_value value = parsed(table).values[metric][link];
    REQUIRE(!value.is_known || value.count != UNKNOWN);
    return value.is_known ? value.count : UNKNOWN;
}

#define WHOLE(table, name) metric_of(table, PROF_AMDGPU_##name, PROF_AMDGPU_WHOLE_GPU)

static void assert_refused(const struct table *table, const char *reason)
{
    struct prof_amdgpu_metrics metrics = parsed(table);
    ASSERT_CONTAINS(metrics.flaw, reason);
    for (unsigned metric = 0; metric < PROF_AMDGPU_METRICS; metric++)
        for (unsigned link = 0; link <= PROF_AMDGPU_WHOLE_GPU; link++)
            ASSERT_EQ(metrics.values[metric][link].is_known, false);
}

Test(amdgpu, every_metric_is_found_in_every_version)
{
    const uint64_t expected[PROF_AMDGPU_METRICS] = {0,    41, 55,  48, 300, 777, 97, 33, 1700,
                                                    1600, 16, 160, 21, 3,   8,   25, 10, 902};
    for (unsigned version = 1; version <= 9; version++) {
        struct table table = table_of(version, (struct state){300, 777, 5});
        struct prof_amdgpu_metrics metrics = parsed(&table);
        ASSERT_TEXT(metrics.flaw, "");
        for (unsigned metric = 1; metric < PROF_AMDGPU_METRICS; metric++) {
            bool exists = version <= 3 ? metric < PROF_AMDGPU_PCIE_BANDWIDTH
                                       : metric != PROF_AMDGPU_EDGE_TEMPERATURE;
            unsigned link = metric >= PROF_AMDGPU_XGMI_READ ? 2 : PROF_AMDGPU_WHOLE_GPU;
            ASSERT_EQ(metric_of(&table, metric, link), exists ? expected[metric] : UNKNOWN);
        }
    }
}

Test(amdgpu, short_and_unknown_tables_give_a_reason_and_no_value)
{
    for (unsigned version = 1; version <= 9; version++) {
        struct table table = table_of(version, (struct state){300, 777, 5});
        while (table.size--)
            assert_refused(&table, "cut short");
    }
    struct table table = table_of(5, (struct state){300, 777, 5});
    memcpy(table.bytes, &(uint16_t){353}, 2);
    assert_refused(&table, "too small for its version");
    table.bytes[3] = 10;
    assert_refused(&table, "version 1.10");
    table.bytes[3] = 0;
    assert_refused(&table, "version 1.0");
    table.bytes[2] = 2;
    table.bytes[3] = 4;
    assert_refused(&table, "version 2.4");
}

Test(amdgpu, damaged_attributes_give_a_reason_and_no_value)
{
    const struct table whole = version_9((struct state){300, 777, 5});
    struct table table = whole;
    table.bytes[4]++;
    assert_refused(&table, "run past its end");
    memset(table.bytes + 4, 0xff, 4);
    assert_refused(&table, "run past its end");
    table = whole;
    table.bytes[4]--;
    assert_refused(&table, "do not fill it");
    table = whole;
    table.bytes[8 + 2] |= 0x80;
    assert_refused(&table, "unknown type");
    table = whole;
    ADD(&table, NEVER_SEEN, NONE, U8, 0, 0);
    assert_refused(&table, "no value");
    table = whole;
    ADD(&table, SOCKET_POWER, POWER_1, U16, 1, 5);
    assert_refused(&table, "comes twice");
}

Test(amdgpu, an_attribute_in_another_unit_is_left_out_alone)
{
    struct table table = no_attributes();
    ADD(&table, PCIE_SPEED, SPEED_1, U16, 1, 16);
    ADD(&table, PCIE_WIDTH, NONE, U16, 1, 8);
    ADD(&table, SOCKET_POWER, POWER_1 | 1 << 8, U16, 1, 300);
    ASSERT_EQ(WHOLE(&table, PCIE_SPEED), UNKNOWN);
    ASSERT_EQ(WHOLE(&table, PCIE_WIDTH), 8);
    ASSERT_EQ(WHOLE(&table, POWER), UNKNOWN);
    struct prof_amdgpu_metrics metrics = parsed(&table);
    ASSERT_TEXT(metrics.flaw, "gpu_metrics gives attribute 3 in an unexpected unit");
}

Test(amdgpu, all_ones_and_negative_values_are_unknown_in_every_type)
{
    for (unsigned type = U8; type <= S64; type++) {
        struct table table = no_attributes();
        ADD(&table, HOTSPOT, TEMP_1, type, 1, UINT64_MAX);
        ADD(&table, MEM, TEMP_1, type, 1, 127);
        ADD(&table, GFX_ACTIVITY, PERCENT, type, 1, 0);
        ADD(&table, PCIE_REPLAYS, NONE, type, 1, (uint64_t)-2);
        ASSERT_EQ(WHOLE(&table, HOTSPOT_TEMPERATURE), UNKNOWN);
        ASSERT_EQ(WHOLE(&table, MEMORY_TEMPERATURE), 127);
        ASSERT_EQ(WHOLE(&table, BUSY), 0);
        ASSERT_EQ(WHOLE(&table, PCIE_REPLAYS) == UNKNOWN, type % 2);
    }
}

/* The driver for SMU 15 gives xGMI as one total, and PCIe and the memory's clock for each die. */
Test(amdgpu, traffic_adds_up_and_a_total_is_not_taken_for_a_link)
{
    struct table table = no_attributes();
    ADD(&table, PCIE_BANDWIDTH, BW_1, U32, 2, 20, 11);
    ADD(&table, UCLK, CLOCK_1, U16, 2, 1600, 1500);
    ADD(&table, XGMI_READ, DATA_1, U64, 1, 500);
    ADD(&table, XGMI_WRITE, DATA_1, U64, 12, 1, 1, 1, 1, 1, 1, 1, 2, 10, 100);
    ASSERT_EQ(WHOLE(&table, PCIE_BANDWIDTH), 31);
    ASSERT_EQ(WHOLE(&table, MEMORY_CLOCK), 1600);
    ASSERT_EQ(WHOLE(&table, XGMI_READ), 500);
    ASSERT_EQ(metric_of(&table, PROF_AMDGPU_XGMI_READ, 0), UNKNOWN);
    ASSERT_EQ(WHOLE(&table, XGMI_WRITE), 119);
    ASSERT_EQ(metric_of(&table, PROF_AMDGPU_XGMI_WRITE, 7), 2);
}

Test(amdgpu, any_table_of_attributes_is_read_whole_and_refused_when_cut)
{
    struct rng rng = {19};
    for (int round = 0; round < 2000; round++) {
        struct table table = no_attributes();
        uint64_t count = 1 + rng_below(&rng, 20);
        uint64_t place = rng_below(&rng, count);
        uint64_t energy = 1 + rng_below(&rng, 127);
        for (uint64_t i = 0; i < count; i++) {
            unsigned type = (unsigned)rng_below(&rng, S64 + 1);
            unsigned id = UCLK + 1 + (unsigned)rng_below(&rng, NEVER_SEEN - UCLK);
            unsigned values = 1 + (unsigned)rng_below(&rng, 20);
            if (i == place)
                ADD(&table, ENERGY, NONE, type, 1, energy);
            else
                ADD(&table, id, PERCENT, type, values, rng_next(&rng));
        }
        ASSERT_EQ(WHOLE(&table, ENERGY), energy);

        struct table flipped = table;
        flipped.bytes[rng_below(&rng, 8)] ^= (uint8_t)(1 << rng_below(&rng, 8));
        /* One bit turns version 1.9 into 1.8 or 1.1, and no reader can tell. */
        if (flipped.bytes[3] == 9)
            assert_refused(&flipped, "gpu_metrics ");

        table.size = rng_below(&rng, table.size);
        assert_refused(&table, "cut short");
        memcpy(table.bytes, &table.size, 2);
        assert_refused(&table, table.size < 4 ? "cut short" : "run past its end");
    }
}

static void check_units(unsigned version)
{
    fake_tree_mount();
    warnings_capture();
    add_gpu(FAKE_GPU, version, (struct state){300, 1 << 20, 1000});
    struct listener *recording = counting_start("counters = amdgpu");
    set_metrics(FAKE_GPU, version, (struct state){450, (1 << 20) + 3 * 65536, 1100});
    counting_stop(recording);

    ASSERT_TEXT(warnings_text(), "");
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

Test(amdgpu, levels_and_totals_come_in_their_units)
{
    check_units(5);
}

Test(amdgpu, attributes_come_in_the_same_units)
{
    check_units(9);
}

Test(amdgpu, a_table_that_breaks_during_a_session_gives_its_reason)
{
    fake_tree_mount();
    add_gpu(FAKE_GPU, 9, (struct state){.power = 300});
    struct listener *recording = counting_start("counters = amdgpu.power");
    struct table table = version_9((struct state){.power = 450});
    fake_bytes(FAKE_GPU, "gpu_metrics", table.bytes, 512);
    counting_stop(recording);
    ASSERT_EQ(value_of(recording, "power"), 300);
    ASSERT_CONTAINS(status_of(recording)->reason, "gpu_metrics is cut short, at 512 of ");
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
    warnings_capture();
    add_gpu(FAKE_GPU, 10, (struct state){.power = 1});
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
    ASSERT_EQ(warnings_count(), 1);
    ASSERT_CONTAINS(warnings_text(),
                    FAKE_GPU " lacks some amdgpu counters: gpu_metrics has version 1.10");
    ASSERT_CONTAINS(status_of(record_briefly("counters = amdgpu.energy"))->reason,
                    "gpu_metrics has version 1.10, and prof reads 1.1 to 1.9");
}
