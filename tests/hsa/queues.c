/* Which queues are intercepted, however they are made, and what is said of the others. */
#include "helpers/later.h"
#include "helpers/models.h"

#include "sources/hsa/runtime/abi.h"

GPU_SUITE(queues);

static hsa_status create_described(const struct later_runtime *runtime,
                                   struct hsa_queue_descriptor *descriptors, uint32_t count)
{
    return ((hsa_amd_queue_create_fn *)runtime->amd_slots[LATER_SLOT_QUEUE_CREATE])(
        gpus_at(0)->agent.handle, descriptors, count);
}

static struct gpu_queue queue_of(void *handle)
{
    return (struct gpu_queue){gpus_at(0), handle};
}

static void run_and_destroy(struct gpu_queue queue, uint64_t tag)
{
    LAUNCH_TAGGED(queue, .job.tag = tag);
    gpus_drain(queue);
    HSA_OK(hsa_queue_destroy(queue.hsa));
}

static void assert_degraded(struct trace *trace, const char *reason)
{
    ASSERT_EQ(trace_source(trace, "hsa")->state, PROF_SOURCE_DEGRADED);
    ASSERT_CONTAINS(trace_source(trace, "hsa")->reason, reason);
}

Test(queues, made_from_descriptors_are_traced_and_keep_their_priority_and_mask)
{
    struct later_runtime *runtime;
    struct rig rig = later_start("tables batches", &runtime);
    const uint32_t mask = 0x0F;
    struct hsa_queue_descriptor descriptors[] = {
        {.version = 1, .bytes = 128 * 64, .priority = 1},
        {.version = 1, .bytes = 128 * 64, .priority = 1, .reserved = {1}},
        {.version = 1,
         .flags = 1,
         .bytes = 256 * 64,
         .priority = 2,
         .unit_mask = &mask,
         .unit_mask_bits = 32}};
    ASSERT_EQ(create_described(runtime, descriptors, 3), HSA_STATUS_ERROR_INVALID_ARGUMENT);
    cr_assert_null(descriptors[1].queue);
    ASSERT_EQ(descriptors[2].queue->size, 256);
    ASSERT_EQ(runtime->priority, 2);
    ASSERT_EQ(runtime->unit_mask, mask);
    run_and_destroy(queue_of(descriptors[0].queue), 1);
    run_and_destroy(queue_of(descriptors[2].queue), 2);
    struct trace *trace = rig_finish(rig);
    ASSERT_TEXT(dispatch_tags(trace), "1 2");
    assert_dispatch_times(dispatch_of(trace, 2), 2);
    ASSERT_EQ(trace_source(trace, "hsa")->state, PROF_SOURCE_AVAILABLE);
}

Test(queues, of_a_dma_engine_are_reported)
{
    struct later_runtime *runtime;
    struct rig rig = later_start("tables", &runtime);
    struct hsa_queue_descriptor descriptor = {.version = 1, .engine = 1, .bytes = 4096};
    ASSERT_EQ(create_described(runtime, &descriptor, 1), HSA_SUCCESS);
    HSA_OK(hsa_queue_destroy((hsa_queue_t *)descriptor.queue));
    assert_degraded(rig_finish(rig), "DMA");
}

Test(queues, of_a_runtime_that_prof_has_never_seen_are_traced_and_the_state_says_so)
{
    struct later_runtime *runtime;
    struct rig rig = later_start("future", &runtime);
    LAUNCH_TAGGED(rig.queue, .job.tag = 1);
    struct trace *trace = rig_finish(rig);
    ASSERT_TEXT(dispatch_tags(trace), "1");
    assert_degraded(trace, "functions that prof does not know");
}

Test(queues, made_in_an_unknown_way_are_reported_at_their_first_packet)
{
    struct later_runtime *runtime;
    struct rig rig = later_start("", &runtime);
    struct hsa_queue *queue;
    ASSERT_EQ(((hsa_queue_create_fn *)runtime->bare_queue_create)(
                  gpus_at(0)->agent.handle, 64, HSA_QUEUE_MULTI, NULL, NULL, 0, 0, &queue),
              HSA_SUCCESS);
    run_and_destroy(queue_of(queue), 1);
    struct trace *trace = rig_finish(rig);
    ASSERT_TEXT(dispatch_tags(trace), "");
    assert_degraded(trace, "could not be intercepted");
}

static struct gpu_queue cooperative_queue(void)
{
    hsa_queue_t *queue;
    HSA_OK(hsa_queue_create(gpus_at(0)->agent, 4096, HSA_QUEUE_TYPE_COOPERATIVE, NULL, NULL,
                            UINT32_MAX, UINT32_MAX, &queue));
    return queue_of(queue);
}

Test(queues, that_are_cooperative_are_traced_and_stay_shared)
{
    struct rig rig = rig_start("gpu");
    const struct gpu_queue first = cooperative_queue();
    const struct gpu_queue second = cooperative_queue();
    cr_assert_eq(first.hsa, second.hsa);
    ASSERT_EQ(first.hsa->type, HSA_QUEUE_TYPE_COOPERATIVE);
    run_and_destroy(first, 1);
    run_and_destroy(second, 2);
    run_and_destroy(cooperative_queue(), 3);
    struct trace *trace = rig_finish(rig);
    ASSERT_TEXT(dispatch_tags(trace), "1 2 3");
    assert_dispatch_times(dispatch_of(trace, 3), 3);
    ASSERT_EQ(trace_source(trace, "hsa")->state, PROF_SOURCE_AVAILABLE);
}

Test(queues, that_another_tool_intercepts_serve_both)
{
    struct later_runtime *runtime;
    struct rig rig = later_start("intercepts", &runtime);
    launch_range(rig.queue, 1, 3);
    struct trace *trace = rig_finish(rig);
    ASSERT_EQ(runtime->dispatches_seen, 3);
    ASSERT_TEXT(dispatch_tags(trace), "1 2 3");
    assert_degraded(trace, "another tool");
    ASSERT_TEXT(warnings_text(), "");
}

/* A queue before the first session, and one after. */
static struct trace *trace_late(const char *words)
{
    struct later_runtime *runtime = use_later_runtime(words);
    rig_open(1);
    const struct gpu_queue early = gpus_queue(0, 64);
    launch_range(early, 1, 50);
    gpus_drain(early);
    /* Nothing was added to the program's packets. */
    ASSERT_EQ(journal_of(JOURNAL_BARRIER).count, 1);
    const bool was_intercepted = runtime->intercepted_queues > 0;

    struct recording recording = record_with("gpu");
    const struct gpu_queue late = gpus_queue(0, 64);
    LAUNCH_TAGGED(early, .job.tag = 101);
    LAUNCH_TAGGED(late, .job.tag = 102);
    gpus_drain(early);
    gpus_drain(late);
    struct trace *trace = recording_finish(recording);
    ASSERT_TEXT(dispatch_tags(trace), was_intercepted ? "101 102" : "102");
    return trace;
}

static void assert_left_alone(struct trace *trace)
{
    ASSERT_TEXT(dispatch_tags(trace), "102");
    assert_degraded(trace, "before any session");
    ASSERT_CONTAINS(warnings_text(), "PROF_GPU=on");
}

Test(queues, made_before_anyone_asks_are_intercepted_only_where_that_is_harmless)
{
    struct trace *trace = trace_late("");
    if (!is_rocm_6()) {
        assert_left_alone(trace);
        return;
    }
    ASSERT_TEXT(dispatch_tags(trace), "101 102");
    ASSERT_EQ(trace_source(trace, "hsa")->state, PROF_SOURCE_AVAILABLE);
}

Test(queues, made_before_anyone_asks_are_left_alone_by_later_runtimes)
{
    assert_left_alone(trace_late("tables"));
}

Test(queues, made_early_are_traced_if_the_environment_asks)
{
    need_simulation("be shared with a child");
    const struct outcome outcome = process_run(STRINGS(LINKED_LOADER_PROGRAM, the_store(), "open",
                                                       "start", "launch", "wait", "stop", "close"),
                                               STRINGS("PROF_GPU=On"));
    assert_exit_status(outcome, 0);
    ASSERT_TEXT(outcome.err, "");
    ASSERT_TEXT(dispatch_tags(trace_of_store(the_store(), NULL)), "1");
}
