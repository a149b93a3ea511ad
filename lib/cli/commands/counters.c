#include "base/json.h"
#include "base/string_pool.h"
#include "cli/common_options.h"
#include "report/text/escape.h"
#include "sources/gpu/gpu.h"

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
static const struct prof_option gpu_option = {
    "gpu", 0, "ARCH", "Only what --gpu-counters can count on this AMD architecture, as in gfx942."};

struct choice {
    const char *names;
    const char *agents;
    const char *architecture;
};

static int list_sampled(const struct choice *choice, prof_counter_visitor *visit, void *user)
{
    return choice->architecture ? 0 : prof_counter_list(choice->names, choice->agents, visit, user);
}

static void list_per_kernel(const struct choice *choice, prof_counter_visitor *visit, void *user)
{
    const struct prof_gpu_api *api = prof_gpu_serving_api();
    if (api && !choice->names && !choice->agents)
        api->list_counters(choice->architecture, visit, user);
}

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

static int put_json(const struct choice *choice)
{
    struct prof_json json = prof_output_json();
    int err = list_sampled(choice, put_json_row, &json);
    if (err)
        return err;
    begin_json(&json);
    prof_json_end_array(&json);
    prof_json_begin_array(&json, "kernel_counters");
    list_per_kernel(choice, put_json_row, &json);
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
    struct prof_keyed_list counters; /* all by the address of the heading */
    struct prof_keyed_list obstacles;
    struct prof_keyed_list blocks; /* of a GPU, whose events are too many for a paragraph each */
    bool is_per_kernel;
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
        const char *place = *agent || !listing->is_per_kernel ? agent : "AMD GPUs";
        snprintf(heading, sizeof heading, "Unavailable%s%s: %s", *place ? " on " : "", place,
                 counter->reason);
        listing->is_out_of_memory |=
            !add(&listing->strings, &listing->obstacles, heading, counter->remedy, counter->name);
    } else if (listing->is_per_kernel && strcmp(counter->unit, "events") == 0) {
        snprintf(heading, sizeof heading, "%s%s%s", counter->description,
                 counter->agent ? ", on " : "", counter->agent ? counter->agent->architecture : "");
        listing->is_out_of_memory |=
            !add(&listing->strings, &listing->blocks, heading, NULL, counter->name);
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
    const struct entry *blocks = listing->blocks.list.items;
    int err = listing->is_out_of_memory ? -ENOMEM : 0;
    for (uint32_t i = 0; i < listing->counters.list.count && !err; i++)
        err = put_entry(&counters[i], "", "Agents: ");
    for (uint32_t i = 0; i < listing->blocks.list.count && !err; i++)
        err = put_entry(&blocks[i], "", "");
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

static void free_listing(struct listing *listing)
{
    free_entries(&listing->counters);
    free_entries(&listing->obstacles);
    free_entries(&listing->blocks);
    prof_strings_free(&listing->strings);
}

static int put_text(const struct choice *choice)
{
    struct listing sampled = {0};
    struct listing per_kernel = {.is_per_kernel = true};
    int err = list_sampled(choice, visit_for_text, &sampled);
    if (!err)
        err = put_listing(&sampled);
    if (!err)
        list_per_kernel(choice, visit_for_text, &per_kernel);
    if (prof_strings_count(&per_kernel.strings) && !choice->architecture)
        prof_put("\nFor each kernel, with --gpu-counters:\n\n");
    if (!err)
        err = put_listing(&per_kernel);
    free_listing(&sampled);
    free_listing(&per_kernel);
    return err;
}

static void ignore(const prof_counter_spec *counter, void *user)
{
    (void)counter;
    (void)user;
}

static int check_architecture(const struct choice *choice)
{
    const struct prof_gpu_api *api = prof_gpu_serving_api();
    if (choice->names || choice->agents)
        return prof_misuse("--gpu does not go with --counters or --agents");
    if (!api || !api->list_counters(choice->architecture, ignore, NULL))
        return prof_misuse("prof knows the counters of gfx90a and gfx942, and not those of '%s'",
                           choice->architecture);
    return 0;
}

static int run_counters(const struct prof_arguments *arguments)
{
    bool as_json;
    int status = prof_option_wants_json(arguments, &as_json);
    const struct choice choice = {prof_argument(arguments, &names_option),
                                  prof_argument(arguments, &agents_option),
                                  prof_argument(arguments, &gpu_option)};
    if (!status && choice.architecture)
        status = check_architecture(&choice);
    if (status)
        return status;
    /* Plug-ins register their providers. One that fails has said so, and the rest can be listed. */
    prof_tools_start();

    int err = as_json ? put_json(&choice) : put_text(&choice);
    if (err == -EINVAL || err == -E2BIG)
        return prof_misuse("%s", prof_last_error());
    return prof_exit_status_of(err);
}

const struct prof_command prof_counters_command = {
    .name = "counters",
    .summary = "List the counters that can be recorded on this machine",
    .description =
        "Lists each counter with its unit, its meaning and the devices that have it, and "
        "then those that cannot be read here, with the reason. The plug-ins in "
        "PROF_TOOLS add theirs. To record an opt-in counter, name it in full. The counters that an "
        "AMD GPU has for each kernel come last.",
    .examples = {"prof counters", "prof counters -c amdgpu -a gpu0 --format json",
                 "prof counters --gpu gfx942"},
    .options = {&names_option, &agents_option, &gpu_option, &prof_text_or_json_option},
    .run = run_counters,
};
