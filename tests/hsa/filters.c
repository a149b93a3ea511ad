/* Choosing dispatches by the name of their kernel, by their number and by their GPU. */
#include "helpers/rig.h"

GPU_SUITE(filters);

/* Launches plain, stencil and reduce three times over, with the tags 1 to 9. Those that are left
 * out must run all the same. */
static const char *tags_under(const char *settings)
{
    struct recording recording = record_with(settings);
    struct gpu_queue queue = gpus_queue(0, DEFAULT_QUEUE_SLOTS);
    hsa_signal_t left = gpus_signal(9);
    for (uint64_t tag = 1; tag <= 9; tag++)
        LAUNCH_TAGGED(queue, .kernel = (tag - 1) % KERNEL_COUNT, .job.tag = tag, .signal = left);
    gpus_await(left);
    gpus_destroy_queue(queue);
    return dispatch_tags(recording_finish(recording));
}

Test(filters, by_name)
{
    rig_open(1);
    ASSERT_TEXT(tags_under("gpu; gpu-kernels = stencil"), "2 5 8");
    ASSERT_TEXT(tags_under("gpu; gpu-kernels = physics::"), "2 3 5 6 8 9");
    ASSERT_TEXT(tags_under("gpu; gpu-kernels = _ZN7physics6reduce"), "3 6 9");
    ASSERT_TEXT(tags_under("gpu; gpu-kernels =  PLAIN ,  Reduce\r\n"), "1 3 4 6 7 9");
    ASSERT_TEXT(tags_under("gpu; gpu-kernels = sten*double"), "2 5 8");
    ASSERT_TEXT(tags_under("gpu; gpu-kernels = physics, !reduce"), "2 5 8");
    ASSERT_TEXT(tags_under("gpu; gpu-kernels = !physics"), "1 4 7");
    ASSERT_TEXT(tags_under("gpu; gpu-kernels = absent"), "");
}

Test(filters, by_a_name_pasted_from_the_report)
{
    rig_open(1);
    ASSERT_TEXT(tags_under(scratch_text("gpu; gpu-kernels = %s", kernel_names[STENCIL].demangled)),
                "2 5 8");
}

Test(filters, by_number)
{
    rig_open(1);
    ASSERT_TEXT(tags_under("gpu; gpu-dispatches = 1"), "1");
    ASSERT_TEXT(tags_under("gpu; gpu-dispatches = 2-4, 6,8-"), "2 3 4 6 8 9");
    ASSERT_TEXT(tags_under("gpu; gpu-dispatches = 10-"), "");
    ASSERT_TEXT(tags_under("gpu; gpu-kernels = stencil; gpu-dispatches = 2-3"), "5 8");
}

Test(filters, from_the_environment)
{
    setenv("PROF_GPU", "on", 1);
    setenv("PROF_GPU_KERNELS", "reduce", 1);
    rig_open(1);
    ASSERT_TEXT(tags_under(NULL), "3 6 9");
}

Test(filters, that_make_no_sense_are_refused_by_name)
{
    static const char *const ranges[] = {"0", "5-2", "first", "1--3", "99999999999999999999999"};
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        prof_session *session = NULL;
        const char *settings = scratch_text("gpu; gpu-dispatches = %s", ranges[i]);
        ASSERT_FAILS(prof_session_create(SESSION_OPTS(.settings = settings), &session), -EINVAL);
        ASSERT_CONTAINS(prof_last_error(), "gpu-dispatches");
        ASSERT_CONTAINS(prof_last_error(), ranges[i]);
    }
}

Test(filters, of_a_buffer_by_agent)
{
    struct recording learning = record_with("gpu");
    rig_open(2);
    struct trace *agents = recording_finish(learning);

    prof_session *session = create_session(SESSION_OPTS(.settings = "gpu"));
    struct listener *listeners[2];
    for (unsigned gpu = 0; gpu < 2; gpu++) {
        const uint32_t *agent = &agent_of(agents, gpus_at(gpu)->agent)->id;
        listeners[gpu] = add_listener(session, BUFFER_OPTS(.agents = agent, .agent_count = 1));
    }
    ASSERT_OK(prof_session_start(session));
    for (unsigned gpu = 0; gpu < 2; gpu++) {
        struct gpu_queue queue = gpus_queue(gpu, DEFAULT_QUEUE_SLOTS);
        launch_range(queue, gpu * 2 + 1, gpu * 2 + 2);
        gpus_drain(queue);
    }
    ASSERT_OK(prof_session_destroy(session));
    ASSERT_TEXT(dispatch_tags(listeners[0]->trace), "1 2");
    ASSERT_TEXT(dispatch_tags(listeners[1]->trace), "3 4");
}
