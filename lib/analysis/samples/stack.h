/* The stack of a CPU sample, as functions. */
#ifndef PROF_ANALYSIS_SAMPLES_STACK_H
#define PROF_ANALYSIS_SAMPLES_STACK_H

#include "base/list.h"
#include "symbols/symbols.h"

/** Starts as all zero. */
struct prof_stack {
    struct prof_list locations;
};

/** Replaces the stack with the sample's, which has at least one location. 0 or -ENOMEM. */
int prof_stack_resolve(struct prof_stack *stack, struct prof_symbols *symbols, uint32_t part,
                       const prof_cpu_sample *sample);

/** From the outermost, with inlined functions. Each lasts as long as the symbols. */
static inline const struct prof_location *prof_stack_at(const struct prof_stack *stack,
                                                        uint32_t index)
{
    return ((const struct prof_location *const *)stack->locations.items)[index];
}

static inline void prof_stack_free(struct prof_stack *stack)
{
    prof_list_free(&stack->locations);
}

#endif
