#include "sources/cuda/calls/roles.h"
#include "sources/cuda/counters/metrics.h"
#include "work.h"

#include <errno.h>

Test(translation, a_kernel_keeps_its_shape_and_origin)
{
    struct recording recording = record_device("gpu-api = on");
    PROF_BEGIN("solve");
    prof_correlation_push(42);
    CUpti_ActivityKernel9 kernel = launch_kernel("_Z4axpyPfi");
    prof_correlation_pop();
    PROF_END();
    kernel.deviceId = 1;
    kernel.streamId = 13;
    kernel.gridX = INT32_MAX, kernel.gridY = 3, kernel.gridZ = 1;
    kernel.blockX = 128, kernel.blockY = 2, kernel.blockZ = 1;
    kernel.staticSharedMemory = 100, kernel.dynamicSharedMemory = 20;
    kernel.registersPerThread = 40;
    COMPLETE(kernel);
    finish_and_read(recording);

    assert_trace_is_whole();
    const prof_dispatch *dispatch = trace_nth(recorded, PROF_KIND_DISPATCH, 0);
    const prof_region *region = trace_nth(recorded, PROF_KIND_REGION, 0);
    ASSERT_TEXT(dispatch->name, "axpy(float*, int)");
    ASSERT_EQ(dispatch->start_ns, kernel.start);
    ASSERT_EQ(dispatch->end_ns, kernel.end);
    ASSERT_EQ(dispatch->grid[0], UINT64_C(128) * INT32_MAX);
    ASSERT_EQ(dispatch->grid[1], 6);
    ASSERT_EQ(dispatch->workgroup[0], 128);
    ASSERT_EQ(dispatch->group_segment_bytes, 120);
    ASSERT_TEXT(dispatch->region, "solve");
    ASSERT_EQ(dispatch->correlation, 42);
    ASSERT_EQ(dispatch->header.thread, region->header.thread);
    ASSERT_EQ(trace_count(recorded, PROF_KIND_API_CALL), 1);
    ASSERT_TEXT(recorded_call(dispatch->id)->name, "cudaLaunchKernel");
    ASSERT_EQ(recorded_call(dispatch->id)->start_ns, dispatch->launch_ns);
    const prof_kernel_info *described =
        trace_description(recorded, PROF_KIND_KERNEL, dispatch->kernel);
    ASSERT_EQ(described->vector_registers, 40);
    const prof_stream_info *stream =
        trace_description(recorded, PROF_KIND_STREAM, dispatch->stream);
    ASSERT_EQ(stream->handle, 13);
    const prof_agent_info *agent =
        trace_description(recorded, PROF_KIND_AGENT, dispatch->header.agent);
    ASSERT_TEXT(agent->pci_address, "0000:c1:00.0");
}

Test(translation, a_kernel_belongs_to_the_region_that_outlasts_an_outer_one)
{
    struct recording recording = record_device("gpu = on");
    prof_begin("outer");
    prof_begin("inner");
    prof_end_outer(1);
    run_kernel("late");
    prof_end();
    finish_and_read(recording);
    ASSERT_TEXT(((const prof_dispatch *)trace_nth(recorded, PROF_KIND_DISPATCH, 0))->region,
                "inner");
}

Test(translation, a_kernel_never_starts_before_its_launch)
{
    struct recording recording = record_device("gpu = on");
    CUpti_ActivityKernel9 kernel = launch_kernel("early");
    kernel.start -= 1000000000, kernel.end -= 1000000000;
    COMPLETE(kernel);
    finish_and_read(recording);
    const prof_dispatch *dispatch = trace_nth(recorded, PROF_KIND_DISPATCH, 0);
    ASSERT_EQ(dispatch->start_ns, dispatch->launch_ns);
    ASSERT_EQ(dispatch->end_ns - dispatch->start_ns, 1000);
    ASSERT_EQ(trace_count(recorded, PROF_KIND_API_CALL), 0);
}

Test(translation, the_nodes_of_a_graph_share_its_launch_and_pass_the_filters)
{
    struct recording recording = record_device("gpu = on; gpu-kernels = !skipped");
    PROF_BEGIN("replay");
    uint32_t call = simulated_call(NULL, CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch, NULL, NULL, 0);
    PROF_END();
    const char *const names[] = {"first", "skipped", "third"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        CUpti_ActivityKernel9 kernel = kernel_of(call, names[i]);
        kernel.graphId = 1;
        COMPLETE(kernel);
        ASSERT_OK(prof_session_flush(recording.session));
    }
    run_kernel("skipped");
    finish_and_read(recording);
    assert_trace_is_whole();
    ASSERT_EQ(trace_count(recorded, PROF_KIND_DISPATCH), 2);
    const prof_dispatch *last = trace_nth(recorded, PROF_KIND_DISPATCH, 1);
    ASSERT_TEXT(last->name, "third");
    ASSERT_TEXT(last->region, "replay");
}

Test(translation, copies_and_fills_keep_sizes_addresses_and_agents)
{
    struct recording recording = record_device("gpu = on");
    const uint64_t addresses[] = {0x7000, 0x1000};
    uint64_t later_ns = prof_now() + 1000000000;
    CUpti_ActivityMemcpy5 upload = {
        CUPTI_ACTIVITY_KIND_MEMCPY,
        CUPTI_ACTIVITY_MEMCPY_KIND_HTOD,
        .bytes = UINT64_C(5) << 32,
        .start = later_ns,
        .end = later_ns,
        .correlationId =
            simulated_call(NULL, CUPTI_DRIVER_TRACE_CBID_cuMemcpyHtoD_v2, addresses, NULL, 0)};
    CUpti_ActivityMemset4 fill = {
        CUPTI_ACTIVITY_KIND_MEMSET, .bytes = 3, .start = later_ns, .end = later_ns,
        .correlationId =
            simulated_call(NULL, CUPTI_DRIVER_TRACE_CBID_cuMemsetD8_v2, addresses, NULL, 0)};
    CUpti_ActivityMemcpyPtoP4 peer = {CUPTI_ACTIVITY_KIND_MEMCPY2, .bytes = 9, .start = later_ns,
                                      .end = later_ns, .dstDeviceId = 1};
    COMPLETE(upload);
    COMPLETE(fill);
    COMPLETE(peer);
    finish_and_read(recording);

    const prof_copy *copy = trace_nth(recorded, PROF_KIND_COPY, 0);
    ASSERT_EQ(copy->direction, PROF_COPY_HOST_TO_DEVICE);
    ASSERT_EQ(copy->bytes, UINT64_C(5) << 32);
    ASSERT_EQ(copy->destination_address, 0x7000);
    ASSERT_EQ(copy->source_address, 0x1000);
    ASSERT_EQ(copy->source_agent, 0);
    ASSERT_EQ(copy->destination_agent, copy->header.agent);
    copy = trace_nth(recorded, PROF_KIND_COPY, 1);
    ASSERT_EQ(copy->direction, PROF_COPY_FILL);
    ASSERT_EQ(copy->source_address, 0);
    copy = trace_nth(recorded, PROF_KIND_COPY, 2);
    ASSERT_EQ(copy->direction, PROF_COPY_DEVICE_TO_DEVICE);
    ASSERT_EQ(copy->header.thread, 0);
    const prof_agent_info *agent =
        trace_description(recorded, PROF_KIND_AGENT, copy->destination_agent);
    ASSERT_TEXT(agent->name, "Simulated 1");
}

Test(translation, an_allocation_keeps_its_region)
{
    struct recording recording = record_device("gpu = on");
    PROF_BEGIN("setup");
    uint32_t call = simulated_call(NULL, CUPTI_DRIVER_TRACE_CBID_cuMemAlloc_v2, NULL, NULL, 0);
    PROF_END();
    CUpti_ActivityMemory3 memory = {.kind = CUPTI_ACTIVITY_KIND_MEMORY2,
                                    .memoryOperationType =
                                        CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION,
                                    .memoryKind = CUPTI_ACTIVITY_MEMORY_KIND_MANAGED,
                                    .correlationId = call,
                                    .bytes = 77,
                                    .timestamp = prof_now()};
    COMPLETE(memory);
    finish_and_read(recording);
    const prof_allocation *allocation = trace_nth(recorded, PROF_KIND_ALLOCATION, 0);
    ASSERT_EQ(allocation->operation, PROF_ALLOCATION_ALLOCATE);
    ASSERT_EQ(allocation->bytes, 77);
    ASSERT_TEXT(allocation->name, "managed");
    ASSERT_TEXT(allocation->region, "setup");
}

Test(translation, pc_samples_count_each_stall_once)
{
    struct recording recording = record_device("gpu-pc-sample = on; gpu-pc-interval = 4 us");
    simulated_sample("_Z3hotv", 0x40, 0, 3);
    finish_and_read(recording);
    ASSERT_EQ(simulated_sampling_period, 12);
    ASSERT_EQ(trace_count(recorded, PROF_KIND_PC_SAMPLE), 2);
    const prof_pc_sample *issued = trace_nth(recorded, PROF_KIND_PC_SAMPLE, 0);
    const prof_pc_sample *stalled = trace_nth(recorded, PROF_KIND_PC_SAMPLE, 1);
    ASSERT_EQ(issued->issue, PROF_ISSUE_ISSUED);
    ASSERT_EQ(issued->count, 5);
    ASSERT_TEXT(stalled->name, "hot()");
    ASSERT_TEXT(stalled->stall_reason, "barrier");
    ASSERT_EQ(stalled->count, 7);
    ASSERT_EQ(stalled->offset, 0x40);
    ASSERT_EQ(trace_dropped(recorded), 3);
}

static void sample_two_kernels(const char *settings)
{
    struct recording recording = record_device(settings);
    PROF_BEGIN("solve");
    prof_correlation_push(9);
    CUpti_ActivityKernel9 kernels[] = {launch_kernel("hot"), launch_kernel("cold")};
    PROF_END();
    for (size_t i = 0; i < COUNT_OF(kernels); i++) {
        COMPLETE(kernels[i]);
        simulated_sample(kernels[i].name, 0, kernels[i].correlationId, 0);
        ASSERT_OK(prof_session_flush(recording.session));
    }
    finish_and_read(recording);
    assert_trace_is_whole();
}

Test(translation, serialized_pc_samples_have_their_origin_and_obey_the_filter)
{
    sample_two_kernels("gpu-pc-sample = Serialized; gpu-kernels = hot");
    ASSERT_EQ(trace_count(recorded, PROF_KIND_PC_SAMPLE), 2);
    const prof_pc_sample *sample = trace_nth(recorded, PROF_KIND_PC_SAMPLE, 1);
    const prof_dispatch *dispatch = trace_nth(recorded, PROF_KIND_DISPATCH, 0);
    ASSERT_EQ(sample->dispatch, dispatch->id);
    ASSERT_EQ(sample->header.thread, dispatch->header.thread);
    ASSERT_TEXT(sample->region, "solve");
    ASSERT_EQ(sample->correlation, 9);
}

Test(translation, continuous_pc_samples_claim_no_origin)
{
    sample_two_kernels("gpu-pc-sample = on");
    ASSERT_EQ(trace_count(recorded, PROF_KIND_PC_SAMPLE), 4);
    const prof_pc_sample *sample = trace_nth(recorded, PROF_KIND_PC_SAMPLE, 1);
    ASSERT_EQ(sample->dispatch, 0);
    ASSERT_TEXT(sample->region, NULL);
}

Test(translation, driver_functions_have_their_roles)
{
    ASSERT_EQ(prof_cuda_role_of("cuLaunchKernelEx_ptsz"), PROF_CUDA_LAUNCHES_KERNEL);
    ASSERT_EQ(prof_cuda_role_of("cuLaunchHostFunc"), PROF_CUDA_UNWATCHED);
    ASSERT_EQ(prof_cuda_role_of("cuMemcpyDtoHAsync_v2_ptsz"), PROF_CUDA_COPIES);
    /* These do not start with two addresses. */
    ASSERT_EQ(prof_cuda_role_of("cuMemcpy2D_v2"), PROF_CUDA_MAKES_WORK);
    ASSERT_EQ(prof_cuda_role_of("cuMemcpyHtoA_v2"), PROF_CUDA_MAKES_WORK);
    ASSERT_EQ(prof_cuda_role_of("cuMemcpyPeerAsync"), PROF_CUDA_MAKES_WORK);
    ASSERT_EQ(prof_cuda_role_of("cuGraphAddMemcpyNode"), PROF_CUDA_UNWATCHED);
}

Test(translation, counter_names_are_read_as_people_type_them)
{
    static struct prof_cuda_metrics metrics;
    ASSERT_OK(
        prof_cuda_metrics_parse(" Cycles,DRAM_bytes , cycles,LTS__t_bytes.sum\r\n", &metrics));
    ASSERT_EQ(metrics.count, 3);
    ASSERT_TEXT(metrics.list[1].name, "dram-bytes");
    ASSERT_TEXT(metrics.list[2].cupti_name, "lts__t_bytes.sum");
    ASSERT_FAILS(prof_cuda_metrics_parse("cycles, flops", &metrics), -EINVAL);
    ASSERT_CONTAINS(prof_last_error(), "\"flops\"");
    ASSERT_FAILS(prof_cuda_metrics_parse(" , ", &metrics), -EINVAL);
}
