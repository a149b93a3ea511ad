#include "rig.h"

#include "models.h"

#include <unistd.h>

enum {
    /* Ends a test that hangs inside the runtime. */
    DEADLINE_S = 150
};

static bool is_open;
static unsigned *gate;

void rig_set_up(void)
{
    alarm(DEADLINE_S);
    journal_begin();
    warnings_capture();
}

void rig_tear_down(void)
{
    rig_close();
}

void rig_open(unsigned gpus_needed)
{
    gpus_open();
    is_open = true;
    if (gpus_count() >= gpus_needed)
        return;
    cr_assert(!is_simulated() && gpus_count() > 0, "there are %u %s GPUs", gpus_count(),
              GPU_ARCHITECTURE);
    cr_skip_test("it needs %u GPUs", gpus_needed);
}

void rig_close(void)
{
    if (!is_open)
        return;
    open_gate();
    gate = NULL;
    is_open = false;
    gpus_close();
}

bool is_simulated(void)
{
    return !getenv("PROF_TEST_REAL_GPU");
}

bool is_runtime_preloaded(void)
{
    const char *preloaded = getenv("LD_PRELOAD");
    return preloaded && strstr(preloaded, "libhsa-runtime64");
}

void need_simulation(const char *what_for)
{
    if (!is_simulated())
        cr_skip_test("only the simulated device can %s", what_for);
}

struct recording record_with(const char *settings)
{
    struct recording recording = {.store = the_store()};
    recording.session = create_session(SESSION_OPTS(.store = the_store(), .settings = settings));
    recording.listener = add_listener(recording.session, NULL);
    ASSERT_OK(prof_session_start(recording.session));
    return recording;
}

struct rig rig_start(const char *settings)
{
    struct recording recording = record_with(settings);
    rig_open(1);
    return (struct rig){recording, gpus_queue(0, DEFAULT_QUEUE_SLOTS)};
}

struct trace *rig_finish(struct rig rig)
{
    gpus_drain(rig.queue);
    return recording_finish(rig.recording);
}

struct trace *rig_finish_with_losses(struct rig rig)
{
    gpus_drain(rig.queue);
    ASSERT_OK(prof_session_destroy(rig.recording.session));
    assert_stored_as_heard(rig.recording);
    return rig.recording.listener->trace;
}

void allow_late_sessions(void)
{
    if (!is_rocm_6())
        ASSERT_OK(prof_session_destroy(create_session(SESSION_OPTS(.settings = "gpu"))));
}

void launch_tagged(struct gpu_queue queue, struct launch launch)
{
    prof_correlation_push(launch.job.tag);
    gpus_launch(queue, &launch, 1);
    prof_correlation_pop();
}

void launch_range(struct gpu_queue queue, uint64_t first_tag, uint64_t last_tag)
{
    for (uint64_t tag = first_tag; tag <= last_tag; tag++)
        LAUNCH_TAGGED(queue, .kernel = (tag - 1) % KERNEL_COUNT, .job.tag = tag);
}

const unsigned *closed_gate(void)
{
    if (!gate)
        gate = gpus_shared_memory(sizeof *gate);
    *gate = 1;
    return gate;
}

void open_gate(void)
{
    /* Release: a waiting kernel acquires it. */
    if (gate)
        __atomic_store_n(gate, 0, __ATOMIC_RELEASE);
}
