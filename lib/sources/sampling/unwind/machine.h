/* A thread as a sample caught it, and the DWARF expressions that say how to get to its caller. */
#ifndef PROF_SOURCES_SAMPLING_UNWIND_MACHINE_H
#define PROF_SOURCES_SAMPLING_UNWIND_MACHINE_H

#include "sources/sampling/buffer.h"

struct prof_machine {
    uint64_t registers[PROF_REGISTER_COUNT];
    /* The copy of the stack, which is all the memory there is. */
    const struct prof_perf_buffer *buffer;
    uint64_t stack_position;
    uint64_t stack_address;
    uint64_t stack_size;
};

static inline bool prof_machine_load(const struct prof_machine *machine, uint64_t address,
                                     uint64_t *value)
{
    uint64_t offset = address - machine->stack_address;
    if (offset > machine->stack_size || machine->stack_size - offset < sizeof *value)
        return false;
    *value = prof_buffer_word(machine->buffer, machine->stack_position + offset);
    return true;
}

struct prof_dwarf_operation {
    uint8_t code; /* a DW_OP_* */
    uint64_t first;
    uint64_t second;
};

/* The value that the operations leave. `frame_address` is for DW_OP_call_frame_cfa. False if they
 * go beyond the copy, or beyond what compilers and the C library use for unwinding. */
bool prof_machine_evaluate(const struct prof_machine *machine,
                           const struct prof_dwarf_operation *operations, size_t count,
                           uint64_t frame_address, uint64_t *value);

#endif
