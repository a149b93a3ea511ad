/* The tools' synchronous callbacks around calls into a GPU runtime. */
#ifndef PROF_SOURCES_GPU_API_CALLBACKS_H
#define PROF_SOURCES_GPU_API_CALLBACKS_H

#include "sources/gpu/gpu.h"

#include <stdbool.h>

#define PROF_GPU_MAX_CALLBACKS 16

/* One call, from its enter to its exit, on one thread. The vendor fills in the event's name,
 * category, id and arguments; the rest needs no initial value. */
struct prof_gpu_call {
    prof_api_event event;
    uint64_t serials[PROF_GPU_MAX_CALLBACKS]; /* of the callbacks that got the enter */
    uint64_t data[PROF_GPU_MAX_CALLBACKS];
};

extern _Atomic uint32_t prof_gpu_callback_count;

static inline bool prof_gpu_has_callbacks(void)
{
    /* Relaxed: a call that races with the first add may be reported or not. */
    return atomic_load_explicit(&prof_gpu_callback_count, memory_order_relaxed) != 0;
}

/* Whether a tool's callback runs on this thread. Calls that it makes are not to be reported. */
bool prof_gpu_is_in_callback(void);

/* Both keep errno. Hold no lock. An exit needs an earlier enter. */
void prof_gpu_call_enter(struct prof_gpu_call *call);
void prof_gpu_call_exit(struct prof_gpu_call *call, uint64_t result);

int prof_gpu_callback_add(prof_api_callback *callback, void *user);
int prof_gpu_callback_remove(prof_api_callback *callback, void *user);

/* The child of a fork has none. */
void prof_gpu_callbacks_forget(void);

#endif
