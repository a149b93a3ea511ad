/* Decoding the runtime's 64-byte samples. Only ROCr 7, which few machines have, gives
 * stochastic ones, so these are put together here, by the offsets of perf_sample_snapshot_v1_t in
 * hsa_ven_amd_pc_sampling.h and the bits of gfx9's snapshot registers. */
#include "sources/hsa/pc/decode.h"

#include "support/check.h"

#include <string.h>

enum {
    VALID = 1 << 0,
    ISSUED = 1 << 1,
    INSTRUCTION_TYPE_SHIFT = 3,
    STALL_REASON_SHIFT = 7,
    ARBITER_STATE = 0xffff << 10,
    SPOILED = 1 << 26
};

static struct prof_hsa_raw_sample record_with_snapshot(uint32_t snapshot)
{
    const struct {
        size_t offset;
        size_t size;
        uint64_t value;
    } fields[] = {{0, 8, 0x7f0011223344}, /* program counter */
                  {8, 8, 0xff000000000000f0},
                  {16, 4, 70000},
                  {20, 4, 2},
                  {24, 4, 3},
                  {28, 4, 7 << 6 | 37}, /* chiplet and wave */
                  {32, 4, 0xabcd},
                  {36, 4, snapshot},
                  {40, 4, 0xffffffc0 | 29}, /* the wave count is the low six bits */
                  {44, 4, 0xffffffff},
                  {48, 8, 0x123456789ab},
                  {56, 8, UINT64_C(0x3ff) << 32 | 4095}};
    struct prof_hsa_raw_sample raw;
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        memcpy((char *)&raw + fields[i].offset, &fields[i].value, fields[i].size);
    return raw;
}

static prof_pc_sample decoded(uint32_t method, uint32_t snapshot)
{
    struct prof_hsa_raw_sample raw = record_with_snapshot(snapshot);
    prof_pc_sample sample;
    cr_assert(prof_hsa_decode_sample(&raw, method, &sample));
    return sample;
}

Test(sample_records, have_their_fields_where_the_header_puts_them)
{
    struct prof_hsa_raw_sample raw = record_with_snapshot(VALID);
    ASSERT_EQ(raw.pc, 0x7f0011223344);
    ASSERT_EQ(raw.system_tick, 0x123456789ab);
    ASSERT_EQ(raw.doorbell, 0x3ff);
    ASSERT_EQ(raw.ring_slot, 4095);

    prof_pc_sample sample = decoded(PROF_PC_STOCHASTIC, VALID);
    ASSERT_EQ(sample.execution_mask, 0xff000000000000f0);
    cr_assert_arr_eq(sample.workgroup, ((uint32_t[]){70000, 2, 3}), sizeof sample.workgroup);
    ASSERT_EQ(sample.wave, 37);
    ASSERT_EQ(sample.hardware_id, 0xabcd);
    ASSERT_EQ(sample.wave_count, 29);
}

Test(sample_records, say_why_a_wave_stalled)
{
    static const char *const reasons[] = {
        "no instruction", "ALU dependency",   "wait count",      "internal instruction",
        "barrier",        "lost arbitration", "execution stall", "other wait"};
    for (uint32_t i = 0; i < COUNT_OF(reasons); i++) {
        prof_pc_sample sample =
            decoded(PROF_PC_STOCHASTIC,
                    VALID | ARBITER_STATE | 15 << INSTRUCTION_TYPE_SHIFT | i << STALL_REASON_SHIFT);
        ASSERT_EQ(sample.issue, PROF_ISSUE_STALLED);
        ASSERT_TEXT(sample.stall_reason, reasons[i]);
    }
}

Test(sample_records, say_what_a_wave_issued)
{
    static const char *const types[] = {"vector ALU", "matrix", "scalar", "texture", "LDS", "flat"};
    for (uint32_t i = 0; i < 16; i++) {
        prof_pc_sample sample =
            decoded(PROF_PC_STOCHASTIC,
                    VALID | ISSUED | 7 << STALL_REASON_SHIFT | i << INSTRUCTION_TYPE_SHIFT);
        ASSERT_EQ(sample.issue, PROF_ISSUE_ISSUED);
        ASSERT_TEXT(sample.stall_reason, NULL);
        if (i < COUNT_OF(types))
            ASSERT_TEXT(sample.instruction_type, types[i]);
    }
}

Test(sample_records, within_a_macro_instruction_point_to_its_start_on_gfx950)
{
    struct prof_hsa_raw_sample raw = {.pc = 0x1010};
    ASSERT_EQ(prof_hsa_sample_pc(&raw, PROF_PC_STOCHASTIC, "gfx950"), 0x1010);
    raw.snapshot[1] = 1U << 31;
    ASSERT_EQ(prof_hsa_sample_pc(&raw, PROF_PC_STOCHASTIC, "gfx950"), 0x1008);
    ASSERT_EQ(prof_hsa_sample_pc(&raw, PROF_PC_STOCHASTIC, "gfx942"), 0x1010);
    ASSERT_EQ(prof_hsa_sample_pc(&raw, PROF_PC_HOST_TRAP, "gfx950"), 0x1010);
}

Test(sample_records, that_the_hardware_disowns_are_refused)
{
    static const uint32_t snapshots[] = {0, ISSUED, VALID | SPOILED};
    for (size_t i = 0; i < COUNT_OF(snapshots); i++) {
        struct prof_hsa_raw_sample raw = record_with_snapshot(snapshots[i]);
        prof_pc_sample sample;
        cr_assert_not(prof_hsa_decode_sample(&raw, PROF_PC_STOCHASTIC, &sample), "case %zu", i);
    }
}

Test(sample_records, of_a_host_trap_have_no_snapshot)
{
    prof_pc_sample sample = decoded(PROF_PC_HOST_TRAP, UINT32_MAX);
    ASSERT_EQ(sample.issue, PROF_ISSUE_UNKNOWN);
    ASSERT_EQ(sample.wave_count, 0);
    ASSERT_TEXT(sample.instruction_type, NULL);
}
