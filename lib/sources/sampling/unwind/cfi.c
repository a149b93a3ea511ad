#include "sources/sampling/unwind/cfi.h"

#if PROF_HAVE_ELFUTILS

#include "base/list.h"
#include "symbols/core/elfutils.h"

#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

/* Past this many addresses in one module, what is remembered of it is dropped and learnt anew. */
#define MOST_RULES 65536

/* elfutils interprets a function's program anew for each question, so its answers are kept. */
struct rule {
    enum prof_step step;
    uint8_t return_register;
    uint8_t recipe_count;
    uint32_t first_operation;
    /* The first is for the frame address. Their operations lie one after another. */
    struct recipe {
        uint8_t target;
        uint8_t length;
        bool gives_address;
    } recipes[1 + PROF_REGISTER_COUNT];
};

struct prof_cfi {
    void *copy; /* of the vDSO */
    Elf *elf;
    Dwarf_CFI *table;
    struct prof_keyed_list rules; /* by address */
    struct prof_list operations;
    bool lacks_memory;
};

static void open_image(struct prof_cfi *cfi, struct prof_module *module)
{
    if (strcmp(module->path, PROF_VDSO_PATH) == 0) {
        cfi->copy = module->image.size ? malloc(module->image.size) : NULL;
        if (!cfi->copy)
            return;
        memcpy(cfi->copy, (const void *)getauxval(AT_SYSINFO_EHDR), module->image.size);
        cfi->elf = prof_dw.elf_memory(cfi->copy, module->image.size);
        cfi->table = cfi->elf ? prof_dw.dwarf_getcfi_elf(cfi->elf) : NULL;
        return;
    }
    int descriptor = prof_module_open(module);
    if (descriptor < 0)
        return;
    /* The tables are read, not mapped: a file that is overwritten later would raise SIGBUS. */
    cfi->elf = prof_dw.elf_begin(descriptor, ELF_C_READ, NULL);
    if (cfi->elf) {
        cfi->table = prof_dw.dwarf_getcfi_elf(cfi->elf);
        prof_dw.elf_cntl(cfi->elf, ELF_C_FDDONE);
    }
    close(descriptor);
}

static void forget_rules(struct prof_cfi *cfi)
{
    prof_keyed_free(&cfi->rules);
    prof_list_free(&cfi->operations);
    cfi->lacks_memory = false;
}

void prof_cfi_destroy(struct prof_cfi *cfi)
{
    if (!cfi)
        return;
    if (cfi->table)
        prof_dw.dwarf_cfi_end(cfi->table);
    if (cfi->elf)
        prof_dw.elf_end(cfi->elf);
    forget_rules(cfi);
    free(cfi->copy);
    free(cfi);
}

/* `ops` is a DWARF location: an address, unless its last operation says that it is the value. */
static void add_recipe(struct prof_cfi *cfi, struct rule *rule, int target, const Dwarf_Op *ops,
                       size_t count)
{
    uint8_t last = ops[count - 1].atom;
    count -= last == DW_OP_stack_value;
    if (count > UINT8_MAX)
        count = 0;
    rule->recipes[rule->recipe_count++] = (struct recipe){
        (uint8_t)target, (uint8_t)count, last != DW_OP_stack_value && last != DW_OP_regx};
    for (size_t i = 0; i < count; i++) {
        struct prof_dwarf_operation *added = prof_list_append(&cfi->operations, sizeof *added);
        if (added)
            *added = (struct prof_dwarf_operation){ops[i].atom, ops[i].number, ops[i].number2};
        cfi->lacks_memory |= !added;
    }
}

static enum prof_step translate(struct prof_cfi *cfi, Dwarf_Frame *frame, struct rule *rule)
{
    bool is_signal = false;
    int return_register = prof_dw.dwarf_frame_info(frame, NULL, NULL, &is_signal);
    Dwarf_Op *ops;
    size_t count;
    if (return_register < 0 || return_register >= PROF_REGISTER_COUNT ||
        prof_dw.dwarf_frame_cfa(frame, &ops, &count) != 0 || !count)
        return PROF_STEP_NO_RULE;
    rule->return_register = (uint8_t)return_register;
    add_recipe(cfi, rule, PROF_REGISTER_SP, ops, count);
    for (int number = 0; number < PROF_REGISTER_COUNT; number++) {
        Dwarf_Op room[3];
        if (prof_dw.dwarf_frame_register(frame, number, room, &ops, &count) != 0)
            continue;
        /* Without operations, NULL means "unchanged", and anything else "undefined". */
        if (count)
            add_recipe(cfi, rule, number, ops, count);
        else if (number == return_register && ops)
            return PROF_STEP_OUTERMOST;
    }
    return is_signal ? PROF_STEP_TO_INTERRUPTED : PROF_STEP_TO_CALLER;
}

static const struct rule *rule_at(struct prof_cfi *cfi, uint64_t address)
{
    struct rule *rule = prof_keyed_find(&cfi->rules, address, sizeof *rule);
    if (rule)
        return rule;
    if (cfi->rules.list.count >= MOST_RULES)
        forget_rules(cfi);
    if (!(rule = prof_keyed_obtain(&cfi->rules, address, sizeof *rule)))
        return NULL;
    *rule = (struct rule){.step = PROF_STEP_NO_RULE, .first_operation = cfi->operations.count};
    Dwarf_Frame *frame = NULL;
    if (prof_dw.dwarf_cfi_addrframe(cfi->table, address, &frame) == 0) {
        rule->step = translate(cfi, frame, rule);
        free(frame);
    }
    if (!cfi->lacks_memory)
        return rule;
    forget_rules(cfi);
    return NULL;
}

static enum prof_step apply(const struct prof_cfi *cfi, const struct rule *rule,
                            struct prof_machine *machine)
{
    const struct prof_dwarf_operation *operations =
        (const struct prof_dwarf_operation *)cfi->operations.items + rule->first_operation;
    uint64_t frame_address;
    if (!prof_machine_evaluate(machine, operations, rule->recipes[0].length, 0, &frame_address))
        return PROF_STEP_FAILED;
    uint64_t caller[PROF_REGISTER_COUNT];
    memcpy(caller, machine->registers, sizeof caller);
    caller[PROF_REGISTER_SP] = frame_address;
    for (size_t i = 1; i < rule->recipe_count; i++) {
        operations += rule->recipes[i - 1].length;
        struct recipe recipe = rule->recipes[i];
        uint64_t value;
        /* An epilogue pops registers without saying so. Their slots are then below the stack
         * pointer and so outside the copy, and the registers are rightly left as they are. */
        if (prof_machine_evaluate(machine, operations, recipe.length, frame_address, &value) &&
            (!recipe.gives_address || prof_machine_load(machine, value, &value)))
            caller[recipe.target] = value;
        else if (recipe.target == rule->return_register)
            return PROF_STEP_FAILED;
    }
    caller[PROF_REGISTER_IP] = prof_plain_return_address(caller[rule->return_register]);
    memcpy(machine->registers, caller, sizeof caller);
    return rule->step;
}

enum prof_step prof_cfi_step(struct prof_module *module, uint64_t address,
                             struct prof_machine *machine)
{
    if (!module->cfi && prof_elfutils_is_loaded() && (module->cfi = calloc(1, sizeof *module->cfi)))
        open_image(module->cfi, module);
    const struct rule *rule =
        module->cfi && module->cfi->table ? rule_at(module->cfi, address) : NULL;
    if (!rule)
        return PROF_STEP_NO_RULE;
    bool has_caller = rule->step == PROF_STEP_TO_CALLER || rule->step == PROF_STEP_TO_INTERRUPTED;
    return has_caller ? apply(module->cfi, rule, machine) : rule->step;
}

#else

enum prof_step prof_cfi_step(struct prof_module *module, uint64_t address,
                             struct prof_machine *machine)
{
    (void)module;
    (void)address;
    (void)machine;
    return PROF_STEP_NO_RULE;
}

void prof_cfi_destroy(struct prof_cfi *cfi)
{
    (void)cfi;
}

#endif
