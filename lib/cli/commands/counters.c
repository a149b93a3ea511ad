#include "base/json.h"
#include "cli/common_options.h"
#include "report/text/escape.h"

#include <prof/counters.h>
#include <prof/tool.h>

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    INDENT = 4
};

static const struct prof_option names_option = {"counters", 'c', "LIST",
                                                "Only these counters, as in process.rss,amdgpu.*."};
static const struct prof_option agents_option = {
    "agents", 'a', "LIST", "Only the counters of these devices, as in gpu0,c1:00.0."};

/* ---- JSON: a row for each counter of each agent ---- */

static void put_json_row(const prof_counter_spec *counter, void *context)
{
    struct prof_json *json = context;
    const prof_agent_info *agent = counter->agent;
    prof_json_begin_row(json);
    prof_json_text(json, "name", counter->name);
    prof_json_text(json, "unit", counter->unit);
    prof_json_text(json, "description", counter->description);
    prof_json_bool(json, "cumulative", counter->flags & PROF_COUNTER_CUMULATIVE);
    prof_json_bool(json, "opt_in", counter->flags & PROF_COUNTER_OPT_IN);
    prof_json_text(json, "agent", agent ? agent->name : NULL);
    prof_json_text(json, "pci_address", agent ? agent->pci_address : NULL);
    prof_json_count_if(json, "gpu", agent && agent->type == PROF_AGENT_GPU,
                       agent ? agent->index : 0);
    prof_json_bool(json, "available", !counter->reason);
    prof_json_text(json, "reason", counter->reason);
    prof_json_text(json, "remedy", counter->remedy);
    prof_json_end_row(json);
}

static void begin_json(struct prof_json *json)
{
    if (json->depth)
        return;
    prof_json_begin_object(json, NULL);
    prof_json_begin_array(json, "counters");
}

/* Nothing is written before the first row, so that a wrong name leaves no half of an object. */
static void visit_for_json(const prof_counter_spec *counter, void *json)
{
    begin_json(json);
    put_json_row(counter, json);
}

static int put_json(const char *names, const char *agents)
{
    struct prof_json json = prof_output_json();
    int err = prof_counter_list(names, agents, visit_for_json, &json);
    if (err)
        return err;
    begin_json(&json);
    prof_json_end_array(&json);
    prof_json_end_object(&json);
    return 0;
}

/* ---- Text: each counter once with its agents, and each reason once with its counters ---- */

struct entry {
    char *heading;
    char *explanation;
    char *members; /* separated by ", " */
};

struct entries {
    struct entry *items;
    size_t count;
};

struct listing {
    struct entries counters;
    struct entries obstacles;
    bool is_out_of_memory;
};

static struct entry *find_or_add(struct entries *entries, const char *heading,
                                 const char *explanation)
{
    for (size_t i = entries->count; i-- > 0;)
        if (strcmp(entries->items[i].heading, heading) == 0)
            return &entries->items[i];
    struct entry *items = realloc(entries->items, (entries->count + 1) * sizeof *items);
    if (!items)
        return NULL;
    entries->items = items;
    struct entry entry = {strdup(heading), strdup(explanation ? explanation : ""), strdup("")};
    if (entry.heading && entry.explanation && entry.members) {
        items[entries->count] = entry;
        return &items[entries->count++];
    }
    free(entry.heading);
    free(entry.explanation);
    free(entry.members);
    return NULL;
}

static bool has_member(const struct entry *entry, const char *member)
{
    size_t length = strlen(member);
    for (const char *at = entry->members; (at = strstr(at, member)); at++)
        if ((at == entry->members || at[-1] == ' ') && (at[length] == ',' || !at[length]))
            return true;
    return false;
}

static bool add_member(struct entry *entry, const char *member)
{
    if (!*member || has_member(entry, member))
        return true;
    char *members;
    if (asprintf(&members, "%s%s%s", entry->members, *entry->members ? ", " : "", member) < 0)
        return false;
    free(entry->members);
    entry->members = members;
    return true;
}

static void name_agent(const prof_agent_info *agent, char *text, size_t size)
{
    const char *place = agent->pci_address ? agent->pci_address : agent->name;
    if (agent->type == PROF_AGENT_GPU)
        snprintf(text, size, "gpu%u (%s)", agent->index, place);
    else
        snprintf(text, size, "%s", place);
}

static void visit_for_text(const prof_counter_spec *counter, void *context)
{
    struct listing *listing = context;
    char agent[256] = "";
    char heading[1536];
    if (counter->agent)
        name_agent(counter->agent, agent, sizeof agent);

    struct entry *entry;
    if (counter->reason) {
        snprintf(heading, sizeof heading, "Unavailable%s%s: %s", *agent ? " on " : "", agent,
                 counter->reason);
        entry = find_or_add(&listing->obstacles, heading, counter->remedy);
    } else {
        snprintf(heading, sizeof heading, "%s  [%s%s%s]", counter->name,
                 counter->unit ? counter->unit : "no unit",
                 counter->flags & PROF_COUNTER_CUMULATIVE ? ", cumulative" : "",
                 counter->flags & PROF_COUNTER_OPT_IN ? ", opt-in" : "");
        entry = find_or_add(&listing->counters, heading, counter->description);
    }
    if (!entry || !add_member(entry, counter->reason ? counter->name : agent))
        listing->is_out_of_memory = true;
}

static void put_detail(const char *label, const char *text)
{
    if (!*text)
        return;
    prof_put_spaces(INDENT);
    prof_put(label);
    prof_put_paragraph(text, INDENT + strlen(label));
}

static void put_listing(const struct listing *listing)
{
    for (size_t i = 0; i < listing->counters.count; i++) {
        const struct entry *counter = &listing->counters.items[i];
        prof_put_paragraph(counter->heading, 0);
        put_detail("", counter->explanation);
        put_detail("Agents: ", counter->members);
    }
    for (size_t i = 0; i < listing->obstacles.count; i++) {
        const struct entry *obstacle = &listing->obstacles.items[i];
        if (i || listing->counters.count)
            prof_put("\n");
        prof_put_paragraph(obstacle->heading, 0);
        put_detail("Remedy: ", obstacle->explanation);
        put_detail("", obstacle->members);
    }
}

static void free_entries(struct entries *entries)
{
    for (size_t i = 0; i < entries->count; i++) {
        free(entries->items[i].heading);
        free(entries->items[i].explanation);
        free(entries->items[i].members);
    }
    free(entries->items);
}

static int put_text(const char *names, const char *agents)
{
    struct listing listing = {0};
    int err = prof_counter_list(names, agents, visit_for_text, &listing);
    if (!err && listing.is_out_of_memory)
        err = -ENOMEM;
    if (!err)
        put_listing(&listing);
    free_entries(&listing.counters);
    free_entries(&listing.obstacles);
    return err;
}

static int run_counters(const struct prof_arguments *arguments)
{
    bool as_json;
    int status = prof_option_wants_json(arguments, &as_json);
    if (status)
        return status;
    /* Plug-ins register their providers. One that fails has said so, and the rest can be listed. */
    prof_tools_start();

    const char *names = prof_argument(arguments, &names_option);
    const char *agents = prof_argument(arguments, &agents_option);
    int err = as_json ? put_json(names, agents) : put_text(names, agents);
    if (err == -EINVAL || err == -E2BIG)
        return prof_misuse("%s", prof_last_error());
    return prof_exit_status_of(err);
}

const struct prof_command prof_counters_command = {
    .name = "counters",
    .summary = "List the counters that can be sampled on this machine",
    .description =
        "Lists each counter with its unit, its meaning and the devices that have it, and "
        "then those that cannot be read here, with the reason. The plug-ins in "
        "PROF_TOOLS add theirs. To record an opt-in counter, name it in full.",
    .examples = {"prof counters", "prof counters -c amdgpu -a gpu0 --format json"},
    .options = {&names_option, &agents_option, &prof_text_or_json_option},
    .run = run_counters,
};
