#include "sources/counters/catalog/catalog.h"

#include "base/error.h"
#include "base/intern.h"
#include "base/sanitizers.h"
#include "base/sized.h"
#include "sources/counters/catalog/registry.h"
#include "sources/counters/pci.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_COUNTERS = 65536,
    LONGEST_TEXT = 1024,
    KNOWN_FLAGS = PROF_COUNTER_CUMULATIVE | PROF_COUNTER_OPT_IN | PROF_COUNTER_ALL_ONES_UNSUPPORTED
};

struct listing {
    struct prof_counter_catalog *catalog;
    const prof_counter_provider *provider;
    int error;
};

static const void *copy_bytes(struct listing *listing, const void *bytes, size_t size)
{
    const void *copy = prof_intern_add(listing->catalog->copies, bytes, size);
    if (!copy)
        listing->error = -ENOMEM;
    return copy;
}

static const char *copy_text(struct listing *listing, const char *text)
{
    size_t length = text ? strlen(text) : 0;
    return length ? copy_bytes(listing, text, length < LONGEST_TEXT ? length : LONGEST_TEXT) : NULL;
}

static const prof_agent_info *copy_agent(struct listing *listing, const prof_agent_info *given)
{
    if (!given)
        return NULL;
    /* Equal agents share one copy, which compares the padding too. */
    prof_agent_info agent;
    memset(&agent, 0, sizeof agent);
    agent.header.size = sizeof agent;
    agent.header.kind = PROF_KIND_AGENT;
    agent.type = given->type;
    agent.index = given->index;
    agent.name = copy_text(listing, given->name);
    agent.vendor = copy_text(listing, given->vendor);
    agent.architecture = copy_text(listing, given->architecture);
    agent.compute_units = given->compute_units;
    agent.wave_size = given->wave_size;
    agent.memory_bytes = given->memory_bytes;
    struct prof_pci_slot slot;
    if (given->pci_address && prof_pci_parse(given->pci_address, &slot))
        agent.pci_address = copy_text(listing, prof_pci_address(slot).text);
    return copy_bytes(listing, &agent, sizeof agent);
}

static const char *flaw_of(const prof_counter_spec *spec)
{
    const prof_agent_info *agent = spec->agent;
    struct prof_pci_slot slot;
    if (!prof_counter_name_is_valid(spec->name, PROF_LONGEST_COUNTER_NAME, "_-."))
        return "its name needs 1 to 127 letters, digits, _, - or .";
    if (spec->bits > 64)
        return "it has more than 64 bits";
    if (spec->flags & ~(uint32_t)KNOWN_FLAGS)
        return "it has unknown flags";
    if (!isfinite(spec->scale))
        return "its scale is not finite";
    if (agent && agent->pci_address && !prof_pci_parse(agent->pci_address, &slot))
        return "its agent's PCI address is malformed";
    if (agent && !agent->pci_address && !(agent->name && *agent->name))
        return "its agent has neither a PCI address nor a name";
    return NULL;
}

static void add_counter(const prof_counter_spec *given, void *context)
{
    struct listing *listing = context;
    const char *provider = listing->provider->name;
    prof_counter_spec spec;
    if (prof_sized_read(&spec, sizeof spec, given, "prof_counter_spec") != 0) {
        prof_warn("leaving out a counter of %s: %s", provider, prof_local_last_error());
        return;
    }
    if (flaw_of(&spec)) {
        prof_warn("leaving out the counter \"%.127s\" of %s: %s", spec.name ? spec.name : "",
                  provider, flaw_of(&spec));
        return;
    }
    struct prof_list *counters = &listing->catalog->counters;
    if (!listing->error && counters->count >= MAX_COUNTERS)
        listing->error = -E2BIG;
    if (listing->error)
        return;

    char name[PROF_LONGEST_PROVIDER_NAME + PROF_LONGEST_COUNTER_NAME + 2];
    snprintf(name, sizeof name, "%s.%s", provider, spec.name);
    spec.size = sizeof spec;
    spec.name = copy_text(listing, name);
    spec.unit = copy_text(listing, spec.unit);
    spec.description = copy_text(listing, spec.description);
    spec.agent = copy_agent(listing, spec.agent);
    spec.reason = copy_text(listing, spec.reason);
    spec.remedy = copy_text(listing, spec.remedy);
    if (spec.scale == 0)
        spec.scale = 1;
    struct prof_listed_counter *added =
        listing->error ? NULL : prof_list_append(counters, sizeof *added);
    if (added)
        *added = (struct prof_listed_counter){.provider = listing->provider, .spec = spec};
    else
        listing->error = -ENOMEM;
}

/* A user's provider calls this from outside our scope. */
static void visit_counter(const prof_counter_spec *given, void *context)
{
    prof_sanitizer_enter();
    add_counter(given, context);
    prof_sanitizer_leave();
}

int prof_counter_catalog_add(struct prof_counter_catalog *catalog,
                             const prof_counter_provider *provider)
{
    struct listing listing = {.catalog = catalog, .provider = provider};
    if (!catalog->copies)
        catalog->copies = calloc(1, sizeof *catalog->copies);
    if (catalog->copies)
        PROF_CALL_PROVIDER(provider, provider->list(visit_counter, &listing, provider->user));
    else
        listing.error = -ENOMEM;

    if (listing.error == -E2BIG)
        return PROF_FAIL(E2BIG, "with those of %s, there are more than %d counters", provider->name,
                         MAX_COUNTERS);
    if (listing.error)
        return PROF_FAIL_SYSTEM(ENOMEM, "cannot list the counters of %s", provider->name);
    return 0;
}

void prof_counter_catalog_free(struct prof_counter_catalog *catalog)
{
    if (catalog->copies)
        prof_intern_free(catalog->copies);
    free(catalog->copies);
    prof_list_free(&catalog->counters);
    *catalog = (struct prof_counter_catalog){0};
}
