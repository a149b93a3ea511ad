#include "sources/hsa/operations/pending.h"

#include "base/clock.h"
#include "model/period.h"
#include "sources/hsa/pc/history.h"
#include "sources/hsa/runtime/timeline.h"

#include <time.h>

enum {
    LOOK_INTERVAL = 16, /* launches */
    LOOKAHEAD = 8       /* operations that have not ended, since a few may overlap */
};

static _Atomic(struct prof_hsa_pending *) lists;

void prof_hsa_pending_register(struct prof_hsa_pending *pending)
{
    pending->next = atomic_load(&lists);
    while (!atomic_compare_exchange_weak(&lists, &pending->next, pending)) {
    }
}

static bool is_copy(const struct prof_hsa_operation *operation)
{
    return operation->record.header.kind == PROF_KIND_COPY;
}

static uint64_t launch_ns_of(const struct prof_hsa_operation *operation)
{
    return is_copy(operation) ? operation->record.copy.launch_ns
                              : operation->record.dispatch.launch_ns;
}

static void emit(struct prof_hsa_operation *operation, struct prof_period span)
{
    if (is_copy(operation)) {
        operation->record.copy.start_ns = span.start_ns;
        operation->record.copy.end_ns = span.end_ns;
    } else {
        operation->record.dispatch.start_ns = span.start_ns;
        operation->record.dispatch.end_ns = span.end_ns;
    }
    prof_capture_emit(&operation->record.header);
}

/* The runtime's conversion between clocks errs by microseconds. Where that would put the start
 * before the launch, the whole span moves, so that the duration stays the device's. */
static bool read_span(const struct prof_hsa_operation *operation, struct prof_period *span)
{
    struct hsa_times times = {0};
    hsa_status status = is_copy(operation)
                            ? HSA(amd_profiling_get_async_copy_time)(operation->signal, &times)
                            : HSA(amd_profiling_get_dispatch_time)(operation->agent->handle,
                                                                   operation->signal, &times);
    if (status != HSA_SUCCESS || !times.end)
        return false;
    uint64_t start_ns = prof_hsa_timeline_ns(times.start);
    uint64_t end_ns = prof_hsa_timeline_ns(times.end);
    span->start_ns = prof_greater(start_ns, launch_ns_of(operation));
    span->end_ns = span->start_ns + prof_floored_difference(end_ns, start_ns);
    return true;
}

/* ROCm 5 does not time a copy between two CPUs. It gets no length, but its bytes still count. */
static void report_ended(struct prof_hsa_operation *operation)
{
    struct prof_period span = {launch_ns_of(operation), launch_ns_of(operation)};
    read_span(operation, &span);
    prof_hsa_sighting_end(operation, span.end_ns);
    if (!operation->is_reported)
        emit(operation, span);
}

/* One that the device has not begun has no length, so that waiting is not taken for GPU time. */
static void report_open(struct prof_hsa_operation *operation)
{
    uint64_t now = prof_local_now();
    struct prof_period span = {now, now};
    uint64_t tick = atomic_load(&prof_hsa_signal_block(operation->signal)->start_tick);
    if (tick && operation->agent->is_gpu &&
        HSA(amd_profiling_convert_tick_to_system_domain)(operation->agent->handle, tick, &tick) ==
            HSA_SUCCESS) {
        uint64_t start_ns = prof_hsa_timeline_ns(tick);
        if (start_ns < now)
            span.start_ns = prof_greater(start_ns, launch_ns_of(operation));
    }
    operation->record.header.flags |= PROF_RECORD_OPEN;
    emit(operation, span);
}

static void report(struct prof_hsa_pending *pending, struct prof_hsa_operation *operation,
                   bool has_ended)
{
    if (has_ended)
        report_ended(operation);
    else if (!operation->is_reported)
        report_open(operation);
    pending->unreported -= !operation->is_reported;
    operation->is_reported = true;
}

static void collect(struct prof_hsa_pending *pending, enum prof_hsa_reach reach)
{
    struct prof_hsa_operation *kept = NULL;
    struct prof_hsa_operation **link = &pending->first;
    pending->added_since_look = 0;
    for (size_t running = 0; *link;) {
        struct prof_hsa_operation *operation = *link;
        bool has_ended = prof_hsa_operation_has_ended(operation);
        if (has_ended || reach >= PROF_HSA_ALL)
            report(pending, operation, has_ended);
        if (has_ended) {
            *link = operation->next;
            prof_hsa_operation_release(operation);
        } else if (reach == PROF_HSA_CLOSE) {
            *link = operation->next;
            prof_hsa_operation_abandon(operation);
        } else if (reach == PROF_HSA_OLDEST && ++running == LOOKAHEAD) {
            return;
        } else {
            kept = operation;
            link = &operation->next;
        }
    }
    pending->last = kept;
}

void prof_hsa_pending_add(struct prof_hsa_pending *pending, struct prof_hsa_operation *operation)
{
    pthread_mutex_lock(&pending->mutex);
    operation->next = NULL;
    *(pending->last ? &pending->last->next : &pending->first) = operation;
    pending->last = operation;
    pending->unreported++;
    if (++pending->added_since_look == LOOK_INTERVAL)
        collect(pending, PROF_HSA_OLDEST);
    pthread_mutex_unlock(&pending->mutex);
}

static bool lock_until(pthread_mutex_t *mutex, uint64_t deadline_ns)
{
    if (deadline_ns == PROF_FOREVER)
        return pthread_mutex_lock(mutex) == 0;
    uint64_t left_ns = prof_floored_difference(deadline_ns, prof_local_now());
    struct timespec until = prof_timespec_of(prof_unix_now() + left_ns);
    return pthread_mutex_timedlock(mutex, &until) == 0;
}

size_t prof_hsa_pending_collect(struct prof_hsa_pending *pending, enum prof_hsa_reach reach,
                                uint64_t deadline_ns)
{
    if (!lock_until(&pending->mutex, deadline_ns))
        return 1;
    collect(pending, reach);
    size_t left = pending->unreported;
    pthread_mutex_unlock(&pending->mutex);
    return left;
}

size_t prof_hsa_pending_collect_all(enum prof_hsa_reach reach, uint64_t deadline_ns)
{
    size_t left = 0;
    for (struct prof_hsa_pending *pending = atomic_load(&lists); pending; pending = pending->next)
        left += prof_hsa_pending_collect(pending, reach, deadline_ns);
    return left;
}
