/* hsa_amd_memory_async_batch_copy. */
#include "helpers/later.h"

#include "sources/hsa/runtime/abi.h"

GPU_SUITE(batch_copies);

static hsa_status copy_batch(const struct later_runtime *runtime,
                             const struct hsa_copy_operation *batch, uint32_t count)
{
    return ((hsa_amd_memory_async_batch_copy_fn *)runtime->amd_slots[LATER_SLOT_BATCH_COPY])(
        batch, count, 0, NULL);
}

static const prof_copy *copy_to(struct trace *trace, const void *address)
{
    struct trace *copies = RECORDS(trace, COPY);
    for (size_t i = 0; i < trace_length(copies); i++)
        if (((const prof_copy *)trace_at(copies, i))->destination_address == (uintptr_t)address)
            return trace_at(copies, i);
    cr_assert_fail("no copy went to %p", address);
    return NULL;
}

Test(batch_copies, have_a_record_for_each_operation_and_complete_the_programs_signal)
{
    struct later_runtime *runtime;
    struct rig rig = later_start("tables", &runtime);
    const hsa_handle cpu = gpus_cpu().handle;
    const hsa_handle gpu = rig.queue.gpu->agent.handle;
    char *host = gpus_shared_memory(4096);
    char *device = gpus_device_memory(rig.queue.gpu, 8192);
    memset(host, 7, 1000);
    const hsa_signal_t signal = gpus_signal(3);
    const struct hsa_copy_operation batch[] = {
        {1, HSA_COPY_LINEAR, .completion = signal.handle, .from = host, .from_agent = cpu,
         .to_agent = gpu, .to = device, .bytes = 1000},
        {1, HSA_COPY_LINEAR, 2, .completion = signal.handle,
         .from_list = (void *[]){host, host + 500}, .from_agent = cpu,
         .to_agents = (hsa_handle[]){gpu, gpu}, .to_list = (void *[]){device + 2000, device + 3000},
         .byte_list = (size_t[]){10, 200}},
        {1, HSA_COPY_BROADCAST, 2, .completion = signal.handle, .from = device + 4000,
         .from_agent = gpu, .to_agents = (hsa_handle[]){gpu, cpu},
         .to_list = (void *[]){device + 5000, host + 2000}, .bytes = 300}};
    PROF_BEGIN("exchange");
    ASSERT_EQ(copy_batch(runtime, batch, 3), HSA_SUCCESS);
    PROF_END();
    gpus_await(signal);
    struct trace *trace = rig_finish(rig);
    ASSERT_EQ(hsa_signal_load_relaxed(signal), 0);
    ASSERT_EQ(device[999] + device[3199], 14);
    ASSERT_EQ(trace_length(RECORDS(trace, COPY)), 3);

    const prof_copy *single = copy_to(trace, device);
    ASSERT_EQ(single->bytes, 1000);
    ASSERT_EQ(single->direction, PROF_COPY_HOST_TO_DEVICE);
    ASSERT_TEXT(single->region, "exchange");
    assert_copy_times(single);
    const prof_copy *several = copy_to(trace, device + 2000);
    ASSERT_EQ(several->bytes, 210);
    ASSERT_EQ(several->destination_agent, single->destination_agent);
    const prof_copy *broadcast = copy_to(trace, device + 5000);
    ASSERT_EQ(broadcast->bytes, 600);
    ASSERT_EQ(broadcast->direction, PROF_COPY_UNKNOWN);
    ASSERT_EQ(broadcast->destination_agent, 0);
}

Test(batch_copies, that_fail_leave_no_record_and_those_of_another_version_are_counted)
{
    struct later_runtime *runtime;
    struct rig rig = later_start("tables", &runtime);
    char *host = gpus_shared_memory(4096);
    const hsa_signal_t signal = gpus_signal(1);
    struct hsa_copy_operation operation = {1,
                                           HSA_COPY_LINEAR,
                                           .completion = signal.handle,
                                           .from_agent = gpus_cpu().handle,
                                           .to_agent = rig.queue.gpu->agent.handle,
                                           .to = gpus_device_memory(rig.queue.gpu, 4096),
                                           .bytes = 100};
    ASSERT_EQ(copy_batch(runtime, &operation, 1), HSA_STATUS_ERROR_INVALID_ARGUMENT);
    ASSERT_EQ(copy_batch(runtime, NULL, 1), HSA_STATUS_ERROR_INVALID_ARGUMENT);
    operation.from = host;
    operation.version = 2;
    ASSERT_EQ(copy_batch(runtime, &operation, 1), HSA_SUCCESS);
    gpus_await(signal);
    struct trace *trace = rig_finish_with_losses(rig);
    ASSERT_EQ(trace_length(RECORDS(trace, COPY)), 0);
    ASSERT_EQ(lost_of_kind(trace, PROF_KIND_COPY, "does not know"), 1);
}
