/* Where in the program a call to the OpenMP runtime was made. */
#ifndef PROF_ADAPTERS_OMPT_PLACES_H
#define PROF_ADAPTERS_OMPT_PLACES_H

#include <stdbool.h>
#include <stdint.h>

struct prof_ompt_place {
    /* The best that can be had of "cg.c:42", "solve+0x2f" and "solver+0x11ef". */
    char text[512];
    const char *file; /* lasts; NULL without line information */
    uint32_t line;
    bool uses_gnu_single; /* its module begins `single` through GCC's interface */
};

/* Does all that needs the loader's lock, which a thread that waits for its team may hold later. */
void prof_ompt_places_prepare(uintptr_t address_in_runtime);

/* False if the address is not the program's. `is_target`: the call is that of a target construct.
 * One thread at a time. Changes errno. */
bool prof_ompt_place_find(uintptr_t return_address, bool is_target, struct prof_ompt_place *place);

#endif
