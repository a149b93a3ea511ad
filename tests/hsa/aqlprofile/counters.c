/* Counters that are started, read and stopped by packets. */
#include "internal.h"

#include <stdlib.h>

struct counting {
    struct profile profile;
    /** By XCC, then event, then engine. */
    const uint64_t *values;
    size_t event_count;
    struct aql_event events[];
};

static uint32_t engines_of(const struct counting *counting, const struct counter_block *block)
{
    return is_in_engines(block) ? counting->profile.agent.engines : 1;
}

static void emit_start(struct commands *commands, const struct counting *counting)
{
    emit_wait_for_kernels(commands);
    emit_set(commands, CP_PERFMON_CNTL, PERFMON_RESET);
    for (size_t i = 0; i < counting->event_count; i++) {
        const struct aql_event *event = &counting->events[i];
        const struct counter_block *block = block_numbered(event->block);
        emit_index(commands, ALL, event->instance);
        emit_set(commands, block->select[counter_for(counting->events, i)],
                 event->number & block->event_mask);
    }
    emit_index(commands, ALL, ALL);
    emit_set(commands, COMPUTE_PERFCOUNT_ENABLE, 1);
    emit_set(commands, CP_PERFMON_CNTL, PERFMON_START);
}

static void emit_reads(struct commands *commands, const struct counting *counting)
{
    const struct agent *agent = &counting->profile.agent;
    const uint32_t *half = (const uint32_t *)counting->values;
    emit_wait_for_kernels(commands);
    emit_set(commands, CP_PERFMON_CNTL, PERFMON_START | PERFMON_SAMPLE);
    for (uint32_t xcc = 0; xcc < agent->xccs; xcc++) {
        size_t begin = emit_begin_xcc(commands, agent, xcc);
        for (size_t i = 0; i < counting->event_count; i++) {
            const struct counter_block *block = block_numbered(counting->events[i].block);
            int low = block->low[counter_for(counting->events, i)];
            for (uint32_t engine = 0; engine < engines_of(counting, block); engine++) {
                emit_index(commands, engine, counting->events[i].instance);
                emit_read(commands, (uint32_t)low, half++);
                emit_read(commands, (uint32_t)(low + block->to_high), half++);
            }
        }
        emit_index(commands, ALL, ALL);
        emit_end_xcc(commands, agent, begin);
    }
}

hsa_status_t aqlprofile_pmc_create_packets(struct aql_handle *handle,
                                           struct aql_pmc_packets *packets,
                                           struct aql_pmc_profile profile, aql_allocate *allocate,
                                           aql_free *release, aql_copy *copy, void *user)
{
    struct profile start = {.allocate = allocate, .release = release, .copy = copy, .user = user};
    if (!agent_registered(profile.agent, &start.agent) || profile.event_count == 0)
        return HSA_STATUS_ERROR;
    for (size_t i = 0; i < profile.event_count; i++) {
        if (counter_for(profile.events, i) < 0)
            return HSA_STATUS_ERROR;
        if (profile.events[i].flags)
            return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }

    size_t event_bytes = profile.event_count * sizeof *profile.events;
    struct counting *counting = profile_create(sizeof *counting + event_bytes, start);
    counting->event_count = profile.event_count;
    memcpy(counting->events, profile.events, event_bytes);

    size_t values = 0;
    for (size_t i = 0; i < profile.event_count; i++)
        values += start.agent.xccs * engines_of(counting, block_numbered(profile.events[i].block));
    counting->values = profile_allocate(&counting->profile, values * sizeof(uint64_t),
                                        AQL_DEVICE_ACCESS | AQL_HOST_ACCESS | AQL_HINT_UNCACHED);
    if (counting->values) {
        struct commands lists[3] = {{0}};
        emit_start(&lists[0], counting);
        emit_reads(&lists[1], counting);
        emit_set(&lists[2], CP_PERFMON_CNTL, PERFMON_STOP);
        packets_make(&counting->profile, lists,
                     (struct aql_packet *[]){&packets->start, &packets->read, &packets->stop}, 3);
    }
    return profile_finish(&counting->profile, handle);
}

static _Atomic bool is_destroyed;

static void destroy_statics(void)
{
    is_destroyed = true;
}

/* The real library keeps its handles in a static C++ object. */
__attribute__((constructor)) static void construct_statics(void)
{
    atexit(destroy_statics);
}

hsa_status_t aqlprofile_pmc_iterate_data(struct aql_handle handle, aql_pmc_callback *callback,
                                         void *user)
{
    if (is_destroyed)
        abort();
    const struct counting *counting = (const struct counting *)handle.handle;
    const struct agent *agent = &counting->profile.agent;
    const uint64_t *value = counting->values;
    hsa_status_t status = HSA_STATUS_SUCCESS;
    for (uint64_t xcc = 0; xcc < agent->xccs; xcc++) {
        for (size_t i = 0; i < counting->event_count; i++) {
            struct aql_event event = counting->events[i];
            const struct counter_block *block = block_numbered(event.block);
            uint32_t engines = engines_of(counting, block);
            uint64_t first = (xcc * block_instances(agent, block) + event.instance) * engines;
            for (uint32_t engine = 0; engine < engines && status == HSA_STATUS_SUCCESS; engine++)
                status = callback(event, first + engine, *value++, user);
        }
    }
    return status == HSA_STATUS_INFO_BREAK ? HSA_STATUS_SUCCESS : status;
}

void aqlprofile_pmc_delete_packets(struct aql_handle handle)
{
    profile_destroy(handle);
}

hsa_status_t hsa_ven_amd_aqlprofile_get_info(struct aql_profile_v1 *profile,
                                             enum aql_attribute attribute, void *packet)
{
    struct agent agent;
    if (!profile || !agent_of_runtime(profile->agent, &agent))
        return HSA_STATUS_ERROR;
    if (attribute != AQL_ENABLE_COMMAND && attribute != AQL_DISABLE_COMMAND)
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;

    struct commands commands = {0};
    emit_set(&commands, COMPUTE_PERFCOUNT_ENABLE, attribute == AQL_ENABLE_COMMAND);
    uint32_t bytes = (uint32_t)(commands.count * sizeof *commands.words);
    hsa_status_t status = HSA_STATUS_SUCCESS;
    if (!profile->commands.memory) {
        profile->commands.bytes = bytes;
    } else if (profile->commands.bytes == bytes && packet) {
        memcpy(profile->commands.memory, commands.words, bytes);
        packet_point_to(packet, profile->commands.memory, commands.count);
    } else {
        status = HSA_STATUS_ERROR;
    }
    free(commands.words);
    return status;
}
