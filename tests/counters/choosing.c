/* Choosing counters by name and agent, and what a provider must supply. */
#include "scripted.h"
#include "sources/gpu/agents.h"
#include "support/scratch.h"
#include "support/warnings.h"

#include <stdlib.h>
#include <string.h>

static const prof_agent_info first_gpu = {
    .type = PROF_AGENT_GPU, .name = "Test GPU", .pci_address = "00007FFF:C1:00.0"};
static const prof_agent_info second_gpu = {
    .type = PROF_AGENT_GPU, .index = 1, .name = "Test GPU", .pci_address = "c5:00.0"};
static const prof_agent_info meter = {.type = PROF_AGENT_OTHER, .name = "wall meter"};

static const prof_counter_spec counters[] = {
    {.name = "queue_depth"},
    {.name = "watts", .agent = &first_gpu},
    {.name = "watts", .agent = &second_gpu},
    {.name = "watts", .agent = &meter},
    {.name = "fan", .agent = &first_gpu},
    {.name = "fan", .agent = &second_gpu, .reason = "it is cooled by water"},
    {.name = "risky", .flags = PROF_COUNTER_OPT_IN},
    {.name = "locked", .reason = "no key", .remedy = "find the key"},
    {0}};

static struct script script = {.counters = counters};

static void set_up(void)
{
    script_register(&script);
    warnings_capture();
}

TestSuite(choosing, .init = set_up);

Test(choosing, names_work_as_people_type_them)
{
    const char *const ways[] = {"test.queue_depth",
                                " TEST.Queue-Depth\r\n",
                                "queue_depth",
                                "test:queuedepth",
                                "'test.queue_depth',",
                                "test.q*",
                                "queue_depth, test.queue_depth"};
    for (size_t i = 0; i < COUNT_OF(ways); i++)
        ASSERT_TEXT(listing_of(ways[i], NULL), "test.queue_depth");
    ASSERT_TEXT(listing_of("test.risky process.rss", NULL), "process.rss test.risky");
    ASSERT_TEXT(listing_of("none", NULL), "");
}

Test(choosing, agents_work_by_address_number_and_name)
{
    const char *const ways[] = {"1", "gpu1", "GPU 1", "gpu:1", "C5:00.0", " 0000:c5:00.0, "};
    for (size_t i = 0; i < COUNT_OF(ways); i++)
        ASSERT_TEXT(listing_of("test.watts", ways[i]), "test.watts@0000:c5:00.0");
    ASSERT_TEXT(listing_of("test.watts", "gpu"), "test.watts@7fff:c1:00.0 test.watts@0000:c5:00.0");
    ASSERT_TEXT(listing_of("test.watts, test.queue_depth", "Wall Meter"),
                "test.queue_depth test.watts@wall meter");
}

Test(choosing, unknown_names_and_agents_fail_with_the_nearest)
{
    ASSERT_TEXT(refusal_of("counters = test.watts, test.queue_dept"),
                "there is no counter \"test.queue_dept\"; the nearest is \"test.queue_depth\"");
    ASSERT_CONTAINS(refusal_of("counters = proces.rss"), "the nearest is \"process.rss\"");
    ASSERT_CONTAINS(refusal_of("counters = test.zz*"), "there is no counter");
    ASSERT_CONTAINS(refusal_of("counters = test.watts; counter-agents = 7fff:c2:00.0"),
                    "the nearest is \"7fff:c1:00.0\"");
    ASSERT_CONTAINS(refusal_of("counters = test.watts; counter-agents = gpu0, gpu7"), "\"gpu7\"");
    ASSERT_CONTAINS(refusal_of("counters = process.rss; counter-agents = 0"), "no agent \"0\"");
    ASSERT_CONTAINS(refusal_of("counters = test.fan; counter-agents = wall meter"),
                    "has the counter \"test.fan\"");
    ASSERT_CONTAINS(refusal_of("region-counters = process.rss"), "\"process.rss\" in perf");
    ASSERT_CONTAINS(refusal_of(scratch_text("counters = %05000d", 1)), "there is no counter");
}

Test(choosing, a_mistake_in_the_environment_is_a_warning)
{
    setenv("PROF_COUNTERS", "test.wats", 1);
    record_briefly(NULL);
    ASSERT_CONTAINS(warnings_text(), "the nearest is \"test.watts\"");
    ASSERT_EQ(script.opens, 0);
}

Test(choosing, wildcards_pass_over_what_is_opt_in_or_unavailable)
{
    struct listener *recording = record_briefly("counters = test.*; counter-interval = never");
    ASSERT_EQ(count_values(recording, "test.watts"), 6);
    ASSERT_EQ(count_values(recording, "test.fan"), 2);
    ASSERT_EQ(count_values(recording, "test.risky"), 0);
    ASSERT_EQ(status_of(recording)->state, PROF_SOURCE_AVAILABLE);
    ASSERT_CONTAINS(refusal_of("counters = test.ris*"), "must be named in full");
    ASSERT_LE(2, count_values(record_briefly("counters = test.risky"), "test.risky"));
}

Test(choosing, what_is_named_but_unavailable_is_told)
{
    struct listener *recording = record_briefly("counters = test.fan");
    ASSERT_EQ(status_of(recording)->state, PROF_SOURCE_DEGRADED);
    ASSERT_TEXT(status_of(recording)->reason, "test.fan of 0000:c5:00.0: it is cooled by water");
    ASSERT_TEXT(agent_of(recording, series_of(recording, "test.fan", NULL))->name, "Test GPU");

    recording = record_briefly("counters = test.locked");
    ASSERT_EQ(status_of(recording)->state, PROF_SOURCE_UNAVAILABLE);
    ASSERT_CONTAINS(warnings_text(), "test.locked: no key; find the key");
    ASSERT_EQ(warnings_count(), 2);
}

Test(choosing, a_provider_that_cannot_open_does_not_stop_the_others)
{
    script.open_error = -EACCES;
    struct listener *recording = record_briefly("counters = test.watts, process.rss");
    ASSERT_EQ(status_of(recording)->state, PROF_SOURCE_DEGRADED);
    ASSERT_CONTAINS(status_of(recording)->reason,
                    "test: cannot open its counters: Permission denied");
    ASSERT_LE(2, count_values(recording, "process.rss"));

    script.open_reason = "the lid is closed";
    recording = record_briefly("counters = test.watts");
    ASSERT_EQ(status_of(recording)->state, PROF_SOURCE_UNAVAILABLE);
    ASSERT_TEXT(status_of(recording)->reason, "test: the lid is closed");
    ASSERT_EQ(script.reads + script.closes, 0);
}

Test(choosing, providers_that_are_not_named_are_not_asked)
{
    record_briefly("counters = process.rss");
    record_briefly(NULL);
    ASSERT_EQ(script.lists, 0);
}

Test(choosing, a_device_has_one_id_whether_a_runtime_or_a_provider_sees_it_first)
{
    static const struct prof_gpu_vendor runtime;
    prof_agent_info known = {.type = PROF_AGENT_GPU, .name = "gfx", .pci_address = "7fff:c1:00.0"};
    uint32_t early = prof_gpu_agent_add(&runtime, 1, &known);
    struct listener *recording = counting_start("counters = test.watts");
    known.pci_address = "0000:c5:00.0";
    uint32_t late = prof_gpu_agent_add(&runtime, 2, &known);
    counting_stop(recording);

    ASSERT_EQ(series_of(recording, "test.watts", "7fff:c1:00.0")->agent, early);
    const struct series *second = series_of(recording, "test.watts", "0000:c5:00.0");
    ASSERT_EQ(second->agent, late);
    ASSERT_TEXT(agent_of(recording, second)->name, "gfx");
    ASSERT_EQ(count_described(recording, PROF_KIND_AGENT), 3);
}

Test(choosing, malformed_counters_are_left_out_with_a_warning)
{
    static const prof_agent_info nameless = {0};
    static const prof_counter_spec malformed[] = {{.name = "has space"},
                                                  {.name = "wide", .bits = 65},
                                                  {.name = "flagged", .flags = 1 << 20},
                                                  {.name = "orphan", .agent = &nameless},
                                                  {.name = "fine"},
                                                  {0}};
    script.counters = malformed;
    ASSERT_TEXT(listing_of("test", NULL), "test.fine");
    ASSERT_EQ(warnings_count(), 4);
}

static void list_nothing(prof_counter_visitor *visit, void *context, void *user)
{
    (void)visit;
    (void)context;
    (void)user;
}

static void read_nothing(prof_counter_set *set)
{
    (void)set;
}

Test(choosing, registering_checks_the_provider)
{
    prof_counter_provider provider = {.size = sizeof provider, .name = "x", .list = list_nothing};
    ASSERT_FAILS(prof_counter_provider_register(NULL), -EINVAL);
    ASSERT_FAILS(prof_counter_provider_register(&provider), -EINVAL);
    provider.read = read_nothing;
    provider.name = "a.b";
    ASSERT_FAILS(prof_counter_provider_register(&provider), -EINVAL);
    provider.name = "Process";
    ASSERT_FAILS(prof_counter_provider_register(&provider), -EEXIST);
    for (int i = 1; i <= 64; i++) {
        provider.name = scratch_text("more%d", i);
        ASSERT_FAILS(prof_counter_provider_register(&provider), i < 64 ? 0 : -ENOSPC);
    }
    ASSERT_FAILS(prof_counter_list(NULL, NULL, NULL, NULL), -EINVAL);
}
