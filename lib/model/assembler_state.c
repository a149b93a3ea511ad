/* Saving and loading an assembler's state, which ends each stored chunk. */
#include "model/assembler.h"

/* A program that leaks regions must not write its whole stack at every flush. */
enum {
    KEPT_AT_EACH_END = 1024
};

void prof_assembler_save(const struct prof_assembler *assembler, bool whole,
                         struct prof_bytes *output)
{
    uint32_t depth = assembler->depth;
    uint32_t omitted = !whole && depth > 2 * KEPT_AT_EACH_END ? depth - 2 * KEPT_AT_EACH_END : 0;
    prof_bytes_put_varint(output, assembler->position);
    prof_bytes_put_varint(output, assembler->last_ns);
    prof_bytes_put_varint(output, assembler->correlation);
    prof_bytes_put_varint(output, assembler->excess_depth);
    prof_bytes_put_varint(output, depth);
    prof_bytes_put_varint(output, omitted);

    uint64_t previous_ns = 0;
    size_t args_start = 0;
    for (uint32_t i = 0; i < depth; i += i + 1 == KEPT_AT_EACH_END ? omitted + 1 : 1) {
        const struct prof_open_region *open = &assembler->stack[i];
        prof_bytes_put_varint(output, open->site);
        prof_bytes_put_varint(output, open->start_ns - previous_ns);
        prof_bytes_put_varint(output, open->correlation);
        if (whole && open->arg_bytes)
            prof_bytes_put_section(output, assembler->args.data + args_start, open->arg_bytes);
        else
            prof_bytes_put_varint(output, 0);
        previous_ns = open->start_ns;
        args_start += open->arg_bytes;
    }
}

bool prof_assembler_load(struct prof_assembler *assembler, struct prof_input input)
{
    assembler->position = prof_input_varint(&input);
    assembler->last_ns = prof_input_varint(&input);
    prof_assembler_reset(assembler, prof_input_varint(&input));
    assembler->excess_depth = prof_input_varint(&input);
    uint64_t depth = prof_input_varint(&input);
    uint64_t omitted = prof_input_varint(&input);

    uint64_t start_ns = 0;
    for (uint64_t i = 0; i < depth; i++) {
        struct prof_open_region open = {.start_ns = start_ns};
        if (i < KEPT_AT_EACH_END || i - KEPT_AT_EACH_END >= omitted) {
            open.site = (uint32_t)prof_input_varint(&input);
            open.start_ns = start_ns += prof_input_varint(&input);
            open.correlation = prof_input_varint(&input);
            struct prof_input args = prof_input_section(&input);
            if (args.left > PROF_MAX_PAYLOAD)
                return false;
            open.arg_bytes = (uint32_t)args.left;
            prof_bytes_put(&assembler->args, args.at, args.left);
        }
        if (input.failed || assembler->args.failed || open.site > PROF_OVERFLOW_ID ||
            start_ns > assembler->last_ns || !prof_assembler_grow(assembler))
            return false;
        assembler->stack[assembler->depth++] = open;
    }
    return !input.failed;
}
