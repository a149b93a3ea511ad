/* Regions, their arguments, marks and counter values. */
#include "capture/annotations.h"

#include "base/clock.h"
#include "capture/consumer.h"
#include "capture/naming.h"
#include "capture/ring.h"
#include "model/encoding.h"

#include <errno.h>

static bool is_observed(void)
{
    return atomic_load_explicit(&prof_capture.observer_count, memory_order_relaxed) &&
           prof_capture_is_recording() && !prof_is_own_thread();
}

/* `site` is 0 for an end, which alone has `inner`. Call outside prof_capture_enter(), since
 * observers annotate. */
static void tell_observers(uint32_t site, uint32_t inner)
{
    if (!is_observed())
        return;
    int saved_errno = errno;
    for (int i = 0; i < PROF_MAX_OBSERVERS; i++) {
        const struct prof_region_observer *observer = atomic_load(&prof_capture.observers[i]);
        if (observer && site)
            observer->began(prof_site_by_id(&prof_process_names, site)->name);
        else if (observer)
            observer->ending(inner);
    }
    errno = saved_errno;
}

static void write_begin(struct prof_thread *thread, uint32_t site)
{
    prof_ring_write(thread,
                    &(struct prof_entry){.type = PROF_SLOT_BEGIN,
                                         .operand = site,
                                         .counted_as = prof_site_loss_key(site, PROF_KIND_REGION)});
}

void prof_local_begin_site(prof_inline_site *site)
{
    /* Acquire pairs with the release below: the id's entry exists. */
    uint32_t id = __atomic_load_n(&site->id, __ATOMIC_ACQUIRE);
    struct prof_call call;
    if ((id && prof_capture_is_recording() && prof_try_inline(id)) ||
        !prof_capture_enter(&call, false))
        return;
    if (!id) {
        struct prof_site given = {site->name, site->category, site->file, site->line};
        id = prof_capture_site(call.thread, &given);
        /* A stand-in for the name is not kept: each use counts, and memory may come back.
         * Release pairs with the acquires above and in prof_inline_begin(). */
        if (prof_name_id(prof_site_by_id(&prof_process_names, id)->name) != PROF_OVERFLOW_ID)
            __atomic_store_n(&site->id, id, __ATOMIC_RELEASE);
    }
    write_begin(call.thread, id);
    prof_capture_leave(&call);
    tell_observers(id, 0);
}

/* False unless the thread has used this site before, and its ring has room. */
static inline bool try_known_site(const struct prof_site *given)
{
    struct prof_thread *thread = prof_this_thread;
    uint32_t id = thread && prof_capture_is_recording()
                      ? prof_site_cache_find(&thread->site_cache, given)
                      : 0;
    return id && prof_try_inline(id);
}

void prof_local_begin(const char *name)
{
    struct prof_site given = {.name = prof_name_or_null(name)};
    struct prof_call call;
    if (try_known_site(&given) || !prof_capture_enter(&call, false))
        return;
    uint32_t id = prof_capture_site(call.thread, &given);
    write_begin(call.thread, id);
    prof_capture_leave(&call);
    tell_observers(id, 0);
}

void prof_local_end(void)
{
    if (!prof_capture_is_recording() || !prof_try_inline(PROF_INLINE_END_TAG))
        prof_local_end_outer(0);
}

void prof_local_end_outer(uint32_t inner)
{
    tell_observers(0, inner);
    struct prof_call call;
    if (!prof_capture_enter(&call, false))
        return;
    prof_ring_write(
        call.thread,
        &(struct prof_entry){.type = PROF_SLOT_END, .operand = inner, .value = prof_clock_ticks()});
    prof_capture_leave(&call);
}

/* Encodes the arguments as the entry's payload, leaving out and counting those that cannot be. */
static void attach_args(struct prof_thread *thread, const prof_arg *args, size_t count,
                        struct prof_entry *entry)
{
    if (!thread || !args)
        return;
    struct prof_bytes *encoded = &thread->scratch;
    prof_bytes_clear(encoded);
    if (count > PROF_MAX_ARGS) {
        prof_count_truncation(thread);
        count = PROF_MAX_ARGS;
    }
    for (size_t i = 0; i < count; i++) {
        prof_arg arg = args[i];
        size_t size_before = encoded->size;
        bool known = arg.type >= PROF_ARG_INT && arg.type <= PROF_ARG_STRING;
        if (known) {
            arg.key = prof_capture_name(thread, prof_name_or_null(arg.key));
            prof_encode_arg(encoded, &arg);
        }
        bool fits = !encoded->failed && encoded->size <= PROF_MAX_ENCODED_ARGS;
        if (!known || !fits ||
            (arg.type == PROF_ARG_STRING && arg.value.s && prof_text_is_too_long(arg.value.s)))
            prof_count_truncation(thread);
        if (!fits) {
            encoded->size = size_before;
            encoded->failed = false;
        }
    }
    entry->payload = encoded->data;
    entry->payload_size = encoded->size;
}

static void write_args(struct prof_thread *thread, const prof_arg *args, size_t count)
{
    struct prof_entry entry = {.type = PROF_SLOT_ARGS};
    attach_args(thread, args, count, &entry);
    if (entry.payload_size)
        prof_ring_write(thread, &entry);
}

void prof_local_add_arg(const prof_arg *arg)
{
    struct prof_call call;
    if (!prof_capture_enter(&call, false))
        return;
    write_args(call.thread, arg, 1);
    prof_capture_leave(&call);
}

/* An annotation cannot be refused, or its end would close another region. So a size that was left
 * zero is taken to mean the first version of the struct. */
static uint32_t read_annotation(struct prof_thread *thread, const prof_annotation *given,
                                prof_annotation *own)
{
    *own = (prof_annotation){0};
    if (given)
        memcpy(own, given, given->size && given->size < sizeof *own ? given->size : sizeof *own);
    struct prof_site site = {prof_name_or_null(own->name), own->category, own->file, own->line};
    return prof_capture_site(thread, &site);
}

void prof_local_begin_with(const prof_annotation *annotation)
{
    if (annotation && annotation->size >= sizeof *annotation && !annotation->arg_count &&
        try_known_site(&(struct prof_site){prof_name_or_null(annotation->name),
                                           annotation->category, annotation->file,
                                           annotation->line}))
        return;
    struct prof_call call;
    if (!prof_capture_enter(&call, false))
        return;
    prof_annotation own;
    uint32_t site = read_annotation(call.thread, annotation, &own);
    write_begin(call.thread, site);
    write_args(call.thread, own.args, own.arg_count);
    prof_capture_leave(&call);
    tell_observers(site, 0);
}

void prof_local_mark_with(const prof_annotation *annotation)
{
    struct prof_call call;
    if (!prof_capture_enter(&call, false))
        return;
    struct prof_entry entry = {.type = PROF_SLOT_MARK, .value = prof_clock_ticks()};
    prof_annotation own;
    entry.operand = read_annotation(call.thread, annotation, &own);
    entry.counted_as = prof_site_loss_key(entry.operand, PROF_KIND_MARK);
    attach_args(call.thread, own.args, own.arg_count, &entry);
    prof_ring_write(call.thread, &entry);
    prof_capture_leave(&call);
}

void prof_local_counter(const char *name, double value)
{
    struct prof_call call;
    if (!prof_capture_enter(&call, false))
        return;
    struct prof_entry entry = {.type = PROF_SLOT_COUNTER,
                               .value = prof_clock_ticks(),
                               .payload = &value,
                               .payload_size = sizeof value,
                               .counted_as.kind = PROF_KIND_COUNTER_VALUE};
    entry.operand = prof_name_id(prof_capture_name(call.thread, prof_name_or_null(name)));
    prof_ring_write(call.thread, &entry);
    prof_capture_leave(&call);
}
