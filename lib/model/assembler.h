/* Turns one thread's ring entries into whole records: pairs begins with ends, attaches arguments
 * and correlation ids, and converts ticks. It trusts no entry, as it also replays crashed rings. */
#ifndef PROF_MODEL_ASSEMBLER_H
#define PROF_MODEL_ASSEMBLER_H

#include "base/clock.h"
#include "model/record.h"
#include "model/slots.h"

#define PROF_MAX_DEPTH (UINT32_C(1) << 20)

struct prof_open_region {
    uint64_t start_ns;
    uint64_t correlation;
    uint32_t site; /* 0: its begin was dropped, and has been counted */
    uint32_t arg_bytes;
};

/* During `spans` and `record`, the assembler's stack holds the ancestors of the last region. */
struct prof_assembler_output {
    void (*spans)(void *context, const struct prof_span *spans, size_t count);
    void (*record)(void *context, const prof_record *record);
    void (*loss)(void *context, const prof_loss *loss, const char *category);
    void *context;
};

/* Set names and thread, and leave the rest zero. */
struct prof_assembler {
    const struct prof_names *names;
    uint32_t thread;
    /* For a replay: convert with `line` alone, not with this process's clock. */
    bool line_is_fixed;
    struct prof_clock_line line;

    /* Also give each range as it begins, flagged as open. */
    bool gives_range_begins;

    /* The outermost this many open regions each end in an output call of their own. */
    uint32_t floor_depth;

    uint64_t position;
    uint64_t last_ns;
    uint64_t correlation;
    struct prof_open_region *stack;
    uint32_t depth;
    uint32_t capacity;
    uint64_t excess_depth;  /* open regions that the stack had no room for */
    struct prof_bytes args; /* of the open regions, outermost first */
    struct prof_bytes payload;
    struct prof_bytes scratch;
};

void prof_assembler_free(struct prof_assembler *assembler);

/* Forgets the open regions. */
void prof_assembler_reset(struct prof_assembler *assembler, uint64_t correlation);

/* Takes entries until the position reaches `goal`. `end` is where the last whole entry ends. */
void prof_assembler_feed(struct prof_assembler *assembler, const prof_inline_slot *slots,
                         uint64_t goal, uint64_t end, const struct prof_assembler_output *output);

/* The position of the first begin or end that is later than `ns`, or else `goal`. */
uint64_t prof_assembler_find_time(struct prof_assembler *assembler, const prof_inline_slot *slots,
                                  uint64_t goal, uint64_t ns);

/* Gives the open regions, innermost first, as ending at `end_ns`. They stay open. */
void prof_assembler_emit_open(struct prof_assembler *assembler, uint64_t end_ns,
                              const struct prof_assembler_output *output);

/* The state, so that a reader can go on where the process left off. Unless `whole`, arguments and
 * the middle of a very deep stack are left out. */
void prof_assembler_save(const struct prof_assembler *assembler, bool whole,
                         struct prof_bytes *output);
bool prof_assembler_load(struct prof_assembler *assembler, struct prof_input input);

/* Makes room for one more open region. */
bool prof_assembler_grow(struct prof_assembler *assembler);

#endif
