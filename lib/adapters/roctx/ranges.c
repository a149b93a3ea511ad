#include <prof/annotate.h>
#include <prof/roctx/roctx.h>
#include <prof/source.h>

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    MOST_PAUSED_THREADS = 1024
};

static atomic_bool all_are_paused;

/* The count is also read without the mutex, since mostly no thread is listed. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static roctx_thread_id_t paused[MOST_PAUSED_THREADS];
static atomic_uint paused_count;

static unsigned index_of(roctx_thread_id_t thread)
{
    unsigned i = 0;
    while (i < paused_count && paused[i] != thread)
        i++;
    return i;
}

int roctxGetThreadId(roctx_thread_id_t *thread)
{
    if (!thread)
        return -1;
    *thread = (roctx_thread_id_t)syscall(SYS_gettid);
    return 0;
}

/* Whether roctxProfilerPause() holds for the calling thread. */
static bool is_paused(void)
{
    if (all_are_paused || !paused_count)
        return all_are_paused;
    roctx_thread_id_t thread;
    roctxGetThreadId(&thread);
    pthread_mutex_lock(&mutex);
    bool is_listed = index_of(thread) < paused_count;
    pthread_mutex_unlock(&mutex);
    return is_listed;
}

int roctxProfilerPause(roctx_thread_id_t thread)
{
    if (!thread) {
        all_are_paused = true;
        return 0;
    }
    pthread_mutex_lock(&mutex);
    unsigned i = index_of(thread);
    if (i == paused_count && i < MOST_PAUSED_THREADS)
        paused[paused_count++] = thread;
    pthread_mutex_unlock(&mutex);
    return i < MOST_PAUSED_THREADS ? 0 : -1;
}

int roctxProfilerResume(roctx_thread_id_t thread)
{
    pthread_mutex_lock(&mutex);
    unsigned i = index_of(thread);
    if (!thread) {
        all_are_paused = false;
        paused_count = 0;
    } else if (i < paused_count) {
        paused[i] = paused[--paused_count];
    }
    pthread_mutex_unlock(&mutex);
    return 0;
}

#define CATEGORY "roctx"

/* Marks the id of a range that is not recorded. prof_range_begin()'s never get this high. */
#define UNRECORDED (UINT64_C(1) << 63)

enum {
    /* Deeper pushes are recorded even in a pause. */
    SKIPPABLE_LEVELS = 64
};

static _Thread_local struct {
    int level;
    uint64_t skipped; /* a bit for each level that has no region */
} nesting;

/* Not in a constructor, since `prof run` preloads this into processes that never call ROCTx. */
static void register_once(void)
{
    /* Relaxed: it guards no data. It is set first, since the program's malloc() may call ROCTx. */
    static atomic_bool is_registered;
    static const prof_source_spec source = {.size = sizeof source, .name = "roctx"};
    if (!atomic_load_explicit(&is_registered, memory_order_relaxed) &&
        !atomic_exchange_explicit(&is_registered, true, memory_order_relaxed) &&
        prof_source_register(&source) == -EDEADLK)
        atomic_store_explicit(&is_registered, false, memory_order_relaxed);
}

static bool is_wanted(void)
{
    if (!prof_is_recording())
        return false;
    register_once();
    return !is_paused();
}

static prof_annotation annotation_of(const char *message)
{
    return (prof_annotation){
        .size = sizeof(prof_annotation), .name = message, .category = CATEGORY};
}

void roctxMarkA(const char *message)
{
    prof_annotation annotation = annotation_of(message);
    if (is_wanted())
        prof_mark_with(&annotation);
}

static uint64_t bit_of(int level)
{
    return level < SKIPPABLE_LEVELS ? UINT64_C(1) << level : 0;
}

int roctxRangePushA(const char *message)
{
    prof_annotation annotation = annotation_of(message);
    uint64_t bit = bit_of(nesting.level);
    if (!bit || is_wanted())
        prof_begin_with(&annotation);
    else
        nesting.skipped |= bit;
    return nesting.level++;
}

int roctxRangePop(void)
{
    if (!nesting.level)
        return -1;
    uint64_t bit = bit_of(--nesting.level);
    if (!(nesting.skipped & bit))
        prof_end();
    nesting.skipped &= ~bit;
    return nesting.level;
}

roctx_range_id_t roctxRangeStartA(const char *message)
{
    static _Atomic uint64_t unrecorded_count;
    uint64_t range = is_wanted() ? prof_range_begin(message, CATEGORY) : 0;
    return range ? range : UNRECORDED | ++unrecorded_count;
}

void roctxRangeStop(roctx_range_id_t id)
{
    if (!(id & UNRECORDED))
        prof_range_end(id);
}
