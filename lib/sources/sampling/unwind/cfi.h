/* One step from a function to its caller, by the call frame information in .eh_frame, which even
 * stripped programs without frame pointers have. There is none before prof_elfutils_load(). */
#ifndef PROF_SOURCES_SAMPLING_UNWIND_CFI_H
#define PROF_SOURCES_SAMPLING_UNWIND_CFI_H

#include "sources/sampling/unwind/machine.h"
#include "sources/sampling/unwind/modules.h"

enum prof_step {
    PROF_STEP_TO_CALLER,
    PROF_STEP_TO_INTERRUPTED, /* out of a signal handler, to an instruction that is no call */
    PROF_STEP_OUTERMOST,
    PROF_STEP_NO_RULE,
    PROF_STEP_FAILED
};

/* `address` is in the module's file. Only the first two results change the machine. */
enum prof_step prof_cfi_step(struct prof_module *module, uint64_t address,
                             struct prof_machine *machine);

void prof_cfi_destroy(struct prof_cfi *cfi);

#endif
