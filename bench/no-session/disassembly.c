#include "no-session/disassembly.h"

#include "support/check.h"
#include "support/process.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MAX_INSTRUCTIONS 2048
#define NO_WAY UINT_MAX

typedef enum effect {
    PADDING,
    PLAIN,
    LOAD,
    BRANCH,
    JUMP,
    CALL,
    RETURN
} effect;

typedef struct instruction {
    uint64_t address;
    uint64_t target; /* of a branch or jump */
    effect effect;
    bench_path_cost to_return;
} instruction;

typedef struct listing {
    size_t count;
    instruction instructions[MAX_INSTRUCTIONS];
} listing;

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

#ifdef __aarch64__

static effect classify(const char *text)
{
    if (starts_with(text, "nop") || starts_with(text, "bti"))
        return PADDING;
    if (starts_with(text, "ret"))
        return RETURN;
    if (starts_with(text, "b.") || starts_with(text, "cb") || starts_with(text, "tbz") ||
        starts_with(text, "tbnz"))
        return BRANCH;
    if (starts_with(text, "b\t"))
        return JUMP;
    if (starts_with(text, "bl") || starts_with(text, "br"))
        return CALL;
    return starts_with(text, "ld") ? LOAD : PLAIN;
}

#else

/* Any access to memory counts as a load here, so a store or a saved register is not missed. */
static effect classify(const char *text)
{
    if (starts_with(text, "nop") || starts_with(text, "endbr"))
        return PADDING;
    if (starts_with(text, "ret") || starts_with(text, "repz ret"))
        return RETURN;
    if (starts_with(text, "call") || strchr(text, '*'))
        return CALL;
    if (starts_with(text, "jmp"))
        return JUMP;
    if (starts_with(text, "j"))
        return BRANCH;
    bool touches_memory = strchr(text, '(') || strstr(text, "%fs:") || starts_with(text, "pop");
    return touches_memory && !starts_with(text, "lea") ? LOAD : PLAIN;
}

#endif

/* objdump writes a target as "ADDRESS <symbol+offset>". */
static uint64_t parse_target(const char *text)
{
    const char *start = strstr(text, " <");
    if (!start)
        return 0;
    while (start > text && !strchr(" \t", start[-1]))
        start--;
    return strtoull(start, NULL, 16);
}

/* An instruction's line is "ADDRESS:<tab>TEXT". */
static void parse_listing(char *output, listing *code)
{
    char *rest = NULL;
    for (char *line = strtok_r(output, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        char *end = NULL;
        uint64_t address = strtoull(line, &end, 16);
        if (end == line || !starts_with(end, ":\t") || code->count == MAX_INSTRUCTIONS)
            continue;
        const char *text = end + strlen(":\t");
        code->instructions[code->count++] = (instruction){.address = address,
                                                          .target = parse_target(text),
                                                          .effect = classify(text),
                                                          .to_return = {.instructions = NO_WAY}};
    }
}

static bench_path_cost cost_after(const listing *code, size_t index)
{
    const instruction *current = &code->instructions[index];
    bench_path_cost best = {.instructions = NO_WAY};
    if (current->effect == CALL)
        return best;
    for (size_t next = 0; next < code->count; next++) {
        const instruction *candidate = &code->instructions[next];
        bool follows = next == index + 1 && current->effect != JUMP;
        bool is_target = (current->effect == BRANCH || current->effect == JUMP) &&
                         candidate->address == current->target;
        if ((follows || is_target) && candidate->to_return.instructions < best.instructions)
            best = candidate->to_return;
    }
    return best;
}

/* Returns whether it found a shorter way from this instruction. */
static bool shorten(listing *code, size_t index)
{
    instruction *current = &code->instructions[index];
    bench_path_cost cost = {0};
    if (current->effect != RETURN) {
        cost = cost_after(code, index);
        if (cost.instructions == NO_WAY)
            return false;
        cost.instructions += current->effect != PADDING;
        cost.loads += current->effect == LOAD;
        cost.branches += current->effect == BRANCH || current->effect == JUMP;
    }
    if (cost.instructions >= current->to_return.instructions)
        return false;
    current->to_return = cost;
    return true;
}

const char *bench_disassembly_unavailable(void)
{
#if defined(__x86_64__) || defined(__aarch64__)
    return bench_program_exists("objdump") ? NULL : "objdump (binutils) is not installed";
#else
    return "only x86-64 and AArch64 code is understood";
#endif
}

bench_path_cost bench_shortest_path(const char *function)
{
    char selection[128];
    snprintf(selection, sizeof selection, "--disassemble=%s", function);
    bench_path program = bench_own_program();
    const char *command[] = {"objdump", "--no-show-raw-insn", selection, program.text, NULL};

    listing code = {0};
    char *output = bench_process_output(command);
    parse_listing(output, &code);
    free(output);
    if (code.count == 0)
        bench_fail("objdump finds no %s in %s: is it stripped?", function, program.text);

    for (bool changed = true; changed;) {
        changed = false;
        for (size_t index = code.count; index-- > 0;)
            changed |= shorten(&code, index);
    }
    if (code.instructions[0].to_return.instructions == NO_WAY)
        bench_fail("%s has no way to return without running other code", function);
    return code.instructions[0].to_return;
}
