/* Kokkos's serial back end, with a kernel that launches on the simulated device as a GPU's would.
 */
#include "cuda/simulated/work.h"
#include "workload.h"

static void launch(void)
{
    run_kernel("cuda_parallel_launch");
}

Test(kokkos_gpu, a_gpu_kernel_is_tied_to_the_label, .init = workload_start, .fini = workload_finish)
{
    struct recording recording = record_device("gpu = on");
    workload_kernels(launch);
    finish_and_read(recording);

    assert_trace_is_whole();
    ASSERT_EQ(trace_count(recorded, PROF_KIND_DISPATCH), 1);
    const prof_dispatch *dispatch = trace_nth(recorded, PROF_KIND_DISPATCH, 0);
    ASSERT_TEXT(dispatch->region, "fill");
}
