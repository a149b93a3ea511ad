#include "base/json.h"
#include "base/string_pool.h"
#include "cli/common_options.h"
#include "report/text/escape.h"

#include <prof/counters.h>
#include <prof/tool.h>

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum {
    INDENT = 4
};

static const struct prof_option names_option = {"counters", 'c', "LIST",
                                                "Only these counters, as in process.rss,amdgpu.*."};
static const struct prof_option agents_option = {
    "agents", 'a', "LIST", "Only the counters of these devices, as in gpu0,c1:00.0."};

/* ---- JSON: a row for each counter of each agent ---- */

static void begin_json(struct prof_json *json)
{
    if (json->depth)
        return;
    prof_json_begin_object(json, NULL);
    prof_json_begin_array(json, "counters");
}

/* Nothing is written before the first row, so that a wrong name leaves no half of an object. */
static void put_json_row(const prof_counter_spec *counter, void *context)
{
    struct prof_json *json = context;
    const prof_agent_info *agent = counter->agent;
    begin_json(json);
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

static int put_json(const char *names, const char *agents)
{
    struct prof_json json = prof_output_json();
    int err = prof_counter_list(names, agents, put_json_row, &json);
    if (err)
        return err;
    begin_json(&json);
    prof_json_end_array(&json);
    prof_json_end_object(&json);
    return 0;
}

/* ---- Text: each counter once with its agents, and each reason once with its counters ---- */

struct entry {
    const char *heading;
    const char *explanation;
    struct prof_strings members;
};

struct listing {
    struct prof_strings strings;
    struct prof_keyed_list counters; /* both by the address of the heading */
    struct prof_keyed_list obstacles;
    bool is_out_of_memory;
};

/* False without memory. */
static bool add(struct prof_strings *strings, struct prof_keyed_list *entries, const char *heading,
                const char *explanation, const char *member)
{
    struct entry *entry = prof_strings_keep(strings, heading, &heading)
                              ? NULL
                              : prof_keyed_match(entries, &heading, sizeof heading, sizeof *entry);
    if (!entry || (!entry->explanation &&
                   prof_strings_keep(strings, explanation ? explanation : "", &entry->explanation)))
        return false;
    return !*member || !prof_strings_keep(&entry->members, member, &member);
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

    if (counter->reason) {
        snprintf(heading, sizeof heading, "Unavailable%s%s: %s", *agent ? " on " : "", agent,
                 counter->reason);
        listing->is_out_of_memory |=
            !add(&listing->strings, &listing->obstacles, heading, counter->remedy, counter->name);
    } else {
        snprintf(heading, sizeof heading, "%s  [%s%s%s]", counter->name,
                 counter->unit ? counter->unit : "no unit",
                 counter->flags & PROF_COUNTER_CUMULATIVE ? ", cumulative" : "",
                 counter->flags & PROF_COUNTER_OPT_IN ? ", opt-in" : "");
        listing->is_out_of_memory |=
            !add(&listing->strings, &listing->counters, heading, counter->description, agent);
    }
}

static void put_detail(const char *label, const char *text)
{
    if (!*text)
        return;
    prof_put_spaces(INDENT);
    prof_put(label);
    prof_put_paragraph(text, INDENT + strlen(label));
}

static int put_entry(const struct entry *entry, const char *explanation_label,
                     const char *members_label)
{
    struct prof_bytes members = {0};
    for (uint32_t number = 1; number <= prof_strings_count(&entry->members); number++)
        prof_append_format(&members, "%s%s", number > 1 ? ", " : "",
                           prof_strings_text(&entry->members, number));
    prof_put_paragraph(entry->heading, 0);
    put_detail(explanation_label, entry->explanation);
    put_detail(members_label, prof_bytes_as_text(&members));
    const int err = members.failed ? -ENOMEM : 0;
    prof_bytes_free(&members);
    return err;
}

static int put_listing(const struct listing *listing)
{
    const struct entry *counters = listing->counters.list.items;
    const struct entry *obstacles = listing->obstacles.list.items;
    int err = 0;
    for (uint32_t i = 0; i < listing->counters.list.count && !err; i++)
        err = put_entry(&counters[i], "", "Agents: ");
    for (uint32_t i = 0; i < listing->obstacles.list.count && !err; i++) {
        if (i || listing->counters.list.count)
            prof_put("\n");
        err = put_entry(&obstacles[i], "Remedy: ", "");
    }
    return err;
}

static void free_entries(struct prof_keyed_list *entries)
{
    for (uint32_t i = 0; i < entries->list.count; i++)
        prof_strings_free(&((struct entry *)entries->list.items)[i].members);
    prof_keyed_free(entries);
}

static int put_text(const char *names, const char *agents)
{
    struct listing listing = {0};
    int err = prof_counter_list(names, agents, visit_for_text, &listing);
    if (!err)
        err = listing.is_out_of_memory ? -ENOMEM : put_listing(&listing);
    free_entries(&listing.counters);
    free_entries(&listing.obstacles);
    prof_strings_free(&listing.strings);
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
