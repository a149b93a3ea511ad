#include "sources/hsa/runtime/api_calls.h"

#include "base/clock.h"

#include <prof/gpu.h>

/* No function has more arguments than this. In the calling conventions of x86-64 and AArch64 each
 * takes one register or stack word, and the caller removes them, so one type serves for all: words
 * past a function's own are passed on and never looked at. */
#define MAX_ARGUMENTS 10
#define PARAMETERS                                                                      \
    uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e, uint64_t f, uint64_t g, \
        uint64_t h, uint64_t i, uint64_t j

typedef uint64_t general_function(PARAMETERS);

struct signature {
    const char *name;
    unsigned result_bytes;
    const char *argument_bytes;
};

#define SIGNATURE(name, result, arguments) {"hsa_" #name, result, arguments},
static const struct signature signatures[] = {PROF_HSA_FUNCTIONS(SIGNATURE)};

PROF_THREAD_LOCAL struct prof_hsa_outer_call prof_hsa_outer_call;
static PROF_THREAD_LOCAL uint64_t unclaimed_id;
static PROF_THREAD_LOCAL bool hides_calls;

const char *prof_hsa_function_name(enum prof_hsa_function function)
{
    return signatures[function].name;
}

uint64_t prof_hsa_launch_id(void)
{
    uint64_t id = prof_hsa_outer_call.id ? prof_hsa_outer_call.id : unclaimed_id;
    unclaimed_id = 0;
    return id ? id : prof_gpu_new_ids(1);
}

bool prof_hsa_hide_calls(bool hides)
{
    const bool hid = hides_calls;
    hides_calls = hides;
    return hid;
}

/* The rest of a register that holds a narrow value is undefined. */
static uint64_t low_bytes(uint64_t word, unsigned bytes)
{
    return bytes == sizeof word ? word : word & ((UINT64_C(1) << 8 * bytes) - 1);
}

static uint64_t pass_on(enum prof_hsa_function function, const uint64_t *words)
{
    return ((general_function *)prof_hsa.hooked.at[function])(
        words[0], words[1], words[2], words[3], words[4], words[5], words[6], words[7], words[8],
        words[9]);
}

bool prof_hsa_reports_calls(void)
{
    bool is_wanted = prof_gpu_wants(&prof_hsa.selection,
                                    prof_gpu_has_callbacks() ? PROF_GPU_TRACE : PROF_GPU_TRACE_API);
    /* A buffer's callback that called the runtime would feed itself records for ever. */
    return is_wanted && !hides_calls && !prof_gpu_is_in_callback() && !prof_is_own_thread();
}

void prof_hsa_call_begin(struct prof_hsa_call *call)
{
    call->has_callbacks = prof_gpu_has_callbacks();
    if (call->has_callbacks)
        prof_gpu_call_enter(&call->callbacks);
    call->is_recorded = prof_gpu_wants(&prof_hsa.selection, PROF_GPU_TRACE_API);
    if (!call->is_recorded)
        return;
    struct prof_context context = prof_capture_context();
    call->record = (prof_api_call){.header = {.size = sizeof call->record,
                                              .kind = PROF_KIND_API_CALL,
                                              .thread = context.thread},
                                   .start_ns = prof_local_now(),
                                   .name = call->callbacks.event.name,
                                   .category = call->callbacks.event.category,
                                   .id = call->callbacks.event.id,
                                   .region = context.region,
                                   .correlation = context.correlation};
}

void prof_hsa_call_end(struct prof_hsa_call *call, uint64_t result)
{
    if (call->is_recorded) {
        call->record.end_ns = prof_local_now();
        call->record.result = result;
        prof_capture_emit(&call->record.header);
    }
    if (call->has_callbacks)
        prof_gpu_call_exit(&call->callbacks, result);
}

/* Not inlined, so that an unreported call does not pay for this one's frame. */
__attribute__((noinline)) static uint64_t report_call(enum prof_hsa_function function,
                                                      const uint64_t *words)
{
    const struct signature *signature = &signatures[function];
    uint64_t arguments[MAX_ARGUMENTS];
    uint32_t count = 0;
    for (; signature->argument_bytes[count]; count++)
        arguments[count] = low_bytes(words[count], signature->argument_bytes[count] - '0');

    struct prof_hsa_call call;
    uint64_t id = prof_hsa_outer_call.id ? prof_hsa_outer_call.id : prof_gpu_new_ids(1);
    call.callbacks.event = (prof_api_event){.name = signature->name,
                                            .category = "hsa",
                                            .id = id,
                                            .argument_count = count,
                                            .arguments = arguments};
    prof_hsa_call_begin(&call);
    unclaimed_id = id;
    uint64_t result = pass_on(function, words);
    unclaimed_id = 0;
    prof_hsa_call_end(&call, low_bytes(result, signature->result_bytes));
    return result;
}

__attribute__((noinline)) static uint64_t route(enum prof_hsa_function function,
                                                const uint64_t *words)
{
    return prof_hsa_reports_calls() ? report_call(function, words) : pass_on(function, words);
}

#define WRAPPER(name, result, arguments)                                                    \
    static uint64_t wrap_##name(PARAMETERS)                                                 \
    {                                                                                       \
        return route(PROF_HSA_FN_##name, (const uint64_t[]){a, b, c, d, e, f, g, h, i, j}); \
    }
PROF_HSA_FUNCTIONS(WRAPPER)

hsa_any_function *prof_hsa_wrapper_of(enum prof_hsa_function function)
{
#define WRAPPER_ADDRESS(name, result, arguments) wrap_##name,
    static general_function *const wrappers[] = {PROF_HSA_FUNCTIONS(WRAPPER_ADDRESS)};
    return (hsa_any_function *)wrappers[function];
}
