/* Thread trace, and the markers that tell a decoder where code objects are. */
#include "internal.h"

#include <stdlib.h>

enum {
    DEFAULT_BUFFER_BYTES = 192 << 20,
    DEFAULT_ENGINE_MASK = 0x11,
    LEAST_ENGINE_BYTES = 128 << 10,
    /* Of this many engines, each that is not traced takes a page of the buffer. */
    MOST_ENGINES = 64,
    LAST_COMPUTE_UNIT = 15,
    /* What the start packet leaves in the trace: "\0ROC", and a version. */
    SIGNATURE = 0x434f5200,
    VERSION = 0x80201,
    MARKER_OPCODE = 4
};

enum marker_field {
    MARKER_END,
    MARKER_SIZE_LOW,
    MARKER_ADDRESS_LOW,
    MARKER_ADDRESS_HIGH,
    MARKER_SIZE_HIGH,
    MARKER_ID_LOW,
    MARKER_ID_HIGH
};

struct settings {
    uint64_t engine_mask;
    uint64_t buffer_bytes;
    uint32_t compute_unit;
};

/* What the stop packet reads from an engine. */
struct outcome {
    uint32_t status;
    uint32_t write_pointer;
};

struct tracing {
    struct profile profile;
    struct settings settings;
    uint64_t engine_bytes;
    const struct outcome *outcomes;
    const char *buffer;
};

static uint32_t engine_count(const struct agent *agent)
{
    return agent->xccs * agent->engines;
}

static bool is_traced(const struct tracing *tracing, uint32_t engine)
{
    return tracing->settings.engine_mask >> engine & 1;
}

static const char *buffer_of(const struct tracing *tracing, uint32_t engine)
{
    const char *start = tracing->buffer;
    for (uint32_t earlier = 0; earlier < engine; earlier++)
        start += is_traced(tracing, earlier) ? tracing->engine_bytes : TRACE_PAGE_BYTES;
    return start;
}

static hsa_status_t apply(struct settings *settings, struct aql_att_parameter parameter,
                          const struct agent *agent)
{
    switch (parameter.name) {
    case AQL_ATT_COMPUTE_UNIT:
        settings->compute_unit = parameter.value;
        return parameter.value > LAST_COMPUTE_UNIT ? HSA_STATUS_ERROR : HSA_STATUS_SUCCESS;
    case AQL_ATT_ENGINE_MASK:
        settings->engine_mask = parameter.value & ((UINT64_C(1) << engine_count(agent)) - 1);
        return HSA_STATUS_SUCCESS;
    case AQL_ATT_BUFFER_BYTES:
        settings->buffer_bytes = settings->buffer_bytes >> 32 << 32 | parameter.value;
        return HSA_STATUS_SUCCESS;
    case AQL_ATT_BUFFER_BYTES_HIGH:
        settings->buffer_bytes = (uint32_t)settings->buffer_bytes | (uint64_t)parameter.value << 32;
        return HSA_STATUS_SUCCESS;
    case AQL_ATT_SIMD_MASK:
    case AQL_ATT_OCCUPANCY_MODE:
        return HSA_STATUS_SUCCESS;
    default:
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
}

static uint64_t bytes_per_engine(const struct settings *settings)
{
    uint64_t traced =
        (uint64_t)__builtin_popcountll(settings->engine_mask | !settings->engine_mask);
    uint64_t unused = (MOST_ENGINES - traced) * TRACE_PAGE_BYTES;
    if (settings->buffer_bytes < unused)
        return 0;
    return (settings->buffer_bytes - unused) / traced / TRACE_PAGE_BYTES * TRACE_PAGE_BYTES;
}

static void emit_engine_start(struct commands *commands, const struct tracing *tracing,
                              uint32_t engine)
{
    uint64_t page = (uintptr_t)buffer_of(tracing, engine) / TRACE_PAGE_BYTES;
    emit_set(commands, SQ_THREAD_TRACE_STATUS, 0);
    emit_set(commands, SQ_THREAD_TRACE_BASE, (uint32_t)page);
    emit_set(commands, SQ_THREAD_TRACE_BASE2, (uint32_t)(page >> 32));
    emit_set(commands, SQ_THREAD_TRACE_SIZE, (uint32_t)(tracing->engine_bytes / TRACE_PAGE_BYTES));
    emit_set(commands, SQ_THREAD_TRACE_CTRL, TRACE_CTRL_RESET);
    emit_set(commands, SQ_THREAD_TRACE_MODE, TRACE_MODE_ON);
}

static void emit_engine_stop(struct commands *commands, const struct tracing *tracing,
                             uint32_t engine)
{
    emit_read(commands, SQ_THREAD_TRACE_STATUS, &tracing->outcomes[engine].status);
    emit_read(commands, SQ_THREAD_TRACE_WPTR, &tracing->outcomes[engine].write_pointer);
}

/* Turns all engines off, and then emits more for each that is traced. */
static void emit_for_engines(struct commands *commands, const struct tracing *tracing,
                             void (*emit)(struct commands *, const struct tracing *, uint32_t))
{
    const struct agent *agent = &tracing->profile.agent;
    emit_index(commands, ALL, ALL);
    emit_wait_for_kernels(commands);
    emit_set(commands, SQ_THREAD_TRACE_MODE, 0);
    for (uint32_t engine = 0; engine < engine_count(agent); engine++) {
        if (!is_traced(tracing, engine))
            continue;
        size_t begin = emit_begin_xcc(commands, agent, engine / agent->engines);
        emit_index(commands, engine % agent->engines, ALL);
        emit(commands, tracing, engine);
        emit_end_xcc(commands, agent, begin);
    }
}

hsa_status_t aqlprofile_att_create_packets(struct aql_handle *handle,
                                           struct aql_control_packets *packets,
                                           struct aql_att_profile profile, aql_allocate *allocate,
                                           aql_free *release, aql_copy *copy, void *user)
{
    struct profile start = {.allocate = allocate, .release = release, .copy = copy, .user = user};
    struct settings settings = {DEFAULT_ENGINE_MASK, DEFAULT_BUFFER_BYTES, 0};
    if (!agent_of_runtime(profile.agent, &start.agent))
        return HSA_STATUS_ERROR;
    for (size_t i = 0; i < profile.parameter_count; i++) {
        hsa_status_t status = apply(&settings, profile.parameters[i], &start.agent);
        if (status != HSA_STATUS_SUCCESS)
            return status;
    }
    if (bytes_per_engine(&settings) < LEAST_ENGINE_BYTES)
        return HSA_STATUS_ERROR;

    struct tracing *tracing = profile_create(sizeof *tracing, start);
    tracing->settings = settings;
    tracing->engine_bytes = bytes_per_engine(&settings);
    tracing->outcomes =
        profile_allocate(&tracing->profile, engine_count(&start.agent) * sizeof(struct outcome),
                         AQL_DEVICE_ACCESS | AQL_HOST_ACCESS | AQL_HINT_HOST);
    tracing->buffer = profile_allocate(&tracing->profile, settings.buffer_bytes,
                                       AQL_DEVICE_ACCESS | AQL_HINT_NONCOHERENT);
    if (tracing->buffer) {
        struct commands lists[2] = {{0}};
        emit_for_engines(&lists[0], tracing, emit_engine_start);
        emit_set(&lists[0], SQ_THREAD_TRACE_USERDATA_2, SIGNATURE);
        emit_set(&lists[0], SQ_THREAD_TRACE_USERDATA_2, VERSION);
        emit_for_engines(&lists[1], tracing, emit_engine_stop);
        emit_index(&lists[1], ALL, ALL);
        packets_make(&tracing->profile, lists,
                     (struct aql_packet *[]){&packets->start, &packets->stop}, 2);
    }
    return profile_finish(&tracing->profile, handle);
}

static void hand_over(const struct tracing *tracing, uint32_t engine, uint64_t bytes,
                      aql_att_callback *callback, void *user)
{
    uint64_t *data = malloc(sizeof *data + bytes);
    if (!data)
        abort();
    /* Two version numbers, the SIMDs (always all), the compute unit and the engine. */
    data[0] = 0x11 | 4 << 13 | 0xf << 16 | tracing->settings.compute_unit << 20 | engine << 26;
    tracing->profile.copy(&data[1], buffer_of(tracing, engine), bytes, tracing->profile.user);
    callback(engine, data, sizeof *data + bytes, user);
    free(data);
}

hsa_status_t aqlprofile_att_iterate_data(struct aql_handle handle, aql_att_callback *callback,
                                         void *user)
{
    const struct tracing *tracing = (const struct tracing *)handle.handle;
    hsa_status_t status = HSA_STATUS_SUCCESS;
    for (uint32_t engine = 0; engine < engine_count(&tracing->profile.agent); engine++) {
        /* The real one also looks at engines that nothing wrote, so the memory must be zeroed. */
        const struct outcome *outcome = &tracing->outcomes[engine];
        if (outcome->status & TRACE_STATUS_FULL)
            status = HSA_STATUS_ERROR_OUT_OF_RESOURCES;
        if (is_traced(tracing, engine))
            hand_over(tracing, engine, (uint64_t)outcome->write_pointer * TRACE_POINTER_BYTES,
                      callback, user);
    }
    return status;
}

static void emit_field(struct commands *commands, enum marker_field field, uint64_t value)
{
    emit_set(commands, SQ_THREAD_TRACE_USERDATA_2, MARKER_OPCODE | field << 8);
    emit_set(commands, SQ_THREAD_TRACE_USERDATA_2, (uint32_t)value);
}

hsa_status_t aqlprofile_att_codeobj_marker(struct aql_packet *packet, struct aql_handle *handle,
                                           struct aql_code_object code, aql_allocate *allocate,
                                           aql_free *release, void *user)
{
    struct profile start = {.allocate = allocate, .release = release, .user = user};
    if (!agent_of_runtime(code.agent, &start.agent))
        return HSA_STATUS_ERROR;

    struct commands commands = {0};
    emit_index(&commands, ALL, ALL);
    if (!code.is_unloaded) {
        emit_field(&commands, MARKER_ADDRESS_LOW, code.address);
        emit_field(&commands, MARKER_ADDRESS_HIGH, code.address >> 32);
        emit_field(&commands, MARKER_SIZE_LOW, code.bytes);
        emit_field(&commands, MARKER_SIZE_HIGH, code.bytes >> 32);
    }
    bool is_id_short = code.id < 1 << 30;
    if (!is_id_short) {
        emit_field(&commands, MARKER_ID_LOW, code.id);
        emit_field(&commands, MARKER_ID_HIGH, code.id >> 32);
    }
    emit_field(&commands, MARKER_END,
               (is_id_short ? code.id << 2 : 0) | (uint64_t)code.was_loaded_before << 1 |
                   code.is_unloaded);

    struct profile *profile = profile_create(sizeof *profile, start);
    packets_make(profile, &commands, &packet, 1);
    return profile_finish(profile, handle);
}

void aqlprofile_att_delete_packets(struct aql_handle handle)
{
    profile_destroy(handle);
}
