/* A string pool that stops growing. Names are numbered from 1. */
#ifndef PROF_ANALYSIS_OVERVIEW_NAMES_H
#define PROF_ANALYSIS_OVERVIEW_NAMES_H

#include "base/string_pool.h"

/** The number of all names that come once the pool is full. */
#define PROF_NAME_LEFT_OUT 1U

/** Starts as all zero. */
struct prof_overview_names {
    struct prof_strings strings;
    size_t bytes;
};

/** `name` may be NULL. 0 without memory. */
uint32_t prof_overview_name(struct prof_overview_names *names, const char *name);

#endif
