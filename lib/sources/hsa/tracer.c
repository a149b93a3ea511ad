#include "sources/hsa/tracer.h"

#include "base/clock.h"
#include "session/inside.h"
#include "sources/hsa/code/executables.h"
#include "sources/hsa/hip/hip.h"
#include "sources/hsa/operations/gaps.h"
#include "sources/hsa/operations/memory.h"
#include "sources/hsa/operations/origins.h"
#include "sources/hsa/pc/sampler.h"
#include "sources/hsa/profiling/aqlprofile.h"
#include "sources/hsa/profiling/serializer.h"
#include "sources/hsa/runtime/api_calls.h"
#include "sources/hsa/runtime/library.h"
#include "sources/hsa/runtime/timeline.h"
#include "symbols/core/demangle.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* How long a stop waits for work in flight when none of it ends. */
#define TIMEOUT_NS PROF_SECOND
#define LONGEST_EXIT_NS (10 * PROF_SECOND)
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
static bool has_awaited_work; /* for the stop that is under way */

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
    prof_hsa_executables_set_detail(prof_hsa_sampler_is_running() ? PROF_HSA_IMAGES : detail);
}

static uint64_t deadline_after(uint64_t timeout_ns)
{
    return timeout_ns >= PROF_FOREVER / 4 ? PROF_FOREVER : prof_local_now() + timeout_ns;
}

static void await_work(uint64_t deadline_ns)
{
    size_t fewest = SIZE_MAX;
    for (uint64_t give_up_ns = deadline_ns;;) {
        size_t left =
            prof_hsa_pending_collect_all(PROF_HSA_ENDED, deadline_ns) + prof_hsa_serializer_flush();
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

/* Unavailable if nothing can be traced, whatever the program does next. */
static struct prof_source_status judge_runtime(void)
{
    struct prof_source_status status = {.state = PROF_SOURCE_AVAILABLE};
    if (refusal[0])
        prof_source_status_set(&status, PROF_SOURCE_UNAVAILABLE, refusal, "use a newer prof");
    else if (!prof_hsa_agents.gpu_count)
        prof_source_status_set(&status, PROF_SOURCE_UNAVAILABLE, "the HSA runtime sees no GPU",
                               NULL);
    else
        prof_hsa_gaps_judge(&status);
    return status;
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
    prof_hsa_queue_creation_hook();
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

/* Sessions outlive the exit handlers, but aqlprofile's static objects do not. */
static void at_exit(void)
{
    if (!is_hooked() || prof_holds_lock())
        return;
    int saved_errno = errno;
    pthread_mutex_lock(&mutex);
    if (is_hooked() && prof_hsa_features_use_aqlprofile()) {
        await_work(deadline_after(LONGEST_EXIT_NS));
        prof_hsa_features_flush();
        prof_hsa_features_stop();
    }
    pthread_mutex_unlock(&mutex);
    errno = saved_errno;
}

/* Handlers run newest first, so this one is added only after the library has loaded. */
static void watch_exit(void)
{
    static atomic_flag is_watched = ATOMIC_FLAG_INIT;
    if (prof_hsa_features_use_aqlprofile() && !atomic_flag_test_and_set(&is_watched))
        atexit(at_exit);
}

static bool is_hooked_by_other(const struct hsa_root_table *root)
{
    struct prof_hsa_layout layout;
    return prof_hsa_layout_of(root, &layout, NULL, 0) &&
           !prof_hsa_is_in_library(root,
                                   *prof_hsa_slot_of(root, &layout, PROF_HSA_FN_queue_create));
}

static bool on_load(struct hsa_root_table *root)
{
    if (atomic_load(&hooked_pid))
        return true;
    int saved_errno = errno;
    load_demangler();
    prof_hsa_features_prepare();
    const bool is_rocm_7_0 = prof_hsa_library_is_of_rocm_7_0();
    const bool has_other_tool = is_hooked_by_other(root);

    pthread_mutex_lock(&mutex);
    was_ever_hooked = true;
    refusal[0] = '\0';
    if (prof_hsa_layout_of(root, &prof_hsa.layout, refusal, sizeof refusal))
        install_hooks(root);
    /* ROCm 5 aborts when an intercepted queue overflows, 7.1 has crashed there, and 7.2 overruns a
     * buffer when many packets come at once. */
    prof_hsa.passes_packets_unharmed =
        !prof_hsa.layout.is_before_rocm_6 && (!PROF_HSA_IS_AT_LEAST_7 || is_rocm_7_0);
    prof_hsa.has_other_tool = has_other_tool;
    prof_hsa_gaps_restart();
    if (session_count && is_hooked())
        start_collecting();
    const struct prof_source_status status = judge_runtime();
    struct prof_hsa_feature_outcome outcomes[PROF_HSA_FEATURE_COUNT];
    prof_hsa_features_start(&status, outcomes);
    watch_exit();
    const bool traces = session_count > 0;
    pthread_mutex_unlock(&mutex);

    if (traces)
        prof_source_report("hsa", &status);
    for (size_t i = 0; i < PROF_HSA_FEATURE_COUNT; i++)
        if (outcomes[i].source)
            prof_source_report(outcomes[i].source, &outcomes[i].status);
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
        prof_hsa_features_stop();
        prof_hsa_serializer_close(NULL);
        prof_aql_clear();
        prof_hsa_pending_collect_all(PROF_HSA_CLOSE, PROF_FOREVER);
        prof_hsa_gaps_clear();
        prof_hsa_queues_clear();
        prof_hsa_cooperative_queues_release();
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
        remedy = "create the session before the first HIP call or set PROF_GPU=on, leave "
                 "HSA_TOOLS_ROCPROFILER_V1_TOOLS unset, and only append to HSA_TOOLS_LIB";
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
    if (session_count++ == 0)
        prof_hsa_gaps_restart();
    atomic_fetch_add(&prof_hsa.starts, 1);
    if (is_hooked())
        start_collecting();
    if (is_hooked() || refusal[0])
        *status = judge_runtime();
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
        prof_hsa_serializer_flush();
        prof_hsa_features_flush();
    }
    pthread_mutex_unlock(&mutex);
}

/* A session that started before the runtime must not say "available" if that never started. Only
 * the tracer's own state carries the remedy, so that there is one warning. */
static void report_absence(const char *source, bool with_remedy)
{
    struct prof_source_status status;
    judge_absence(&status);
    if (!with_remedy)
        status.remedy[0] = '\0';
    if (!atomic_load(&has_warned))
        prof_source_report(source, &status);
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
        if (is_last && !has_awaited_work)
            await_work(deadline_ns);
        /* An open record would reach the other sessions too, which will see the real end. */
        prof_hsa_pending_collect_all(is_last ? PROF_HSA_ALL : PROF_HSA_ENDED, deadline_ns);
    }
    has_awaited_work = false;
    update_detail();
    bool has_met_runtime = was_ever_hooked;
    pthread_mutex_unlock(&mutex);
    if (!has_met_runtime)
        report_absence("hsa", true);
}

bool prof_hsa_tracer_start_feature(const struct prof_hsa_feature *feature,
                                   const struct prof_gpu_options *options,
                                   struct prof_source_status *status)
{
    judge_prospects(status);
    /* The source "hsa" has given this warning already. */
    status->remedy[0] = '\0';
    if (prof_hsa_tracer_is_inherited())
        return false;
    feature->prepare();
    pthread_mutex_lock(&mutex);
    const struct prof_source_status runtime = judge_runtime();
    const bool is_started = prof_hsa_feature_retain(
        feature, options, is_hooked() || refusal[0] ? &runtime : NULL, status);
    watch_exit();
    update_detail();
    pthread_mutex_unlock(&mutex);
    if (!is_started)
        prof_source_status_set(status, PROF_SOURCE_UNAVAILABLE, "out of memory", NULL);
    return is_started;
}

/* This runs before the tracer's stop, and waits for the kernels in its place, so that the last
 * kernels are measured. */
void prof_hsa_tracer_stop_feature(const struct prof_hsa_feature *feature, uint64_t timeout_ns)
{
    pthread_mutex_lock(&mutex);
    if (is_hooked() && session_count == 1 && !has_awaited_work)
        await_work(deadline_after(timeout_ns));
    has_awaited_work = session_count == 1;
    prof_hsa_serializer_flush();
    prof_hsa_features_flush();
    prof_hsa_feature_release(feature);
    const bool has_met_runtime = was_ever_hooked;
    pthread_mutex_unlock(&mutex);
    if (!has_met_runtime)
        report_absence(feature->source, false);
}

/* A hooked runtime's signals are not mapped in the child, so there nothing is touched again. */
void prof_hsa_tracer_forget(void)
{
    pthread_mutex_init(&mutex, NULL);
    prof_hsa.selection = (struct prof_gpu_selection){0};
    session_count = 0;
    prof_hsa_features_forget();
}
