#include "sources/counters/catalog/agent_filter.h"

#include "base/error.h"
#include "base/text.h"
#include "sources/counters/pci.h"

#include <stdio.h>
#include <string.h>

enum {
    LONGEST_ITEM = 255,
    LONGEST_FILTER = 16 * 1024
};

struct item {
    char buffer[LONGEST_ITEM + 1];
    const char *text;
};

struct gpu_name {
    char text[16];
};

static bool next_item(const char **filter, struct item *item)
{
    while (*filter && **filter) {
        size_t length = strcspn(*filter, ",;");
        snprintf(item->buffer, sizeof item->buffer, "%.*s", (int)length, *filter);
        *filter += length + ((*filter)[length] != '\0');
        item->text = prof_trim(item->buffer);
        if (*item->text)
            return true;
    }
    return false;
}

static struct gpu_name gpu_name(const char *prefix, const prof_agent_info *agent)
{
    struct gpu_name name;
    snprintf(name.text, sizeof name.text, "%s%u", prefix, agent->index);
    return name;
}

static bool names_gpu(const char *item, const prof_agent_info *agent)
{
    return agent->type == PROF_AGENT_GPU &&
           (prof_same_word(item, "gpu") || strcmp(item, gpu_name("", agent).text) == 0 ||
            prof_same_word(item, gpu_name("gpu", agent).text) ||
            prof_same_word(item, gpu_name("gpu:", agent).text));
}

static bool names_agent(const char *item, const prof_agent_info *agent)
{
    struct prof_pci_slot slot;
    if (agent->pci_address && prof_pci_parse(item, &slot))
        return strcmp(prof_pci_address(slot).text, agent->pci_address) == 0;
    return prof_same_word(item, "all") || names_gpu(item, agent) ||
           (agent->name && (strcmp(item, agent->name) == 0 || prof_same_word(item, agent->name)));
}

bool prof_agent_filter_passes(const char *filter, const prof_agent_info *agent)
{
    bool is_empty = true;
    for (struct item item; agent && next_item(&filter, &item); is_empty = false)
        if (names_agent(item.text, agent))
            return true;
    return is_empty;
}

struct nearest {
    size_t edits;
    char text[LONGEST_ITEM + 1];
};

static void offer(struct nearest *nearest, const char *item, const char *candidate)
{
    size_t edits = candidate ? prof_word_distance(item, candidate) : SIZE_MAX;
    if (edits < nearest->edits) {
        nearest->edits = edits;
        snprintf(nearest->text, sizeof nearest->text, "%s", candidate);
    }
}

static int check_item(const char *item, const struct prof_counter_catalog *catalog)
{
    if (prof_same_word(item, "all"))
        return 0;
    struct nearest nearest = {.edits = SIZE_MAX};
    const prof_agent_info *previous = NULL;
    for (size_t i = 0; i < catalog->counters.count; i++) {
        const prof_agent_info *agent = prof_listed_at(catalog, i)->spec.agent;
        if (!agent || agent == previous)
            continue;
        if (names_agent(item, agent))
            return 0;
        previous = agent;
        offer(&nearest, item, agent->pci_address);
        offer(&nearest, item, agent->name);
        if (agent->type == PROF_AGENT_GPU)
            offer(&nearest, item, gpu_name("gpu", agent).text);
    }
    if (!previous)
        return PROF_FAIL(EINVAL, "there is no agent \"%s\": these counters have none here", item);
    return PROF_FAIL(EINVAL, "there is no agent \"%s\" with these counters; the nearest is \"%s\"",
                     item, nearest.text);
}

int prof_agent_filter_check(const char *filter, const struct prof_counter_catalog *catalog)
{
    if (filter && strnlen(filter, LONGEST_FILTER + 1) > LONGEST_FILTER)
        return PROF_FAIL(E2BIG, "the list of agents is longer than %d bytes", LONGEST_FILTER);
    int error = 0;
    for (struct item item; !error && next_item(&filter, &item);)
        error = check_item(item.text, catalog);
    return error;
}
