#include "sources/gpu/api_callbacks.h"

#include "base/error.h"
#include "base/sync.h"

/* A caller counts itself in `running` and then reads `serial`; a remover clears `serial` and then
 * reads `running`. All four are sequentially consistent, so one of the two sees the other. */
struct slot {
    _Atomic uint64_t serial; /* 0 if empty */
    _Atomic uint32_t running;
    bool is_draining;
    prof_api_callback *callback;
    void *user;
};

_Atomic uint32_t prof_gpu_callback_count;

static struct slot slots[PROF_GPU_MAX_CALLBACKS];
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct prof_event left;
static uint64_t last_serial;

static PROF_THREAD_LOCAL const struct slot *running_here;

bool prof_gpu_is_in_callback(void)
{
    return running_here != NULL;
}

static void run_slot(struct prof_gpu_call *call, int index)
{
    struct slot *slot = &slots[index];
    int saved_errno = errno;
    atomic_fetch_add(&slot->running, 1);
    if (atomic_load(&slot->serial) == call->serials[index]) {
        call->event.data = &call->data[index];
        running_here = slot;
        slot->callback(&call->event, slot->user);
        running_here = NULL;
    }
    atomic_fetch_sub(&slot->running, 1);
    if (!atomic_load(&slot->serial))
        prof_event_wake_all(&left);
    errno = saved_errno;
}

void prof_gpu_call_enter(struct prof_gpu_call *call)
{
    call->event.size = sizeof call->event;
    call->event.phase = PROF_API_ENTER;
    call->event.result = 0;
    for (int i = 0; i < PROF_GPU_MAX_CALLBACKS; i++) {
        call->serials[i] = running_here ? 0 : atomic_load(&slots[i].serial);
        call->data[i] = 0;
        if (call->serials[i])
            run_slot(call, i);
    }
}

/* In reverse, so that regions which the callbacks begin and end nest. */
void prof_gpu_call_exit(struct prof_gpu_call *call, uint64_t result)
{
    call->event.phase = PROF_API_EXIT;
    call->event.result = result;
    for (int i = PROF_GPU_MAX_CALLBACKS; i-- > 0;)
        if (call->serials[i])
            run_slot(call, i);
}

static struct slot *find_slot(prof_api_callback *callback, const void *user)
{
    for (struct slot *slot = slots; slot < slots + PROF_GPU_MAX_CALLBACKS; slot++)
        if (atomic_load(&slot->serial) && slot->callback == callback && slot->user == user)
            return slot;
    return NULL;
}

static int fill_slot(prof_api_callback *callback, void *user)
{
    if (find_slot(callback, user))
        return PROF_FAIL(EEXIST, "this API callback was added already, with the same user pointer");
    for (struct slot *slot = slots; slot < slots + PROF_GPU_MAX_CALLBACKS; slot++) {
        if (atomic_load(&slot->serial) || slot->is_draining)
            continue;
        slot->callback = callback;
        slot->user = user;
        atomic_store(&slot->serial, ++last_serial);
        atomic_fetch_add(&prof_gpu_callback_count, 1);
        return 0;
    }
    return PROF_FAIL(ENOSPC, "there are %d API callbacks already", PROF_GPU_MAX_CALLBACKS);
}

static void tell_vendors(void)
{
    for (const struct prof_gpu_vendor *const *vendor = prof_gpu_vendors; *vendor; vendor++)
        if ((*vendor)->callbacks_changed)
            (*vendor)->callbacks_changed();
}

int prof_gpu_callback_add(prof_api_callback *callback, void *user)
{
    if (!callback)
        return PROF_FAIL(EINVAL, "the API callback is NULL");
    prof_lock(&mutex);
    int error = fill_slot(callback, user);
    prof_unlock(&mutex);
    if (!error)
        tell_vendors();
    return error;
}

int prof_gpu_callback_remove(prof_api_callback *callback, void *user)
{
    prof_lock(&mutex);
    struct slot *slot = find_slot(callback, user);
    if (slot) {
        slot->is_draining = true;
        atomic_store(&slot->serial, 0);
        atomic_fetch_sub(&prof_gpu_callback_count, 1);
        while (atomic_load(&slot->running) > (running_here == slot ? 1U : 0U))
            prof_event_wait(&left, &mutex, PROF_MILLISECOND);
        slot->is_draining = false;
    }
    prof_unlock(&mutex);
    if (!slot)
        return PROF_FAIL(ENOENT, "no such API callback was added with that user pointer");
    tell_vendors();
    return 0;
}

void prof_gpu_callbacks_forget(void)
{
    pthread_mutex_init(&mutex, NULL);
    for (struct slot *slot = slots; slot < slots + PROF_GPU_MAX_CALLBACKS; slot++) {
        atomic_store(&slot->serial, 0);
        atomic_store(&slot->running, running_here == slot ? 1 : 0);
        slot->is_draining = false;
    }
    atomic_store(&prof_gpu_callback_count, 0);
}
