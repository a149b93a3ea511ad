#include "device.h"
#include "support/tally.h"

#include <math.h>
#include <pthread.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

TestSuite(tracing, .init = need_gpu, .timeout = 60);

enum {
    THREADS = 4,
    STEPS = 20000
};

static const char *const regions[THREADS] = {"first", "second", "third", "fourth"};

static struct lane {
    uint32_t tid;
    uint64_t before_ns[STEPS];
    uint64_t synchronized_ns[STEPS];
} lanes[THREADS];

static void *launch_and_wait(void *argument)
{
    size_t number = (size_t)argument;
    struct lane *lane = &lanes[number];
    lane->tid = (uint32_t)gettid();
    cudaStream_t streams[] = {new_stream(), new_stream()};
    prof_begin(regions[number]);
    for (size_t step = 0; step < STEPS; step++) {
        prof_correlation_push(1 + number * STEPS + step);
        lane->before_ns[step] = prof_now();
        launch_tiny(streams[step % 2]);
        CUDA(cudaStreamSynchronize(streams[step % 2]));
        lane->synchronized_ns[step] = prof_now();
        prof_correlation_pop();
        /* Long enough for the clocks to drift. */
        if (step % 100 == 0)
            usleep(10000);
    }
    prof_end();
    return NULL;
}

static void run_lanes(const char *settings)
{
    struct recording recording = record_to_store(settings);
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        REQUIRE(pthread_create(&threads[i], NULL, launch_and_wait, (void *)i) == 0);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    finish_and_read(recording);
    assert_trace_is_whole();
    ASSERT_EQ(trace_count(recorded, PROF_KIND_DISPATCH), THREADS * STEPS);
    ASSERT_EQ(trace_count(recorded, PROF_KIND_STREAM), THREADS * 2);

    double least_lead_ns = INFINITY;
    double least_lag_ns = INFINITY;
    for (size_t i = 0; i < THREADS * STEPS; i++) {
        const prof_dispatch *dispatch = trace_nth(recorded, PROF_KIND_DISPATCH, i);
        ASSERT_LE(dispatch->correlation - 1, THREADS * STEPS - 1);
        size_t number = (dispatch->correlation - 1) / STEPS;
        size_t step = (dispatch->correlation - 1) % STEPS;
        const struct lane *lane = &lanes[number];
        const prof_thread_info *thread =
            trace_description(recorded, PROF_KIND_THREAD, dispatch->header.thread);
        ASSERT_EQ(thread->tid, lane->tid);
        ASSERT_TEXT(dispatch->region, regions[number]);
        ASSERT_LE(lane->before_ns[step], dispatch->launch_ns);
        int64_t lead_ns = (int64_t)(dispatch->start_ns - dispatch->launch_ns);
        int64_t lag_ns = (int64_t)(lane->synchronized_ns[step] - dispatch->end_ns);
        least_lead_ns = fmin(least_lead_ns, (double)lead_ns);
        least_lag_ns = fmin(least_lag_ns, (double)lag_ns);
    }
    MEASURED("%s: at least %.0f ns from launch to start, and %.0f ns from end to synchronise",
             settings, least_lead_ns, least_lag_ns);
    cr_assert(least_lead_ns >= 0 && least_lag_ns >= 0);
}

Test(tracing, kernels_lie_between_launch_and_synchronise)
{
    run_lanes("gpu = on");
}

Test(tracing, kernels_name_the_calls_that_launched_them)
{
    run_lanes("gpu-api = on");
    for (size_t i = 0; i < THREADS * STEPS; i++) {
        const prof_dispatch *dispatch = trace_nth(recorded, PROF_KIND_DISPATCH, i);
        const prof_api_call *call = recorded_call(dispatch->id);
        ASSERT_CONTAINS(call->name, "cudaLaunchKernel");
        ASSERT_EQ(call->correlation, dispatch->correlation);
        ASSERT_EQ(call->header.thread, dispatch->header.thread);
        ASSERT_LE(call->start_ns, dispatch->start_ns);
    }
}

Test(tracing, a_dispatch_has_its_shape_kernel_and_agent)
{
    struct recording recording = record_to_store("gpu = on");
    run_tiny(1);
    struct cudaDeviceProp properties;
    CUDA(cudaGetDeviceProperties(&properties, 0));
    ASSERT_OK(prof_session_flush(recording.session));
    read_recorded(recording.store);

    const prof_dispatch *dispatch = trace_nth(recorded, PROF_KIND_DISPATCH, 0);
    ASSERT_TEXT(dispatch->name, "tiny()");
    ASSERT_EQ(dispatch->grid[0], 128);
    ASSERT_EQ(dispatch->workgroup[0], 64);
    const prof_kernel_info *kernel =
        trace_description(recorded, PROF_KIND_KERNEL, dispatch->kernel);
    ASSERT_TEXT(kernel->mangled_name, "_Z4tinyv");
    const prof_agent_info *agent =
        trace_description(recorded, PROF_KIND_AGENT, dispatch->header.agent);
    ASSERT_TEXT(agent->name, properties.name);
    ASSERT_EQ(agent->compute_units, properties.multiProcessorCount);
    uint64_t start_ns = prof_now();
    finish_and_read(recording);
    MEASURED("%s (%s) at %s; stopping takes %.0f ms", properties.name, agent->architecture,
             agent->pci_address, (double)(prof_now() - start_ns) / 1e6);
}

Test(tracing, a_graph_gives_each_node_at_each_launch)
{
    struct recording recording = record_to_store("gpu-api = on");
    char *memory = device_memory(8192);
    cudaStream_t stream = new_stream();
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    CUDA(cudaMemsetAsync(memory, 1, 4096, stream));
    for (int i = 0; i < 3; i++)
        launch_tiny(stream);
    /* A flush must not break the capture. */
    ASSERT_OK(prof_session_flush(recording.session));
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    CUDA(cudaStreamEndCapture(stream, &graph));
    CUDA(cudaGraphInstantiate(&executable, graph, 0));
    PROF_BEGIN("replay");
    for (uint64_t i = 1; i <= 10; i++) {
        prof_correlation_push(i);
        CUDA(cudaGraphLaunch(executable, stream));
        prof_correlation_pop();
    }
    PROF_END();
    CUDA(cudaStreamSynchronize(stream));
    finish_and_read(recording);

    assert_trace_is_whole();
    ASSERT_EQ(trace_count(recorded, PROF_KIND_DISPATCH), 30);
    ASSERT_EQ(trace_count(recorded, PROF_KIND_COPY), 10);
    for (size_t i = 0; i < 30; i++) {
        const prof_dispatch *dispatch = trace_nth(recorded, PROF_KIND_DISPATCH, i);
        ASSERT_TEXT(dispatch->region, "replay");
        ASSERT_EQ(dispatch->correlation, 1 + i / 3);
        ASSERT_TEXT(recorded_call(dispatch->id)->name, "cudaGraphLaunch");
    }
}

static void assert_copy(size_t index, uint32_t direction, uint64_t bytes, const void *to,
                        const void *from)
{
    const prof_copy *copy = trace_nth(recorded, PROF_KIND_COPY, index);
    ASSERT_EQ(copy->direction, direction);
    ASSERT_EQ(copy->bytes, bytes);
    ASSERT_EQ(copy->destination_address, to);
    ASSERT_EQ(copy->source_address, from);
    ASSERT_TEXT(copy->region, "move");
    ASSERT_EQ(copy->correlation, 7);
    ASSERT_LE(copy->launch_ns, copy->start_ns);
}

static void assert_allocation(uint32_t operation, const void *address, uint64_t bytes,
                              const char *name)
{
    size_t found = 0;
    for (size_t i = 0; i < trace_count(recorded, PROF_KIND_ALLOCATION); i++) {
        const prof_allocation *allocation = trace_nth(recorded, PROF_KIND_ALLOCATION, i);
        if (allocation->address != (uintptr_t)address || allocation->operation != operation)
            continue;
        found++;
        ASSERT_EQ(allocation->bytes, bytes);
        ASSERT_TEXT(allocation->name, name);
        ASSERT_TEXT(allocation->region, "move");
        ASSERT_EQ(allocation->correlation, 7);
    }
    ASSERT_EQ(found, 1);
}

Test(tracing, copies_fills_and_allocations_are_exact)
{
    static char pageable[12345];
    const size_t size = 50000017;
    struct recording recording = record_to_store("gpu = on");
    PROF_BEGIN("move");
    prof_correlation_push(7);
    char *device = device_memory(size);
    void *pinned;
    void *pooled;
    CUDA(cudaMallocHost(&pinned, size));
    CUDA(cudaMallocAsync(&pooled, 4096, NULL));
    CUDA(cudaMemcpy(device, pageable, sizeof pageable, cudaMemcpyHostToDevice));
    CUDA(cudaMemcpyAsync(pinned, device, size, cudaMemcpyDefault, NULL));
    CUDA(cudaMemcpy(device + 1000000, device, 777, cudaMemcpyDeviceToDevice));
    CUDA(cudaMemset(device, 3, 1000003));
    CUDA(cudaFreeAsync(pooled, NULL));
    CUDA(cudaDeviceSynchronize());
    CUDA(cudaFree(device));
    CUDA(cudaFreeHost(pinned));
    PROF_END();
    finish_and_read(recording);

    assert_trace_is_whole();
    ASSERT_EQ(trace_count(recorded, PROF_KIND_COPY), 4);
    assert_copy(0, PROF_COPY_HOST_TO_DEVICE, sizeof pageable, device, pageable);
    assert_copy(1, PROF_COPY_DEVICE_TO_HOST, size, pinned, device);
    assert_copy(2, PROF_COPY_DEVICE_TO_DEVICE, 777, device + 1000000, device);
    assert_copy(3, PROF_COPY_FILL, 1000003, device, NULL);
    for (uint32_t operation = PROF_ALLOCATION_ALLOCATE; operation <= PROF_ALLOCATION_FREE;
         operation++) {
        assert_allocation(operation, device, size, "device");
        assert_allocation(operation, pinned, size, "pinned");
        assert_allocation(operation, pooled, 4096, "device");
    }
}

Test(tracing, kernel_times_agree_with_cuda_events)
{
    static const uint64_t lengths_ms[] = {1, 1, 1, 2, 10, 100};
    float event_ms[COUNT_OF(lengths_ms)];
    struct recording recording = record_to_store("gpu = on");
    cudaEvent_t start;
    cudaEvent_t end;
    CUDA(cudaEventCreate(&start));
    CUDA(cudaEventCreate(&end));
    for (size_t i = 0; i < COUNT_OF(lengths_ms); i++) {
        /* With the GPU kept busy, the events do not time the launch as well. */
        launch_spin(NULL, 5 * MILLISECOND);
        CUDA(cudaEventRecord(start, NULL));
        launch_spin(NULL, lengths_ms[i] * MILLISECOND);
        CUDA(cudaEventRecord(end, NULL));
        CUDA(cudaEventSynchronize(end));
        CUDA(cudaEventElapsedTime(&event_ms[i], start, end));
    }
    finish_and_read(recording);

    for (size_t i = 0; i < COUNT_OF(lengths_ms); i++) {
        const prof_dispatch *dispatch = trace_nth(recorded, PROF_KIND_DISPATCH, 2 * i + 1);
        double ms = (double)(dispatch->end_ns - dispatch->start_ns) / 1e6;
        MEASURED("a kernel of %.4f ms by events takes %.4f ms", event_ms[i], ms);
        cr_expect(fabs(ms / event_ms[i] - 1) <= 0.02);
    }
}

static long peak_mib(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss / 1024;
}

static void count_in_region(const prof_batch *batch, void *count)
{
    PROF_BATCH_FOREACH (record, batch)
        if (record->kind == PROF_KIND_DISPATCH && ((const prof_dispatch *)record)->region)
            ++*(uint64_t *)count;
}

Test(tracing, a_million_launches_lose_nothing_in_bounded_memory)
{
    struct recording recording = record_to_store("gpu = on");
    PROF_BEGIN("flood");
    run_tiny(1);
    long first_mib = peak_mib();
    run_tiny(499999);
    long half_mib = peak_mib();
    run_tiny(500000);
    long last_mib = peak_mib();
    PROF_END();
    ASSERT_OK(prof_session_destroy(recording.session));

    MEASURED("peak memory after 1, 500,000 and 1,000,000 launches: %ld, %ld and %ld MiB", first_mib,
             half_mib, last_mib);
    uint64_t count = 0;
    read_store(recording.store, NULL, NULL, count_in_region, &count);
    ASSERT_EQ(count, 1000000);
    ASSERT_EQ(tally_store(recording.store).dropped, 0);
    ASSERT_LE(last_mib - first_mib, 96);
    ASSERT_LE(last_mib - half_mib, 16);
}

Test(tracing, filters_choose_by_name_and_number)
{
    struct recording recording =
        record_to_store("gpu = on; gpu-kernels = tiny(; gpu-dispatches = 3-4");
    for (uint64_t i = 1; i <= 5; i++) {
        prof_correlation_push(i);
        launch_spin(NULL, 1000);
        run_tiny(1);
    }
    finish_and_read(recording);
    assert_trace_is_whole();
    ASSERT_EQ(trace_count(recorded, PROF_KIND_DISPATCH), 2);
    ASSERT_EQ(((const prof_dispatch *)trace_nth(recorded, PROF_KIND_DISPATCH, 0))->correlation, 3);
}
