#include "export/rocpd/agent_json.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* AMD's OTF2 converter takes a handle for a location group, and gives processes those below. */
    FIRST_HANDLE = 1 << 16
};

/* `keys` has a space after each. A NULL `object` is the present one. */
static void put_zeros(struct prof_json *json, const char *object, const char *keys)
{
    if (object)
        prof_json_begin_object(json, object);
    for (const char *end; (end = strchr(keys, ' ')); keys = end + 1) {
        char key[64] = {0};
        prof_json_count(json, memcpy(key, keys, (size_t)(end - keys)), 0);
    }
    if (object)
        prof_json_end_object(json);
}

static void put_unknown(struct prof_json *json)
{
    put_zeros(json, NULL,
              "size mem_banks_count caches_count io_links_count cpu_core_id_base simd_id_base "
              "lds_size_in_kb gds_size_in_kb num_gws num_xcc array_count simd_arrays_per_engine "
              "cu_per_simd_array max_slots_scratch_cu vendor_id drm_render_minor num_sdma_engines "
              "num_sdma_xgmi_engines num_sdma_queues_per_engine num_cp_queues cu_per_engine "
              "family_id grid_max_size hive_id gpu_id ");
    put_zeros(json, "workgroup_max_dim", "x y z ");
    put_zeros(json, "grid_max_dim", "x y z ");
    put_zeros(json, "sdma_fw_version", "uCodeSDMA uCodeRes ");
    put_zeros(json, "fw_version", "uCode Major Minor Stepping ");
    put_zeros(json, "capability",
              "HotPluggable HSAMMUPresent SharedWithGraphics QueueSizePowerOfTwo QueueSize32bit "
              "QueueIdleEvent VALimit WatchPointsSupported WatchPointsTotalBits DoorbellType "
              "AQLQueueDoubleMap DebugTrapSupported WaveLaunchTrapOverrideSupported "
              "WaveLaunchModeSupported PreciseMemoryOperationsSupported DEPRECATED_SRAM_EDCSupport "
              "Mem_EDCSupport RASEventNotify ASICRevision SRAM_EDCSupport SVMAPISupported "
              "CoherentHostAccess DebugSupportedFirmware ");
    /* Some versions after ROCm 7.0 need this too. */
    put_zeros(json, "firmware_info",
              "mec2_version mec_version rlc_version rlc_srlc_version rlc_srlg_version "
              "rlc_srls_version sdma2_version sdma_version smc_version sos_version ta_ras_version "
              "ta_xgmi_version vcn_version ");
    prof_json_literal(json, "mem_banks", "[]");
    prof_json_literal(json, "caches", "[]");
    prof_json_literal(json, "io_links", "[]");
}

uint32_t prof_rocpd_agent_property(const prof_agent_info *agent, const char *key)
{
    for (uint64_t i = 0; i < agent->property_count; i++) {
        const prof_arg *property = &agent->properties[i];
        if (property->key && strcmp(property->key, key) == 0 && property->type == PROF_ARG_UINT)
            return property->value.u <= UINT32_MAX ? (uint32_t)property->value.u : 0;
    }
    return 0;
}

/* gfx90a is 90010: the last two digits are hexadecimal, and those before them decimal. */
static uint32_t target_version(const char *architecture)
{
    if (!architecture || !prof_starts_with(architecture, "gfx"))
        return 0;
    const unsigned long digits = strtoul(architecture + 3, NULL, 16);
    if (digits > 0xffff)
        return 0;
    const unsigned long major = (digits >> 12) * 10 + (digits >> 8 & 0xf);
    return (uint32_t)(major * 10000 + (digits >> 4 & 0xf) * 100 + (digits & 0xf));
}

/* The domain, bus, device and function of "0000:c1:00.0" in one number, or 0 for any other form. */
static uint64_t location_of(const char *address)
{
    static const uint8_t bits[] = {32, 8, 5, 3};
    uint64_t location = 0;
    for (size_t i = 0; address && i < sizeof bits; i++) {
        char *end;
        const uint64_t field = strtoull(address, &end, 16);
        if (*end != "::."[i] || field >> bits[i])
            return 0;
        location = location << bits[i] | field;
        address = end + 1;
    }
    return location;
}

static void put_hardware(struct prof_json *json, const prof_agent_info *agent)
{
    const bool is_cpu = agent->type == PROF_AGENT_CPU;
    const uint32_t units = is_cpu ? 0 : agent->compute_units;
    const uint32_t clock = prof_rocpd_agent_property(agent, "clock_mhz");
    const uint32_t simds = prof_rocpd_agent_property(agent, "simds_per_compute_unit");
    const uint32_t waves = prof_rocpd_agent_property(agent, "max_waves_per_compute_unit");
    const uint64_t location = location_of(agent->pci_address);
    const struct {
        const char *key;
        uint32_t value;
    } members[] = {
        {"cpu_cores_count", is_cpu ? agent->compute_units : 0},
        {"cu_count", units},
        {"simd_count", units * simds},
        {"simd_per_cu", simds},
        {"max_waves_per_cu", waves},
        {"max_waves_per_simd", simds ? waves / simds : 0},
        {"wave_front_size", agent->wave_size},
        {"num_shader_banks", prof_rocpd_agent_property(agent, "shader_engines")},
        {"workgroup_max_size", prof_rocpd_agent_property(agent, "max_workgroup_size")},
        {"max_engine_clk_ccompute", is_cpu ? clock : 0},
        {"max_engine_clk_fcompute", is_cpu ? 0 : clock},
        {"gfx_target_version", target_version(agent->architecture)},
        {"device_id", prof_rocpd_agent_property(agent, "chip_id")},
        {"domain", (uint32_t)(location >> 16)},
        {"location_id", (uint16_t)location},
    };
    for (size_t i = 0; i < sizeof members / sizeof *members; i++)
        prof_json_count(json, members[i].key, members[i].value);
    prof_json_count(json, "local_mem_size", is_cpu ? 0 : agent->memory_bytes);
}

void prof_rocpd_put_agent(struct prof_json *json, const prof_agent_info *agent,
                          struct prof_rocpd_agent_numbers numbers)
{
    const bool is_gpu = agent->type == PROF_AGENT_GPU;
    prof_json_begin_object(json, "id");
    prof_json_count(json, "handle", FIRST_HANDLE + numbers.absolute);
    prof_json_end_object(json);
    prof_json_count(json, "type", is_gpu ? 2 : agent->type == PROF_AGENT_CPU);
    prof_json_count(json, "node_id", numbers.absolute);
    prof_json_count(json, "logical_node_id", numbers.logical);
    prof_json_count(json, "logical_node_type_id", numbers.of_type);
    if (is_gpu)
        prof_json_count(json, "gpu_index", numbers.of_type);
    else
        prof_json_negative(json, "gpu_index", 1);
    prof_json_text(json, "name", agent->name ? agent->name : "");
    prof_json_text(json, "product_name", agent->name ? agent->name : "");
    prof_json_text(json, "vendor_name", agent->vendor ? agent->vendor : "");
    prof_json_text(json, "model_name", agent->architecture ? agent->architecture : "");
    put_hardware(json, agent);
    put_unknown(json);
}
