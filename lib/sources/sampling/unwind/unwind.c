#include "sources/sampling/unwind/unwind.h"

#include "base/clock.h"
#include "sources/sampling/unwind/cfi.h"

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
static enum prof_step take_frame(struct prof_mappings *mappings, const struct prof_mapping *mapping,
                                 uint64_t address, struct prof_machine *machine,
                                 struct prof_unwound_sample *sample)
{
    struct prof_module *module = mapping ? mapping->module : NULL;
    uint64_t *frame = &sample->frames[sample->record.frame_count++];
    if (!module) {
        *frame = PROF_MAKE_FRAME(0, address);
        return follow_frame_pointer(machine);
    }
    if (frame == sample->frames)
        sample->record.name = module->name;
    address = prof_image_address(&module->image, address - mapping->start + mapping->file_offset);
    *frame = PROF_MAKE_FRAME(mappings->id_of_module ? mappings->id_of_module(mappings, module)
                                                    : prof_module_id(module),
                             address);
    enum prof_step step = prof_cfi_step(module, address, machine);
    return step == PROF_STEP_NO_RULE ? follow_frame_pointer(machine) : step;
}

static void unwind(struct prof_mappings *mappings, struct prof_machine *machine,
                   struct prof_unwound_sample *sample)
{
    prof_cpu_sample *record = &sample->record;
    enum prof_step step = PROF_STEP_TO_INTERRUPTED;
    while ((step == PROF_STEP_TO_CALLER || step == PROF_STEP_TO_INTERRUPTED) &&
           record->frame_count < PROF_MOST_FRAMES) {
        /* A return address may already belong to the next line, or the next function. */
        uint64_t address = machine->registers[PROF_REGISTER_IP] - (step == PROF_STEP_TO_CALLER);
        uint64_t stack_pointer = machine->registers[PROF_REGISTER_SP];
        const struct prof_mapping *mapping = prof_mappings_find(mappings, address, record->time_ns);
        if (!mapping && record->frame_count)
            break;
        step = take_frame(mappings, mapping, address, machine, sample);
        /* Only an innermost function can do without stack; elsewhere this would be a loop. */
        if (step == PROF_STEP_TO_CALLER && record->frame_count > 1 &&
            machine->registers[PROF_REGISTER_SP] <= stack_pointer)
            break;
    }
    record->truncated = step != PROF_STEP_OUTERMOST;
}

bool prof_unwind_sample(const struct prof_perf_buffer *buffer, uint64_t position,
                        struct prof_mappings *mappings, struct prof_unwound_sample *sample)
{
    struct prof_raw_sample raw = {.header = prof_buffer_header(buffer, position)};
    prof_buffer_read(buffer, position, &raw,
                     raw.header.size < sizeof raw ? raw.header.size : sizeof raw);
    if (raw.abi != PERF_SAMPLE_REGS_ABI_64)
        return false;
    struct prof_machine machine = {.buffer = buffer, .stack_position = position + sizeof raw};
    for (size_t i = 0; i < PROF_REGISTER_COUNT; i++)
        machine.registers[prof_register_at(i)] = raw.registers[i];
    machine.stack_address = machine.registers[PROF_REGISTER_SP];
    if (raw.stack_room)
        machine.stack_size = prof_buffer_word(buffer, machine.stack_position + raw.stack_room);

    sample->record = (prof_cpu_sample){
        .header = {.size = sizeof sample->record, .kind = PROF_KIND_CPU_SAMPLE},
        .time_ns = raw.time_ns,
        .name = "[unknown]",
        .period_ns = raw.period_ns,
        .in_kernel = (raw.header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL,
        .frames = sample->frames};
    unwind(mappings, &machine, sample);
    return true;
}

prof_loss prof_sample_loss(uint32_t thread, uint64_t count)
{
    return (prof_loss){
        .header = {.size = sizeof(prof_loss), .kind = PROF_KIND_LOSS, .thread = thread},
        .time_ns = prof_local_now(),
        .count = count,
        .cause = PROF_LOSS_FULL,
        .lost_kind = PROF_KIND_CPU_SAMPLE,
        .detail = "the thread's sample buffer was full; sample at a lower rate"};
}
