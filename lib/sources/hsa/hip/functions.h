/* What prof knows of HIP's functions by their names. One that it has never seen is traced too. */
#ifndef PROF_SOURCES_HSA_HIP_FUNCTIONS_H
#define PROF_SOURCES_HSA_HIP_FUNCTIONS_H

#include <stdbool.h>
#include <stdint.h>

enum {
    PROF_HIP_STREAM_IS_UNKNOWN = -2,
    PROF_HIP_STREAM_IS_IMPLIED = -1 /* the default one */
};

struct prof_hip_function {
    const char *symbol;
    uintptr_t address;
    const char *name;
    int stream_word;    /* which word of its arguments is the stream, or one of the above */
    bool is_per_thread; /* its default stream is the thread's own */
};

/* Fills in the rest from `symbol`. False if that is not to be traced. */
bool prof_hip_describe(struct prof_hip_function *function);

#endif
