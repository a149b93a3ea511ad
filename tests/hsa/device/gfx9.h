/* The PM4 commands and the registers of gfx9 that the device interprets and that the stand-in for
 * aqlprofile writes. The numbers are the hardware's, so the real aqlprofile works too. */
#ifndef TESTS_HSA_DEVICE_GFX9_H
#define TESTS_HSA_DEVICE_GFX9_H

#include "simulated_gpu.h"

enum pm4_opcode {
    NOP = 0x10,
    ATOMIC_MEM = 0x1e,
    PRED_EXEC = 0x23,
    WRITE_DATA = 0x37,
    WAIT_REG_MEM = 0x3c,
    INDIRECT_BUFFER = 0x3f,
    COPY_DATA = 0x40,
    EVENT_WRITE = 0x46,
    DMA_DATA = 0x50,
    SET_SH_REG = 0x76,
    SET_UCONFIG_REG = 0x79
};

/* The source and the destination of COPY_DATA, and the destination of WRITE_DATA. */
enum pm4_place {
    PLACE_REGISTER = 0,
    PLACE_COUNTER = 4,
    SOURCE_IMMEDIATE = 5,
    SOURCE_SWAPPED_OUT = 6,
    SOURCE_CLOCK = 9,
    DESTINATION_MEMORY = 5
};

enum {
    /** In the second word of COPY_DATA and of WRITE_DATA. */
    COPY_64_BITS = 1 << 16,
    WRITE_ONE_ADDRESS = 1 << 16,
    /** Where SET_SH_REG and SET_UCONFIG_REG count from. */
    SH_REGISTERS = 0x2c00,
    UCONFIG_REGISTERS = 0xc000
};

enum gfx9_register {
    COMPUTE_PERFCOUNT_ENABLE = 0x2e0b,
    GRBM_GFX_INDEX = 0xc200,
    SQ_THREAD_TRACE_BASE = 0xc330,
    SQ_THREAD_TRACE_SIZE = 0xc331,
    SQ_THREAD_TRACE_CTRL = 0xc335,
    SQ_THREAD_TRACE_MODE = 0xc336,
    SQ_THREAD_TRACE_BASE2 = 0xc337,
    SQ_THREAD_TRACE_WPTR = 0xc339,
    SQ_THREAD_TRACE_STATUS = 0xc33a,
    SQ_THREAD_TRACE_USERDATA_0 = 0xc340,
    SQ_THREAD_TRACE_USERDATA_2 = 0xc342,
    SQ_THREAD_TRACE_USERDATA_3 = 0xc343,
    CP_PERFMON_CNTL = 0xd808,
    RLC_SPM_PERFMON_CNTL = 0xdc80,
    RLC_SPM_PERFMON_SEGMENT_SIZE = 0xdc84,
    RLC_SPM_SE_MUXSEL_ADDR = 0xdc85,
    RLC_SPM_SE_MUXSEL_DATA = 0xdc86,
    RLC_SPM_GLOBAL_MUXSEL_ADDR = 0xdc9b,
    RLC_SPM_GLOBAL_MUXSEL_DATA = 0xdc9c
};

/* GRBM_GFX_INDEX has an instance in its first byte and an engine in its third. */
#define INDEX_ALL_ARRAYS (1U << 29)
#define INDEX_ALL_INSTANCES (1U << 30)
#define INDEX_ALL_ENGINES (1U << 31)

/* CP_PERFMON_CNTL has a state for the counters, and next to it one for streaming. */
enum {
    PERFMON_RESET = 0,
    PERFMON_START = 1,
    PERFMON_STOP = 2,
    PERFMON_STREAMING_SHIFT = 4,
    PERFMON_SAMPLE = 1 << 10
};

#define TRACE_MODE_ON (1U << 21)
#define TRACE_CTRL_RESET (1U << 31)
#define TRACE_STATUS_FULL (1U << 31)

enum {
    /** The units of a trace buffer's base and size, and of its write pointer. */
    TRACE_PAGE_BYTES = 4096,
    TRACE_POINTER_BYTES = 32
};

/* A segment of streaming counters has lines of 16-bit values: first the global lines, then those of
 * each engine. A table with the same shape, the MUXSEL RAM, says which counter gives each value. */
enum {
    VALUES_PER_LINE = 16,
    LINE_BYTES = 2 * VALUES_PER_LINE,
    MOST_LINES = 31,
    /** The first four global values are the time. */
    MUXSEL_TIME = 0xf0f0,
    TIME_VALUES = 4,
    /** A select register of a block other than SQ has two streaming counters. */
    SECOND_EVENT_SHIFT = 10
};

#define MUXSEL(counter, stream_id, instance) ((counter) | (stream_id) << 6 | (instance) << 11)

/** The driver splits a destination evenly between the XCCs. Each part has this, then segments. */
struct stream_header {
    uint32_t version;
    uint32_t bytes;
    uint32_t has_lost_data;
    uint32_t reserved[5];
};

enum {
    BLOCK_COUNT = 10,
    MOST_COUNTERS = 8,
    MOST_INSTANCES = 32,
    NOT_STREAMED = -1
};

struct counter_block {
    const char *name;
    enum simulated_block id;
    uint32_t counters;
    uint32_t event_mask;
    /** For MUXSEL(). Global blocks and those of the engines are numbered apart. */
    int stream_id;
    /** From the low half of a counter to its high half. */
    int to_high;
    /** SELECT1 of the first counter, which only streaming uses. */
    uint16_t second_select;
    uint16_t select[MOST_COUNTERS];
    uint16_t low[MOST_COUNTERS];
};

static const struct counter_block counter_blocks[BLOCK_COUNT] = {
    {"CPC", SIMULATED_CPC, 2, 0x3ff, 1, 1, 0xd804, {0xd809, 0xd803}, {0xd006, 0xd004}},
    {"CPF", SIMULATED_CPF, 2, 0x3ff, 2, 1, 0xd806, {0xd807, 0xd805}, {0xd00a, 0xd008}},
    {"GRBM", SIMULATED_GRBM, 2, 0x3f, NOT_STREAMED, 1, 0, {0xd840, 0xd841}, {0xd040, 0xd043}},
    // clang-format off
    {"SPI", SIMULATED_SPI, 6, 0x3ff, 8, -1, 0xd984,
     {0xd980, 0xd981, 0xd982, 0xd983, 0xd988, 0xd989},
     {0xd181, 0xd183, 0xd185, 0xd187, 0xd189, 0xd18b}},
    {"SQ", SIMULATED_SQ, 8, 0x1ff, 9, 1, 0,
     {0xd9c0, 0xd9c1, 0xd9c2, 0xd9c3, 0xd9c4, 0xd9c5, 0xd9c6, 0xd9c7},
     {0xd1c0, 0xd1c2, 0xd1c4, 0xd1c6, 0xd1c8, 0xd1ca, 0xd1cc, 0xd1ce}},
    {"TCA", SIMULATED_TCA, 4, 0x3ff, 5, 1, 0xdb91,
     {0xdb90, 0xdb92, 0xdb94, 0xdb95}, {0xd390, 0xd392, 0xd394, 0xd396}},
    {"TCC", SIMULATED_TCC, 4, 0x3ff, 4, 1, 0xdb81,
     {0xdb80, 0xdb82, 0xdb84, 0xdb85}, {0xd380, 0xd382, 0xd384, 0xd386}},
    {"TCP", SIMULATED_TCP, 4, 0x3ff, 7, 1, 0xdb41,
     {0xdb40, 0xdb42, 0xdb44, 0xdb45}, {0xd340, 0xd342, 0xd344, 0xd346}},
    // clang-format on
    {"TA", SIMULATED_TA, 2, 0xff, 5, 1, 0xdac1, {0xdac0, 0xdac2}, {0xd2c0, 0xd2c2}},
    {"TD", SIMULATED_TD, 2, 0xff, 6, 1, 0xdb01, {0xdb00, 0xdb02}, {0xd300, 0xd302}}};

static inline bool is_in_engines(const struct counter_block *block)
{
    return simulated_units(simulated_model_named("gfx90a"), block->id).engine > 1;
}

#endif
