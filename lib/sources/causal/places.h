/* The function and line of a sampled frame. Experiments need them while the program runs. */
#ifndef PROF_SOURCES_CAUSAL_PLACES_H
#define PROF_SOURCES_CAUSAL_PLACES_H

#include "base/list.h"

/* Set `wants_lines`, and the rest to zero. */
struct prof_places {
    bool wants_lines;
    struct prof_keyed_list modules; /* by id */
    struct prof_keyed_list by_frame;
};

enum prof_place_owner {
    PROF_PLACE_PROGRAM = 1,
    PROF_PLACE_SYSTEM = 2, /* a library of the distribution, or the kernel's */
    PROF_PLACE_PROFILER = 3
};

/* The names are those of prof_causal_keep_name(). */
struct prof_place {
    enum prof_place_owner owner;
    const char *function; /* without a symbol, "[libfoo.so]"; NULL outside of any module */
    const char *line;     /* "function (file.c:12)"; without line information, as `function` */
};

/* On the sampler's thread, after prof_elfutils_load(). */
struct prof_place prof_places_find(struct prof_places *places, uint64_t frame);

void prof_places_free(struct prof_places *places);

#endif
