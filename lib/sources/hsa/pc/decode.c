#include "sources/hsa/pc/decode.h"

#include "base/text.h"

enum {
    SNAPSHOT_VALID = 1 << 0,
    SNAPSHOT_ISSUED = 1 << 1,
    SNAPSHOT_SPOILED = 1 << 26
};

static const char *const instruction_types[16] = {
    "vector ALU", "matrix",  "scalar",           "texture",      "LDS",  "flat",  "export",
    "message",    "barrier", "branch not taken", "branch taken", "jump", "other", "none",
};

static const char *const stall_reasons[8] = {
    "no instruction", "ALU dependency",   "wait count",      "internal instruction",
    "barrier",        "lost arbitration", "execution stall", "other wait",
};

static uint32_t bits(uint32_t word, unsigned lowest, unsigned count)
{
    return word >> lowest & ((1U << count) - 1);
}

bool prof_hsa_decode_sample(const struct prof_hsa_raw_sample *raw, uint32_t method,
                            prof_pc_sample *sample)
{
    *sample = (prof_pc_sample){
        .header = {.size = sizeof *sample, .kind = PROF_KIND_PC_SAMPLE},
        .count = 1,
        .execution_mask = raw->execution_mask,
        .workgroup = {raw->workgroup[0], raw->workgroup[1], raw->workgroup[2]},
        .wave = bits(raw->wave_and_chiplet, 0, 6),
        .hardware_id = raw->hardware_id,
    };
    if (method != PROF_PC_STOCHASTIC)
        return true;

    uint32_t state = raw->snapshot[0];
    sample->wave_count = bits(raw->snapshot[1], 0, 6);
    if (state & SNAPSHOT_ISSUED) {
        sample->issue = PROF_ISSUE_ISSUED;
        sample->instruction_type = instruction_types[bits(state, 3, 4)];
    } else {
        sample->issue = PROF_ISSUE_STALLED;
        sample->stall_reason = stall_reasons[bits(state, 7, 3)];
    }
    return (state & SNAPSHOT_VALID) && !(state & SNAPSHOT_SPOILED);
}

/* A gfx950 that is sampled in the middle of a macro instruction gives an address two words on. */
uint64_t prof_hsa_sample_pc(const struct prof_hsa_raw_sample *raw, uint32_t method,
                            const char *architecture)
{
    const bool is_past = method == PROF_PC_STOCHASTIC && bits(raw->snapshot[1], 31, 1) &&
                         prof_starts_with(architecture, "gfx950");
    return raw->pc - (is_past ? 2 * sizeof(uint32_t) : 0);
}
