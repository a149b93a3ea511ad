/* The function and line at an address of this process, through elfutils, which is opened for it.
 * Experiments need them while the program runs. For one thread at a time. */
#ifndef PROF_SOURCES_CAUSAL_PLACES_H
#define PROF_SOURCES_CAUSAL_PLACES_H

#include <stdbool.h>
#include <stdint.h>

struct prof_places;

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

bool prof_places_are_available(void);

/* NULL without elfutils or memory. Lines are left out unless they are wanted: they load slowly. */
struct prof_places *prof_places_create(bool wants_lines);
void prof_places_destroy(struct prof_places *places);

/* Learns which modules are loaded now. */
void prof_places_refresh(struct prof_places *places);

struct prof_place prof_places_find(struct prof_places *places, uint64_t address);

#endif
