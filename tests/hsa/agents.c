/* The list of CPUs and GPUs, and machines that have no GPU. */
#include "helpers/rig.h"

GPU_SUITE(agents);

static struct trace *listed_agents(void)
{
    struct trace *agents = trace_new();
    const prof_agent_info *agent = NULL;
    uint32_t index = 0;
    for (; prof_agent_at(index, &agent) == 0; index++)
        trace_add(agents, &agent->header);
    ASSERT_FAILS(prof_agent_at(index, &agent), -ERANGE);
    return agents;
}

static uint32_t number_from(hsa_agent_t agent, int attribute)
{
    uint32_t value = 0;
    HSA_OK(hsa_agent_get_info(agent, (hsa_agent_info_t)attribute, &value));
    return value;
}

Test(agents, are_what_the_runtime_reports)
{
    struct trace *agents = listed_agents();
    rig_open(1);
    ASSERT_LE(1, agent_of(agents, gpus_cpu())->compute_units);
    for (unsigned i = 0; i < gpus_count(); i++) {
        hsa_agent_t handle = gpus_at(i)->agent;
        const prof_agent_info *gpu = agent_of(agents, handle);
        ASSERT_EQ(gpu->type, PROF_AGENT_GPU);
        ASSERT_CONTAINS(gpu->architecture, GPU_ARCHITECTURE);
        ASSERT_EQ(gpu->compute_units, number_from(handle, HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT));
        ASSERT_EQ(gpu->wave_size, number_from(handle, HSA_AGENT_INFO_WAVEFRONT_SIZE));
        ASSERT_LE(1, gpu->memory_bytes);
        ASSERT_LE(1, gpu->property_count);
    }
}

Test(agents, are_what_the_device_has)
{
    need_simulation("say what it has");
    static const char *const addresses[SIMULATED_GPUS] = {"7fff:c3:00.0", "7fff:c4:02.1"};
    struct trace *agents = listed_agents();
    ASSERT_LE(1 + SIMULATED_GPUS, trace_length(agents));

    const prof_agent_info *cpu = trace_at(agents, 0);
    ASSERT_EQ(cpu->type, PROF_AGENT_CPU);
    ASSERT_TEXT(cpu->name, "Simulated CPU");
    ASSERT_TEXT(cpu->pci_address, NULL);
    for (uint32_t i = 0; i < SIMULATED_GPUS; i++) {
        const prof_agent_info *gpu = trace_at(agents, 1 + i);
        ASSERT_EQ(gpu->index, i);
        ASSERT_TEXT(gpu->name, SIMULATED_GPU_NAME);
        ASSERT_TEXT(gpu->vendor, "AMD");
        ASSERT_TEXT(gpu->pci_address, addresses[i]);
        ASSERT_EQ(gpu->compute_units, SIMULATED_COMPUTE_UNITS);
        ASSERT_EQ(gpu->memory_bytes, SIMULATED_MEMORY_BYTES);
    }
}

Test(agents, listed_before_the_program_starts_hsa_keep_their_ids_in_records)
{
    struct trace *listed = listed_agents();
    struct rig rig = rig_start("gpu");
    launch_range(rig.queue, 1, 1);
    struct trace *trace = rig_finish(rig);

    uint32_t id = agent_of(listed, gpus_at(0)->agent)->id;
    ASSERT_EQ(agent_of(trace, gpus_at(0)->agent)->id, id);
    ASSERT_EQ(dispatch_of(trace, 1)->header.agent, id);
    ASSERT_EQ(trace_length(listed_agents()), trace_length(listed));
}

Test(agents, listing_them_leaves_a_running_runtime_up)
{
    struct rig rig = rig_start("gpu");
    ASSERT_LE(2, trace_length(listed_agents()));
    launch_range(rig.queue, 1, 2);
    ASSERT_TEXT(dispatch_tags(rig_finish(rig)), "1 2");
}

Test(agents, without_a_gpu_the_source_says_so_and_regions_are_recorded)
{
    need_simulation("lose its GPUs");
    setenv(SIMULATED_GPU_COUNT, "0", 1);
    struct recording recording = record_with("gpu");
    rig_open(0);
    record_work(3);
    struct trace *trace = recording_finish(recording);

    ASSERT_EQ(trace_count(trace, PROF_KIND_REGION), 3);
    ASSERT_EQ(trace_source(trace, "hsa")->state, PROF_SOURCE_UNAVAILABLE);
    ASSERT_CONTAINS(trace_source(trace, "hsa")->reason, "GPU");
}

Test(agents, without_a_driver_the_program_gets_the_runtimes_own_error)
{
    if (path_exists("/dev/kfd"))
        cr_skip_test("this machine has the driver");
    assert_exit_status(process_run(STRINGS(LOADER_PROGRAM, the_store(), "start", "fail-to-init"),
                                   STRINGS("LD_LIBRARY_PATH", "LD_PRELOAD")),
                       0);
    struct trace *trace = trace_of_store(the_store(), NULL);
    ASSERT_EQ(trace_source(trace, "hsa")->state, PROF_SOURCE_UNAVAILABLE);
    ASSERT_LE(1, strlen(trace_source(trace, "hsa")->reason));
}
