/* Recording thread traces. The simulated device's tokens say which kernel and engine they are of.
 */
#include "helpers/models.h"
#include "helpers/rig.h"

#include "base/bytes.h"
#include "support/fields.h"

GPU_SUITE(thread_trace);

enum {
    HEADER_BYTES = 8
};

static struct rig start_tracing(const char *settings)
{
    need_aqlprofile();
    return rig_start(scratch_text("gpu-thread-trace; gpu-trace-buffer=64MiB; %s", settings));
}

/* The pieces of one trace, joined. Its size is 0 if there is none. */
static struct prof_input trace_of(struct trace *trace, uint64_t tag, uint32_t engine)
{
    struct trace *pieces = RECORDS(trace, THREAD_TRACE);
    char *whole = NULL;
    uint64_t size = 0;
    uint64_t total = 0;
    for (size_t i = 0; i < trace_length(pieces); i++) {
        const prof_thread_trace *piece = trace_at(pieces, i);
        if (piece->correlation != tag || piece->shader_engine != engine)
            continue;
        const prof_dispatch *dispatch = dispatch_of(trace, tag);
        ASSERT_EQ(piece->dispatch, dispatch->id);
        ASSERT_EQ(piece->kernel, dispatch->kernel);
        ASSERT_EQ(piece->offset, size);
        total = piece->total_bytes;
        whole = whole ? whole : lasting_memory(total);
        ASSERT_LE(size + piece->bytes, total);
        memcpy(whole + size, piece->data, piece->bytes);
        size += piece->bytes;
    }
    ASSERT_EQ(size, total);
    return prof_input_of(whole, size);
}

/* They must be all of that job and engine, and in order. */
static uint64_t instructions_in(struct trace *trace, uint64_t tag, uint32_t engine)
{
    struct prof_input data = trace_of(trace, tag, engine);
    prof_input_take(&data, HEADER_BYTES);
    uint64_t count = 0;
    for (struct simulated_token token; data.left;) {
        memcpy(&token, prof_input_take(&data, sizeof token), sizeof token);
        if (token.kind == SIMULATED_INSTRUCTION &&
            (token.engine != engine || token.value != tag || token.number != count++))
            cr_assert_fail("token %d of engine %u is not job %d's", (int)count, engine, (int)tag);
    }
    return count;
}

Test(thread_trace, is_whole_for_each_engine_of_each_xcc)
{
    enum {
        EXTRA = 20000
    };
    const struct simulated_model *model = simulate_model("gfx942");
    struct rig rig = start_tracing("");
    LAUNCH_TAGGED(rig.queue, .job = {.tag = 1, .extra_instructions = EXTRA});
    struct trace *trace = rig_finish(rig);
    ASSERT_EQ(trace_source(trace, "hsa-thread-trace")->state, PROF_SOURCE_AVAILABLE);
    for (uint32_t engine = 0; engine < model->xccs * SIMULATED_ENGINES; engine++)
        ASSERT_EQ(instructions_in(trace, 1, engine), SIMULATED_INSTRUCTIONS(engine, EXTRA));
}

static bool has_user_data(struct prof_input data, uint32_t word)
{
    prof_input_take(&data, HEADER_BYTES);
    bool is_found = false;
    for (struct simulated_token token; data.left;) {
        memcpy(&token, prof_input_take(&data, sizeof token), sizeof token);
        is_found |= token.kind == SIMULATED_USER_DATA && token.value == word;
    }
    return is_found;
}

/* This one also runs on hardware. */
Test(thread_trace, comes_with_its_code_object_once)
{
    struct rig rig = start_tracing("");
    for (uint64_t tag = 1; tag <= KERNEL_COUNT; tag++)
        LAUNCH_TAGGED(rig.queue, .kernel = tag - 1, .job.tag = tag, .grid = {64 * 4096},
                      .workgroup = {64});
    struct trace *trace = rig_finish(rig);
    const prof_kernel_info *kernel =
        trace_description(trace, PROF_KIND_KERNEL, dispatch_of(trace, 2)->kernel);
    const prof_code_object_info *object =
        trace_description(trace, PROF_KIND_CODE_OBJECT, kernel->code_object);
    ASSERT_LE(HEADER_BYTES + 1, trace_of(trace, 2, 0).left);
    if (is_simulated()) {
        cr_assert(has_user_data(trace_of(trace, 2, 0), (uint32_t)object->load_delta));
        cr_assert(has_user_data(trace_of(trace, 2, 0), object->id << 2 | 2));
    }

    size_t size;
    size_t offset = 0;
    char *file = read_file(gpus_kernels_path(), &size);
    struct trace *pieces = RECORDS(trace, CODE_IMAGE);
    for (size_t i = 0; i < trace_length(pieces); i++) {
        const prof_code_image *piece = trace_at(pieces, i);
        ASSERT_EQ(piece->code_object, object->id);
        ASSERT_EQ(piece->offset, offset);
        ASSERT_LE(offset + piece->bytes, size);
        cr_assert_arr_eq(piece->data, file + offset, piece->bytes);
        offset += piece->bytes;
    }
    ASSERT_EQ(offset, size);
    free(file);
}

static const char *traced_tags(struct trace *trace, uint64_t last)
{
    const char *tags = "";
    for (uint64_t tag = 1; tag <= last; tag++)
        if (trace_of(trace, tag, 0).left)
            tags = scratch_text("%s %d", tags, (int)tag);
    return tags;
}

Test(thread_trace, is_of_the_first_dispatch_of_each_chosen_kernel)
{
    struct rig rig = start_tracing("gpu-kernels=!stencil");
    launch_range(rig.queue, 1, 9);
    ASSERT_TEXT(traced_tags(rig_finish(rig), 9), " 1 3");
}

Test(thread_trace, is_of_the_dispatches_and_engines_that_are_named_and_of_no_other_queue)
{
    simulate_model("gfx90a");
    struct rig rig = start_tracing("gpu-dispatches=2,5-6; gpu-trace-engines=2; gpu-counters=waves");
    const struct gpu_queue other = gpus_queue(0, 64);
    for (uint64_t tag = 1; tag <= 8; tag++)
        LAUNCH_TAGGED(tag % 2 ? other : rig.queue, .job = {.tag = tag, .microseconds = 1000});
    gpus_drain(other);
    struct trace *trace = rig_finish(rig);
    ASSERT_TEXT(traced_tags(trace, 8), " 2 5 6");
    ASSERT_EQ(instructions_in(trace, 5, 1), SIMULATED_INSTRUCTIONS(1, 0));
    ASSERT_EQ(instructions_in(trace, 6, 1), SIMULATED_INSTRUCTIONS(1, 0));
    ASSERT_EQ(trace_of(trace, 6, 2).left, 0);
    ASSERT_EQ(trace_length(RECORDS(trace, DISPATCH_COUNTER)), 3);
}

Test(thread_trace, that_fills_its_buffer_is_kept_and_counted_as_a_loss)
{
    simulate_model("gfx90a");
    struct rig rig = start_tracing("gpu-trace-buffer=1MiB");
    LAUNCH_TAGGED(rig.queue, .job = {.tag = 1, .extra_instructions = 100000});
    LAUNCH_TAGGED(rig.queue, .kernel = REDUCE, .job.tag = 2);
    struct trace *trace = rig_finish_with_losses(rig);
    ASSERT_EQ(lost_of_kind(trace, PROF_KIND_THREAD_TRACE, "gpu-trace-buffer"), 1);
    ASSERT_LE(1000, instructions_in(trace, 1, 3));
    ASSERT_EQ(instructions_in(trace, 2, 3), SIMULATED_INSTRUCTIONS(3, 0));
    ASSERT_CONTAINS(TEXT_OF("report"), "gpu-trace-buffer");
}

/* The runtime's own copies take the same queue as this one, and would wait behind it. */
Test(thread_trace, is_read_while_a_copy_waits_for_the_next_kernel)
{
    enum {
        BYTES = 4096
    };
    struct rig rig = start_tracing("");
    const struct gpu *gpu = rig.queue.gpu;
    hsa_signal_t computed = gpus_signal(1);
    hsa_signal_t copied = gpus_signal(1);
    LAUNCH_TAGGED(rig.queue, .job = {.tag = 1, .gate = closed_gate()});
    LAUNCH_TAGGED(rig.queue, .kernel = REDUCE, .job.tag = 2, .signal = computed);
    HSA_OK(hsa_amd_memory_async_copy(gpus_device_memory(gpu, BYTES), gpu->agent,
                                     gpus_device_memory(gpu, BYTES), gpu->agent, BYTES, 1,
                                     &computed, copied));
    open_gate();
    gpus_await(copied);
    struct trace *trace = rig_finish(rig);
    ASSERT_LE(HEADER_BYTES, trace_of(trace, 1, 0).left);
    ASSERT_LE(HEADER_BYTES, trace_of(trace, 2, 0).left);
}

static void assert_declined(struct rig rig, uint64_t tag, const char *reason)
{
    LAUNCH_TAGGED(rig.queue, .job.tag = tag);
    struct trace *trace = rig_finish(rig);
    assert_dispatch_times(dispatch_of(trace, tag), tag);
    ASSERT_EQ(trace_of(trace, tag, 0).left, 0);
    ASSERT_EQ(trace_source(trace, "hsa-thread-trace")->state, PROF_SOURCE_UNAVAILABLE);
    ASSERT_CONTAINS(warnings_text(), reason);
}

Test(thread_trace, with_too_small_a_buffer_gives_a_reason)
{
    simulate_model("gfx942");
    assert_declined(start_tracing("gpu-trace-buffer=1MiB"), 1, "gpu-trace-buffer");
}

Test(thread_trace, without_a_large_bar_gives_a_reason)
{
    simulate_model("gfx90a");
    setenv(SIMULATED_SMALL_BAR, "1", 1);
    assert_declined(start_tracing(""), 1, "large BAR");
}

/* The real library would follow a null pointer. */
Test(thread_trace, declines_once_the_runtime_has_restarted)
{
    struct rig rig = start_tracing("");
    LAUNCH_TAGGED(rig.queue, .job.tag = 1);
    gpus_drain(rig.queue);
    rig_close();
    rig_open(1);
    rig.queue = gpus_queue(0, 64);
    assert_declined(rig, 2, "restarted");
}

Test(thread_trace, settings_out_of_range_are_refused)
{
    static const char *const wrong[] = {"gpu-trace-unit=16", "gpu-trace-engines=0",
                                        "gpu-trace-buffer=4GiB", "gpu-spm-interval=5"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        prof_session *session;
        ASSERT_EQ(prof_session_create(SESSION_OPTS(.settings = wrong[i]), &session), -EINVAL);
    }
}
