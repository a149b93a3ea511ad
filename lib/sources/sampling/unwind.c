#include "sources/sampling/unwind.h"

#include "sources/sampling/cfi.h"

#include <prof/sampling.h>

/* For generated code, and for everything without elfutils. */
static enum prof_step follow_frame_pointer(struct prof_machine *machine)
{
    uint64_t frame = machine->registers[PROF_REGISTER_FP];
    uint64_t outer_frame;
    uint64_t return_address;
    if (frame < machine->registers[PROF_REGISTER_SP] ||
        !prof_machine_load(machine, frame, &outer_frame) ||
        !prof_machine_load(machine, frame + sizeof frame, &return_address))
        return PROF_STEP_FAILED;
    machine->registers[PROF_REGISTER_FP] = outer_frame;
    machine->registers[PROF_REGISTER_SP] = frame + 2 * sizeof frame;
    machine->registers[PROF_REGISTER_IP] = prof_plain_return_address(return_address);
    return PROF_STEP_TO_CALLER;
}

/* Adds the frame at `address`, and steps out of it. */
static enum prof_step take_frame(const struct prof_mapping *mapping, uint64_t address,
                                 struct prof_machine *machine, struct prof_call_stack *stack)
{
    struct prof_module *module = mapping ? mapping->module : NULL;
    if (!module) {
        stack->frames[stack->count++] = PROF_MAKE_FRAME(0, address);
        return follow_frame_pointer(machine);
    }
    if (!stack->count)
        stack->module_name = module->name;
    address = prof_image_address(&module->image, address - mapping->start + mapping->file_offset);
    stack->frames[stack->count++] = prof_module_frame(module, address);
    enum prof_step step = prof_cfi_step(module, address, machine);
    return step == PROF_STEP_NO_RULE ? follow_frame_pointer(machine) : step;
}

void prof_unwind(struct prof_mappings *mappings, uint64_t time_ns, struct prof_machine *machine,
                 struct prof_call_stack *stack)
{
    stack->module_name = "[unknown]";
    stack->count = 0;
    enum prof_step step = PROF_STEP_TO_INTERRUPTED;
    while ((step == PROF_STEP_TO_CALLER || step == PROF_STEP_TO_INTERRUPTED) &&
           stack->count < PROF_MOST_FRAMES) {
        /* A return address may already belong to the next line, or the next function. */
        uint64_t address = machine->registers[PROF_REGISTER_IP] - (step == PROF_STEP_TO_CALLER);
        uint64_t stack_pointer = machine->registers[PROF_REGISTER_SP];
        const struct prof_mapping *mapping = prof_mappings_find(mappings, address, time_ns);
        if (!mapping && stack->count)
            break;
        step = take_frame(mapping, address, machine, stack);
        /* Only an innermost function can do without stack; elsewhere this would be a loop. */
        if (step == PROF_STEP_TO_CALLER && stack->count > 1 &&
            machine->registers[PROF_REGISTER_SP] <= stack_pointer)
            break;
    }
    stack->is_truncated = step != PROF_STEP_OUTERMOST;
}
