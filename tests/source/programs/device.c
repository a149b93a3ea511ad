#include "device.h"

#include <prof/prof.h>
#include <stdio.h>
#include <stdlib.h>

#define HEADER(record, kind)                             \
    {                                                    \
        sizeof(record), PROF_KIND_##kind, 0, 0, agent.id \
    }

static prof_agent_info agent = {.header = {.size = sizeof agent, .kind = PROF_KIND_AGENT},
                                .type = PROF_AGENT_OTHER,
                                .name = "Imagined device"};
static uint32_t kernel_id, queue_id, track_id, counter_id;

static void require(int error)
{
    if (error) {
        fprintf(stderr, "%s\n", prof_last_error());
        abort();
    }
}

static void describe(void)
{
    require(prof_source_describe(&agent.header));
    prof_kernel_info kernel = {.header = HEADER(kernel, KERNEL), .name = "blur"};
    prof_queue_info queue = {.header = HEADER(queue, QUEUE), .name = "only queue"};
    prof_track_info track = {.header = HEADER(track, TRACK), .name = "copy engine"};
    prof_counter_info counter = {.header = HEADER(counter, COUNTER), .name = "heat", .unit = "K"};
    require(prof_source_describe(&kernel.header));
    require(prof_source_describe(&queue.header));
    require(prof_source_describe(&track.header));
    require(prof_source_describe(&counter.header));
    kernel_id = kernel.id;
    queue_id = queue.id;
    track_id = track.id;
    counter_id = counter.id;
}

static int start(const prof_source_value *values, void *user)
{
    (void)user;
    if (!values[0].number)
        return PROF_SOURCE_DECLINE;
    dprintf(1, "start %s\n", values[1].text ? values[1].text : "plain");
    /* The descriptions must last through restarts and forks. */
    if (!agent.id)
        describe();
    return prof_source_set_state("device", PROF_SOURCE_DEGRADED, "it is imagined", NULL);
}

static void emit(const char *occasion)
{
    dprintf(1, "%s\n", occasion);
    uint64_t now_ns = prof_now();
    const prof_dispatch dispatch = {.header = HEADER(dispatch, DISPATCH),
                                    .start_ns = now_ns - 100,
                                    .end_ns = now_ns,
                                    .kernel = kernel_id,
                                    .queue = queue_id};
    const prof_copy copy = {.header = HEADER(copy, COPY),
                            .start_ns = now_ns - 100,
                            .end_ns = now_ns,
                            .bytes = 4096,
                            .direction = PROF_COPY_HOST_TO_DEVICE,
                            .track = track_id};
    const prof_counter_value value = {.header = HEADER(value, COUNTER_VALUE),
                                      .time_ns = now_ns,
                                      .value = 300,
                                      .counter = counter_id};
    const prof_loss loss = {.header = HEADER(loss, LOSS),
                            .time_ns = now_ns,
                            .count = 5,
                            .cause = PROF_LOSS_FULL,
                            .lost_kind = PROF_KIND_DISPATCH,
                            .detail = "its ring overflowed; imagine a larger one"};
    require(prof_source_emit(&dispatch.header));
    require(prof_source_emit(&copy.header));
    require(prof_source_emit(&value.header));
    require(prof_source_emit(&loss.header));
}

static void flush(uint64_t timeout_ns, void *user)
{
    (void)timeout_ns, (void)user;
    emit("flush");
    if (getenv("TEST_EXIT_IN_FLUSH"))
        exit(7);
}

static void stop(uint64_t timeout_ns, void *user)
{
    (void)timeout_ns, (void)user;
    emit("stop");
}

int device_register(void)
{
    const prof_source_setting settings[] = {{"device", PROF_SETTING_SWITCH, 1},
                                            {"device-mode", PROF_SETTING_TEXT, 0}};
    return prof_source_register(&(prof_source_spec){.size = sizeof(prof_source_spec),
                                                    .name = "device",
                                                    .settings = settings,
                                                    .setting_count = 2,
                                                    .start = start,
                                                    .flush = flush,
                                                    .stop = stop});
}

#ifndef LINKS_DEVICE
const prof_tool *prof_tool_plugin(void)
{
    require(device_register());
    return NULL;
}
#endif
