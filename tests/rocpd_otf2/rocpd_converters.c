/* What AMD's `rocpd convert` reads of an export, by the source of rocprofiler-sdk. */
#include "reading.h"
#include "stores.h"

TestSuite(rocpd_converters, .init = need_rocpd);

#define NUMBER(key, value)  \
    {                       \
        key, PROF_ARG_UINT, \
        {                   \
            .u = (value)    \
        }                   \
    }

static prof_writer *open_process(const char *host, uint32_t pid)
{
    return open_part_from(WRITER_OPTS(.store = the_store(), .run = "job"),
                          (struct origin){.host = host, .pid = pid, .threads = 1});
}

/* As the HSA source describes one. */
static void put_gpu(prof_writer *writer, uint32_t id, const char *address, uint32_t driver_node)
{
    const prof_arg properties[] = {
        NUMBER("driver_node", driver_node),  NUMBER("clock_mhz", 1700),
        NUMBER("chip_id", 0x7408),           NUMBER("shader_engines", 8),
        NUMBER("simds_per_compute_unit", 4), NUMBER("max_waves_per_compute_unit", 32),
        NUMBER("max_workgroup_size", 1024)};
    PUT(writer, prof_agent_info, PROF_KIND_AGENT, 0, .id = id, .node = 1, .type = PROF_AGENT_GPU,
        .index = id - 1, .name = "MI250X", .vendor = "AMD", .architecture = "gfx90a",
        .pci_address = address, .compute_units = 110, .wave_size = 64,
        .memory_bytes = UINT64_C(1) << 36, .properties = properties,
        .property_count = COUNT_OF(properties));
}

static void put_kernel(prof_writer *writer, uint32_t agent, const char *name, uint32_t queue,
                       uint32_t stream)
{
    if (queue)
        PUT_ON(writer, agent, prof_queue_info, PROF_KIND_QUEUE, 0, .id = queue,
               .name = queue == 1 ? "first" : NULL);
    if (stream)
        PUT_ON(writer, agent, prof_stream_info, PROF_KIND_STREAM, 0, .id = stream);
    PUT_ON(writer, agent, prof_dispatch, PROF_KIND_DISPATCH, 1, .start_ns = 100, .end_ns = 200,
           .name = name, .id = 7, .queue = queue, .stream = stream);
}

/* The loader of rocprofiler_agent_v0_t, in cxx/serialization/load.hpp, throws unless each of these
 * is there with this type. */
static const struct {
    const char *type;
    const char *object;
    const char *members;
} required[] = {
    {"integer", "",
     "size type cpu_cores_count simd_count mem_banks_count caches_count io_links_count "
     "cpu_core_id_base simd_id_base max_waves_per_simd lds_size_in_kb gds_size_in_kb num_gws "
     "wave_front_size num_xcc cu_count array_count num_shader_banks simd_arrays_per_engine "
     "cu_per_simd_array simd_per_cu max_slots_scratch_cu gfx_target_version vendor_id device_id "
     "location_id domain drm_render_minor num_sdma_engines num_sdma_xgmi_engines "
     "num_sdma_queues_per_engine num_cp_queues max_engine_clk_ccompute max_engine_clk_fcompute "
     "cu_per_engine max_waves_per_cu family_id workgroup_max_size grid_max_size local_mem_size "
     "hive_id gpu_id node_id logical_node_id logical_node_type_id gpu_index"},
    {"text", "", "name vendor_name product_name model_name"},
    {"array", "", "mem_banks caches io_links"},
    {"integer", "id.", "handle"},
    {"integer", "sdma_fw_version.", "uCodeSDMA uCodeRes"},
    {"integer", "fw_version.", "uCode Major Minor Stepping"},
    {"integer", "workgroup_max_dim.", "x y z"},
    {"integer", "grid_max_dim.", "x y z"},
    {"integer", "capability.",
     "HotPluggable HSAMMUPresent SharedWithGraphics QueueSizePowerOfTwo QueueSize32bit "
     "QueueIdleEvent VALimit WatchPointsSupported WatchPointsTotalBits DoorbellType "
     "AQLQueueDoubleMap DebugTrapSupported WaveLaunchTrapOverrideSupported WaveLaunchModeSupported "
     "PreciseMemoryOperationsSupported DEPRECATED_SRAM_EDCSupport Mem_EDCSupport RASEventNotify "
     "ASICRevision SRAM_EDCSupport SVMAPISupported CoherentHostAccess DebugSupportedFirmware"},
    {"integer", "firmware_info.",
     "mec2_version mec_version rlc_version rlc_srlc_version rlc_srlg_version rlc_srls_version "
     "sdma2_version sdma_version smc_version sos_version ta_ras_version ta_xgmi_version "
     "vcn_version"},
};

Test(rocpd_converters, every_agent_has_every_member_that_is_loaded)
{
    prof_writer *writer = open_part();
    put_gpu(writer, 1, "0001:c1:02.3", 4);
    PUT(writer, prof_agent_info, PROF_KIND_AGENT, 0, .id = 2, .type = PROF_AGENT_CPU,
        .name = "EPYC \"\xff", .compute_units = 64);
    const prof_arg odd[] = {NUMBER("clock_mhz", UINT64_MAX),
                            {"chip_id", PROF_ARG_STRING, {.s = "x"}}};
    PUT(writer, prof_agent_info, PROF_KIND_AGENT, 0, .id = 3, .type = PROF_AGENT_OTHER,
        .index = UINT32_MAX, .architecture = "gfx", .pci_address = "none", .properties = odd,
        .property_count = 2);
    put_kernel(writer, 0, "on no agent", 0, 0);
    close_part(writer);
    export_rocpd("");

    for (size_t i = 0; i < COUNT_OF(required); i++)
        ASSERT_TEXT(query(scratch_text("SELECT a.id, m.value FROM rocpd_info_agent a,"
                                       " json_each('[\"' || replace('%s', ' ', '\",\"') || '\"]') m"
                                       " WHERE json_type(a.extdata, '$.%s' || m.value) IS NOT '%s'",
                                       required[i].members, required[i].object, required[i].type)),
                    "");
    /* The loader also throws at a number that does not fit its member. */
    ASSERT_TEXT(
        query("SELECT DISTINCT m.key FROM rocpd_info_agent a, json_tree(a.extdata) m"
              " WHERE m.type = 'integer' AND m.value NOT BETWEEN 0 AND 0x7fffffff ORDER BY 1"),
        "gpu_index, local_mem_size");
    ASSERT_TEXT(query("SELECT type, json_extract(extdata, '$.type', '$.gpu_index',"
                      " '$.cpu_cores_count', '$.cu_count') FROM rocpd_info_agent"),
                "GPU|[2,0,0,110], CPU|[1,-1,64,0], |[0,-1,0,0], GPU|[2,1,0,0]");
    ASSERT_TEXT(
        query("SELECT json_extract(extdata, '$.product_name', '$.vendor_name', '$.model_name',"
              " '$.gfx_target_version', '$.domain', '$.location_id', '$.device_id', '$.simd_count',"
              " '$.max_waves_per_simd', '$.wave_front_size', '$.num_shader_banks',"
              " '$.workgroup_max_size', '$.max_engine_clk_fcompute', '$.local_mem_size')"
              " FROM rocpd_info_agent WHERE id = 1"),
        "[\"MI250X\",\"AMD\",\"gfx90a\",90010,1,49427,29704,440,8,64,8,1024,1700,68719476736]");
}

Test(rocpd_converters, each_gpu_and_partition_has_numbers_of_its_own)
{
    /* Each process sees one GPU or partition, and calls it 0. */
    static const struct {
        const char *host;
        const char *address;
        uint32_t driver_node;
    } processes[] = {{"a", "0000:c1:00.0", 2},
                     {"a", "0000:c1:00.0", 3},
                     {"a", "0000:c6:00.0", 4},
                     {"a", "0000:c1:00.0", 3},
                     {"b", "0000:c1:00.0", 2}};
    for (uint32_t i = 0; i < COUNT_OF(processes); i++) {
        prof_writer *writer = open_process(processes[i].host, 200 + i);
        put_gpu(writer, 1, processes[i].address, processes[i].driver_node);
        put_kernel(writer, 1, "axpy", 1, 0);
        close_part(writer);
    }
    export_rocpd("");
    ASSERT_TEXT(query("SELECT group_concat(pid) FROM (SELECT * FROM kernels ORDER BY pid)"
                      " GROUP BY agent_abs_index ORDER BY 1"),
                "200, 201,203, 202, 204");
    ASSERT_TEXT(query("SELECT hostname, logical_index, type_index FROM rocpd_info_agent a"
                      " JOIN rocpd_info_node n ON n.id = a.nid ORDER BY 1, 2"),
                "a|0|0, a|1|1, a|2|2, b|0|0");
    /* Perfetto's converter mixes up the row and the absolute index. That for OTF2 numbers location
     * groups by handle, beside up to 65,536 processes. */
    ASSERT_TEXT(query("SELECT count(DISTINCT extdata ->> '$.id.handle') FROM rocpd_info_agent"
                      " WHERE id = absolute_index AND extdata ->> 'node_id' = absolute_index"
                      " AND extdata ->> 'logical_node_id' = logical_index"
                      " AND extdata ->> 'logical_node_type_id' = type_index"
                      " AND extdata ->> '$.id.handle' > 65535"),
                "4");
}

Test(rocpd_converters, work_without_a_stream_or_a_queue_gets_one_for_its_lane)
{
    prof_writer *writer = open_part();
    put_gpu(writer, 1, "0000:c1:00.0", 2);
    put_gpu(writer, 2, "0000:c6:00.0", 3);
    put_kernel(writer, 1, "a", 1, 0);
    put_kernel(writer, 1, "b", 1, 0);
    put_kernel(writer, 1, "c", 2, 0);
    put_kernel(writer, 2, "d", 3, 0);
    put_kernel(writer, 1, "e", 1, 2);
    put_kernel(writer, 1, "f", 0, 2);
    put_kernel(writer, 1, "g", 0, 3);
    put_kernel(writer, 2, "h", 0, 0);
    put_kernel(writer, 0, "i", 0, 0);
    for (uint32_t agent = 1; agent <= 2; agent++)
        PUT_ON(writer, agent, prof_copy, PROF_KIND_COPY, 1, .start_ns = 100, .end_ns = 200,
               .bytes = agent, .direction = PROF_COPY_HOST_TO_DEVICE);
    close_part(writer);
    export_rocpd("");
    ASSERT_TEXT(query("SELECT name, queue, stream FROM kernels ORDER BY 1"),
                "a|first|first, b|first|first, c|Queue 2|Queue 2, d|Queue 3|Queue 3, "
                "e|first|Stream 2, f|Stream 2|Stream 2, g|Stream 3|Stream 3, "
                "h|0000:c6:00.0|0000:c6:00.0, i|Default Queue|Default Stream");
    ASSERT_TEXT(query("SELECT count(DISTINCT queue_id), count(DISTINCT stream_id) FROM kernels"),
                "7|7");
    ASSERT_TEXT(query("SELECT stream_name FROM memory_copies ORDER BY size"),
                "0000:c1:00.0, 0000:c6:00.0");
}

Test(rocpd_converters, the_counters_of_processes_that_share_a_gpu_stay_apart)
{
    for (uint32_t i = 1; i <= 2; i++) {
        prof_writer *writer = open_process(NULL, 200 + i);
        put_gpu(writer, 1, "0000:c1:00.0", 2);
        PUT_ON(writer, 1, prof_counter_info, PROF_KIND_COUNTER, 0, .id = 1, .name = "SQ_WAVES",
               .description = "Waves");
        put_kernel(writer, 1, "axpy", 1, 0);
        PUT_ON(writer, 1, prof_dispatch_counter, PROF_KIND_DISPATCH_COUNTER, 1, .time_ns = 200,
               .counter = 1, .value = 10 * i, .dispatch = 7);
        close_part(writer);
    }
    export_rocpd("");
    /* AMD's own counters_collection groups like this. */
    ASSERT_TEXT(query("SELECT pid, kernel_name, counter_name, description, sum(value),"
                      " agent_id = agent_abs_index FROM counters_collection"
                      " GROUP BY guid, dispatch_id, counter_name, agent_id ORDER BY 1"),
                "201|axpy|SQ_WAVES|Waves|10.0|1, 202|axpy|SQ_WAVES|Waves|20.0|1");
    ASSERT_TEXT(query("SELECT pid, counter_value FROM pmc_events ORDER BY 1"),
                "201|10.0, 202|20.0");
    ASSERT_TEXT(query("SELECT extdata ->> 'id' FROM rocpd_kernel_dispatch"), "7, 7");
}

Test(rocpd_converters, a_sampled_counter_is_on_the_gpu_that_runs_the_kernels)
{
    /* Under `prof run`, the counters know a GPU by its address and another name. */
    prof_writer *writer = open_process(NULL, 200);
    for (uint32_t id = 1; id <= 2; id++) {
        PUT(writer, prof_agent_info, PROF_KIND_AGENT, 0, .id = id, .type = PROF_AGENT_GPU,
            .index = id - 1, .name = "Aldebaran",
            .pci_address = id == 1 ? "0000:c1:00.0" : "0000:c6:00.0");
        PUT_ON(writer, id, prof_counter_value, PROF_KIND_COUNTER_VALUE, 0, .time_ns = 150,
               .name = "amdgpu.power", .value = 100 * id);
    }
    close_part(writer);
    writer = open_process(NULL, 201);
    put_gpu(writer, 1, "0000:c6:00.0", 3);
    put_kernel(writer, 1, "axpy", 1, 0);
    close_part(writer);
    export_rocpd("");
    ASSERT_TEXT(
        query("SELECT m.name, target_arch, value, a.name, a.extdata ->> 'cu_count', k.name"
              " FROM rocpd_sample JOIN rocpd_pmc_event USING (event_id)"
              " JOIN rocpd_info_pmc m ON m.id = pmc_id"
              " JOIN rocpd_info_agent a ON a.id = m.agent_id"
              " LEFT JOIN kernels k ON k.agent_abs_index = a.absolute_index ORDER BY value"),
        "amdgpu.power|GPU|100.0|Aldebaran|0|, amdgpu.power|GPU|200.0|MI250X|110|axpy");
    ASSERT_TEXT(query("SELECT count(DISTINCT track_id) FROM rocpd_sample"), "2");
}

Test(rocpd_converters, calls_have_the_categories_of_amds_tables_of_functions)
{
    static const char *const calls[][2] = {{"hip", "hipLaunchKernel"},
                                           {"hip", "__hipPushCallConfiguration"},
                                           {"hsa", "hsa_queue_create"},
                                           {"hsa", "hsa_amd_memory_async_copy"},
                                           {"hsa", "hsa_ext_image_create"},
                                           {"hsa", "hsa_ext_sampler_create"},
                                           {"cuda", "cudaLaunchKernel"},
                                           {NULL, NULL},
                                           {"", "a"},
                                           {"_x", "b"}};
    prof_writer *writer = open_part();
    for (uint64_t i = 0; i < COUNT_OF(calls); i++)
        PUT(writer, prof_api_call, PROF_KIND_API_CALL, 1, .start_ns = 10 + i, .end_ns = 11 + i,
            .category = calls[i][0], .name = calls[i][1]);
    close_part(writer);
    export_rocpd("");
    ASSERT_TEXT(query("SELECT category FROM regions ORDER BY start"),
                "HIP_RUNTIME_API, HIP_COMPILER_API, HSA_CORE_API, HSA_AMD_EXT_API, "
                "HSA_IMAGE_EXT_API, HSA_IMAGE_EXT_API, CUDA_API, GPU_API, GPU_API, GPU_API");
}
