/* The functions behind <prof/counters.h>. */
#ifndef PROF_SOURCES_COUNTERS_API_H
#define PROF_SOURCES_COUNTERS_API_H

#include <prof/counters.h>

/* It only ever grows at the end. */
struct prof_counters_api {
    size_t size;
    int (*list)(const char *, const char *, prof_counter_visitor *, void *);
    int (*provider_register)(const prof_counter_provider *);
};

#endif
