#include "analysis/samples/stack.h"

#include "base/arithmetic.h"

#include <errno.h>

int prof_stack_resolve(struct prof_stack *stack, struct prof_symbols *symbols, uint32_t part,
                       const prof_cpu_sample *sample)
{
    stack->locations.count = 0;
    /* A sample without a stack still counts, at an address that has no name. */
    for (uint64_t i = prof_greater(sample->frame_count, 1); i > 0; i--) {
        const struct prof_location *locations = NULL;
        uint64_t frame = sample->frame_count ? sample->frames[i - 1] : 0;
        int count = prof_symbols_resolve(symbols, part, frame, &locations);
        if (count < 0)
            return count;
        while (count > 0) {
            const struct prof_location **next = prof_list_append(&stack->locations, sizeof(void *));
            if (!next)
                return -ENOMEM;
            *next = &locations[--count];
        }
    }
    return 0;
}
