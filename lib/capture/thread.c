#include "capture/thread.h"

#include "base/clock.h"
#include "base/sanitizers.h"
#include "capture/client.h"
#include "capture/consumer.h"
#include "capture/ranges.h"
#include "capture/thread_ids.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Always full, so that whoever points at it calls into the library. */
static prof_inline_ring no_ring;

PROF_API uint32_t prof_inline_enabled = PROF_ENABLED_FOR_TOOLS | PROF_ENABLED_TO_CONNECT;
PROF_API PROF_THREAD_LOCAL prof_inline_ring *prof_inline_producer = &no_ring;
PROF_THREAD_LOCAL struct prof_thread *prof_this_thread;
struct prof_names prof_process_names;
struct prof_capture_control prof_capture;

static PROF_THREAD_LOCAL volatile unsigned inside;
static pthread_key_t exit_key;
static pthread_once_t exit_key_once = PTHREAD_ONCE_INIT;
static bool have_exit_key;
static _Atomic(bool *) is_claimed;

void prof_capture_enable(uint32_t bit, bool on)
{
    /* Release pairs with the acquire in prof_capture_is_enabled(). */
    if (on)
        __atomic_fetch_or(&prof_inline_enabled, bit, __ATOMIC_RELEASE);
    else
        __atomic_fetch_and(&prof_inline_enabled, ~bit, __ATOMIC_RELEASE);
}

/* The signal fences keep a handler on this thread from seeing these steps out of order. */
static void close_fast_path(void)
{
    inside++;
    atomic_signal_fence(memory_order_seq_cst);
    prof_inline_producer = &no_ring;
    atomic_signal_fence(memory_order_seq_cst);
}

static void open_fast_path(void)
{
    struct prof_thread *thread = prof_this_thread;
    atomic_signal_fence(memory_order_seq_cst);
    if (inside == 1 && thread && thread->ring &&
        !atomic_load_explicit(&thread->is_proxy, memory_order_relaxed))
        prof_inline_producer = thread->producer;
    atomic_signal_fence(memory_order_seq_cst);
    inside--;
}

/* Memory that every child sees as zeroes, however it was made. */
static void *map_uninherited(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return NULL;
    madvise(memory, size, MADV_WIPEONFORK);
    return memory;
}

void prof_capture_claim_process(void)
{
    bool *flag = is_claimed ? NULL : map_uninherited(sizeof *flag);
    if (!flag)
        return;
    *flag = true;
    bool *none = NULL;
    if (!atomic_compare_exchange_strong(&is_claimed, &none, flag))
        munmap(flag, sizeof *flag);
}

/* Detects a child that was made without the fork handlers. It has its parent's state, but not its
 * threads, and must not write to its parent's rings. */
static bool is_unhandled_child(void)
{
    const bool *flag = is_claimed;
    if (!flag || *flag)
        return false;
    prof_capture_enable(UINT32_MAX, false);
    return true;
}

void prof_thread_use_ring(struct prof_thread *thread, struct prof_ring *ring)
{
    thread->ring = ring;
    thread->producer->head = ring->head;
    thread->producer->published = &ring->head;
    thread->producer->slots = ring->slots;
}

uint64_t prof_thread_tail(const struct prof_thread *thread)
{
    /* Both acquires pair with the release of the slots: in prof_capture_release(), and in the
     * recorder. */
    uint64_t tail = atomic_load_explicit(&thread->tail, memory_order_acquire);
    if (!thread->shared || !prof_client_link())
        return tail;
    uint64_t recorders = atomic_load_explicit(&thread->shared->tail, memory_order_acquire);
    return recorders < tail ? recorders : tail;
}

void prof_thread_destroy(struct prof_thread *thread)
{
    if (thread->shared)
        prof_client_unmap_ring(thread->shared);
    munmap(thread->producer, sizeof *thread->producer);
    free(thread->name);
    prof_bytes_free(&thread->correlations);
    prof_bytes_free(&thread->scratch);
    prof_bytes_free(&thread->imported_args);
    prof_bytes_free(&thread->shadow.sites);
    free(thread);
}

static void on_thread_exit(void *state)
{
    struct prof_thread *thread = state;
    if (is_unhandled_child())
        return;
    /* The host's own destructors may still record. Ask to be called again after them. */
    if (!thread->exit_was_put_off && pthread_setspecific(exit_key, thread) == 0) {
        thread->exit_was_put_off = true;
        return;
    }
    close_fast_path();
    prof_sanitizer_enter_unordered();
    prof_this_thread = NULL;
    prof_ranges_return_block(thread);
    prof_capture_release_thread_id(thread->tid, thread->id);
    if (thread->shared)
        thread->shared->exit_ns = prof_local_now();
    if (thread->ring)
        prof_consumer()->thread_exits(thread);
    else
        prof_thread_destroy(thread);
    prof_sanitizer_leave_unordered();
    open_fast_path();
}

static void create_exit_key(void)
{
    have_exit_key = pthread_key_create(&exit_key, on_thread_exit) == 0;
}

static struct prof_thread *create_thread_state(void)
{
    prof_consumer()->prepare();
    prof_capture_claim_process();
    pthread_once(&exit_key_once, create_exit_key);
    uint32_t tid = (uint32_t)syscall(SYS_gettid);
    uint32_t id = prof_capture_thread_id(tid);
    struct prof_thread *thread = aligned_alloc(_Alignof(struct prof_thread), sizeof *thread);
    prof_inline_ring *producer = map_uninherited(sizeof *producer);
    if (!id || !thread || !producer || !have_exit_key ||
        pthread_setspecific(exit_key, thread) != 0) {
        if (producer)
            munmap(producer, sizeof *producer);
        free(thread);
        return NULL;
    }
    memset(thread, 0, sizeof *thread);
    thread->producer = producer;
    thread->id = id;
    thread->tid = tid;
    thread->start_ns = prof_local_now();
    atomic_store(&thread->is_proxy, true);
    return thread;
}

static void take_thread_state(struct prof_call *call)
{
    close_fast_path();
    /* Stands for the release of the ring's head, and pairs with the acquire in take_orders(). */
    prof_sanitizer_release(&prof_capture);
    prof_sanitizer_enter_unordered();
    if (!prof_this_thread)
        prof_this_thread = create_thread_state();
    call->thread = prof_this_thread;
    /* After a fork under `prof run`, where ids are the recorder's to give. */
    if (call->thread && !call->thread->id)
        call->thread->id = prof_capture_thread_id(call->thread->tid);
}

bool prof_capture_enter_as_proxy(struct prof_call *call)
{
    if (inside || prof_holds_lock() || is_unhandled_child())
        return false;
    call->saved_errno = errno;
    take_thread_state(call);
    return true;
}

bool prof_capture_enter(struct prof_call *call, bool always)
{
    if (inside || prof_is_own_thread() || prof_holds_lock() || is_unhandled_child() ||
        !prof_consumer())
        return false;
    call->saved_errno = errno;
    if (prof_capture_is_enabled(PROF_ENABLED_TO_CONNECT)) {
        prof_consumer()->connect();
        errno = call->saved_errno;
    }
    if (!always && prof_capture_is_enabled(PROF_ENABLED_FOR_TOOLS)) {
        prof_consumer()->start_tools();
        errno = call->saved_errno;
    }
    if (!always && !prof_capture_is_recording())
        return false;
    take_thread_state(call);
    /* Relaxed: the consumer looks only after it has seen an entry that is written later. */
    if (call->thread)
        atomic_store_explicit(&call->thread->is_proxy, false, memory_order_relaxed);
    return true;
}

void prof_capture_leave(const struct prof_call *call)
{
    prof_sanitizer_leave_unordered();
    open_fast_path();
    errno = call->saved_errno;
}

void prof_capture_before_fork(void)
{
    close_fast_path();
}

void prof_capture_after_fork(bool in_child)
{
    struct prof_thread *thread = prof_this_thread;
    if (in_child) {
        prof_capture_enable(PROF_ENABLED_TO_RECORD, false);
        /* If our locks were not taken, the child must leave all of the parent's state alone. */
        prof_capture_enable(PROF_ENABLED_TO_CONNECT,
                            prof_client_is_expected() && !prof_holds_lock());
        if (is_claimed && !prof_holds_lock())
            *is_claimed = true;
        atomic_store(&prof_capture.longest_wait_ns, 0);
        atomic_store(&prof_capture.journals_names, false);
        atomic_store(&prof_capture.observer_count, 0);
        for (int i = 0; i < PROF_MAX_OBSERVERS; i++)
            atomic_store(&prof_capture.observers[i], NULL);
    }
    /* The child's one thread keeps its name and correlation ids, and starts a ring afresh. */
    if (in_child && thread) {
        thread->ring = NULL;
        thread->feed = NULL;
        thread->shared = NULL;
        *thread->producer = (prof_inline_ring){0};
        thread->tid = (uint32_t)syscall(SYS_gettid);
        thread->start_ns = prof_local_now();
        if (prof_client_is_expected())
            thread->id = 0;
        else if (!prof_holds_lock())
            prof_thread_ids_rebind(thread->tid, thread->id);
        atomic_store(&thread->epoch_position, 0);
        prof_shadow_forget(thread);
        thread->next_notice = 0;
        thread->gave_up_at = 0;
        atomic_store(&thread->tail, 0);
    }
    open_fast_path();
}
