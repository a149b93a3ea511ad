/* Streaming counters: the packets that set them up, and the thread that fetches their data. */
#include "segments.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

/* Weak, since ROCr 5.2 does not have them. */
__attribute__((weak)) hsa_status_t hsa_amd_spm_acquire(hsa_agent_t agent);
__attribute__((weak)) hsa_status_t hsa_amd_spm_release(hsa_agent_t agent);
__attribute__((weak)) hsa_status_t hsa_amd_spm_set_dest_buffer(hsa_agent_t agent, size_t bytes,
                                                               uint32_t *timeout_ms,
                                                               uint32_t *copied, void *destination,
                                                               bool *has_lost_data);

enum {
    /* The buffer is cut into this many destinations for the driver. */
    DESTINATIONS = 3,
    INTERVAL_STEP = 32,
    NO_SOURCE = 0xffff
};

struct streaming {
    struct profile profile;
    hsa_agent_t hsa_agent;
    uint64_t parameters[AQL_SPM_PARAMETERS];
    struct segment_layout *layout; /**< the destinations follow, after DESCRIPTION_BYTES */
    aql_spm_data_callback *callback;
    void *user;
    pthread_t reader;
    bool is_started;
    atomic_bool must_stop;
};

/* A MUXSEL RAM that is being filled. Even counters go in even lines, and odd ones in odd lines. */
struct sources {
    uint32_t used[2];
    uint16_t at[(MOST_LINES + 1) * VALUES_PER_LINE];
};

static uint32_t lines_of(const struct sources *sources)
{
    uint32_t most = sources->used[sources->used[1] > sources->used[0]];
    return (most + VALUES_PER_LINE - 1) / VALUES_PER_LINE * 2;
}

static uint16_t add_source(struct sources *sources, uint32_t parity, uint32_t source)
{
    uint32_t number = sources->used[parity]++;
    uint32_t line = number / VALUES_PER_LINE * 2 + parity;
    uint32_t place = line * VALUES_PER_LINE + number % VALUES_PER_LINE;
    if (line < MOST_LINES)
        sources->at[place] = (uint16_t)source;
    return (uint16_t)place;
}

static void emit_sources(struct commands *commands, uint32_t address_register,
                         const struct sources *sources)
{
    emit_set(commands, address_register, 0);
    emit_set_many(commands, address_register + 1, sources->at,
                  lines_of(sources) * VALUES_PER_LINE / 2 + 1);
}

/* An odd counter shares its register with the one before it, so it writes both events. */
static void emit_select(struct commands *commands, const struct aql_event *events, size_t index)
{
    const struct aql_event *event = &events[index];
    const struct counter_block *block = block_numbered(event->block);
    int counter = counter_for(events, index);
    emit_index(commands, ALL, event->instance);
    if (block->id == SIMULATED_SQ) {
        emit_set(commands, block->select[counter], event->number);
        return;
    }

    uint32_t value = event->number;
    if (counter % 2) {
        const struct aql_event *before = event - 1;
        while (before->block != event->block || before->instance != event->instance)
            before--;
        value = before->number | event->number << SECOND_EVENT_SHIFT;
    }
    emit_set(commands, counter / 2 == 1 ? block->second_select : block->select[counter / 4], value);
}

/* False if the events take more lines than there are. */
static bool emit_layout(struct commands *commands, struct segment_layout *layout,
                        const struct aql_event *events)
{
    struct sources global = {0};
    memset(global.at, NO_SOURCE & 0xff, sizeof global.at);
    struct sources engine = global;
    for (size_t i = 0; i < TIME_VALUES; i++)
        add_source(&global, 0, MUXSEL_TIME);

    for (size_t i = 0; i < layout->event_count; i++) {
        const struct counter_block *block = block_numbered(events[i].block);
        uint32_t counter = (uint32_t)counter_for(events, i) * (block->id == SIMULATED_SQ ? 2 : 1);
        uint32_t source = MUXSEL(counter, (uint32_t)block->stream_id, events[i].instance);
        layout->places[i] = is_in_engines(block)
                                ? add_source(&engine, counter % 2, source)
                                : add_source(&global, counter % 2, source) | IN_GLOBAL_LINES;
        /* The real one leaves room for the high half, and does not fetch it. */
        if (block->id == SIMULATED_SQ)
            add_source(&engine, 1, 0);
        emit_select(commands, events, i);
    }
    layout->global_lines = lines_of(&global);
    layout->engine_lines = lines_of(&engine);
    if (layout->global_lines > MOST_LINES || layout->engine_lines > MOST_LINES)
        return false;

    emit_index(commands, ALL, ALL);
    emit_set(commands, RLC_SPM_PERFMON_SEGMENT_SIZE,
             (uint32_t)segment_bytes(layout) / LINE_BYTES | layout->global_lines << 11 |
                 layout->engine_lines * (1 << 16 | 1 << 21 | 1 << 26));
    emit_sources(commands, RLC_SPM_GLOBAL_MUXSEL_ADDR, &global);
    emit_sources(commands, RLC_SPM_SE_MUXSEL_ADDR, &engine);
    return true;
}

static uint32_t interval_of(const uint64_t *parameters)
{
    return (uint32_t)(parameters[AQL_SPM_INTERVAL_CYCLES] + INTERVAL_STEP / 2) / INTERVAL_STEP *
           INTERVAL_STEP;
}

static void make_packets(struct streaming *streaming, struct aql_control_packets *packets,
                         const struct aql_spm_profile *profile)
{
    const struct agent *agent = &streaming->profile.agent;
    *streaming->layout = (struct segment_layout){.version = 1,
                                                 .engines = agent->engines,
                                                 .xccs = agent->xccs,
                                                 .event_count = profile->event_count};
    struct commands lists[2] = {{0}};
    for (size_t i = 0; i < 2; i++) {
        emit_wait_for_kernels(&lists[i]);
        emit_set(&lists[i], CP_PERFMON_CNTL, PERFMON_STOP << PERFMON_STREAMING_SHIFT);
    }
    /* As in the real one, an interval of more than 16 bits loses the rest without a word. */
    emit_set(&lists[0], RLC_SPM_PERFMON_CNTL, interval_of(streaming->parameters) << 16);
    if (!emit_layout(&lists[0], streaming->layout, profile->events))
        streaming->profile.status = HSA_STATUS_ERROR;
    emit_set(&lists[0], COMPUTE_PERFCOUNT_ENABLE, 1);
    emit_set(&lists[0], CP_PERFMON_CNTL, PERFMON_START << PERFMON_STREAMING_SHIFT);
    packets_make(&streaming->profile, lists,
                 (struct aql_packet *[]){&packets->start, &packets->stop}, 2);
}

bool aqlprofile_spm_is_event_supported(struct aql_handle agent, struct aql_event event)
{
    struct agent known;
    const struct counter_block *block = block_numbered(event.block);
    return agent_registered(agent, &known) && strcmp(known.model->architecture, "gfx908") != 0 &&
           block && block->stream_id != NOT_STREAMED && !event.flags;
}

static bool is_refused(const struct agent *agent)
{
    const char *override = getenv("AQLPROFILE_SPM_OVERRIDE_AGENT_CHECK");
    if ((override && *override && *override != '0') ||
        strcmp(agent->model->architecture, "gfx90a") != 0)
        return false;
    /* The real one also says so on the program's standard output. */
    puts("aqlprofile: a gfx90a has no streaming counters");
    return true;
}

static hsa_status_t check_profile(const struct aql_spm_profile *profile, uint64_t *parameters)
{
    for (size_t i = 0; i < profile->parameter_count; i++) {
        if (profile->parameters[i].name >= AQL_SPM_PARAMETERS)
            return HSA_STATUS_ERROR_INVALID_ARGUMENT;
        parameters[profile->parameters[i].name] = profile->parameters[i].value;
    }
    for (size_t i = 0; i < profile->event_count; i++)
        if (counter_for(profile->events, i) < 0 ||
            block_numbered(profile->events[i].block)->stream_id == NOT_STREAMED)
            return HSA_STATUS_ERROR;
    bool is_valid = interval_of(parameters) != 0 && parameters[AQL_SPM_SAMPLE_MODE] == 0;
    return is_valid ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_INVALID_ARGUMENT;
}

hsa_status_t aqlprofile_spm_create_packets(struct aql_handle *handle,
                                           struct aql_spm_description *description,
                                           struct aql_control_packets *packets,
                                           struct aql_spm_profile profile, size_t flags)
{
    (void)flags;
    struct profile start = {.allocate = profile.allocate,
                            .release = profile.release,
                            .copy = profile.copy,
                            .user = profile.user};
    if (!agent_registered(profile.agent, &start.agent) || is_refused(&start.agent))
        return HSA_STATUS_ERROR_INVALID_AGENT;
    uint64_t parameters[AQL_SPM_PARAMETERS] = {[AQL_SPM_BUFFER_BYTES] = 64 << 20,
                                               [AQL_SPM_INTERVAL_CYCLES] = 8192,
                                               [AQL_SPM_TIMEOUT_MS] = 100};
    hsa_status_t status = check_profile(&profile, parameters);
    if (status != HSA_STATUS_SUCCESS)
        return status;

    struct streaming *streaming = profile_create(sizeof *streaming, start);
    streaming->hsa_agent = profile.hsa_agent;
    memcpy(streaming->parameters, parameters, sizeof parameters);
    streaming->layout = profile_allocate(
        &streaming->profile, DESCRIPTION_BYTES + parameters[AQL_SPM_BUFFER_BYTES], AQL_HOST_ACCESS);
    *description = (struct aql_spm_description){streaming->layout, DESCRIPTION_BYTES};
    if (streaming->layout)
        make_packets(streaming, packets, &profile);
    else
        streaming->profile.status = HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    return profile_finish(&streaming->profile, handle);
}

/* Of one XCC in one destination: a header and whole segments. */
static size_t part_bytes(const struct streaming *streaming)
{
    const struct segment_layout *layout = streaming->layout;
    size_t room = streaming->parameters[AQL_SPM_BUFFER_BYTES] / DESTINATIONS / layout->xccs -
                  sizeof(struct stream_header);
    return sizeof(struct stream_header) + room - room % segment_bytes(layout);
}

static struct stream_header *part_of(const struct streaming *streaming, size_t turn, size_t xcc)
{
    size_t part = turn % DESTINATIONS * streaming->layout->xccs + xcc;
    return (void *)((char *)streaming->layout + DESCRIPTION_BYTES + part * part_bytes(streaming));
}

/* Gives the driver the destination of this turn, and hands over that of the turn before. */
static bool take_turn(const struct streaming *streaming, size_t turn, uint32_t timeout_ms)
{
    uint32_t copied = 0;
    bool has_lost_data = false;
    size_t xccs = streaming->layout->xccs;
    if (hsa_amd_spm_set_dest_buffer(streaming->hsa_agent, xccs * part_bytes(streaming), &timeout_ms,
                                    &copied, part_of(streaming, turn, 0),
                                    &has_lost_data) != HSA_STATUS_SUCCESS)
        return false;
    for (size_t xcc = 0; turn > 0 && xcc < xccs; xcc++) {
        struct stream_header *part = part_of(streaming, turn - 1, xcc);
        if (part->bytes)
            streaming->callback(xcc, part + 1, part->bytes, has_lost_data ? AQL_SPM_DATA_LOST : 0,
                                streaming->user);
    }
    return true;
}

static void *read_stream(void *argument)
{
    struct streaming *streaming = argument;
    uint32_t timeout_ms = (uint32_t)streaming->parameters[AQL_SPM_TIMEOUT_MS];
    bool is_last = false;
    for (size_t turn = 1; !is_last; turn++) {
        /* Looked at first, so that one whole turn follows the request to stop. */
        is_last = atomic_load(&streaming->must_stop);
        is_last |= !take_turn(streaming, turn, timeout_ms);
    }
    return NULL;
}

hsa_status_t aqlprofile_spm_start(struct aql_handle handle, aql_spm_data_callback *callback,
                                  void *user)
{
    struct streaming *streaming = (struct streaming *)handle.handle;
    if (!streaming)
        return HSA_STATUS_ERROR_NOT_INITIALIZED;
    if (!hsa_amd_spm_acquire || hsa_amd_spm_acquire(streaming->hsa_agent) != HSA_STATUS_SUCCESS) {
        fputs("aqlprofile: the driver refuses streaming counters\n", stderr);
        return HSA_STATUS_ERROR;
    }

    streaming->callback = callback;
    streaming->user = user;
    atomic_store(&streaming->must_stop, false);
    streaming->is_started = take_turn(streaming, 0, 0) &&
                            pthread_create(&streaming->reader, NULL, read_stream, streaming) == 0;
    if (!streaming->is_started)
        hsa_amd_spm_release(streaming->hsa_agent);
    return streaming->is_started ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR;
}

hsa_status_t aqlprofile_spm_stop(struct aql_handle handle)
{
    struct streaming *streaming = (struct streaming *)handle.handle;
    if (!streaming || !streaming->is_started)
        return HSA_STATUS_ERROR_NOT_INITIALIZED;
    atomic_store(&streaming->must_stop, true);
    pthread_join(streaming->reader, NULL);
    streaming->is_started = false;
    return hsa_amd_spm_release(streaming->hsa_agent);
}

/* Whatever its header says, the real one frees the buffers under a thread that still runs. */
void aqlprofile_spm_delete_packets(struct aql_handle handle)
{
    const struct streaming *streaming = (const struct streaming *)handle.handle;
    if (streaming && streaming->is_started) {
        fputs("aqlprofile: streaming counters are deleted before they are stopped\n", stderr);
        abort();
    }
    profile_destroy(handle);
}
