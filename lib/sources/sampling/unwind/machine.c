#include "sources/sampling/unwind/machine.h"

#if PROF_HAVE_ELFUTILS

#include <dwarf.h>

enum {
    DEEPEST_STACK = 8
};

static bool read_register(const struct prof_machine *machine, uint64_t number, uint64_t offset,
                          uint64_t *value)
{
    if (number >= PROF_REGISTER_COUNT)
        return false;
    *value = machine->registers[number] + offset;
    return true;
}

/* For the operations that only push. */
static bool produce(const struct prof_machine *machine,
                    const struct prof_dwarf_operation *operation, uint64_t frame_address,
                    uint64_t *value)
{
    uint8_t code = operation->code;
    if (code >= DW_OP_breg0 && code <= DW_OP_breg31)
        return read_register(machine, code - DW_OP_breg0, operation->first, value);
    if (code == DW_OP_bregx)
        return read_register(machine, operation->first, operation->second, value);
    if (code == DW_OP_regx)
        return read_register(machine, operation->first, 0, value);
    if (code == DW_OP_call_frame_cfa)
        *value = frame_address;
    else if (code >= DW_OP_lit0 && code <= DW_OP_lit31)
        *value = code - DW_OP_lit0;
    else if (code >= DW_OP_const1u && code <= DW_OP_consts)
        *value = operation->first;
    else
        return false;
    return true;
}

static bool combine(uint8_t code, uint64_t *left, uint64_t right)
{
    switch (code) {
    case DW_OP_plus:
        *left += right;
        return true;
    case DW_OP_minus:
        *left -= right;
        return true;
    case DW_OP_mul:
        *left *= right;
        return true;
    case DW_OP_and:
        *left &= right;
        return true;
    case DW_OP_shl:
        *left = right < 64 ? *left << right : 0;
        return true;
    case DW_OP_ge:
        *left = (int64_t)*left >= (int64_t)right;
        return true;
    default:
        return false;
    }
}

bool prof_machine_evaluate(const struct prof_machine *machine,
                           const struct prof_dwarf_operation *operations, size_t count,
                           uint64_t frame_address, uint64_t *value)
{
    uint64_t stack[DEEPEST_STACK];
    size_t depth = 0;
    for (const struct prof_dwarf_operation *next = operations; next < operations + count; next++) {
        bool is_done = true;
        if (depth < DEEPEST_STACK && produce(machine, next, frame_address, &stack[depth]))
            depth++;
        else if (depth && next->code == DW_OP_plus_uconst)
            stack[depth - 1] += next->first;
        else if (depth && next->code == DW_OP_deref)
            is_done = prof_machine_load(machine, stack[depth - 1], &stack[depth - 1]);
        else if (depth && (next->code == DW_OP_drop ||
                           (depth > 1 && combine(next->code, &stack[depth - 2], stack[depth - 1]))))
            depth--;
        else
            is_done = false;
        if (!is_done)
            return false;
    }
    if (depth)
        *value = stack[depth - 1];
    return depth > 0;
}

#endif
