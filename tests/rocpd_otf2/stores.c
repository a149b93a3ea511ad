#include "stores.h"

static prof_writer *open_part_with_gpu(void)
{
    prof_writer *writer = open_part();
    const prof_arg clock = {"mhz", PROF_ARG_UINT, {.u = 1700}};
    PUT(writer, prof_agent_info, PROF_KIND_AGENT, 0, .id = 1, .node = 1, .type = PROF_AGENT_GPU,
        .name = "MI250", .vendor = "AMD", .properties = &clock, .property_count = 1);
    PUT_ON(writer, 1, prof_queue_info, PROF_KIND_QUEUE, 0, .id = 1, .process = 1, .name = "first");
    PUT_ON(writer, 1, prof_code_object_info, PROF_KIND_CODE_OBJECT, 0, .id = 1, .process = 1,
           .uri = "file:///kernels");
    PUT_ON(writer, 1, prof_kernel_info, PROF_KIND_KERNEL, 0, .id = 1, .code_object = 1,
           .name = "axpy()", .mangled_name = "_Z4axpyv", .vector_registers = 24);
    return writer;
}

void make_gpu_store(void)
{
    prof_writer *writer = open_part_with_gpu();
    PUT_ON(writer, 1, prof_dispatch_counter, PROF_KIND_DISPATCH_COUNTER, 1, .time_ns = 700,
           .name = "waves", .value = 64, .dispatch = 7);
    PUT_ON(writer, 1, prof_dispatch, PROF_KIND_DISPATCH, 1, .start_ns = 500, .end_ns = 700, .id = 7,
           .kernel = 1, .queue = 1, .grid = {256, 2, 1}, .workgroup = {64, 1, 1}, .launch_ns = 115,
           .region = "step");
    PUT_ON(writer, 1, prof_dispatch, PROF_KIND_DISPATCH, 1, .start_ns = 600, .end_ns = 650, .id = 8,
           .name = "dot", .queue = 1, .launch_ns = 130);
    PUT(writer, prof_api_call, PROF_KIND_API_CALL, 1, .start_ns = 110, .end_ns = 120,
        .name = "launch", .category = "hsa", .id = 7);
    PUT_ON(writer, 1, prof_allocation, PROF_KIND_ALLOCATION, 1, .start_ns = 140, .end_ns = 150,
           .address = 4096, .bytes = 512, .operation = PROF_ALLOCATION_ALLOCATE);
    put_region(writer, "step", 0, 100, 200);
    PUT_ON(writer, 1, prof_copy, PROF_KIND_COPY, 1, .start_ns = 800, .end_ns = 850, .bytes = 512,
           .direction = PROF_COPY_HOST_TO_DEVICE);
    PUT_ON(writer, 1, prof_copy, PROF_KIND_COPY, 2, .start_ns = 900, .end_ns = 950, .bytes = 8,
           .direction = PROF_COPY_DEVICE_TO_HOST);
    close_part(writer);
}

void make_annotated_store(void)
{
    prof_writer *writer = open_part();
    const prof_arg args[] = {{"n", PROF_ARG_INT, {.i = -3}},
                             {"n", PROF_ARG_UINT, {.u = UINT64_MAX}},
                             {"tolerance", PROF_ARG_DOUBLE, {.d = 0.25}},
                             {"solver", PROF_ARG_STRING, {.s = "cg"}}};
    PUT(writer, prof_metadata_info, PROF_KIND_METADATA, 0, .key = "mesh", .value = "fine");
    PUT(writer, prof_source_info, PROF_KIND_SOURCE, 0, .id = 1, .state = PROF_SOURCE_UNAVAILABLE,
        .name = "hsa", .reason = "no runtime");
    PUT(writer, prof_counter_info, PROF_KIND_COUNTER, 0, .id = 1, .cumulative = 1, .name = "energy",
        .unit = "J");
    PUT(writer, prof_mark_record, PROF_KIND_MARK, 1, .time_ns = 20, .name = "converged");
    PUT(writer, prof_counter_value, PROF_KIND_COUNTER_VALUE, 1, .time_ns = 30, .name = "residual",
        .value = 0.5);
    PUT(writer, prof_counter_value, PROF_KIND_COUNTER_VALUE, 0, .time_ns = 35, .counter = 1,
        .value = 12);
    PUT(writer, prof_thread_create_record, PROF_KIND_THREAD_CREATE, 1, .start_ns = 40, .end_ns = 45,
        .name = "pthread_create", .child = 2);
    put_region_with(writer, (prof_region){.start_ns = 10,
                                          .end_ns = 90,
                                          .name = "solve",
                                          .category = "cpu",
                                          .file = "cg.c",
                                          .line = 7,
                                          .correlation = 99,
                                          .args = args,
                                          .arg_count = 4});
    put_region_with(writer, (prof_region){.header = {.thread = 2, .flags = PROF_RECORD_OPEN},
                                          .start_ns = 50,
                                          .end_ns = 60,
                                          .name = "help"});
    PUT(writer, prof_range_record, PROF_KIND_RANGE, 1, .start_ns = 15, .end_ns = 70,
        .name = "read");
    PUT(writer, prof_range_record, PROF_KIND_RANGE, 2, .start_ns = 55, .end_ns = 95,
        .name = "write");
    PUT(writer, prof_causal_experiment, PROF_KIND_CAUSAL_EXPERIMENT, 0, .start_ns = 12,
        .end_ns = 80, .name = "solve", .target_type = PROF_CAUSAL_REGION, .speedup_percent = 20);
    PUT(writer, prof_causal_presence, PROF_KIND_CAUSAL_PRESENCE, 0, .start_ns = 12, .end_ns = 80,
        .name = "help", .target_type = PROF_CAUSAL_REGION);
    PUT(writer, prof_loss, PROF_KIND_LOSS, 1, .time_ns = 85, .count = 6, .cause = PROF_LOSS_FULL);
    close_part(writer);
}

void make_sampled_store(void)
{
    prof_writer *writer = open_part_with_gpu();
    PUT(writer, prof_module_info, PROF_KIND_MODULE, 0, .id = 1, .path = scratch_path("app"));
    PUT(writer, prof_module_info, PROF_KIND_MODULE, 0, .id = 2, .path = scratch_path("libm.so"));
    const uint64_t frames[] = {PROF_MAKE_FRAME(2, 64), PROF_MAKE_FRAME(1, 32)};
    for (uint64_t i = 0; i < 3; i++)
        PUT(writer, prof_cpu_sample, PROF_KIND_CPU_SAMPLE, 1, .time_ns = 20 + 10 * i,
            .period_ns = 1000, .frames = frames + !i, .frame_count = 2 - !i);
    put_region(writer, "solve", 0, 10, 35);
    PUT_ON(writer, 1, prof_pc_sample, PROF_KIND_PC_SAMPLE, 0, .time_ns = 50, .name = "axpy()",
           .count = 5, .offset = 16, .kernel = 1, .stall_reason = "memory");
    close_part(writer);
}

void put_call(prof_writer *writer, prof_message_record message)
{
    message.header = (prof_record){.size = sizeof message, .kind = PROF_KIND_MESSAGE, .thread = 1};
    ASSERT_OK(prof_writer_put(writer, &message.header));
    put_region_with(writer, (prof_region){.start_ns = message.start_ns,
                                          .end_ns = message.end_ns,
                                          .name = message.name,
                                          .category = "mpi"});
}

prof_writer *open_rank(int rank)
{
    static const uint64_t members[] = {3, 2, (uint64_t)-2};
    prof_writer *writer = open_part_of("job", rank, PROF_LAYOUT_AUTO);
    PUT(writer, prof_communicator_info, PROF_KIND_COMMUNICATOR, 0, .id = 1, .rank = rank == 1,
        .member_count = 2, .global_id = 77, .name = "odd", .members = members, .members_length = 3);
    return writer;
}
