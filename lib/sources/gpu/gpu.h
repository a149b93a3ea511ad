/* What the GPU sources have in common. A vendor's source lists prof_gpu_settings as its settings
 * and &prof_gpu_api as its api, calls prof_gpu_forget() from its `forget`, and defines its
 * prof_gpu_vendor. See also options.h, selection.h, agents.h, api_callbacks.h and demangle.h. */
#ifndef PROF_SOURCES_GPU_GPU_H
#define PROF_SOURCES_GPU_GPU_H

#include <prof/counters.h>
#include <prof/gpu.h>

#include <stdatomic.h>
#include <stdbool.h>

/* Any function may be left out. They are called with no lock held. */
struct prof_gpu_vendor {
    const char *source;
    /* Calls prof_gpu_agent_add() for each agent, starting the runtime if it is installed. */
    void (*list_agents)(void);
    /* For an agent that it added. Returns how many there are, and fills at most `capacity`. */
    size_t (*list_pc_configs)(const prof_agent_info *agent, prof_pc_config *configs,
                              size_t capacity);
    /* The names that gpu-counters takes on the GPUs here, or else on that architecture. False if
     * it does not know the architecture. */
    bool (*list_counters)(const char *architecture, prof_counter_visitor *visit, void *user);
    /* After an API callback was added or removed. */
    void (*callbacks_changed)(void);
    /* Under `prof run`, from within the runtime's start and end. `table` is what it gives tools. */
    void (*runtime_starts)(void *table);
    void (*runtime_ends)(void);
};

/* Those that were built in. Ends with NULL. */
extern const struct prof_gpu_vendor *const prof_gpu_vendors[];

extern const struct prof_gpu_vendor prof_hsa_vendor;
extern const struct prof_gpu_vendor prof_cuda_vendor;

/* Behind <prof/gpu.h>. It only ever grows at the end. */
struct prof_gpu_api {
    size_t size;
    int (*agent_at)(uint32_t, const prof_agent_info **);
    int (*pc_config_at)(uint32_t, uint32_t, prof_pc_config *);
    int (*api_callback_add)(prof_api_callback *, void *);
    int (*api_callback_remove)(prof_api_callback *, void *);
    /* For the library that runtimes load under `prof run`. Each takes the name of a source. */
    void (*runtime_starts)(const char *, void *);
    void (*runtime_ends)(const char *);
    /* For `prof counters`: those of all vendors. */
    bool (*list_counters)(const char *, prof_counter_visitor *, void *);
};

extern const struct prof_gpu_api prof_gpu_api;

/* The table of the copy of prof that records for this process, or NULL. Defined by the API's layer.
 */
const struct prof_gpu_api *prof_gpu_serving_api(void);

/* The first of `count` fresh ids for calls, dispatches and copies, unique in the process. */
uint64_t prof_gpu_new_ids(uint64_t count);

/* Records that `count` events of that kind are missing, unless that is 0. `agent` may be 0. */
void prof_gpu_emit_loss(uint32_t kind, uint32_t agent, uint32_t cause, uint64_t count,
                        const char *detail);

/* In the child of a fork. Calling it again does no harm. */
void prof_gpu_forget(void);

#endif
