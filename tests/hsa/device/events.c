/* Events, on which the runtime sleeps until a signal changes. An event stays set until a wait has
 * seen it, and setting it wakes all who wait for it and nobody else. */
#include "internal.h"

#include <pthread.h>
#include <time.h>

/* As many as Linux gives a process. */
#define EVENT_LIMIT 4096

struct event {
    HsaEvent handle;
    uint64_t mailbox;
    bool in_use;
    bool is_set;
};

struct waiter {
    struct waiter *next;
    HsaEvent **events;
    uint32_t count;
    bool is_woken;
    pthread_cond_t woken;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct event events[EVENT_LIMIT]; /* by id, from 1 */
static struct waiter *waiters;

THUNK_CALL hsaKmtCreateEvent(const HsaEventDescriptor *descriptor, bool manual_reset, bool is_set,
                             HsaEvent **handle)
{
    (void)manual_reset;
    pthread_mutex_lock(&lock);
    uint32_t id = 1;
    while (id < EVENT_LIMIT && events[id].in_use)
        id++;
    if (id < EVENT_LIMIT) {
        struct event *event = &events[id];
        *event = (struct event){.handle.EventId = id, .in_use = true, .is_set = is_set};
        event->handle.EventData.EventType = descriptor->EventType;
        event->handle.EventData.HWData2 = (uintptr_t)&event->mailbox;
        *handle = &event->handle;
    }
    pthread_mutex_unlock(&lock);
    return id < EVENT_LIMIT ? HSAKMT_STATUS_SUCCESS : HSAKMT_STATUS_NO_MEMORY;
}

THUNK_CALL hsaKmtDestroyEvent(const HsaEvent *handle)
{
    if (!handle)
        return HSAKMT_STATUS_INVALID_HANDLE;
    pthread_mutex_lock(&lock);
    events[handle->EventId].in_use = false;
    pthread_mutex_unlock(&lock);
    return HSAKMT_STATUS_SUCCESS;
}

static bool waits_for(const struct waiter *waiter, const struct event *event)
{
    for (uint32_t i = 0; i < waiter->count; i++)
        if (waiter->events[i] == &event->handle)
            return true;
    return false;
}

void event_interrupt(uint32_t id)
{
    if (id == 0)
        return;
    pthread_mutex_lock(&lock);
    events[id].is_set = true;
    for (struct waiter *waiter = waiters; waiter; waiter = waiter->next) {
        if (!waiter->is_woken && waits_for(waiter, &events[id])) {
            waiter->is_woken = true;
            pthread_cond_signal(&waiter->woken);
        }
    }
    pthread_mutex_unlock(&lock);
}

THUNK_CALL hsaKmtSetEvent(const HsaEvent *handle)
{
    if (!handle)
        return HSAKMT_STATUS_INVALID_HANDLE;
    event_interrupt(handle->EventId);
    return HSAKMT_STATUS_SUCCESS;
}

/* Says whether any of them was set. Needs the lock. */
static bool reset_events(const struct waiter *waiter)
{
    bool any_was_set = false;
    for (uint32_t i = 0; i < waiter->count; i++) {
        struct event *event = &events[waiter->events[i]->EventId];
        any_was_set |= event->is_set;
        event->is_set = false;
    }
    return any_was_set;
}

/* Needs the lock. */
static void sleep_until_woken(struct waiter *waiter, uint32_t timeout_ms)
{
    uint64_t until_ns = clock_now_ns() + timeout_ms * UINT64_C(1000000);
    struct timespec until = {(time_t)(until_ns / 1000000000), (long)(until_ns % 1000000000)};

    waiter->next = waiters;
    waiters = waiter;
    int error = 0;
    while (!waiter->is_woken && !error)
        error = pthread_cond_clockwait(&waiter->woken, &lock, CLOCK_MONOTONIC, &until);

    struct waiter **link = &waiters;
    while (*link != waiter)
        link = &(*link)->next;
    *link = waiter->next;
}

THUNK_CALL hsaKmtWaitOnMultipleEvents(HsaEvent **handles, HSAuint32 count, bool for_all,
                                      HSAuint32 timeout_ms)
{
    if (for_all && count > 1)
        return HSAKMT_STATUS_NOT_SUPPORTED;
    for (uint32_t i = 0; i < count; i++)
        if (!handles[i])
            return HSAKMT_STATUS_INVALID_HANDLE;

    struct waiter waiter = {.events = handles, .count = count, .woken = PTHREAD_COND_INITIALIZER};
    pthread_mutex_lock(&lock);
    waiter.is_woken = reset_events(&waiter);
    if (!waiter.is_woken) {
        sleep_until_woken(&waiter, timeout_ms);
        reset_events(&waiter);
    }
    pthread_mutex_unlock(&lock);
    pthread_cond_destroy(&waiter.woken);
    return waiter.is_woken ? HSAKMT_STATUS_SUCCESS : HSAKMT_STATUS_WAIT_TIMEOUT;
}

THUNK_CALL hsaKmtWaitOnEvent(HsaEvent *handle, HSAuint32 timeout_ms)
{
    return hsaKmtWaitOnMultipleEvents(&handle, 1, false, timeout_ms);
}

/* These two take the events' ages as well, which the driver version that we report does not use. */
THUNK_CALL hsaKmtWaitOnEvent_Ext(HsaEvent *handle, HSAuint32 timeout_ms)
    __attribute__((alias("hsaKmtWaitOnEvent")));
THUNK_CALL hsaKmtWaitOnMultipleEvents_Ext(HsaEvent **handles, HSAuint32 count, bool for_all,
                                          HSAuint32 timeout_ms)
    __attribute__((alias("hsaKmtWaitOnMultipleEvents")));
