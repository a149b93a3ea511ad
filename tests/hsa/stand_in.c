/* aqlprofile on the simulated device, without prof. The stand-in and the real library must both
 * pass, which is what makes the stand-in fit for the other tests. */
#include "aqlprofile/aqlprofile.h"
#include "helpers/models.h"
#include "helpers/rig.h"

#include <dlfcn.h>
#include <sched.h>

GPU_SUITE(stand_in);

#define AQL(name) (__extension__(__typeof__(&aqlprofile_##name)) function("aqlprofile_" #name))

static const struct simulated_model *model;
static struct aql_handle agent;
static struct gpu_queue queue;
static int live_buffers;

static void *function(const char *name)
{
    void *address = dlsym(load_aqlprofile(), name);
    cr_assert_not_null(address, "aqlprofile has no %s", name);
    return address;
}

static hsa_status_t allocate(void **memory, uint64_t bytes, uint32_t flags, void *user)
{
    (void)user;
    *memory =
        flags & AQL_HOST_ACCESS ? gpus_shared_memory(bytes) : gpus_device_memory(queue.gpu, bytes);
    live_buffers++;
    return HSA_STATUS_SUCCESS;
}

/* gpus_close() frees it. */
static void release(void *memory, void *user)
{
    (void)memory;
    (void)user;
    live_buffers--;
}

static hsa_status_t copy(void *to, const void *from, size_t bytes, void *user)
{
    (void)user;
    return bytes ? hsa_memory_copy(to, from, bytes) : HSA_STATUS_SUCCESS;
}

static void register_as(const char *architecture)
{
    struct aql_agent info = {architecture, model->xccs, model->xccs * SIMULATED_ENGINES,
                             model->compute_units, 1};
    HSA_OK(AQL(register_agent)(&agent, &info));
}

static void open_model(const char *architecture)
{
    model = simulate_model(architecture);
    load_aqlprofile();
    rig_open(2);
    queue = gpus_queue(1, DEFAULT_QUEUE_SLOTS);
    register_as(architecture);
}

static void submit(struct aql_packet packet)
{
    packet.header = PACKET_HEADER(HSA_PACKET_TYPE_VENDOR_SPECIFIC);
    packet.completion_signal = NO_SIGNAL;
    gpus_submit(queue, &packet);
}

/* Counters. */

static const struct {
    const char *name;
    enum simulated_block id;
    uint32_t counters;
} blocks[] = {{"CPC", SIMULATED_CPC, 2}, {"CPF", SIMULATED_CPF, 2}, {"GRBM", SIMULATED_GRBM, 2},
              {"SPI", SIMULATED_SPI, 6}, {"SQ", SIMULATED_SQ, 8},   {"TA", SIMULATED_TA, 2},
              {"TCA", SIMULATED_TCA, 4}, {"TCC", SIMULATED_TCC, 4}, {"TCP", SIMULATED_TCP, 4},
              {"TD", SIMULATED_TD, 2}};

static uint32_t reported_instances[SIMULATED_TD + 1];
static struct aql_event events[512];
static uint32_t event_count;

/* An event for each counter of each instance that the library reports. */
static void fill_block(size_t index)
{
    struct aql_block_query query = {.name = blocks[index].name};
    HSA_OK(AQL(get_pmc_info)(&(struct aql_pmc_profile){.agent = agent}, AQL_BLOCK_ID, &query));
    ASSERT_EQ(query.block, blocks[index].id);
    reported_instances[query.block] = query.instances;
    for (uint32_t counter = 0; counter < blocks[index].counters; counter++)
        for (uint32_t instance = 0; instance < query.instances; instance++)
            events[event_count++] = (struct aql_event){
                .instance = instance, .number = 3 + 5 * counter + instance, .block = query.block};
}

static hsa_status_t create_counters(struct aql_handle *handle, struct aql_pmc_packets *packets)
{
    return AQL(pmc_create_packets)(handle, packets,
                                   (struct aql_pmc_profile){agent, events, event_count}, allocate,
                                   release, copy, NULL);
}

struct expected_counts {
    uint64_t tags[2]; /* the second may be 0, for none */
    size_t values;
};

static hsa_status_t check_count(struct aql_event event, uint64_t index, uint64_t value, void *user)
{
    struct expected_counts *expected = user;
    struct simulated_unit units = simulated_units(model, event.block);
    uint32_t instances = reported_instances[event.block];
    struct simulated_unit unit = {.xcc = (uint32_t)index / units.engine / instances,
                                  .engine = (uint32_t)index % units.engine,
                                  .instance = (uint32_t)index / units.engine % instances};
    ASSERT_EQ(unit.instance, event.instance);
    uint64_t sum = 0;
    for (size_t i = 0; i < 2 && expected->tags[i] && unit.instance < units.instance; i++)
        sum += simulated_count(expected->tags[i], event.block, event.number, unit);
    ASSERT_EQ(value, sum);
    expected->values++;
    return HSA_STATUS_SUCCESS;
}

static void count_and_check(struct aql_handle handle, const struct aql_pmc_packets *packets,
                            uint64_t tag, uint64_t other_tag)
{
    submit(packets->start);
    LAUNCH(queue, .job.tag = tag);
    submit(packets->read);
    submit(packets->stop);
    gpus_drain(queue);

    struct expected_counts expected = {.tags = {tag, other_tag}};
    HSA_OK(AQL(pmc_iterate_data)(handle, check_count, &expected));
    for (size_t i = 0; i < event_count; i++)
        expected.values -= model->xccs * simulated_units(model, events[i].block).engine;
    ASSERT_EQ(expected.values, 0);
}

static void check_all_counters(const char *architecture)
{
    open_model(architecture);
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        fill_block(i);
    ASSERT_EQ(reported_instances[SIMULATED_TCC], model->cache_channels);
    ASSERT_EQ(reported_instances[SIMULATED_TA], simulated_units(model, SIMULATED_TA).instance + 1);

    struct aql_handle handle;
    struct aql_pmc_packets packets;
    HSA_OK(create_counters(&handle, &packets));
    count_and_check(handle, &packets, 7, 0);
    LAUNCH(queue, .job.tag = 8);
    count_and_check(handle, &packets, UINT64_C(1) << 33, 0);
    AQL(pmc_delete_packets)(handle);
    ASSERT_EQ(live_buffers, 0);
}

Test(stand_in, reads_every_counter_of_a_gfx90a)
{
    check_all_counters("gfx90a");
}

Test(stand_in, reads_every_counter_of_a_gfx942)
{
    check_all_counters("gfx942");
}

static void start_and_hold(struct gpu_queue other, uint64_t tag, const unsigned *gate)
{
    LAUNCH(other, .job = {.tag = tag, .gate = gate});
    for (bool has_begun = false; !has_begun; sched_yield()) {
        struct journal begun = journal_of(JOURNAL_AT_GATE);
        has_begun = begun.count > 0 && begun.entries[begun.count - 1].tag == tag;
    }
}

Test(stand_in, counts_the_kernels_of_other_queues_but_not_of_other_gpus)
{
    open_model("gfx90a");
    fill_block(4);
    struct aql_handle handle;
    struct aql_pmc_packets packets;
    HSA_OK(create_counters(&handle, &packets));
    const unsigned *gate = closed_gate();
    start_and_hold(gpus_queue(0, DEFAULT_QUEUE_SLOTS), 100, gate);
    start_and_hold(gpus_queue(1, DEFAULT_QUEUE_SLOTS), 20, gate);
    count_and_check(handle, &packets, 3, 20);
    AQL(pmc_delete_packets)(handle);
}

Test(stand_in, refuses_more_events_than_a_block_has_counters)
{
    open_model("gfx90a");
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        event_count = 0;
        fill_block(i);
        uint32_t counters = 0;
        HSA_OK(AQL(get_pmc_info)(&(struct aql_pmc_profile){agent, events, 1}, AQL_BLOCK_COUNTERS,
                                 &counters));
        ASSERT_EQ(counters, blocks[i].counters);
        events[event_count++] = (struct aql_event){.number = 1, .block = blocks[i].id};
        ASSERT_EQ(create_counters(&(struct aql_handle){0}, &(struct aql_pmc_packets){0}),
                  HSA_STATUS_ERROR);
    }
    ASSERT_EQ(live_buffers, 0);
}

static bool is_valid(uint32_t block, uint32_t instance)
{
    bool answer = false;
    struct aql_event event = {.instance = instance, .number = 9999, .block = block};
    hsa_status_t status = AQL(validate_pmc_event)(agent, &event, &answer);
    ASSERT_EQ(status, answer ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR);
    return answer;
}

Test(stand_in, validates_blocks_and_instances_but_not_numbers)
{
    open_model("gfx90a");
    cr_assert(is_valid(SIMULATED_TCC, 31) && !is_valid(SIMULATED_TCC, 32));
    cr_assert(is_valid(SIMULATED_TA, 15) && !is_valid(SIMULATED_TA, 16));
    cr_assert(is_valid(SIMULATED_SQ, 0) && !is_valid(SIMULATED_SQ, 1));
    cr_assert_not(is_valid(8, 0));
}

Test(stand_in, registers_an_unknown_gpu_and_then_refuses_it)
{
    open_model("gfx90a");
    register_as("gfx803");
    cr_assert_not(is_valid(SIMULATED_SQ, 0));
    events[event_count++] = (struct aql_event){.block = SIMULATED_SQ};
    ASSERT_EQ(create_counters(&(struct aql_handle){0}, &(struct aql_pmc_packets){0}),
              HSA_STATUS_ERROR);
}

Test(stand_in, gives_a_packet_that_makes_a_queue_count)
{
    open_model("gfx90a");
    __typeof__(&hsa_ven_amd_aqlprofile_get_info) get_info =
        __extension__(__typeof__(get_info)) function("hsa_ven_amd_aqlprofile_get_info");
    struct aql_profile_v1 profile = {.agent = queue.gpu->agent};
    struct aql_packet packet;
    HSA_OK(get_info(&profile, AQL_ENABLE_COMMAND, NULL));
    profile.commands.memory = gpus_shared_memory(profile.commands.bytes);
    HSA_OK(get_info(&profile, AQL_ENABLE_COMMAND, &packet));
    submit(packet);
    gpus_drain(queue);
    struct journal enabled = journal_of(JOURNAL_QUEUE_COUNTS);
    ASSERT_EQ(enabled.count, 1);
    ASSERT_EQ(enabled.entries[0].amount, 1);
}

/* The real library aborts without this table, in the calls that take an agent of the runtime. */
Test(stand_in, is_found_by_the_runtime)
{
    open_model("gfx90a");
    void *table[32] = {0};
    HSA_OK(
        hsa_system_get_major_extension_table(HSA_EXTENSION_AMD_AQLPROFILE, 1, sizeof table, table));
    cr_assert_not_null(table[0]);
}

/* Thread trace. */

enum {
    TRACE_BYTES = 1 << 20,
    TRACED_UNIT = 1,
    TRACED_TAG = 77
};

struct seen_trace {
    uint32_t engines;
    uint64_t instructions[SIMULATED_MOST_XCCS * SIMULATED_ENGINES];
    uint64_t bytes; /* of the last engine */
};

static hsa_status_t check_trace(uint32_t engine, void *data, uint64_t bytes, void *user)
{
    /* Pairs of a field's number and its value: address, size, and id with a flag. */
    static const uint64_t marker[] = {0x204, 0x5000, 0x304, 0x7f, 0x104,
                                      0x900, 0x404,  0,     4,    42 << 2 | 2};
    struct seen_trace *seen = user;
    const uint64_t *header = data;
    ASSERT_EQ(*header, 0xf8011 | TRACED_UNIT << 20 | engine << 26);
    seen->engines |= 1U << engine;
    seen->bytes = bytes;

    const struct simulated_token *first = (const void *)(header + 1);
    uint64_t *count = &seen->instructions[engine];
    uint64_t descriptor = queue.gpu->kernels[STENCIL].object;
    uint64_t entry_point = descriptor + ((const uint64_t *)descriptor)[2];
    for (const struct simulated_token *token = first; token < first + bytes / sizeof *first;
         token++) {
        ASSERT_EQ(token->engine, engine);
        if (token->kind == SIMULATED_USER_DATA)
            continue;
        for (size_t i = 0; *count == 0 && i < COUNT_OF(marker); i++)
            ASSERT_EQ((token - COUNT_OF(marker))[i].value, marker[i]);
        ASSERT_EQ(token->value, TRACED_TAG);
        ASSERT_EQ(token->number, (*count)++);
        ASSERT_EQ(token->program_counter, entry_point + SIMULATED_CODE_OFFSET(token->number));
    }
    return HSA_STATUS_SUCCESS;
}

static hsa_status_t create_trace(struct aql_handle *handle, struct aql_control_packets *packets,
                                 uint32_t engines, struct aql_att_parameter last)
{
    const struct aql_att_parameter parameters[] = {{AQL_ATT_ENGINE_MASK, engines},
                                                   {AQL_ATT_COMPUTE_UNIT, TRACED_UNIT},
                                                   {AQL_ATT_BUFFER_BYTES, TRACE_BYTES},
                                                   last};
    struct aql_att_profile profile = {queue.gpu->agent, parameters, COUNT_OF(parameters)};
    return AQL(att_create_packets)(handle, packets, profile, allocate, release, copy, NULL);
}

static hsa_status_t trace_job(struct aql_handle handle, const struct aql_control_packets *packets,
                              unsigned extra_instructions, struct seen_trace *seen)
{
    struct aql_code_object code = {.id = 42,
                                   .address = 0x7f00005000,
                                   .bytes = 0x900,
                                   .agent = queue.gpu->agent,
                                   .was_loaded_before = 1};
    struct aql_packet marker;
    struct aql_handle marker_handle;
    HSA_OK(AQL(att_codeobj_marker)(&marker, &marker_handle, code, allocate, release, NULL));
    submit(packets->start);
    submit(marker);
    LAUNCH(queue, .kernel = STENCIL,
           .job = {.tag = TRACED_TAG, .extra_instructions = extra_instructions});
    submit(packets->stop);
    LAUNCH(queue, .job.tag = 1);
    gpus_drain(queue);
    AQL(att_delete_packets)(marker_handle);
    *seen = (struct seen_trace){0};
    return AQL(att_iterate_data)(handle, check_trace, seen);
}

/* A full buffer comes first, to show that it leaves nothing behind for the next trace. */
static void check_thread_trace(const char *architecture, uint32_t engines)
{
    open_model(architecture);
    struct aql_handle handle;
    struct aql_control_packets packets;
    struct seen_trace seen;
    HSA_OK(create_trace(&handle, &packets, engines,
                        (struct aql_att_parameter){AQL_ATT_SIMD_MASK, 15}));

    ASSERT_EQ(trace_job(handle, &packets, 100000, &seen), HSA_STATUS_ERROR_OUT_OF_RESOURCES);
    ASSERT_EQ(seen.engines, engines);
    /* Three engines share what is left after a page for each of the other 61. */
    ASSERT_EQ(seen.bytes, 8 + (TRACE_BYTES - 61 * 4096) / 3);

    HSA_OK(trace_job(handle, &packets, 5, &seen));
    ASSERT_EQ(seen.engines, engines);
    for (uint32_t engine = 0; engine < COUNT_OF(seen.instructions); engine++)
        ASSERT_EQ(seen.instructions[engine],
                  engines >> engine & 1 ? SIMULATED_INSTRUCTIONS(engine, 5) : 0);
    AQL(att_delete_packets)(handle);
    ASSERT_EQ(live_buffers, 0);
}

Test(stand_in, traces_the_chosen_engines_of_a_gfx90a)
{
    check_thread_trace("gfx90a", 0x0d);
}

Test(stand_in, traces_the_chosen_engines_of_a_gfx942)
{
    check_thread_trace("gfx942", 0x92);
}

static hsa_status_t try_trace_with(uint32_t name, uint32_t value)
{
    return create_trace(&(struct aql_handle){0}, &(struct aql_control_packets){0}, 1,
                        (struct aql_att_parameter){name, value});
}

Test(stand_in, refuses_bad_trace_parameters)
{
    open_model("gfx90a");
    ASSERT_EQ(try_trace_with(AQL_ATT_COMPUTE_UNIT, 16), HSA_STATUS_ERROR);
    ASSERT_EQ(try_trace_with(AQL_ATT_BUFFER_BYTES, (63 * 4 + 124) << 10), HSA_STATUS_ERROR);
    ASSERT_EQ(try_trace_with(3, 0), HSA_STATUS_ERROR_INVALID_ARGUMENT);
}

/* Streaming counters. */

enum {
    STREAM_INTERVAL = 32000,
    STREAMED_TAG = 5
};

/* The library's thread fills it, until it is stopped. */
static struct {
    struct aql_handle handle;
    struct aql_spm_description description;
    struct aql_control_packets packets;
    uint32_t xcc;
    uint64_t segments[SIMULATED_MOST_XCCS];
    uint64_t latest_time[SIMULATED_MOST_XCCS];
    uint64_t values;
    uint64_t wrong_values;
    int flags;
} stream;

static void check_value(uint64_t time, uint64_t value, uint64_t index, int engine, void *user)
{
    (void)user;
    if (time > stream.latest_time[stream.xcc]) {
        stream.latest_time[stream.xcc] = time;
        stream.segments[stream.xcc]++;
    }
    struct aql_event event = events[index];
    struct simulated_unit units = simulated_units(model, event.block);
    struct simulated_unit unit = {stream.xcc, engine < 0 ? 0 : (uint32_t)engine, event.instance};
    uint64_t truth = simulated_streamed(STREAMED_TAG, stream.segments[stream.xcc] - 1, event.block,
                                        event.number, unit);
    stream.values++;
    stream.wrong_values += value != (unit.instance < units.instance ? truth : 0) ||
                           (engine < 0) != (units.engine == 1);
}

static void take_segments(size_t xcc, void *data, size_t bytes, int flags, void *user)
{
    __typeof__(&aqlprofile_spm_decode_stream_v1) *decode = user;
    stream.xcc = (uint32_t)xcc;
    stream.flags |= flags;
    HSA_OK((*decode)(stream.description, check_value, data, bytes, NULL));
}

static hsa_status_t create_stream(const char *architecture, uint64_t buffer_bytes)
{
    need_streaming();
    open_model(architecture);
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        bool is_supported =
            AQL(spm_is_event_supported)(agent, (struct aql_event){.block = blocks[i].id});
        ASSERT_EQ(is_supported, blocks[i].id != SIMULATED_GRBM);
        if (is_supported)
            fill_block(i);
    }
    const struct aql_spm_parameter parameters[] = {{AQL_SPM_BUFFER_BYTES, buffer_bytes},
                                                   {AQL_SPM_INTERVAL_CYCLES, STREAM_INTERVAL - 16},
                                                   {AQL_SPM_TIMEOUT_MS, 10}};
    struct aql_spm_profile profile = {.agent = agent,
                                      .hsa_agent = queue.gpu->agent,
                                      .events = events,
                                      .event_count = event_count,
                                      .parameters = parameters,
                                      .parameter_count = COUNT_OF(parameters),
                                      .allocate = allocate,
                                      .release = release,
                                      .copy = copy};
    return AQL(spm_create_packets)(&stream.handle, &stream.description, &stream.packets, profile,
                                   0);
}

static void stream_job(unsigned microseconds)
{
    __typeof__(&aqlprofile_spm_decode_stream_v1) decode = AQL(spm_decode_stream_v1);
    HSA_OK(AQL(spm_start)(stream.handle, take_segments, &decode));
    submit(stream.packets.start);
    LAUNCH(queue, .job = {.tag = STREAMED_TAG, .microseconds = microseconds});
    submit(stream.packets.stop);
    LAUNCH(queue, .job = {.tag = 1, .microseconds = 100});
    gpus_drain(queue);
    HSA_OK(AQL(spm_stop)(stream.handle));
    AQL(spm_delete_packets)(stream.handle);
    ASSERT_EQ(live_buffers, 0);
    ASSERT_EQ(stream.wrong_values, 0);
}

Test(stand_in, streams_every_counter_of_a_gfx942)
{
    HSA_OK(create_stream("gfx942", 4 << 20));
    stream_job(2000);
    uint64_t segments = SIMULATED_SEGMENTS(2000, STREAM_INTERVAL);
    ASSERT_EQ(stream.flags, 0);
    ASSERT_EQ(stream.segments[0], segments);
    ASSERT_EQ(stream.segments[1], segments);
    for (size_t i = 0; i < event_count; i++)
        stream.values -= segments * model->xccs * simulated_units(model, events[i].block).engine;
    ASSERT_EQ(stream.values, 0);
}

Test(stand_in, says_that_streamed_data_was_lost)
{
    HSA_OK(create_stream("gfx942", 64 << 10));
    stream_job(2000);
    ASSERT_EQ(stream.flags, AQL_SPM_DATA_LOST);
    uint64_t kept = stream.segments[0] + stream.segments[1];
    ASSERT_EQ(kept, journal_of(JOURNAL_STREAMED).entries[0].amount);
    ASSERT_EQ(kept + journal_of(JOURNAL_LOST_SEGMENTS).entries[0].amount,
              2 * SIMULATED_SEGMENTS(2000, STREAM_INTERVAL));
}

Test(stand_in, does_not_stream_on_a_gfx90a)
{
    ASSERT_EQ(create_stream("gfx90a", 1 << 20), HSA_STATUS_ERROR_INVALID_AGENT);
}

Test(stand_in, does_not_stream_if_the_driver_refuses)
{
    setenv(SIMULATED_NO_STREAMING, "1", 1);
    HSA_OK(create_stream("gfx942", 1 << 20));
    ASSERT_EQ(AQL(spm_start)(stream.handle, take_segments, NULL), HSA_STATUS_ERROR);
    AQL(spm_delete_packets)(stream.handle);
}
