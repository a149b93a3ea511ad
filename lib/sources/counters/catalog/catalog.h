/* A checked copy of what some providers list. */
#ifndef PROF_SOURCES_COUNTERS_CATALOG_CATALOG_H
#define PROF_SOURCES_COUNTERS_CATALOG_CATALOG_H

#include "base/list.h"

#include <prof/counters.h>

#include <stdbool.h>

struct prof_listed_counter {
    const prof_counter_provider *provider;
    prof_counter_spec spec; /* with the provider in its name, and a scale that is not 0 */
    bool is_chosen;
};

/* Zeroed, it is empty. The counters of one provider lie together, in its order. */
struct prof_counter_catalog {
    struct prof_list counters;
    struct prof_intern *copies; /* of the texts and agents */
};

static inline struct prof_listed_counter *prof_listed_at(const struct prof_counter_catalog *catalog,
                                                         size_t index)
{
    return (struct prof_listed_counter *)catalog->counters.items + index;
}

/* A malformed counter is left out, with a warning. Fails with a message. */
int prof_counter_catalog_add(struct prof_counter_catalog *catalog,
                             const prof_counter_provider *provider);

void prof_counter_catalog_free(struct prof_counter_catalog *catalog);

/* What people call it: its PCI address, or else its name. */
static inline const char *prof_counter_agent_label(const prof_agent_info *agent)
{
    return agent->pci_address ? agent->pci_address : agent->name;
}

#endif
