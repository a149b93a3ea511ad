/* A plug-in that registers a provider, through its own copy of the archive. */
#include <prof/counters.h>
#include <prof/tool.h>

static void list_counters(prof_counter_visitor *visit, void *context, void *user)
{
    (void)user;
    prof_counter_spec spec = {
        .size = sizeof spec, .name = "answer", .description = "In \033[31mred"};
    visit(&spec, context);
}

static void read_counters(prof_counter_set *set)
{
    set->readings[0].type = PROF_ARG_UINT;
    set->readings[0].value.u = 42;
}

static int initialize(uint32_t version, void *user)
{
    (void)version;
    (void)user;
    prof_counter_provider provider = {
        .size = sizeof provider, .name = "plugged", .list = list_counters, .read = read_counters};
    return prof_counter_provider_register(&provider);
}

const prof_tool *prof_tool_plugin(void)
{
    static const prof_tool tool = {
        .size = sizeof tool, .name = "plugged", .initialize = initialize};
    return &tool;
}
