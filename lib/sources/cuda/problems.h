/* What goes wrong, as a status with a reason and a remedy. Most of it shows
 * only once the program uses the GPU, long after the session's start. */
#ifndef PROF_SOURCES_CUDA_PROBLEMS_H
#define PROF_SOURCES_CUDA_PROBLEMS_H

#include "sources/cuda/libraries.h"

#define PROF_CUDA_PERMISSION_REMEDY                                                 \
    "run with CAP_SYS_ADMIN, or have an administrator load the nvidia module with " \
    "NVreg_RestrictProfilingToAdminUsers=0"

/* Only the first problem is kept, unless a later one has a worse state. */
void prof_cuda_problem(uint32_t state, const char *reason, const char *remedy);

/* Returns whether `result` is success. If not, the problem is "cannot <action>: <cause>". */
bool prof_cuda_check(CUptiResult result, uint32_t state, const char *action);

/* Between these, problems are kept for a starting session, which reports them itself. */
void prof_cuda_problems_hold(void);
void prof_cuda_problems_release(struct prof_source_status *status);

void prof_cuda_problems_clear(void);
void prof_cuda_problems_forget(void);

#endif
