/* The providers of counters: those built in, and then the registered ones. */
#ifndef PROF_SOURCES_COUNTERS_CATALOG_REGISTRY_H
#define PROF_SOURCES_COUNTERS_CATALOG_REGISTRY_H

#include "base/sanitizers.h"

#include <prof/counters.h>

#include <stdbool.h>

enum {
    PROF_LONGEST_PROVIDER_NAME = 31,
    PROF_LONGEST_COUNTER_NAME = 127
};

/* What the sampler says about itself is named as if it came from this provider. */
#define PROF_SAMPLER_NAME "sampler"

/* NULL past the last. Valid for ever. */
const prof_counter_provider *prof_counter_provider_at(size_t index);

bool prof_counter_provider_is_built_in(const prof_counter_provider *provider);

/* Around a call of one of its functions. */
#define PROF_CALL_PROVIDER(provider, statement)          \
    do {                                                 \
        if (prof_counter_provider_is_built_in(provider)) \
            (statement);                                 \
        else                                             \
            PROF_CALL_HOST(statement);                   \
    } while (0)

int prof_counter_provider_add(const prof_counter_provider *provider);

/* Whether it has 1 to `longest` characters: letters, digits and those in `punctuation`. */
bool prof_counter_name_is_valid(const char *name, size_t longest, const char *punctuation);

/* The child of a fork keeps the providers. */
void prof_counter_registry_after_fork(void);

#endif
