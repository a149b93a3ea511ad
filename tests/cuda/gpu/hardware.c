/* PC samples, counters for each dispatch, and NVML. */
#include "device.h"

#include <math.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#define SEVERAL_PASSES "sm__throughput.avg.pct_of_peak_sustained_elapsed"

TestSuite(hardware, .init = need_gpu, .timeout = 60);

static void sample_hot_kernel(bool resets_device, bool knows_lines)
{
    struct recording recording = record_to_store("gpu-pc-sample = on");
    float *data = device_memory(HOT_BYTES);
    for (int i = 0; i < 10; i++)
        launch_hot(data, 4000000);
    CUDA(cudaDeviceSynchronize());
    if (resets_device)
        CUDA(cudaDeviceReset());
    finish_and_read(recording);
    need_permission();

    uint64_t total = 0;
    uint64_t in_loop = 0;
    uint64_t stalled = 0;
    for (size_t i = 0; i < trace_count(recorded, PROF_KIND_PC_SAMPLE); i++) {
        const prof_pc_sample *sample = trace_nth(recorded, PROF_KIND_PC_SAMPLE, i);
        ASSERT_TEXT(sample->name, "hot(float*, int)");
        ASSERT_EQ(sample->issue == PROF_ISSUE_STALLED, sample->stall_reason != NULL);
        total += sample->count;
        stalled += sample->stall_reason ? sample->count : 0;
        if (sample->file && strstr(sample->file, "kernels.cu") && sample->line >= hot_first_line &&
            sample->line <= hot_last_line)
            in_loop += sample->count;
    }
    MEASURED("%ju PC samples in %zu records: %ju in the hot loop, %ju stalled; %zu dispatches",
             total, trace_count(recorded, PROF_KIND_PC_SAMPLE), in_loop, stalled,
             trace_count(recorded, PROF_KIND_DISPATCH));
    assert_trace_is_whole();
    ASSERT_EQ(trace_count(recorded, PROF_KIND_DISPATCH), 10);
    ASSERT_LE(10000, total);
    if (knows_lines)
        ASSERT_LE(total / 100 * 99, in_loop);
    cr_assert(stalled > 0 && stalled < total);
}

Test(hardware, pc_samples_land_in_the_hot_loop)
{
    sample_hot_kernel(false, true);
}

Test(hardware, pc_samples_survive_a_device_reset)
{
    sample_hot_kernel(true, true);
}

Test(hardware, pc_sampling_joins_a_running_program_twice)
{
    run_tiny(1);
    /* Only code that is loaded during the session has lines. */
    sample_hot_kernel(false, false);
    sample_hot_kernel(false, false);
}

static void *launch_hot_twice(void *region)
{
    float *data = device_memory(HOT_BYTES);
    prof_begin(region);
    for (uint64_t length = 1; length <= 3; length += 2) {
        prof_correlation_push(length);
        launch_hot(data, (int)length * 1000000);
        prof_correlation_pop();
        launch_spin(NULL, MILLISECOND);
    }
    prof_end();
    CUDA(cudaDeviceSynchronize());
    return NULL;
}

static uint64_t samples_of(const prof_dispatch *dispatch)
{
    uint64_t count = 0;
    for (size_t i = 0; i < trace_count(recorded, PROF_KIND_PC_SAMPLE); i++) {
        const prof_pc_sample *sample = trace_nth(recorded, PROF_KIND_PC_SAMPLE, i);
        ASSERT_LE(1, sample->dispatch);
        if (sample->dispatch != dispatch->id)
            continue;
        ASSERT_TEXT(sample->name, dispatch->name);
        ASSERT_TEXT(sample->region, dispatch->region);
        ASSERT_EQ(sample->header.thread, dispatch->header.thread);
        ASSERT_EQ(sample->correlation, dispatch->correlation);
        count += sample->count;
    }
    return count;
}

Test(hardware, serialized_pc_samples_belong_to_their_dispatch)
{
    struct recording recording = record_to_store("gpu-pc-sample = serialized; gpu-kernels = hot");
    pthread_t other;
    REQUIRE(pthread_create(&other, NULL, launch_hot_twice, "other") == 0);
    launch_hot_twice("main");
    pthread_join(other, NULL);
    finish_and_read(recording);
    need_permission();

    MEASURED("%zu dispatches, %zu records of PC samples", trace_count(recorded, PROF_KIND_DISPATCH),
             trace_count(recorded, PROF_KIND_PC_SAMPLE));
    assert_trace_is_whole();
    ASSERT_EQ(trace_count(recorded, PROF_KIND_DISPATCH), 4);
    double first_rate = 0;
    for (size_t i = 0; i < 4; i++) {
        const prof_dispatch *dispatch = trace_nth(recorded, PROF_KIND_DISPATCH, i);
        uint64_t count = samples_of(dispatch);
        MEASURED("%ju million iterations in %.1f ms: %ju samples", dispatch->correlation,
                 (double)(dispatch->end_ns - dispatch->start_ns) / 1e6, count);
        double rate = (double)count / (double)dispatch->correlation;
        first_rate = i ? first_rate : rate;
        cr_expect(count >= 1000 && fabs(rate / first_rate - 1) <= 0.05);
    }
}

static cudaGraphExec_t capture_spin(cudaStream_t stream, uint64_t ns)
{
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    launch_spin(stream, ns);
    CUDA(cudaStreamEndCapture(stream, &graph));
    CUDA(cudaGraphInstantiate(&executable, graph, 0));
    return executable;
}

Test(hardware, graphs_run_between_serialized_kernels)
{
    struct recording recording = record_to_store("gpu-pc-sample = serialized");
    cudaStream_t stream = new_stream();
    cudaGraphExec_t graph = capture_spin(stream, MILLISECOND);
    float *data = device_memory(HOT_BYTES);
    uint64_t start_ns = prof_now();
    for (int i = 0; i < 20; i++) {
        CUDA(cudaGraphLaunch(graph, stream));
        launch_hot(data, 10000);
    }
    CUDA(cudaDeviceSynchronize());
    double ms = (double)(prof_now() - start_ns) / 1e6 / 20;
    finish_and_read(recording);
    need_permission();
    MEASURED("a graph of 1 ms and a serialized kernel take %.1f ms; %zu dispatches", ms,
             trace_count(recorded, PROF_KIND_DISPATCH));
    assert_trace_is_whole();
    ASSERT_EQ(trace_count(recorded, PROF_KIND_DISPATCH), 40);
    uint64_t in_graphs = 0;
    for (size_t i = 0; i < 40; i++) {
        const prof_dispatch *dispatch = trace_nth(recorded, PROF_KIND_DISPATCH, i);
        if (strstr(dispatch->name, "hot"))
            ASSERT_LE(1, samples_of(dispatch));
        else
            in_graphs += samples_of(dispatch);
    }
    MEASURED("%ju samples in the graphs", in_graphs);
}

static double counter_of(const prof_dispatch *dispatch, const char *name)
{
    for (size_t i = 0; i < trace_count(recorded, PROF_KIND_DISPATCH_COUNTER); i++) {
        const prof_dispatch_counter *counter = trace_nth(recorded, PROF_KIND_DISPATCH_COUNTER, i);
        if (counter->dispatch != dispatch->id || strcmp(counter->name, name) != 0)
            continue;
        ASSERT_TEXT(counter->kernel_name, dispatch->name);
        ASSERT_TEXT(counter->region, dispatch->region);
        const prof_counter_info *info =
            trace_description(recorded, PROF_KIND_COUNTER, counter->counter);
        ASSERT_TEXT(info->name, name);
        return counter->value;
    }
    return NAN;
}

static void count_streaming_kernels(const char *settings)
{
    const size_t sizes[] = {(size_t)2 << 30, (size_t)1 << 30, (size_t)2 << 30};
    struct recording recording = record_to_store(settings);
    void *from = device_memory(sizes[0]);
    void *to = device_memory(sizes[0]);
    CUDA(cudaMemset(from, 0x5a, sizes[0]));
    int top_khz;
    CUDA(cudaDeviceGetAttribute(&top_khz, cudaDevAttrClockRate, 0));
    PROF_BEGIN("streaming");
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        launch_stream(to, from, sizes[i]);
    CUDA(cudaDeviceSynchronize());
    PROF_END();
    finish_and_read(recording);
    need_permission();

    MEASURED("%zu dispatches, %zu counter values", trace_count(recorded, PROF_KIND_DISPATCH),
             trace_count(recorded, PROF_KIND_DISPATCH_COUNTER));
    assert_trace_is_whole();
    ASSERT_EQ(trace_count(recorded, PROF_KIND_DISPATCH), COUNT_OF(sizes));
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        const prof_dispatch *dispatch = trace_nth(recorded, PROF_KIND_DISPATCH, i);
        ASSERT_EQ(dispatch->grid[0], sizes[i] / 16);
        double ratio = counter_of(dispatch, "dram-bytes") / (2.0 * (double)sizes[i]);
        double waves = counter_of(dispatch, "waves");
        double instructions = counter_of(dispatch, "instructions");
        double ns = (double)(dispatch->end_ns - dispatch->start_ns);
        double ghz = counter_of(dispatch, "cycles") / ns;
        MEASURED("copying %zu MiB in %.0f us: DRAM bytes %.4f of the arithmetic, %.1f "
                 "instructions a warp, %.2f GHz",
                 sizes[i] >> 20, ns / 1000, ratio, instructions / waves, ghz);
        cr_expect(fabs(ratio - 1) <= 0.1);
        cr_expect(waves * 32 * 16 == (double)sizes[i]);
        cr_expect(instructions >= 3 * waves && instructions <= 100 * waves);
        cr_expect(ghz > 0.1 && ghz * 1e6 <= top_khz * 1.02);
    }
}

Test(hardware, counters_match_the_arithmetic)
{
    count_streaming_kernels("gpu-counters = cycles, Instructions, waves, DRAM_bytes");
}

Test(hardware, counters_of_several_passes_give_one_dispatch)
{
    count_streaming_kernels("gpu-counters = cycles,instructions,waves,dram-bytes," SEVERAL_PASSES);
}

Test(hardware, cycles_and_times_are_those_that_kernels_wait_for)
{
    const int length = 2000000;
    struct recording recording = record_to_store("gpu-counters = cycles");
    launch_cycles(length);
    launch_spin(NULL, length);
    CUDA(cudaDeviceSynchronize());
    finish_and_read(recording);
    need_permission();
    double cycles = counter_of(trace_nth(recorded, PROF_KIND_DISPATCH, 0), "cycles");
    const prof_dispatch *spin = trace_nth(recorded, PROF_KIND_DISPATCH, 1);
    double ns = (double)(spin->end_ns - spin->start_ns);
    MEASURED("waiting for %d cycles counts %.0f, and for as many ns takes %.0f", length, cycles,
             ns);
    cr_expect(fabs(cycles / length - 1) <= 0.01);
    cr_expect(fabs(ns / length - 1) <= 0.01);
}

enum {
    CAPTURE_ROUNDS = 40
};

/* Sets a number, and adds one to it by a graph and by a launch. */
static void *capture_and_add(void *unused)
{
    cudaStream_t stream = new_stream();
    unsigned *number = device_memory(sizeof *number);
    for (unsigned round = 0; round < CAPTURE_ROUNDS; round++) {
        cudaGraph_t graph;
        cudaGraphExec_t executable;
        unsigned sum;
        CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
        launch_add_one(stream, number);
        usleep(round % 4 * 300);
        CUDA(cudaStreamEndCapture(stream, &graph));
        CUDA(cudaGraphInstantiate(&executable, graph, 0));
        CUDA(cudaMemcpyAsync(number, &round, sizeof round, cudaMemcpyHostToDevice, stream));
        CUDA(cudaGraphLaunch(executable, stream));
        launch_add_one(stream, number);
        CUDA(cudaMemcpyAsync(&sum, number, sizeof sum, cudaMemcpyDeviceToHost, stream));
        CUDA(cudaStreamSynchronize(stream));
        ASSERT_EQ(sum, round + 2);
    }
    return unused;
}

static void capture_on_two_threads(const char *settings)
{
    struct recording recording = record_to_store(settings);
    pthread_t other;
    REQUIRE(pthread_create(&other, NULL, capture_and_add, NULL) == 0);
    capture_and_add(NULL);
    pthread_join(other, NULL);
    finish_and_read(recording);
    need_permission();
    MEASURED("%s: %zu dispatches, %zu counter values", settings,
             trace_count(recorded, PROF_KIND_DISPATCH),
             trace_count(recorded, PROF_KIND_DISPATCH_COUNTER));
    assert_trace_is_whole();
    ASSERT_EQ(trace_count(recorded, PROF_KIND_DISPATCH), 4 * CAPTURE_ROUNDS);
}

Test(hardware, counters_leave_the_work_of_other_threads_intact)
{
    capture_on_two_threads("gpu-counters = cycles");
    ASSERT_LE(1, trace_count(recorded, PROF_KIND_DISPATCH_COUNTER));
}

Test(hardware, replays_leave_the_work_of_other_threads_intact)
{
    capture_on_two_threads("gpu-counters = " SEVERAL_PASSES);
    ASSERT_LE(1, trace_count(recorded, PROF_KIND_DISPATCH_COUNTER));
}

Test(hardware, serialized_sampling_leaves_the_work_of_other_threads_intact)
{
    capture_on_two_threads("gpu-pc-sample = serialized");
}

Test(hardware, graphs_and_copies_are_traced_between_counted_kernels)
{
    struct recording recording = record_to_store("gpu-counters = waves; gpu-kernels = !spin");
    void *memory = device_memory(4096);
    cudaStream_t stream = new_stream();
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    run_tiny(1);
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    launch_tiny(stream);
    CUDA(cudaStreamEndCapture(stream, &graph));
    CUDA(cudaGraphInstantiate(&executable, graph, 0));
    uint64_t start_ns = prof_now();
    for (int i = 0; i < 20; i++) {
        CUDA(cudaGraphLaunch(executable, stream));
        CUDA(cudaMemsetAsync(memory, 0, 4096, stream));
        launch_spin(stream, 1000);
        launch_tiny(stream);
    }
    CUDA(cudaDeviceSynchronize());
    double ms = (double)(prof_now() - start_ns) / 1e6 / 20;
    finish_and_read(recording);
    need_permission();
    MEASURED("a counted kernel costs %.1f ms; %zu dispatches, %zu copies", ms,
             trace_count(recorded, PROF_KIND_DISPATCH), trace_count(recorded, PROF_KIND_COPY));
    assert_trace_is_whole();
    ASSERT_EQ(trace_count(recorded, PROF_KIND_DISPATCH_COUNTER), 21);
    ASSERT_EQ(trace_count(recorded, PROF_KIND_DISPATCH), 41);
    ASSERT_EQ(trace_count(recorded, PROF_KIND_COPY), 20);
    ASSERT_EQ(trace_count(recorded, PROF_KIND_STREAM), 2);
}

Test(hardware, an_unknown_counter_is_named_and_tracing_goes_on)
{
    struct recording recording = record_to_store("gpu-counters = cycles, sm__nonsense.sum");
    run_tiny(3);
    finish_and_read(recording);
    need_permission();
    ASSERT_EQ(cuda_status()->state, PROF_SOURCE_DEGRADED);
    ASSERT_CONTAINS(cuda_status()->reason, "sm__nonsense.sum");
    ASSERT_EQ(trace_count(recorded, PROF_KIND_DISPATCH), 3);
}

/* The latest value of that counter on the agent, or NaN. */
static double last_value(const char *name, const char *pci_address)
{
    double value = NAN;
    for (size_t i = 0; i < trace_count(recorded, PROF_KIND_COUNTER_VALUE); i++) {
        const prof_counter_value *reading = trace_nth(recorded, PROF_KIND_COUNTER_VALUE, i);
        const prof_agent_info *agent =
            trace_description(recorded, PROF_KIND_AGENT, reading->header.agent);
        if (strcmp(reading->name, name) == 0 && strcasecmp(agent->pci_address, pci_address) == 0)
            value = reading->value;
    }
    MEASURED("%s: %.6g", name, value);
    return value;
}

Test(hardware, nvml_sees_the_bytes_that_cross_pcie)
{
    const size_t size = (size_t)256 << 20;
    const int copies = 64;
    void *device = device_memory(size);
    void *host;
    char address[32];
    CUDA(cudaMallocHost(&host, size));
    CUDA(cudaDeviceGetPCIBusId(address, sizeof address, 0));
    struct recording recording = record_to_store("counters = nvml.*; counter-interval = 200 ms");
    uint64_t start_ns = prof_now();
    usleep(500000);
    for (int i = 0; i < copies; i++)
        CUDA(cudaMemcpy(device, host, size, cudaMemcpyHostToDevice));
    usleep(500000);
    double seconds = (double)(prof_now() - start_ns) / 1e9;
    finish_and_read(recording);

    double ratio = last_value("nvml.pcie_rx_bytes", address) / ((double)size * copies);
    double watts = last_value("nvml.power", address);
    double mean_watts = last_value("nvml.energy", address) / seconds;
    MEASURED("PCIe bytes received: %.3f of those copied; %.0f W by energy", ratio, mean_watts);
    last_value("nvml.pcie_tx_bytes", address);
    cr_expect(ratio >= 0.95 && ratio <= 1.3);
    cr_expect(mean_watts > watts / 2 && mean_watts < watts * 2);
    cr_expect(last_value("nvml.memory_used", address) >= (double)size);
    cr_expect(last_value("nvml.clock", address) > 0);
}
