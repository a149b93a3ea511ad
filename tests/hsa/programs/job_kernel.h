/* What a test kernel does on a real GPU. For HIP, with or without its headers. */
#ifndef TESTS_HSA_PROGRAMS_JOB_KERNEL_H
#define TESTS_HSA_PROGRAMS_JOB_KERNEL_H

#include "../device/job.h"

#define JOB_FUNCTION static inline __attribute__((device, always_inline))

JOB_FUNCTION bool is_first_work_item()
{
    return (__builtin_amdgcn_workitem_id_x() | __builtin_amdgcn_workitem_id_y() |
            __builtin_amdgcn_workitem_id_z() | __builtin_amdgcn_workgroup_id_x() |
            __builtin_amdgcn_workgroup_id_y() | __builtin_amdgcn_workgroup_id_z()) == 0;
}

JOB_FUNCTION void sleep_a_microsecond()
{
    /* In units of 64 cycles. */
    __builtin_amdgcn_s_sleep(31);
}

JOB_FUNCTION void do_job(const job &work)
{
    if (!is_first_work_item())
        return;
    while (work.gate && __atomic_load_n(work.gate, __ATOMIC_ACQUIRE))
        sleep_a_microsecond();
    for (unsigned i = 0; i < work.microseconds; i++)
        sleep_a_microsecond();
    if (work.result)
        *work.result = JOB_STEP(*work.result, work.tag);
}

#endif
