/* Calls into the runtime, as records and as synchronous callbacks. */
#include "helpers/rig.h"

#include <unistd.h>

GPU_SUITE(api_calls);

static void query_tagged(uint64_t tag, int attribute, hsa_status_t expected)
{
    char answer[64];
    prof_correlation_push(tag);
    ASSERT_EQ(hsa_agent_get_info(gpus_at(0)->agent, (hsa_agent_info_t)attribute, answer), expected);
    prof_correlation_pop();
}

Test(api_calls, are_recorded_with_their_result_times_and_launch)
{
    struct rig rig = rig_start("gpu-api");
    uint64_t before_ns = monotonic_ns();
    PROF_BEGIN("asking");
    query_tagged(1, HSA_AGENT_INFO_NAME, HSA_STATUS_SUCCESS);
    query_tagged(2, 9999, HSA_STATUS_ERROR_INVALID_ARGUMENT);
    PROF_END();
    uint64_t after_ns = monotonic_ns();
    struct trace *trace = rig_finish(rig);

    const prof_api_call *call = tagged_event(trace, PROF_KIND_API_CALL, 1);
    const prof_api_call *failed = tagged_event(trace, PROF_KIND_API_CALL, 2);
    const prof_thread_info *thread =
        trace_description(trace, PROF_KIND_THREAD, call->header.thread);
    ASSERT_TEXT(call->name, "hsa_agent_get_info");
    ASSERT_TEXT(call->category, "hsa");
    ASSERT_TEXT(call->region, "asking");
    ASSERT_EQ(thread->tid, gettid());
    ASSERT_EQ(call->result, HSA_STATUS_SUCCESS);
    ASSERT_EQ(failed->result, HSA_STATUS_ERROR_INVALID_ARGUMENT);
    cr_assert_neq(call->id, failed->id);
    assert_between(before_ns, call->start_ns, call->end_ns);
    assert_between(call->end_ns, failed->end_ns, after_ns);
}

Test(api_calls, are_the_programs_alone_and_share_ids_with_what_they_launch)
{
    allow_late_sessions();
    rig_open(1);
    struct gpu_queue queue = gpus_queue(0, DEFAULT_QUEUE_SLOTS);
    void *device = gpus_device_memory(queue.gpu, 4096);
    void *host = gpus_shared_memory(4096);
    hsa_signal_t done = gpus_signal(2);

    struct recording recording = record_with("gpu-api");
    LAUNCH_TAGGED(queue, .job.tag = 1, .signal = done);
    HSA_OK(
        hsa_amd_memory_async_copy(device, queue.gpu->agent, host, gpus_cpu(), 4096, 0, NULL, done));
    hsa_signal_wait_scacquire(done, HSA_SIGNAL_CONDITION_EQ, 0, UINT64_MAX, HSA_WAIT_STATE_BLOCKED);
    struct trace *trace = recording_finish(recording);

    struct trace *calls = RECORDS(trace, API_CALL);
    ASSERT_TEXT(trace_names(calls),
                "hsa_queue_add_write_index_screlease hsa_queue_load_read_index_scacquire "
                "hsa_signal_store_screlease hsa_amd_memory_async_copy hsa_signal_wait_scacquire");
    const prof_api_call *doorbell = trace_event(calls, "hsa_signal_store_screlease");
    const prof_api_call *copying = trace_event(calls, "hsa_amd_memory_async_copy");
    const prof_copy *copy = tagged_event(trace, PROF_KIND_COPY, 0);
    ASSERT_EQ(dispatch_of(trace, 1)->id, doorbell->id);
    ASSERT_EQ(copy->id, copying->id);
}

Test(api_calls, return_wide_values_unchanged)
{
    const hsa_signal_value_t wide = -0x123456789abcdef;
    struct rig rig = rig_start("gpu-api");
    hsa_signal_t signal = gpus_signal(wide);
    ASSERT_EQ(hsa_signal_cas_scacq_screl(signal, wide, wide + 1), wide);
    ASSERT_EQ(hsa_signal_load_relaxed(signal), wide + 1);
    const prof_api_call *call = trace_event(rig_finish(rig), "hsa_signal_load_relaxed");
    ASSERT_EQ(call->result, wide + 1);
}

Test(api_calls, are_recorded_only_when_asked_for)
{
    ASSERT_EQ(trace_count(rig_finish(rig_start("gpu")), PROF_KIND_API_CALL), 0);
}

/* What a callback saw of the calls of one name. */
struct sightings {
    const char *name;
    unsigned count;
    struct sighting {
        prof_api_event event;
        uint64_t arguments[8];
        uint64_t data;
        pid_t tid;
    } all[8];
};

static void note_sighting(const prof_api_event *event, void *user)
{
    struct sightings *seen = user;
    if (strcmp(event->name, seen->name) != 0)
        return;
    REQUIRE(seen->count < COUNT_OF(seen->all) && event->argument_count <= 8);
    struct sighting *sighting = &seen->all[seen->count++];
    *sighting = (struct sighting){.event = *event, .data = *event->data, .tid = gettid()};
    memcpy(sighting->arguments, event->arguments, event->argument_count * sizeof(uint64_t));
    *event->data = (uintptr_t)seen;
    errno = EDOM;
}

Test(api_calls, come_to_each_callback_on_enter_and_exit)
{
    static struct sightings seen[2] = {{.name = "hsa_signal_exchange_relaxed"},
                                       {.name = "hsa_signal_exchange_relaxed"}};
    struct rig rig = rig_start("gpu-api");
    hsa_signal_t signal = gpus_signal(7);
    for (size_t i = 0; i < COUNT_OF(seen); i++)
        ASSERT_OK(prof_api_callback_add(note_sighting, &seen[i]));
    errno = 0;
    hsa_signal_exchange_relaxed(signal, 8);
    ASSERT_EQ(errno, 0);
    ASSERT_EQ(seen[0].count, 2);
    const prof_api_call *call = trace_event(rig_finish(rig), seen[0].name);

    for (size_t i = 0; i < COUNT_OF(seen); i++) {
        const struct sighting *enter = &seen[i].all[0];
        const struct sighting *leave = &seen[i].all[1];
        ASSERT_EQ(enter->event.phase, PROF_API_ENTER);
        ASSERT_EQ(enter->event.id, call->id);
        ASSERT_EQ(enter->event.argument_count, 2);
        ASSERT_EQ(enter->arguments[0], signal.handle);
        ASSERT_EQ(enter->arguments[1], 8);
        ASSERT_EQ(enter->data, 0);
        ASSERT_EQ(enter->tid, gettid());
        ASSERT_EQ(leave->event.phase, PROF_API_EXIT);
        ASSERT_EQ(leave->event.id, call->id);
        ASSERT_EQ(leave->event.result, 7);
        ASSERT_EQ(leave->data, &seen[i]);
    }
}

/* Wraps each store in a region, and looks at its signal before and after. */
static void annotate_stores(const prof_api_event *event, void *values)
{
    REQUIRE(strcmp(event->name, "hsa_signal_load_relaxed") != 0);
    if (strcmp(event->name, "hsa_signal_store_relaxed") != 0)
        return;
    hsa_signal_t signal = {((const uint64_t *)event->arguments)[0]};
    ((hsa_signal_value_t *)values)[event->phase == PROF_API_EXIT] = hsa_signal_load_relaxed(signal);
    if (event->phase == PROF_API_ENTER)
        prof_begin(event->name);
    else
        prof_end();
}

Test(api_calls, have_callbacks_run_around_them_which_may_annotate_and_call_the_runtime)
{
    static hsa_signal_value_t values[2];
    struct rig rig = rig_start("gpu");
    hsa_signal_t signal = gpus_signal(1);
    ASSERT_OK(prof_api_callback_add(annotate_stores, values));
    hsa_signal_store_relaxed(signal, 2);
    ASSERT_OK(prof_api_callback_remove(annotate_stores, values));

    ASSERT_EQ(values[0], 1);
    ASSERT_EQ(values[1], 2);
    ASSERT_TEXT(trace_names(RECORDS(rig_finish(rig), REGION)), "hsa_signal_store_relaxed");
}

Test(api_calls, reach_a_callback_only_while_it_is_added_and_a_session_traces)
{
    static struct sightings seen = {.name = "hsa_signal_load_relaxed"};
    rig_open(1);
    hsa_signal_t signal = gpus_signal(1);
    ASSERT_OK(prof_api_callback_add(note_sighting, &seen));
    ASSERT_FAILS(prof_api_callback_add(note_sighting, &seen), -EEXIST);
    hsa_signal_load_relaxed(signal);
    ASSERT_EQ(seen.count, 0);

    struct recording recording = record_with("gpu");
    hsa_signal_load_relaxed(signal);
    ASSERT_EQ(seen.count, 2);

    ASSERT_OK(prof_api_callback_remove(note_sighting, &seen));
    ASSERT_FAILS(prof_api_callback_remove(note_sighting, &seen), -ENOENT);
    hsa_signal_load_relaxed(signal);
    ASSERT_EQ(seen.count, 2);
    recording_finish(recording);
}
