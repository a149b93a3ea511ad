/* Choosing counters by name and agent, as people type them. */
#ifndef PROF_SOURCES_COUNTERS_CATALOG_CHOICE_H
#define PROF_SOURCES_COUNTERS_CATALOG_CHOICE_H

#include "sources/counters/catalog/catalog.h"

/* Under `prof run`, the recorder and a session inside the process may share one list. */
enum prof_counter_scope {
    PROF_ALL_COUNTERS,
    PROF_PROCESS_COUNTERS, /* other providers are not asked, so no name counts as unknown */
    PROF_DEVICE_COUNTERS
};

struct prof_counter_request {
    const char *names;  /* NULL for all */
    const char *agents; /* NULL for all */
    /* A wildcard then takes everything that it matches. Otherwise it passes over what is opt-in,
     * and over what is unavailable as long as something else is left. */
    bool is_for_listing;
    const prof_counter_provider *only_provider; /* or NULL */
    enum prof_counter_scope scope;
};

/* Whether the text of a setting names any counter. It may be NULL. */
bool prof_counters_are_named(const char *names);

/* Whether it may name one of a device. No provider is asked. */
bool prof_counters_may_name_devices(const char *names);

/* Fills an empty catalog with the chosen counters. Only the providers that the names can refer to
 * are asked, since some start a driver. Fails with a message, and then leaves nothing to free. */
int prof_counters_choose(const struct prof_counter_request *request,
                         struct prof_counter_catalog *chosen);

#endif
