/* Annotations that outlast a session: correlation ids, thread names and metadata. */
#include "capture/annotations.h"

#include "capture/consumer.h"
#include "capture/naming.h"
#include "capture/ring.h"
#include "model/assembler.h"

#include <stdlib.h>

static void set_correlation(struct prof_thread *thread, uint64_t id)
{
    /* For a ring that is new, or whose recording resumes, the consumer starts from this. */
    atomic_store(&thread->correlation, id);
    if (thread->ring && prof_capture_is_recording())
        prof_ring_write(thread, &(struct prof_entry){.type = PROF_SLOT_CORRELATION, .value = id});
}

void prof_local_correlation_push(uint64_t id)
{
    struct prof_call call;
    if (!prof_capture_enter(&call, true))
        return;
    struct prof_thread *thread = call.thread;
    uint64_t outer = thread ? atomic_load(&thread->correlation) : 0;
    if (thread && !thread->unkept_correlations &&
        thread->correlations.size < PROF_MAX_DEPTH * sizeof outer &&
        prof_bytes_room(&thread->correlations, sizeof outer)) {
        prof_bytes_put(&thread->correlations, &outer, sizeof outer);
        set_correlation(thread, id);
    } else {
        prof_count_truncation(thread);
        if (thread)
            thread->unkept_correlations++;
    }
    prof_capture_leave(&call);
}

uint64_t prof_local_correlation_pop(void)
{
    struct prof_call call;
    if (!prof_this_thread || !prof_capture_enter(&call, true))
        return 0;
    struct prof_thread *thread = call.thread;
    uint64_t popped = 0;
    if (thread->unkept_correlations) {
        thread->unkept_correlations--;
    } else if (thread->correlations.size) {
        uint64_t outer;
        thread->correlations.size -= sizeof outer;
        memcpy(&outer, thread->correlations.data + thread->correlations.size, sizeof outer);
        popped = atomic_load(&thread->correlation);
        set_correlation(thread, outer);
    }
    prof_capture_leave(&call);
    return popped;
}

/* A malloc'ed copy within the limit, or NULL. Whatever is lost is counted. */
static char *copy_text(struct prof_thread *thread, const char *text)
{
    char *copy = strndup(text, PROF_MAX_TEXT);
    if (!copy || prof_text_is_too_long(text))
        prof_count_truncation(thread);
    return copy;
}

void prof_local_thread_name(const char *name)
{
    struct prof_call call;
    if (!prof_capture_enter(&call, true))
        return;
    char *copy = call.thread ? copy_text(call.thread, prof_name_or_null(name)) : NULL;
    if (copy)
        prof_consumer()->rename(call.thread, copy);
    prof_capture_leave(&call);
}

void prof_local_metadata(const char *key, const char *value)
{
    struct prof_call call;
    if (!prof_capture_enter(&call, true))
        return;
    char *copy = value ? copy_text(call.thread, value) : NULL;
    prof_metadata_info info = {.header = {.size = sizeof info, .kind = PROF_KIND_METADATA},
                               .key = prof_capture_name(call.thread, prof_name_or_null(key)),
                               .value = copy};
    if (!prof_consumer()->describe(&info.header))
        prof_count_truncation(call.thread);
    free(copy);
    prof_capture_leave(&call);
}
