/* The descriptions of code objects and kernels, held against the file and the runtime's loader. */
#include "helpers/rig.h"

GPU_SUITE(code_objects);

static const prof_kernel_info *kernel_of(struct trace *trace, uint64_t tag)
{
    return trace_description(trace, PROF_KIND_KERNEL, dispatch_of(trace, tag)->kernel);
}

static const prof_code_object_info *code_of(struct trace *trace, uint64_t tag)
{
    return trace_description(trace, PROF_KIND_CODE_OBJECT, kernel_of(trace, tag)->code_object);
}

/* A number that the compiler wrote into a kernel's descriptor, from its assembly; 0 if absent. */
static uint32_t directive(enum kernel_index kernel, const char *name)
{
    char *assembly = read_file(KERNELS_ASSEMBLY_PATH, NULL);
    const char *block =
        strstr(assembly, scratch_text(".amdhsa_kernel %s\n", kernel_names[kernel].mangled));
    REQUIRE(block);
    const char *line = strstr(block, name);
    uint32_t value = line ? (uint32_t)strtoul(line + strlen(name), NULL, 10) : 0;
    free(assembly);
    return value;
}

/* Registers are allocated in blocks, and a few scalar ones are reserved on top. */
static void assert_allocated(uint32_t recorded, uint32_t used, uint32_t most_extra)
{
    ASSERT_LE(used, recorded);
    ASSERT_LE(recorded, used + most_extra);
}

Test(code_objects, kernels_have_their_segment_sizes)
{
    struct rig rig = rig_start("gpu");
    launch_range(rig.queue, 1, KERNEL_COUNT);
    struct trace *trace = rig_finish(rig);
    for (unsigned i = 0; i < KERNEL_COUNT; i++) {
        const prof_kernel_info *kernel = kernel_of(trace, i + 1);
        ASSERT_EQ(kernel->argument_bytes, rig.queue.gpu->kernels[i].argument_bytes);
        ASSERT_EQ(kernel->group_segment_bytes, directive(i, "group_segment_fixed_size"));
        ASSERT_EQ(kernel->private_segment_bytes, directive(i, "private_segment_fixed_size"));
    }
}

Test(code_objects, kernels_have_the_registers_that_the_compiler_gave_them)
{
    if (!directive(PLAIN, "accum_offset"))
        cr_skip_test("%s has no accumulator registers", GPU_ARCHITECTURE);
    struct rig rig = rig_start("gpu");
    launch_range(rig.queue, 1, KERNEL_COUNT);
    struct trace *trace = rig_finish(rig);
    for (unsigned i = 0; i < KERNEL_COUNT; i++) {
        const prof_kernel_info *kernel = kernel_of(trace, i + 1);
        ASSERT_EQ(kernel->vector_registers, directive(i, "accum_offset"));
        assert_allocated(kernel->vector_registers + kernel->accumulator_registers,
                         directive(i, "next_free_vgpr"), 7);
        assert_allocated(kernel->scalar_registers, directive(i, "next_free_sgpr"), 6 + 15);
    }
    ASSERT_EQ(kernel_of(trace, REDUCE + 1)->accumulator_registers, 24);
}

static uint64_t symbol_value(const char *name)
{
    const char *symbols = TOOL_OUTPUT(LLVM_NM, "--portability", KERNELS_PATH);
    const char *start = scratch_text("\n%s ", name);
    const char *line = strstr(scratch_text("\n%s", symbols), start);
    REQUIRE(line);
    return strtoull(line + strlen(start) + strlen("T "), NULL, 16);
}

Test(code_objects, say_which_file_was_loaded_where_and_when)
{
    uint64_t before_ns = monotonic_ns();
    struct rig rig = rig_start("gpu");
    uint64_t after_ns = monotonic_ns();
    launch_range(rig.queue, 1, 1);
    struct trace *trace = rig_finish(rig);

    const prof_code_object_info *code = code_of(trace, 1);
    ASSERT_EQ(code->header.agent, dispatch_of(trace, 1)->header.agent);
    ASSERT_CONTAINS(code->uri, "file://");
    ASSERT_CONTAINS(code->uri, strrchr(KERNELS_PATH, '/'));
    ASSERT_CONTAINS(TOOL_OUTPUT(LLVM_READELF, "--notes", KERNELS_PATH),
                    scratch_text("Build ID: %s\n", code->build_id));
    assert_between(before_ns, code->load_ns, after_ns);
    ASSERT_EQ(code->unload_ns, 0);

    uint64_t descriptor = rig.queue.gpu->kernels[PLAIN].object;
    ASSERT_EQ(code->load_delta + symbol_value("plain.kd"), descriptor);
    ASSERT_EQ(code->load_delta + symbol_value("plain"), kernel_of(trace, 1)->address);
    ASSERT_LE(code->load_address, descriptor);
    ASSERT_LE(kernel_of(trace, 1)->address, code->load_address + code->load_bytes);
}

Test(code_objects, describe_kernels_that_never_run)
{
    struct trace *kernels = RECORDS(rig_finish(rig_start("gpu")), KERNEL);
    ASSERT_EQ(trace_length(kernels), KERNEL_COUNT * gpus_count());
}

Test(code_objects, loaded_again_are_new_and_the_old_say_when_they_went)
{
    struct rig rig = rig_start("gpu");
    launch_range(rig.queue, 1, 1);
    gpus_drain(rig.queue);
    uint64_t before_ns = monotonic_ns();
    gpus_unload_code(rig.queue.gpu);
    uint64_t after_ns = monotonic_ns();
    gpus_load_code(rig.queue.gpu, FROM_MEMORY);
    LAUNCH_TAGGED(rig.queue, .kernel = PLAIN, .job.tag = 2);
    struct trace *trace = rig_finish(rig);

    assert_between(before_ns, code_of(trace, 1)->unload_ns, after_ns);
    ASSERT_EQ(code_of(trace, 2)->unload_ns, 0);
    ASSERT_CONTAINS(code_of(trace, 2)->uri, "memory://");
    ASSERT_TEXT(code_of(trace, 2)->build_id, code_of(trace, 1)->build_id);
    cr_assert_neq(kernel_of(trace, 2)->id, kernel_of(trace, 1)->id);
    ASSERT_TEXT(dispatch_of(trace, 1)->name, "plain");
    ASSERT_TEXT(dispatch_of(trace, 2)->name, "plain");
}
