#include "sources/hsa/tracer.h"

#include "base/clock.h"
#include "session/inside.h"
#include "sources/hsa/code/executables.h"
#include "sources/hsa/hip/hip.h"
#include "sources/hsa/operations/memory.h"
#include "sources/hsa/operations/origins.h"
#include "sources/hsa/pc/sampler.h"
#include "sources/hsa/runtime/api_calls.h"
#include "sources/hsa/runtime/library.h"
#include "sources/hsa/runtime/timeline.h"
#include "symbols/core/demangle.h"
#include "symbols/core/object.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* How long a stop waits for work in flight when none of it ends. */
#define TIMEOUT_NS PROF_SECOND
#define POLL_NS (PROF_MILLISECOND / 2)

#define TICK_NS (25 * PROF_MILLISECOND)

enum {
    TICKS_PER_FLUSH = 4,
    TICKS_PER_SYNC = 40
};

struct prof_hsa_runtime prof_hsa;

/* The runtime and the dynamic loader hold their own locks while they wait for this one, so nothing
 * under it starts the runtime or loads a library. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static _Atomic pid_t hooked_pid; /* 0 while it is not hooked */
static _Atomic bool has_warned;  /* at the latest start */
static bool was_ever_hooked;
static char refusal[200];
static unsigned session_count;
static unsigned sampling_count;
static struct prof_gpu_options sampling_options;
static struct prof_source_status sampling_status;

static struct prof_periodic collector;
static bool has_collector;

static bool is_hooked(void)
{
    return atomic_load(&hooked_pid) == getpid();
}

bool prof_hsa_tracer_is_inherited(void)
{
    return atomic_load(&hooked_pid) && !is_hooked();
}

static void update_detail(void)
{
    enum prof_hsa_code_detail detail = session_count ? PROF_HSA_SYMBOLS : PROF_HSA_HANDLES;
    prof_hsa_executables_set_detail(sampling_count ? PROF_HSA_IMAGES : detail);
}

static uint64_t deadline_after(uint64_t timeout_ns)
{
    return timeout_ns >= PROF_FOREVER / 4 ? PROF_FOREVER : prof_local_now() + timeout_ns;
}

static void await_work(uint64_t deadline_ns)
{
    size_t fewest = SIZE_MAX;
    for (uint64_t give_up_ns = deadline_ns;;) {
        size_t left = prof_hsa_pending_collect_all(PROF_HSA_ENDED, deadline_ns);
        uint64_t now = prof_local_now();
        if (left < fewest) {
            fewest = left;
            give_up_ns = now + TIMEOUT_NS;
        }
        if (!left || now >= give_up_ns || now >= deadline_ns)
            return;
        prof_sleep(POLL_NS);
    }
}

/* The collector emits what has ended while the program launches nothing more. */
static void collect(void *unused)
{
    (void)unused;
    for (uint64_t tick = 1; prof_periodic_rest(&collector, TICK_NS); tick++) {
        if (tick % TICKS_PER_SYNC == 0)
            prof_hsa_timeline_sync();
        bool is_thorough = tick % TICKS_PER_FLUSH == 0;
        /* The thread that holds a busy list collects it, so this one does not wait. */
        prof_hsa_pending_collect_all(is_thorough ? PROF_HSA_ENDED : PROF_HSA_OLDEST,
                                     prof_local_now());
        if (is_thorough)
            prof_hsa_sampler_flush();
    }
}

static void stop_collector(void)
{
    if (has_collector)
        prof_periodic_stop(&collector);
    has_collector = false;
}

static void start_collecting(void)
{
    prof_hsa_timeline_sync();
    update_detail();
    /* Without the thread, records only come later: at the next launch, flush or stop. */
    if (!has_collector)
        has_collector = prof_spawn(&collector.thread, "prof-hsa", collect, NULL) == 0;
}

/* False, with the reason, if nothing can be traced whatever the program does next. */
static bool judge_runtime(struct prof_source_status *status)
{
    if (refusal[0])
        prof_source_status_set(status, PROF_SOURCE_UNAVAILABLE, refusal,
                               "use ROCm 5.2 to 7, or a newer prof");
    else if (!prof_hsa_agents.gpu_count)
        prof_source_status_set(status, PROF_SOURCE_UNAVAILABLE, "the HSA runtime sees no GPU",
                               NULL);
    else
        prof_source_status_set(status, PROF_SOURCE_AVAILABLE, NULL, NULL);
    return status->state == PROF_SOURCE_AVAILABLE;
}

static void start_sampler(void)
{
    if (judge_runtime(&sampling_status))
        prof_hsa_sampler_start(&sampling_options, &sampling_status);
}

static void install_hooks(const struct hsa_root_table *root)
{
    hsa_any_function **slots[PROF_HSA_FUNCTION_COUNT];
    for (int function = 0; function < PROF_HSA_FUNCTION_COUNT; function++) {
        slots[function] = prof_hsa_slot_of(root, &prof_hsa.layout, function);
        prof_hsa.real.at[function] = slots[function] ? *slots[function] : NULL;
    }
    prof_hsa.hooked = prof_hsa.real;
    prof_hsa_list_agents(&prof_hsa.real, &prof_hsa_agents);
    prof_hsa_operations_hook();
    prof_hsa_queues_hook();
    prof_hsa_origins_hook();
    prof_hsa_copies_hook();
    prof_hsa_allocations_hook();
    prof_hsa_executables_hook();
    prof_hip_hook();
    for (int function = 0; function < PROF_HSA_FUNCTION_COUNT; function++)
        if (prof_hsa.real.at[function])
            *slots[function] = prof_hsa_wrapper_of(function);
    atomic_store(&hooked_pid, getpid());
}

/* Loads now what would otherwise be loaded under a lock. */
static void load_demangler(void)
{
    if (prof_hsa_library_is_loaded())
        prof_demangle_prepare();
}

static bool on_load(struct hsa_root_table *root)
{
    if (atomic_load(&hooked_pid))
        return true;
    int saved_errno = errno;
    load_demangler();
    prof_hsa_sampler_prepare();

    pthread_mutex_lock(&mutex);
    was_ever_hooked = true;
    refusal[0] = '\0';
    if (prof_hsa_layout_of(root, &prof_hsa.layout, refusal, sizeof refusal))
        install_hooks(root);
    if (session_count && is_hooked())
        start_collecting();
    if (sampling_count)
        start_sampler();
    struct prof_source_status status;
    judge_runtime(&status);
    struct prof_source_status pc_status = sampling_status;
    bool traces = session_count > 0;
    bool samples = sampling_count > 0;
    pthread_mutex_unlock(&mutex);

    if (traces)
        prof_source_report("hsa", &status);
    if (samples)
        prof_source_report("hsa-pc", &pc_status);
    prof_hip_attach();
    prof_inside_on_gpu_start(false);
    errno = saved_errno;
    return true;
}

/* The runtime still works here, and resets its table afterwards. */
void prof_hsa_tracer_on_unload(void)
{
    int saved_errno = errno;
    pthread_mutex_lock(&mutex);
    if (is_hooked()) {
        stop_collector();
        await_work(deadline_after(TIMEOUT_NS));
        prof_hsa_sampler_stop();
        prof_hsa_pending_collect_all(PROF_HSA_CLOSE, PROF_FOREVER);
        prof_hsa_queues_clear();
        prof_hsa_operations_clear();
        prof_hsa_allocations_clear();
        prof_hsa_executables_clear();
        atomic_store(&hooked_pid, 0);
    }
    pthread_mutex_unlock(&mutex);
    errno = saved_errno;
}

static const struct prof_hsa_tool tool = {on_load, prof_hsa_tracer_on_unload};

void prof_hsa_tracer_arm(void)
{
    prof_hsa_arm(&tool);
}

void prof_hsa_tracer_on_load(void *table)
{
    on_load(table);
}

/* Sets the status for as long as the runtime has not called the hook. Hold no lock. */
static void judge_absence(struct prof_source_status *status)
{
    const struct prof_hsa_arming *arming = prof_hsa_arm(&tool);
    const char *reason = "the program has not started the HSA runtime";
    const char *remedy = NULL;
    if (prof_hsa_tracer_is_inherited()) {
        reason = "the HSA runtime was started before this process was forked";
    } else if (!prof_hsa_library_is_loaded()) {
        reason = "the program has not loaded the HSA runtime";
    } else if (arming->failure[0]) {
        reason = arming->failure;
        remedy = "let the process read /proc and run code from a memfd";
    } else if (prof_hsa_library_is_running() && arming->was_running) {
        reason = "it is too late: the HSA runtime was started before prof could hook it";
        remedy = "create the session before the first HIP call or hsa_init, or link the program "
                 "with libhsa-runtime64, or start it with prof run --gpu";
    } else if (prof_hsa_library_is_running()) {
        reason = "the HSA runtime started without prof's hook, as it does beside a "
                 "rocprofiler-sdk tool or when HSA_TOOLS_LIB is overwritten";
        remedy = "set HSA_TOOLS_ROCPROFILER_V1_TOOLS=1, and only append to HSA_TOOLS_LIB";
    }
    prof_source_status_set(status, PROF_SOURCE_UNAVAILABLE, reason, remedy);
}

/* A runtime that is loaded will be hooked when it starts, which is the usual order of things. */
static void judge_prospects(struct prof_source_status *status)
{
    judge_absence(status);
    if (!status->remedy[0] && !prof_hsa_tracer_is_inherited() && prof_hsa_library_is_loaded())
        prof_source_status_set(status, PROF_SOURCE_AVAILABLE, NULL, NULL);
}

bool prof_hsa_tracer_start(void *state, struct prof_source_status *status)
{
    judge_prospects(status);
    if (prof_hsa_tracer_is_inherited())
        return false;
    pthread_mutex_lock(&mutex);
    session_count++;
    if (is_hooked())
        start_collecting();
    if (is_hooked() || refusal[0])
        judge_runtime(status);
    prof_gpu_selection_add(&prof_hsa.selection, state);
    pthread_mutex_unlock(&mutex);
    atomic_store(&has_warned, status->remedy[0] != '\0');
    prof_hip_start();
    return true;
}

void prof_hsa_tracer_flush(void *state, uint64_t timeout_ns)
{
    (void)state;
    pthread_mutex_lock(&mutex);
    if (is_hooked()) {
        prof_hsa_pending_collect_all(PROF_HSA_ENDED, deadline_after(timeout_ns));
        prof_hsa_sampler_flush();
    }
    pthread_mutex_unlock(&mutex);
}

/* A session that started before the runtime must not say "available" if the runtime never started.
 */
static void report_outcome(const struct prof_gpu_options *options, bool has_met_runtime)
{
    struct prof_source_status status;
    if (has_met_runtime && !prof_hsa_has_untraced_queue())
        return;
    if (has_met_runtime)
        prof_source_status_set(&status, PROF_SOURCE_DEGRADED,
                               "a queue could not be intercepted, as a cooperative one cannot, so "
                               "its kernels are missing",
                               NULL);
    else
        judge_absence(&status);
    if (!atomic_load(&has_warned))
        prof_source_report("hsa", &status);
    status.remedy[0] = '\0';
    if (options->samples_pcs && !has_met_runtime && !atomic_load(&has_warned))
        prof_source_report("hsa-pc", &status);
}

void prof_hsa_tracer_stop(void *state, uint64_t timeout_ns)
{
    struct prof_gpu_options *options = state;
    prof_hip_stop();
    pthread_mutex_lock(&mutex);
    prof_gpu_selection_remove(&prof_hsa.selection, options);
    bool is_last = --session_count == 0;
    if (is_last)
        stop_collector();
    if (is_hooked()) {
        uint64_t deadline_ns = deadline_after(timeout_ns);
        if (is_last && !options->samples_pcs)
            await_work(deadline_ns);
        /* An open record would reach the other sessions too, which will see the real end. */
        prof_hsa_pending_collect_all(is_last ? PROF_HSA_ALL : PROF_HSA_ENDED, deadline_ns);
    }
    update_detail();
    bool has_met_runtime = was_ever_hooked;
    pthread_mutex_unlock(&mutex);
    report_outcome(options, has_met_runtime);
}

bool prof_hsa_tracer_start_sampling(void *state, struct prof_source_status *status)
{
    const struct prof_gpu_options *options = state;
    prof_elfutils_load();
    judge_prospects(status);
    /* The source "hsa" has given this warning already. */
    status->remedy[0] = '\0';
    if (prof_hsa_tracer_is_inherited())
        return false;
    pthread_mutex_lock(&mutex);
    bool has_runtime = is_hooked() || refusal[0];
    if (sampling_count++ == 0) {
        sampling_options =
            (struct prof_gpu_options){.pc_method = options->pc_method,
                                      .pc_interval_ns = options->pc_interval_ns,
                                      .pc_interval_cycles = options->pc_interval_cycles};
        update_detail();
        if (has_runtime)
            start_sampler();
    }
    if (has_runtime)
        *status = sampling_status;
    pthread_mutex_unlock(&mutex);
    return true;
}

/* This runs before the tracer's stop, and waits for the kernels in its place, so that the last
 * kernels are sampled.
 */
void prof_hsa_tracer_stop_sampling(void *state, uint64_t timeout_ns)
{
    (void)state;
    pthread_mutex_lock(&mutex);
    if (is_hooked() && session_count == 1)
        await_work(deadline_after(timeout_ns));
    if (--sampling_count == 0)
        prof_hsa_sampler_stop();
    else
        prof_hsa_sampler_flush();
    pthread_mutex_unlock(&mutex);
}

/* A hooked runtime's signals are not mapped in the child, so there nothing is touched again. */
void prof_hsa_tracer_forget(void)
{
    pthread_mutex_init(&mutex, NULL);
    prof_hsa.selection = (struct prof_gpu_selection){0};
    session_count = 0;
    sampling_count = 0;
}
