/* Copies and allocations. */
#include "helpers/rig.h"

#include <unistd.h>

GPU_SUITE(memory);

enum {
    BYTES = 1 << 20
};

struct place {
    hsa_agent_t agent;
    char *memory;
};

static struct place on_host(void)
{
    return (struct place){gpus_cpu(), gpus_shared_memory(BYTES)};
}

static struct place on_gpu(unsigned index)
{
    return (struct place){gpus_at(index)->agent, gpus_device_memory(gpus_at(index), BYTES)};
}

static void copy_tagged(uint64_t tag, struct place to, struct place from, size_t bytes)
{
    prof_correlation_push(tag);
    gpus_copy(to.memory, to.agent, from.memory, from.agent, bytes);
    prof_correlation_pop();
}

static const prof_copy *checked_copy(struct trace *trace, uint64_t tag, struct place to,
                                     struct place from, size_t bytes)
{
    const prof_copy *copy = tagged_event(trace, PROF_KIND_COPY, tag);
    ASSERT_EQ(copy->bytes, bytes);
    ASSERT_EQ(copy->source_address, from.memory);
    ASSERT_EQ(copy->destination_address, to.memory);
    ASSERT_EQ(copy->source_agent, agent_of(trace, from.agent)->id);
    ASSERT_EQ(copy->destination_agent, agent_of(trace, to.agent)->id);
    ASSERT_LE(1, copy->id);
    return copy;
}

Test(memory, copies_that_name_the_gpu_for_both_ends_have_the_direction_of_their_memory)
{
    struct rig rig = rig_start("gpu");
    const struct place host = on_host();
    const struct place device = on_gpu(0);
    const struct place disguised = {device.agent, host.memory};
    copy_tagged(1, device, disguised, BYTES);
    copy_tagged(2, disguised, device, BYTES);
    struct trace *trace = rig_finish(rig);
    ASSERT_EQ(checked_copy(trace, 1, device, host, BYTES)->direction, PROF_COPY_HOST_TO_DEVICE);
    ASSERT_EQ(checked_copy(trace, 2, host, device, BYTES)->direction, PROF_COPY_DEVICE_TO_HOST);
}

Test(memory, copies_have_their_direction_places_and_times_and_move_the_bytes)
{
    static const uint32_t directions[] = {PROF_COPY_HOST_TO_DEVICE, PROF_COPY_DEVICE_TO_DEVICE,
                                          PROF_COPY_DEVICE_TO_HOST};
    struct rig rig = rig_start("gpu");
    struct place route[] = {on_host(), on_gpu(0), on_gpu(0), on_host()};
    for (size_t i = 0; i < BYTES; i++)
        route[0].memory[i] = (char)(i % 127);
    for (size_t i = 0; i < COUNT_OF(directions); i++)
        copy_tagged(i + 1, route[i + 1], route[i], BYTES - i);
    struct trace *trace = rig_finish(rig);

    cr_assert_arr_eq(route[3].memory, route[0].memory, BYTES - 2);
    ASSERT_EQ(trace_count(trace, PROF_KIND_COPY), COUNT_OF(directions));
    /* The kernels that the runtime copies with are not the program's. */
    ASSERT_TEXT(dispatch_tags(trace), "");
    for (size_t i = 0; i < COUNT_OF(directions); i++) {
        const prof_copy *copy = checked_copy(trace, i + 1, route[i + 1], route[i], BYTES - i);
        ASSERT_EQ(copy->direction, directions[i]);
        ASSERT_EQ(copy->header.agent, agent_of(trace, gpus_at(0)->agent)->id);
        assert_copy_times(copy);
    }
}

Test(memory, copies_between_gpus_name_both)
{
    struct recording recording = record_with("gpu");
    rig_open(2);
    struct place places[] = {on_gpu(0), on_gpu(1)};
    copy_tagged(1, places[1], places[0], BYTES);
    copy_tagged(2, places[0], places[1], BYTES);
    struct trace *trace = recording_finish(recording);
    for (size_t i = 0; i < 2; i++) {
        const prof_copy *copy = checked_copy(trace, i + 1, places[1 - i], places[i], BYTES);
        ASSERT_EQ(copy->direction, PROF_COPY_DEVICE_TO_DEVICE);
        assert_copy_times(copy);
    }
}

/* The runtime does these on a thread of its own, so the device knows nothing of them. */
Test(memory, copies_within_the_host_are_recorded_too)
{
    struct rig rig = rig_start("gpu");
    struct place from = on_host();
    struct place to = on_host();
    uint64_t before_ns = monotonic_ns();
    copy_tagged(1, to, from, BYTES);
    uint64_t after_ns = monotonic_ns();

    const prof_copy *copy = checked_copy(rig_finish(rig), 1, to, from, BYTES);
    ASSERT_EQ(copy->direction, PROF_COPY_HOST_TO_HOST);
    assert_between(before_ns, copy->start_ns, copy->end_ns);
    assert_between(copy->start_ns, copy->end_ns, after_ns);
}

Test(memory, a_copy_waits_for_its_dependency_and_keeps_its_launch)
{
    struct rig rig = rig_start("gpu");
    struct place from = on_host();
    struct place to = on_gpu(0);
    hsa_signal_t computed = gpus_signal(1);
    hsa_signal_t copied = gpus_signal(1);
    LAUNCH_TAGGED(rig.queue, .job = {.tag = 1, .gate = closed_gate()}, .signal = computed);
    prof_correlation_push(2);
    PROF_BEGIN("upload");
    HSA_OK(hsa_amd_memory_async_copy(to.memory, to.agent, from.memory, from.agent, BYTES, 1,
                                     &computed, copied));
    PROF_END();
    prof_correlation_pop();

    sleep_ms(20);
    ASSERT_EQ(hsa_signal_load_scacquire(copied), 1);
    open_gate();
    gpus_await(copied);
    struct trace *trace = rig_finish(rig);

    ASSERT_EQ(hsa_signal_load_scacquire(copied), 0);
    const prof_copy *copy = checked_copy(trace, 2, to, from, BYTES);
    const prof_thread_info *thread =
        trace_description(trace, PROF_KIND_THREAD, copy->header.thread);
    ASSERT_EQ(thread->tid, gettid());
    ASSERT_TEXT(copy->region, "upload");
    assert_copy_times(copy);
    ASSERT_LE(copy->launch_ns + 19000000, copy->start_ns);
}

Test(memory, a_copy_that_is_refused_gives_the_same_error_and_no_record)
{
    rig_open(1);
    struct place to = on_gpu(0);
    struct place from = on_host();
    hsa_signal_t done = gpus_signal(1);
    const struct {
        const void *source;
        hsa_signal_t signal;
    } mistakes[] = {{NULL, done}, {from.memory, NO_SIGNAL}};

    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        hsa_status_t untraced = hsa_amd_memory_async_copy(
            to.memory, to.agent, mistakes[i].source, from.agent, 64, 0, NULL, mistakes[i].signal);
        struct recording recording = record_with("gpu");
        hsa_status_t traced = hsa_amd_memory_async_copy(
            to.memory, to.agent, mistakes[i].source, from.agent, 64, 0, NULL, mistakes[i].signal);
        cr_assert_neq(untraced, HSA_STATUS_SUCCESS);
        ASSERT_EQ(traced, untraced);
        ASSERT_EQ(trace_count(recording_finish(recording), PROF_KIND_COPY), 0);
    }
    ASSERT_EQ(hsa_signal_load_scacquire(done), 1);
}

/* The runtime accepts it, and then never touches the signal. */
Test(memory, an_empty_copy_leaves_nothing_in_flight)
{
    struct rig rig = rig_start("gpu");
    struct place to = on_gpu(0);
    struct place from = on_host();
    HSA_OK(hsa_amd_memory_async_copy(to.memory, to.agent, from.memory, from.agent, 0, 0, NULL,
                                     gpus_signal(1)));
    rig_finish(rig);
    ASSERT_EQ(tally_store(the_store()).open, 0);
}

Test(memory, allocations_and_frees_have_their_address_size_agent_and_launch)
{
    struct rig rig = rig_start("gpu");
    const struct gpu *gpu = gpus_at(gpus_count() - 1);
    void *memory = NULL;
    uint64_t before_ns = monotonic_ns();
    PROF_BEGIN("set up");
    prof_correlation_push(1);
    HSA_OK(hsa_amd_memory_pool_allocate(gpu->memory, BYTES, 0, &memory));
    prof_correlation_push(2);
    HSA_OK(hsa_amd_memory_pool_free(memory));
    PROF_END();
    uint64_t after_ns = monotonic_ns();
    struct trace *trace = rig_finish(rig);

    for (uint64_t tag = 1; tag <= 2; tag++) {
        const prof_allocation *record = tagged_event(trace, PROF_KIND_ALLOCATION, tag);
        ASSERT_EQ(record->operation, tag == 1 ? PROF_ALLOCATION_ALLOCATE : PROF_ALLOCATION_FREE);
        ASSERT_EQ(record->address, memory);
        ASSERT_EQ(record->bytes, BYTES);
        ASSERT_EQ(record->header.agent, agent_of(trace, gpu->agent)->id);
        ASSERT_TEXT(record->region, "set up");
        assert_between(before_ns, record->start_ns, record->end_ns);
        assert_between(record->start_ns, record->end_ns, after_ns);
    }
}

Test(memory, an_allocation_that_fails_is_not_recorded)
{
    rig_open(1);
    struct recording recording = record_with("gpu");
    void *memory = NULL;
    cr_assert_neq(hsa_amd_memory_pool_allocate(gpus_at(0)->memory, SIZE_MAX / 2, 0, &memory),
                  HSA_STATUS_SUCCESS);
    ASSERT_EQ(trace_count(recording_finish(recording), PROF_KIND_ALLOCATION), 0);
}
