/* The code object that the tests load. helpers/gpus.c lists these kernels. */
#include "job_kernel.h"

#define KERNEL __attribute__((global)) void

extern "C" KERNEL plain(job work)
{
    do_job(work);
}

namespace physics
{

/* Has a group segment of 1024 bytes. */
template <typename Real, int order> KERNEL stencil(job work)
{
    static __attribute__((shared)) volatile Real tile[1024 / sizeof(Real)];
    tile[__builtin_amdgcn_workitem_id_x() % (1024 / sizeof(Real))] = order;
    do_job(work);
}

template KERNEL stencil<double, 7>(job);

/* Has a private segment, and needs more registers than the others. */
KERNEL reduce(job work)
{
    volatile unsigned partial_sums[16];
    partial_sums[work.tag % 16] = work.microseconds;
    asm volatile("" ::: "v70", "s60");
#if defined(__gfx90a__) || defined(__gfx942__)
    asm volatile("" ::: "a23");
#endif
    do_job(work);
}

} // namespace physics
