/* Runtime calls, PC samples and hardware counters in the report. */
#include "support/command.h"

#include <prof/gpu.h>

#define SPOTS \
    ROWS("hot_spots", ".name, .offset, .samples, .share, .stalled_samples, .stall_reason, .line")

Test(gpu_details, sums_runtime_calls)
{
    prof_writer *writer = open_part();
    for (uint64_t ns = 10; ns <= 30; ns += 10)
        PUT(writer, prof_api_call, PROF_KIND_API_CALL, 1, .name = "cudaLaunchKernel",
            .category = "cuda", .end_ns = ns);
    PUT(writer, prof_api_call, PROF_KIND_API_CALL, 2, .name = "hsa_init", .category = "hsa",
        .end_ns = 500);
    close_part(writer);
    static const char calls[] = ROWS("api_calls", ".name, .category, .calls, .total_ns, .max_ns");
    ASSERT_TEXT(jq(JSON_OF("report"), calls),
                "hsa_init hsa 1 500 500, cudaLaunchKernel cuda 3 60 30");
    ASSERT_TEXT(jq(JSON_OF("report", "--category", "CUDA"), calls),
                "cudaLaunchKernel cuda 3 60 30");
}

static void sample_loop(prof_writer *writer, uint64_t offset, uint64_t count, const char *reason)
{
    PUT(writer, prof_pc_sample, PROF_KIND_PC_SAMPLE, 1, .time_ns = 100, .kernel = 1,
        .offset = offset, .count = count, .file = "/src/stencil.cu", .line = (uint32_t)offset / 16,
        .issue = reason ? PROF_ISSUE_STALLED : PROF_ISSUE_ISSUED, .stall_reason = reason);
}

static void put_pc_samples(prof_writer *writer)
{
    PUT(writer, prof_code_object_info, PROF_KIND_CODE_OBJECT, 0, .id = 1, .uri = "file:///a.co");
    PUT(writer, prof_kernel_info, PROF_KIND_KERNEL, 0, .id = 1, .code_object = 1,
        .name = "stencil");
    sample_loop(writer, 0x1a0, 20, "barrier");
    sample_loop(writer, 0x1a0, 15, "memory");
    sample_loop(writer, 0x1a0, 15, "memory");
    sample_loop(writer, 0x1a0, 10, NULL);
    sample_loop(writer, 0x40, 10, NULL);
    sample_loop(writer, 0x30, 10, "memory");
    /* As by host trap, which knows nothing of stalls; the second is in no kernel. */
    PUT(writer, prof_pc_sample, PROF_KIND_PC_SAMPLE, 2, .time_ns = 200, .name = "reduce",
        .offset = 8, .count = 19);
    PUT(writer, prof_pc_sample, PROF_KIND_PC_SAMPLE, 2, .time_ns = 300, .code_object = 1,
        .offset = 4096, .count = 1);
}

Test(gpu_details, weighs_pc_samples_by_their_count)
{
    prof_writer *writer = open_part();
    put_pc_samples(writer);
    close_part(writer);
    const char *json = JSON_OF("report");
    ASSERT_TEXT(jq(json, SPOTS),
                "stencil 416 60 0.6 50 memory 26, reduce 8 19 0.19 null null null, "
                "stencil 48 10 0.1 10 memory 3, stencil 64 10 0.1 0 null 4, "
                "file:///a.co 4096 1 0.01 null null null");
    ASSERT_TEXT(jq(json, ROWS("stall_reasons", ".name, .kernel, .samples, .share")),
                "memory stencil 40 0.5, barrier stencil 20 0.25");
    ASSERT_TEXT(jq(json, ".records"), "8");

    ASSERT_CONTAINS(TEXT_OF("report", "--top", "1"),
                    "hot spot  offset  samples  samples%  stalled  mostly by  file        line\n"
                    "stencil    0x1a0       60      60.0       50  memory     stencil.cu    26\n");
    ASSERT_TEXT(csv_row(TEXT_OF("report", "--format", "csv"), "hot_spots"),
                "name=stencil offset=416 samples=60 share=0.6 stalled_samples=50 "
                "stall_reason=memory file=/src/stencil.cu line=26");
}

Test(gpu_details, joins_and_filters_the_pc_samples_of_ranks)
{
    for (int rank = 0; rank < 2; rank++) {
        prof_writer *writer = open_part_of("job", rank, PROF_LAYOUT_AUTO);
        put_pc_samples(writer);
        close_part(writer);
    }
    ASSERT_TEXT(jq(JSON_OF("report", "--top", "1"), SPOTS), "stencil 416 120 0.6 100 memory 26");
    ASSERT_TEXT(jq(JSON_OF("report", "--thread", "2", "--to", "150ns"), SPOTS),
                "reduce 8 38 1 null null null");
}

Test(gpu_details, sums_hardware_counters_by_kernel)
{
    prof_writer *writer = open_part();
    PUT(writer, prof_kernel_info, PROF_KIND_KERNEL, 0, .id = 1, .name = "axpy");
    PUT(writer, prof_counter_info, PROF_KIND_COUNTER, 0, .id = 1, .name = "dram", .unit = "bytes");
    PUT(writer, prof_dispatch_counter, PROF_KIND_DISPATCH_COUNTER, 1, .counter = 1,
        .kernel_name = "dot", .value = 7);
    PUT(writer, prof_dispatch_counter, PROF_KIND_DISPATCH_COUNTER, 1, .counter = 1, .kernel = 1,
        .value = 100);
    PUT(writer, prof_dispatch_counter, PROF_KIND_DISPATCH_COUNTER, 2, .name = "dram",
        .kernel_name = "axpy", .value = 300);
    close_part(writer);
    static const char rows[] =
        ROWS("kernel_counters", ".name, .kernel, .calls, .total, .min, .mean, .max, .unit");
    ASSERT_TEXT(jq(JSON_OF("report"), rows),
                "dram axpy 2 400 100 200 300 bytes, dram dot 1 7 7 7 7 bytes");
    ASSERT_TEXT(jq(JSON_OF("report", "--thread", "2"), rows), "dram axpy 1 300 300 300 300 null");
}

Test(gpu_details, says_that_summaries_have_no_hot_spots)
{
    prof_writer *writer = open_part();
    PUT(writer, prof_summary, PROF_KIND_SUMMARY, 0, .of_kind = PROF_KIND_PC_SAMPLE,
        .name = "stencil", .count = 12);
    close_part(writer);
    ASSERT_CONTAINS(TEXT_OF("report"), "Warning: 12 PC sample records left out: summary mode");
}
