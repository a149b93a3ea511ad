/* From a sample's registers and copied stack to its frames. */
#ifndef PROF_SOURCES_SAMPLING_UNWIND_H
#define PROF_SOURCES_SAMPLING_UNWIND_H

#include "sources/sampling/machine.h"
#include "sources/sampling/mappings.h"

#define PROF_MOST_FRAMES 1024

struct prof_call_stack {
    const char *module_name; /* of the innermost frame; valid for ever */
    bool is_truncated;
    size_t count; /* at least 1 */
    uint64_t frames[PROF_MOST_FRAMES];
};

/* Uses up the machine. */
void prof_unwind(struct prof_mappings *mappings, uint64_t time_ns, struct prof_machine *machine,
                 struct prof_call_stack *stack);

#endif
