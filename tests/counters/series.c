#include "series.h"

#include "support/fields.h"
#include "support/scratch.h"
#include "support/warnings.h"

#include <string.h>

struct listener *counting_start(const char *settings)
{
    return listen_with(settings, NULL);
}

void counting_stop(struct listener *recording)
{
    ASSERT_OK(prof_session_destroy(recording->session));
    struct trace *so_far = trace_new();
    for (size_t i = 0; i < trace_length(recording->trace); i++) {
        const prof_counter_value *value = trace_at(recording->trace, i);
        if (value->header.kind == PROF_KIND_COUNTER)
            trace_add(so_far, &value->header);
        if (value->header.kind != PROF_KIND_COUNTER_VALUE)
            continue;
        const prof_counter_info *info =
            trace_description(so_far, PROF_KIND_COUNTER, value->counter);
        ASSERT_TEXT(value->name, info->name);
        ASSERT_EQ(value->header.agent, info->header.agent);
    }
}

struct listener *record_briefly(const char *settings)
{
    struct listener *recording = counting_start(settings);
    counting_stop(recording);
    return recording;
}

size_t count_values(const struct listener *recording, const char *name)
{
    size_t count = 0;
    TRACE_FOREACH (prof_counter_value, value, recording->trace, PROF_KIND_COUNTER_VALUE)
        count += strcmp(value->name, name) == 0;
    return count;
}

static size_t flush_and_count(struct listener *recording, const char *name)
{
    ASSERT_OK(prof_session_flush(recording->session));
    return count_values(recording, name);
}

void await_values(struct listener *recording, const char *name, size_t count)
{
    size_t before = flush_and_count(recording, name);
    EVENTUALLY(flush_and_count(recording, name) >= before + count);
}

size_t count_described(const struct listener *recording, uint32_t kind)
{
    return trace_length(trace_latest(recording->trace, kind));
}

static const struct series *gather(const struct listener *recording, const prof_counter_info *info)
{
    size_t most = trace_count(recording->trace, PROF_KIND_COUNTER_VALUE);
    struct series *series = lasting_memory(sizeof *series);
    *series = (struct series){.info = info,
                              .agent = info->header.agent,
                              .values = lasting_memory(most * sizeof *series->values),
                              .times = lasting_memory(most * sizeof *series->times)};
    for (size_t i = 0; i < most; i++) {
        const prof_counter_value *value = trace_nth(recording->trace, PROF_KIND_COUNTER_VALUE, i);
        if (value->counter != info->id)
            continue;
        series->last = series->values[series->count] = value->value;
        series->times[series->count++] = value->time_ns;
    }
    return series;
}

const struct series *series_at(const struct listener *recording, size_t index)
{
    return gather(recording, trace_at(trace_latest(recording->trace, PROF_KIND_COUNTER), index));
}

const prof_agent_info *agent_of(const struct listener *recording, const struct series *series)
{
    return trace_description(recording->trace, PROF_KIND_AGENT, series->agent);
}

const prof_source_info *status_of(const struct listener *recording)
{
    return trace_source(recording->trace, "counters");
}

static bool is_at(const prof_agent_info *agent, const char *pci_address)
{
    return agent->pci_address && strcmp(agent->pci_address, pci_address) == 0;
}

const struct series *series_of(const struct listener *recording, const char *name,
                               const char *pci_address)
{
    const struct series *found = NULL;
    struct trace *counters = trace_latest(recording->trace, PROF_KIND_COUNTER);
    TRACE_FOREACH (prof_counter_info, info, counters, PROF_KIND_COUNTER) {
        if (strcmp(info->name, name) != 0)
            continue;
        const struct series *series = gather(recording, info);
        if (!series->count || (pci_address && !is_at(agent_of(recording, series), pci_address)))
            continue;
        cr_assert(!found, "several series are named %s", name);
        found = series;
    }
    cr_assert(found, "%s has no values (%s)", name, status_of(recording)->reason);
    return found;
}

const char *refusal_of(const char *settings)
{
    warnings_capture();
    prof_session_opts opts = {.size = sizeof opts, .settings = settings};
    prof_session *session;
    ASSERT_FAILS(prof_session_create(&opts, &session), -EINVAL);
    return prof_last_error();
}

static void append_counter(const prof_counter_spec *counter, void *context)
{
    const char **text = context;
    const prof_agent_info *agent = counter->agent;
    const char *place = "";
    if (agent)
        place = agent->pci_address ? agent->pci_address : agent->name;
    *text = scratch_text("%s%s%s%s%s%s", *text, **text ? " " : "", counter->name, agent ? "@" : "",
                         place, counter->reason ? "!" : "");
}

const char *listing_of(const char *names, const char *agents)
{
    const char *text = "";
    ASSERT_OK(prof_counter_list(names, agents, append_counter, &text));
    return text;
}
