/* PC sampling, through the runtime's own sampling threads and buffers. */
#include "helpers/models.h"
#include "helpers/rig.h"

#include <dlfcn.h>

GPU_SUITE(sampling);

static bool runtime_can_sample(void)
{
    return dlsym(RTLD_DEFAULT, "hsa_ven_amd_pcs_create") != NULL;
}

/* This function came with ROCm 7. */
static bool runtime_can_sample_stochastically(void)
{
    return dlsym(RTLD_DEFAULT, "hsa_amd_portable_export_dmabuf_v2") != NULL;
}

static const prof_agent_info *gpu_numbered(uint32_t number)
{
    const prof_agent_info *agent = NULL;
    for (uint32_t i = 0; !agent || agent->type != PROF_AGENT_GPU || agent->index != number; i++)
        ASSERT_OK(prof_agent_at(i, &agent));
    return agent;
}

static void need_sampling(void)
{
    if (!runtime_can_sample())
        cr_skip_test("this runtime is older than ROCm 6.2; the test hsa.rocr6 has a newer one");
    prof_pc_config config = {.size = sizeof config};
    if (!is_simulated() && prof_pc_config_at(gpu_numbered(0)->id, 0, &config) == -ERANGE)
        cr_skip_test("this GPU or its driver cannot sample");
}

static void need_source_lines(void)
{
    need_sampling();
    if (!PROF_HAVE_ELFUTILS)
        cr_skip_test("built without elfutils, so samples have no source lines");
}

/* `letters` are from enum simulated_sampling. */
static void simulate_samplers(const char *letters)
{
    need_simulation("be given other samplers");
    need_sampling();
    setenv(SIMULATED_SAMPLING, letters, 1);
}

static void run_on_each_gpu(unsigned microseconds)
{
    rig_open(1);
    for (unsigned gpu = 0; gpu < gpus_count(); gpu++) {
        struct gpu_queue queue = gpus_queue(gpu, DEFAULT_QUEUE_SLOTS);
        for (unsigned kernel = 0; kernel < KERNEL_COUNT; kernel++) {
            prof_begin(kernel_names[kernel].mangled);
            LAUNCH_TAGGED(queue, .kernel = kernel,
                          .job = {.tag = gpu * KERNEL_COUNT + kernel + 1,
                                  .microseconds = microseconds * (kernel + 1)});
            prof_end();
        }
        gpus_drain(queue);
    }
}

static struct trace *sample_each_gpu(const char *settings, unsigned microseconds)
{
    struct recording recording = record_with(settings);
    run_on_each_gpu(microseconds);
    return recording_finish(recording);
}

static void assert_unavailable(struct trace *trace, const char *reason)
{
    ASSERT_EQ(trace_source(trace, "hsa-pc")->state, PROF_SOURCE_UNAVAILABLE);
    ASSERT_CONTAINS(trace_source(trace, "hsa-pc")->reason, reason);
    ASSERT_EQ(trace_count(trace, PROF_KIND_PC_SAMPLE), 0);
    ASSERT_EQ(trace_count(trace, PROF_KIND_DISPATCH), gpus_count() * KERNEL_COUNT);
}

Test(sampling, on_an_old_runtime_is_unavailable_and_tracing_goes_on)
{
    if (runtime_can_sample())
        cr_skip_test("this runtime can sample; the test hsa has an older one");
    prof_pc_config config = {.size = sizeof config};
    ASSERT_FAILS(prof_pc_config_at(gpu_numbered(0)->id, 0, &config), -ERANGE);
    assert_unavailable(sample_each_gpu("gpu-pc-sample", 1000), "6.2");
}

Test(sampling, without_a_capable_gpu_is_unavailable_and_tracing_goes_on)
{
    simulate_samplers("--");
    assert_unavailable(sample_each_gpu("gpu-pc-sample", 1000), "GPU");
}

Test(sampling, while_another_process_samples_is_unavailable_and_tracing_goes_on)
{
    simulate_samplers("bb");
    assert_unavailable(sample_each_gpu("gpu-pc-sample", 1000), "another");
}

Test(sampling, of_one_gpu_in_two_is_degraded)
{
    simulate_samplers("-h");
    struct trace *trace = sample_each_gpu("gpu-pc-sample; gpu-pc-interval = 100us", 1000);
    ASSERT_EQ(trace_source(trace, "hsa-pc")->state, PROF_SOURCE_DEGRADED);
    ASSERT_EQ(trace_count(trace, PROF_KIND_PC_SAMPLE), 10 + 20 + 30);
}

Test(sampling, is_off_unless_asked_for)
{
    simulate_samplers("hh");
    ASSERT_EQ(trace_count(sample_each_gpu("gpu", 1000), PROF_KIND_PC_SAMPLE), 0);
    ASSERT_EQ(journal_of(JOURNAL_SAMPLING_START).count, 0);
}

Test(sampling, configurations_are_listed_for_each_agent)
{
    simulate_samplers("s-");
    uint32_t agent = gpu_numbered(0)->id;
    prof_pc_config config = {.size = sizeof config};
    ASSERT_OK(prof_pc_config_at(agent, 0, &config));
    ASSERT_EQ(config.method, PROF_PC_HOST_TRAP);
    ASSERT_EQ(config.unit, PROF_PC_MICROSECONDS);
    ASSERT_EQ(config.min_interval, SIMULATED_MIN_INTERVAL_US);
    ASSERT_EQ(config.max_interval, SIMULATED_MAX_INTERVAL_US);
    ASSERT_EQ(config.flags, 0);

    ASSERT_OK(prof_pc_config_at(agent, 1, &config));
    ASSERT_EQ(config.method, PROF_PC_STOCHASTIC);
    ASSERT_EQ(config.unit, PROF_PC_CYCLES);
    ASSERT_EQ(config.flags, PROF_PC_POWER_OF_TWO);

    ASSERT_FAILS(prof_pc_config_at(agent, 2, &config), -ERANGE);
    ASSERT_FAILS(prof_pc_config_at(gpu_numbered(1)->id, 0, &config), -ERANGE);
    ASSERT_FAILS(prof_pc_config_at(9999, 0, &config), -ENODEV);
}

/* ROCr 6 passes on the driver's offer and accepts such a session, but has no buffer for it. */
Test(sampling, falls_back_to_host_trap_where_the_runtime_cannot_do_stochastic)
{
    if (runtime_can_sample_stochastically())
        cr_skip_test("this runtime can sample stochastically");
    need_sampling();
    simulate_model("gfx942");
    struct trace *trace = sample_each_gpu("gpu-pc-sample; gpu-pc-interval = 100us", 1000);
    ASSERT_EQ(trace_count(trace, PROF_KIND_PC_SAMPLE), 2 * (10 + 20 + 30));
}

static uint64_t interval_for(const char *typed)
{
    recording_finish(record_with(scratch_text("gpu-pc-sample; gpu-pc-interval = %s", typed)));
    struct journal starts = journal_of(JOURNAL_SAMPLING_START);
    ASSERT_LE(1, starts.count);
    ASSERT_EQ(journal_of(JOURNAL_SAMPLING_STOP).count, starts.count);
    return starts.entries[starts.count - 1].amount;
}

Test(sampling, interval_is_converted_and_clamped)
{
    simulate_samplers("hh");
    rig_open(1);
    ASSERT_EQ(interval_for("250 us"), 250);
    ASSERT_EQ(interval_for("2MS"), 2000);
    ASSERT_EQ(interval_for("170000 cycles"), 100);
    ASSERT_EQ(interval_for("1 ns"), SIMULATED_MIN_INTERVAL_US);
    ASSERT_EQ(interval_for("10 s"), SIMULATED_MAX_INTERVAL_US);
}

static void assert_belongs_to(struct trace *trace, const prof_pc_sample *sample,
                              const prof_dispatch *dispatch)
{
    const prof_kernel_info *kernel = trace_description(trace, PROF_KIND_KERNEL, dispatch->kernel);
    ASSERT_EQ(sample->dispatch, dispatch->id);
    ASSERT_EQ(sample->kernel, dispatch->kernel);
    ASSERT_EQ(sample->code_object, kernel->code_object);
    ASSERT_EQ(sample->header.agent, dispatch->header.agent);
    ASSERT_EQ(sample->header.thread, dispatch->header.thread);
    ASSERT_TEXT(sample->name, dispatch->name);
    ASSERT_TEXT(sample->region, dispatch->region);
    ASSERT_LE(dispatch->start_ns, sample->time_ns + 200000);
    ASSERT_LE(sample->time_ns, dispatch->end_ns + 200000);
}

static void assert_all_belong(struct trace *trace)
{
    struct trace *samples = RECORDS(trace, PC_SAMPLE);
    struct trace *dispatches = RECORDS(trace, DISPATCH);
    struct trace *kernels = RECORDS(trace, KERNEL);
    ASSERT_LE(1, trace_length(samples));
    for (size_t i = 0; i < trace_length(samples); i++) {
        const prof_pc_sample *sample = trace_at(samples, i);
        assert_belongs_to(kernels, sample, dispatch_of(dispatches, sample->correlation));
    }
}

Test(sampling, samples_lead_to_their_dispatch_kernel_and_region)
{
    need_sampling();
    struct trace *trace = sample_each_gpu("gpu-pc-sample; gpu-pc-interval = 500us", 10000);
    ASSERT_EQ(trace_source(trace, "hsa-pc")->state,
              PROF_HAVE_ELFUTILS ? PROF_SOURCE_AVAILABLE : PROF_SOURCE_DEGRADED);
    assert_all_belong(trace);
}

/* A sample names its packet by a slot of the ring, which here has held many others by the time
 * that the sample is delivered. */
Test(sampling, samples_find_their_dispatch_when_the_ring_has_wrapped)
{
    need_sampling();
    struct rig rig = rig_start("gpu-pc-sample; gpu-pc-interval = 100us");
    struct gpu_queue queue = gpus_queue(0, 64);
    for (uint64_t tag = 1; tag <= 500; tag++) {
        LAUNCH_TAGGED(queue, .kernel = tag % 2, .job = {.tag = tag, .microseconds = 200});
        if (tag % 7 == 0)
            gpus_drain(queue);
    }
    gpus_drain(queue);
    struct trace *trace = rig_finish(rig);
    assert_all_belong(trace);
    if (is_simulated())
        ASSERT_EQ(trace_count(trace, PROF_KIND_PC_SAMPLE), 1000);
}

static const prof_pc_sample *nth_sample_of(struct trace *samples, uint64_t tag, uint64_t number)
{
    for (size_t i = 0; i < trace_length(samples); i++) {
        const prof_pc_sample *sample = trace_at(samples, i);
        if (sample->correlation == tag && number-- == 0)
            return sample;
    }
    cr_assert_fail("job %llu lacks samples", (unsigned long long)tag);
    return NULL;
}

static void assert_as_taken(const prof_pc_sample *sample, const struct journal_entry *truth,
                            struct trace *kernels)
{
    const uint64_t number = truth->amount;
    const prof_kernel_info *kernel = trace_description(kernels, PROF_KIND_KERNEL, sample->kernel);
    ASSERT_EQ(kernel->address + sample->offset, truth->address);
    assert_true_time(sample->time_ns, truth->start_ns);
    ASSERT_EQ(sample->count, 1);
    ASSERT_EQ(sample->execution_mask, SIMULATED_EXECUTION_MASK(number));
    ASSERT_EQ(sample->wave, SIMULATED_WAVE(number));
    ASSERT_EQ(sample->hardware_id, SIMULATED_HARDWARE_ID(number));
    for (uint32_t axis = 0; axis < 3; axis++)
        ASSERT_EQ(sample->workgroup[axis], SIMULATED_WORKGROUP(number, axis));
}

Test(sampling, every_sample_arrives_as_the_device_took_it)
{
    simulate_samplers("hh");
    struct trace *trace = sample_each_gpu("gpu-pc-sample; gpu-pc-interval = 20us", 2000);
    struct trace *samples = RECORDS(trace, PC_SAMPLE);
    struct trace *kernels = RECORDS(trace, KERNEL);
    struct journal taken = journal_of(JOURNAL_SAMPLE);
    ASSERT_EQ(taken.count, 2 * (100 + 200 + 300));
    ASSERT_EQ(trace_length(samples), taken.count);

    for (size_t i = 0; i < taken.count; i++) {
        const struct journal_entry *truth = &taken.entries[i];
        const prof_pc_sample *sample = nth_sample_of(samples, truth->tag, truth->amount);
        assert_as_taken(sample, truth, kernels);
        ASSERT_EQ(sample->issue, PROF_ISSUE_UNKNOWN);
        ASSERT_TEXT(sample->stall_reason, NULL);
    }
}

static void assert_snapshot(const prof_pc_sample *sample, uint64_t number)
{
    static const char *const types[] = {"vector ALU", "matrix", "scalar", "texture", "LDS", "flat"};
    static const char *const reasons[] = {
        "no instruction", "ALU dependency",   "wait count",      "internal instruction",
        "barrier",        "lost arbitration", "execution stall", "other wait"};
    bool has_issued = SIMULATED_HAS_ISSUED(number);
    ASSERT_EQ(sample->issue, has_issued ? PROF_ISSUE_ISSUED : PROF_ISSUE_STALLED);
    ASSERT_TEXT(sample->instruction_type,
                has_issued ? types[SIMULATED_INSTRUCTION_TYPE(number)] : NULL);
    ASSERT_TEXT(sample->stall_reason, has_issued ? NULL : reasons[SIMULATED_STALL_REASON(number)]);
    ASSERT_EQ(sample->wave_count, SIMULATED_WAVE_COUNT(number));
}

Test(sampling, stochastic_samples_say_what_each_wave_did_and_invalid_ones_are_counted)
{
    if (!runtime_can_sample_stochastically())
        cr_skip_test("stochastic sampling takes ROCr 7: name a ROCm in PROF_TEST_ROCM");
    simulate_model("gfx942");
    prof_session *session =
        create_session(SESSION_OPTS(.store = the_store(),
                                    .settings = "gpu-pc-sample; gpu-pc-interval = 65536 cycles"));
    ASSERT_OK(prof_session_start(session));
    run_on_each_gpu(2000);
    ASSERT_OK(prof_session_destroy(session));

    struct trace *trace = trace_of_store(the_store(), NULL);
    struct trace *samples = RECORDS(trace, PC_SAMPLE);
    struct trace *kernels = RECORDS(trace, KERNEL);
    struct journal taken = journal_of(JOURNAL_SAMPLE);
    ASSERT_EQ(taken.count, 2 * (51 + 103 + 155));
    assert_all_belong(trace);

    uint64_t invalid_of_job[2 * KERNEL_COUNT + 1] = {0};
    uint64_t invalid = 0;
    for (size_t i = 0; i < taken.count; i++) {
        const struct journal_entry *truth = &taken.entries[i];
        if (!SIMULATED_IS_VALID(truth->amount)) {
            invalid_of_job[truth->tag]++;
            invalid++;
            continue;
        }
        const prof_pc_sample *sample =
            nth_sample_of(samples, truth->tag, truth->amount - invalid_of_job[truth->tag]);
        assert_as_taken(sample, truth, kernels);
        assert_snapshot(sample, truth->amount);
    }
    ASSERT_EQ(trace_length(samples), taken.count - invalid);
    ASSERT_EQ(tally_store(the_store()).dropped, invalid);
}

Test(sampling, by_host_trap_can_be_chosen_on_a_gfx942)
{
    need_sampling();
    simulate_model("gfx942");
    struct trace *trace =
        sample_each_gpu("gpu-pc-sample = host-trap; gpu-pc-interval = 100us", 1000);
    ASSERT_EQ(trace_count(trace, PROF_KIND_PC_SAMPLE), 2 * (10 + 20 + 30));
    ASSERT_EQ(((const prof_pc_sample *)trace_at(RECORDS(trace, PC_SAMPLE), 0))->issue,
              PROF_ISSUE_UNKNOWN);
    assert_all_belong(trace);
}

/* Against LLVM's own reading of the debug information. */
static void assert_source_lines(struct trace *trace)
{
    enum {
        MOST = 100,
        FIXED_WORDS = 4
    };
    const char *words[FIXED_WORDS + MOST + 1] = {LLVM_ADDR2LINE, "--basenames", "-e", KERNELS_PATH};
    struct trace *samples = RECORDS(trace, PC_SAMPLE);
    size_t count = trace_length(samples) < MOST ? trace_length(samples) : MOST;
    for (size_t i = 0; i < count; i++) {
        const prof_pc_sample *sample = trace_at(samples, i);
        const prof_kernel_info *kernel = trace_description(trace, PROF_KIND_KERNEL, sample->kernel);
        const prof_code_object_info *code =
            trace_description(trace, PROF_KIND_CODE_OBJECT, sample->code_object);
        words[FIXED_WORDS + i] = scratch_text(
            "%#llx", (unsigned long long)(kernel->address + sample->offset - code->load_delta));
    }

    const char *answer = output_of(process_run(words, STRINGS("LD_PRELOAD")));
    size_t with_line = 0;
    for (size_t i = 0; i < count; i++, answer = strchr(answer, '\n') + 1) {
        const prof_pc_sample *sample = trace_at(samples, i);
        int name_length = (int)strcspn(answer, ":");
        ASSERT_EQ(sample->line, strtoul(answer + name_length + 1, NULL, 10));
        if (sample->line)
            ASSERT_CONTAINS(sample->file, scratch_text("%.*s", name_length, answer));
        with_line += sample->line != 0;
    }
    ASSERT_LE(1, with_line);
}

Test(sampling, samples_have_their_source_line)
{
    need_source_lines();
    assert_source_lines(sample_each_gpu("gpu-pc-sample; gpu-pc-interval = 100us", 1600));
}

Test(sampling, samples_keep_their_kernel_and_line_when_the_code_is_unloaded_first)
{
    need_source_lines();
    struct rig rig = rig_start("gpu-pc-sample; gpu-pc-interval = 100us");
    for (uint64_t tag = 1; tag <= 3; tag++) {
        LAUNCH_TAGGED(rig.queue, .kernel = tag - 1, .job = {.tag = tag, .microseconds = 3200});
        gpus_drain(rig.queue);
        gpus_unload_code(rig.queue.gpu);
        gpus_load_code(rig.queue.gpu, FROM_MEMORY);
    }
    struct trace *trace = rig_finish(rig);
    assert_all_belong(trace);
    assert_source_lines(trace);
}

Test(sampling, samples_that_the_device_lost_are_counted)
{
    simulate_samplers("hh");
    setenv(SIMULATED_OVERFLOW, "77", 1);
    prof_session *session = create_session(
        SESSION_OPTS(.store = the_store(), .settings = "gpu-pc-sample; gpu-pc-interval = 100us"));
    ASSERT_OK(prof_session_start(session));
    rig_open(1);
    struct gpu_queue queue = gpus_queue(0, DEFAULT_QUEUE_SLOTS);
    LAUNCH(queue, .job = {.tag = 1, .microseconds = 1000});
    gpus_drain(queue);
    ASSERT_OK(prof_session_destroy(session));

    struct journal lost = journal_of(JOURNAL_LOST_SAMPLES);
    ASSERT_EQ(lost.count, 1);
    ASSERT_LE(77, lost.entries[0].amount);
    struct tally tally = tally_store(the_store());
    ASSERT_EQ(tally.dropped, lost.entries[0].amount);
    ASSERT_EQ(tally.kinds[PROF_KIND_PC_SAMPLE], journal_of(JOURNAL_SAMPLE).count);
    struct trace *losses =
        trace_of_store(the_store(), QUERY(.kinds = PROF_KIND_BIT(PROF_KIND_LOSS)));
    ASSERT_EQ(((const prof_loss *)trace_at(losses, 0))->lost_kind, PROF_KIND_PC_SAMPLE);
}

Test(sampling, follows_restarts_of_the_session_and_of_the_runtime)
{
    simulate_samplers("hh");
    rig_open(1);
    struct recording recording = record_with("gpu-pc-sample; gpu-pc-interval = 100us");
    for (uint64_t tag = 1; tag <= 4; tag++) {
        struct gpu_queue queue = gpus_queue(0, DEFAULT_QUEUE_SLOTS);
        LAUNCH_TAGGED(queue, .job = {.tag = tag, .microseconds = 1000});
        gpus_drain(queue);
        if (tag == 1) {
            ASSERT_OK(prof_session_stop(recording.session));
        } else if (tag == 2) {
            ASSERT_OK(prof_session_start(recording.session));
        } else {
            rig_close();
            rig_open(1);
        }
    }
    struct trace *trace = recording_finish(recording);
    ASSERT_TEXT(dispatch_tags(trace), "1 3 4");
    ASSERT_EQ(trace_count(trace, PROF_KIND_PC_SAMPLE), 30);
    assert_all_belong(trace);
}

Test(sampling, stops_while_a_kernel_is_stuck)
{
    need_sampling();
    struct rig rig = rig_start("gpu-pc-sample; gpu-pc-interval = 100us");
    hsa_signal_t done = gpus_signal(1);
    LAUNCH_TAGGED(rig.queue, .job = {.tag = 1, .microseconds = 5000}, .signal = done);
    gpus_barrier(rig.queue, HSA_PACKET_TYPE_BARRIER_AND, gpus_signal(1), NO_SIGNAL, NO_SIGNAL);
    LAUNCH_TAGGED(rig.queue, .job.tag = 2);
    gpus_await(done);
    struct trace *trace = recording_finish(rig.recording);
    assert_all_belong(trace);
    ASSERT_EQ(dispatch_of(trace, 2)->header.flags, PROF_RECORD_OPEN);
}

Test(sampling, delivers_its_last_samples_at_exit)
{
    simulate_samplers("hh");
    assert_exit_status(process_run(STRINGS(LOADER_PROGRAM, the_store(), "start", "open", "launch"),
                                   STRINGS("PROF_GPU_PC_SAMPLE=on", "PROF_GPU_PC_INTERVAL=1ms")),
                       0);
    ASSERT_EQ(tally_store(the_store()).kinds[PROF_KIND_PC_SAMPLE], 50);
}

Test(sampling, hot_spots_are_in_the_report)
{
    need_source_lines();
    struct trace *trace = sample_each_gpu("gpu-pc-sample; gpu-pc-interval = 500us", 1000);
    const char *json = JSON_OF("report");
    ASSERT_EQ(strtoull(jq(json, "[.hot_spots[].samples] | add"), NULL, 10),
              trace_count(trace, PROF_KIND_PC_SAMPLE));
    ASSERT_TEXT(jq(json, "any(.hot_spots[]; .name == \"physics::reduce(job)\" and .line > 0)"),
                "true");
}

Test(sampling, example_tool_prints_each_gpus_hot_spots)
{
    simulate_samplers("hh");
#ifdef SAMPLING_EXAMPLE
    const char *output = output_of(process_run(
        STRINGS(LOADER_PROGRAM, the_store(), "start", "open", "launch", "wait"),
        STRINGS(scratch_text("PROF_TOOLS=%s", SAMPLING_EXAMPLE), "PROF_GPU_PC_INTERVAL=1ms")));
    ASSERT_CONTAINS(output, "GPU 0 (" SIMULATED_GPU_NAME "): 50 samples, 0 lost");
    ASSERT_CONTAINS(output, "GPU 1 (" SIMULATED_GPU_NAME "): 0 samples, 0 lost");
    ASSERT_CONTAINS(output, kernel_names[STENCIL].demangled);
#else
    cr_skip_test("the examples are not built");
#endif
}

static hsa_status_t find_fine_pool(hsa_amd_memory_pool_t pool, void *found)
{
    uint32_t flags = 0;
    hsa_amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &flags);
    if (!(flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED))
        return HSA_STATUS_SUCCESS;
    *(hsa_amd_memory_pool_t *)found = pool;
    return HSA_STATUS_INFO_BREAK;
}

/* ROCr 6.3 would put its buffer in the hole, and clear what lies behind. */
Test(sampling, never_lets_the_runtime_clear_the_programs_memory)
{
    enum {
        BYTES = 300 << 10
    };
    simulate_samplers("hh");
    setenv("HSA_FORCE_FINE_GRAIN_PCIE", "1", 1);
    struct rig rig = rig_start("gpu");
    hsa_amd_memory_pool_t pool;
    ASSERT_EQ(hsa_amd_agent_iterate_memory_pools(rig.queue.gpu->agent, find_fine_pool, &pool),
              HSA_STATUS_INFO_BREAK);
    void *hole;
    char *kept;
    HSA_OK(hsa_amd_memory_pool_allocate(pool, BYTES, 0, &hole));
    HSA_OK(hsa_amd_memory_pool_allocate(pool, BYTES, 0, (void **)&kept));
    HSA_OK(hsa_amd_memory_pool_free(hole));
    memset(kept, 1, BYTES);

    struct listener *first = listen_with("gpu-pc-sample", NULL);
    cr_assert_null(memchr(kept, 0, BYTES));
    ASSERT_OK(prof_session_destroy(first->session));
    const prof_source_info *source = trace_source(first->trace, "hsa-pc");
    ASSERT_EQ(source->state, is_rocm_6() ? PROF_SOURCE_DEGRADED : PROF_SOURCE_AVAILABLE);
    if (is_rocm_6())
        ASSERT_CONTAINS(source->reason, "1 of 2 GPUs cannot be sampled: this HSA runtime could");

    HSA_OK(hsa_amd_memory_pool_free(kept));
    struct listener *second = listen_with("gpu-pc-sample", NULL);
    ASSERT_OK(prof_session_destroy(second->session));
    ASSERT_EQ(trace_source(second->trace, "hsa-pc")->state, PROF_SOURCE_AVAILABLE);
    rig_finish(rig);
}
