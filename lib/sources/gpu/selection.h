/* The started sessions of one source, taken together. What a source emits reaches every session, so
 * a dispatch is recorded if any of them wants it. */
#ifndef PROF_SOURCES_GPU_SELECTION_H
#define PROF_SOURCES_GPU_SELECTION_H

#include "sources/gpu/options.h"

enum prof_gpu_wish {
    PROF_GPU_TRACE = 1,
    PROF_GPU_TRACE_API = 2,
    PROF_GPU_EVERY_DISPATCH = 4,
    PROF_GPU_UNIQUE_IDS = 8 /* other records refer to dispatches */
};

/* Zeroed, it is empty; zero it again in the child of a fork. */
struct prof_gpu_selection {
    _Atomic uint32_t wanted; /* enum prof_gpu_wish */
    pthread_mutex_t mutex;
    struct prof_gpu_options *sessions;
    uint64_t generation;
};

/* How a kernel's names fared with the filters. Keep one, zeroed, with each kernel. */
struct prof_gpu_verdict {
    uint64_t generation;
    uint64_t passed; /* a bit for each of the first 64 sessions */
};

/* At a session's start, which restarts its count of dispatches, and at its stop. */
void prof_gpu_selection_add(struct prof_gpu_selection *selection, struct prof_gpu_options *options);
void prof_gpu_selection_remove(struct prof_gpu_selection *selection,
                               struct prof_gpu_options *options);

static inline bool prof_gpu_wants(const struct prof_gpu_selection *selection,
                                  enum prof_gpu_wish wish)
{
    /* Relaxed: work that races with a start or stop may be recorded or not. */
    return atomic_load_explicit(&selection->wanted, memory_order_relaxed) & wish;
}

/* Counts one dispatch, and says whether to record it. It takes a lock only while some session has
 * a filter. The names and `verdict` may be NULL. */
bool prof_gpu_select(struct prof_gpu_selection *selection, const char *name,
                     const char *mangled_name, struct prof_gpu_verdict *verdict);

#endif
