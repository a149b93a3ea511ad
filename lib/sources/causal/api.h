/* What <prof/causal.h> and the interposers call in the recorder. */
#ifndef PROF_SOURCES_CAUSAL_API_H
#define PROF_SOURCES_CAUSAL_API_H

#include <stdbool.h>
#include <stddef.h>

/* All keep errno, and none is a cancellation point. */
struct prof_causal_api {
    size_t size;
    void (*progress)(const char *name);
    void (*scope_begin)(void);
    void (*scope_end)(void);

    /* Before a call that lets another thread go on. */
    void (*waking)(void);

    /* Around a call that may block. `was_woken` is false after a timeout or an error, which no
     * other thread has paid for. A cancelled thread never gets to the second. */
    void (*waiting)(void);
    void (*waited)(bool was_woken);
};

#endif
