/* Thread traces, summed by kernel and by instruction. Texts come from the string pool. */
#ifndef PROF_ANALYSIS_THREAD_TRACE_TOTALS_H
#define PROF_ANALYSIS_THREAD_TRACE_TOTALS_H

#include "analysis/profile/packing.h"

struct prof_traced_kernel {
    const char *kernel;
    uint64_t shader_engines; /**< a bit for each */
    struct {
        uint64_t dispatches;
        uint64_t traces;
        uint64_t bytes;
        uint64_t decoded_traces;
        uint64_t waves; /**< in those */
    } sums;
};

struct prof_instruction_cycles {
    uint64_t hits;
    uint64_t latency; /**< from the first try to issue it until it is done, so with the stall */
    uint64_t stall;
    uint64_t idle; /**< since the wave's previous instruction was done */
};

struct prof_traced_instruction {
    struct prof_instruction_key {
        const char *function;
        const char *text; /**< NULL in the row for all that the decoder could not place */
        const char *file;
        uint64_t offset; /**< from the function's start */
        uint64_t line;
    } key;
    struct prof_instruction_cycles cycles;
};

/** What can be wrong with a trace. */
enum prof_trace_fault {
    PROF_TRACE_INCOMPLETE,
    PROF_TRACE_WITHOUT_IMAGE,
    PROF_TRACE_WITHOUT_DECODER,
    PROF_TRACE_WITHOUT_DISASSEMBLER,
    PROF_TRACE_WITHOUT_ROOM,
    PROF_TRACE_UNKNOWN_CODE, /**< to the disassembler */
    PROF_TRACE_UNDECODABLE,
    PROF_TRACE_PARTLY_DECODED,
    PROF_TRACE_FAULTS
};

/** Starts as all zero. */
struct prof_trace_totals {
    struct prof_keyed_list kernels;      /**< prof_traced_kernel */
    struct prof_keyed_list instructions; /**< prof_traced_instruction */
    uint64_t latency;                    /**< of them all */
    struct prof_trace_fault_count {
        uint64_t traces;
        const char *detail; /**< of the first; may be NULL */
    } faults[PROF_TRACE_FAULTS];
};

/* These return 0 or -ENOMEM. */
int prof_trace_totals_add_kernel(struct prof_trace_totals *totals,
                                 const struct prof_traced_kernel *kernel);
int prof_trace_totals_add_instruction(struct prof_trace_totals *totals,
                                      const struct prof_traced_instruction *instruction);

void prof_trace_totals_add_fault(struct prof_trace_totals *totals, enum prof_trace_fault fault,
                                 uint64_t traces, const char *detail);

void prof_trace_totals_pack(const struct prof_trace_totals *totals, struct prof_bytes *bytes);
void prof_trace_totals_absorb(struct prof_trace_totals *totals, struct prof_unpacking *from);

void prof_trace_totals_free(struct prof_trace_totals *totals);

#endif
