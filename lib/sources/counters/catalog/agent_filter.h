/* A list of agents, as in "gpu0, c1:00.0". An item is a PCI address, the number of a GPU with or
 * without "gpu", an agent's name, "gpu" or "all". NULL and an empty list pass every agent. */
#ifndef PROF_SOURCES_COUNTERS_CATALOG_AGENT_FILTER_H
#define PROF_SOURCES_COUNTERS_CATALOG_AGENT_FILTER_H

#include "sources/counters/catalog/catalog.h"

/* A counter without an agent always passes. */
bool prof_agent_filter_passes(const char *filter, const prof_agent_info *agent);

/* Fails, naming the nearest, for an item that is the agent of no counter in the catalog. */
int prof_agent_filter_check(const char *filter, const struct prof_counter_catalog *catalog);

#endif
