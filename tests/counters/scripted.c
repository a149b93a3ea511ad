#include "scripted.h"

#include <stdio.h>

static void list_counters(prof_counter_visitor *visit, void *context, void *user)
{
    static const prof_counter_spec usual[] = {{.name = "calls"}, {0}};
    struct script *script = user;
    script->lists++;
    const prof_counter_spec *counters = script->counters ? script->counters : usual;
    for (size_t i = 0; counters[i].name; i++) {
        prof_counter_spec spec = counters[i];
        spec.size = sizeof spec;
        spec.key = i;
        visit(&spec, context);
    }
}

static int open_counters(prof_counter_set *set)
{
    struct script *script = set->user;
    script->opens++;
    set->state = script;
    if (script->open_reason)
        snprintf(set->reason, sizeof set->reason, "%s", script->open_reason);
    return script->open_error;
}

void set_all_readings(prof_counter_set *set, uint64_t value)
{
    for (size_t i = 0; i < set->count; i++) {
        set->readings[i].type = PROF_ARG_UINT;
        set->readings[i].value.u = value;
    }
}

static void read_counters(prof_counter_set *set)
{
    struct script *script = set->state;
    REQUIRE(script->opens > script->closes);
    unsigned call = script->reads++;
    if (script->read)
        script->read(set, call);
    else
        set_all_readings(set, call);
}

static void close_counters(prof_counter_set *set)
{
    struct script *script = set->state;
    script->closes++;
}

void script_register(struct script *script)
{
    prof_counter_provider provider = {.size = sizeof provider,
                                      .name = "test",
                                      .list = list_counters,
                                      .open = open_counters,
                                      .read = read_counters,
                                      .close = close_counters,
                                      .user = script};
    ASSERT_OK(prof_counter_provider_register(&provider));
}
