/* The progress points: how often each was visited, and when last. */
#ifndef PROF_SOURCES_CAUSAL_PROGRESS_H
#define PROF_SOURCES_CAUSAL_PROGRESS_H

#include "sources/causal/delays.h"

#include <stddef.h>

#define PROF_CAUSAL_MAX_POINTS 64

struct prof_progress_point {
    const char *name; /* valid for ever */
    uint64_t visits;
    struct prof_causal_moment latest;
};

/* A point keeps its index until the next reset. */
struct prof_progress_points {
    size_t count;
    bool has_overflowed; /* a further name was ignored */
    struct prof_progress_point points[PROF_CAUSAL_MAX_POINTS];
};

/* On a host's thread, which pays its delay first. Keeps errno. */
void prof_progress_visit(const char *name);

void prof_progress_count(const char *name, struct prof_causal_moment moment);
void prof_progress_read(struct prof_progress_points *copy);
void prof_progress_reset(void);
void prof_progress_forget(void);

#endif
