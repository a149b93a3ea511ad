/* The sources that were built in. */
#ifndef PROF_SOURCES_REGISTRY_H
#define PROF_SOURCES_REGISTRY_H

#include "session/source.h"

/* Ends with NULL. They start in this order, and stop in the reverse. */
extern const struct prof_source *const prof_built_in_sources[];

#endif
