#include "capture/emit.h"

#include "base/error.h"
#include "capture/annotations.h"
#include "capture/client.h"
#include "capture/consumer.h"
#include "capture/naming.h"
#include "capture/ring.h"
#include "model/encoding.h"
#include "model/kinds.h"

bool prof_capture_is_recording(void)
{
    return prof_capture_is_enabled(PROF_ENABLED_TO_RECORD);
}

/* Makes the record the entry's payload. Fails with a message. */
static int encode(struct prof_thread *thread, const prof_record *given, struct prof_entry *entry)
{
    if (!thread)
        return PROF_FAIL_SYSTEM(ENOMEM, "cannot record on this thread");
    union prof_any_record record;
    int error = prof_record_import(given, &prof_process_names, &thread->imported_args, &record);
    if (error)
        return error;
    prof_capture_publish_names();
    prof_bytes_clear(&thread->scratch);
    prof_encode_record(&thread->scratch, NULL, &record.header);
    entry->payload = thread->scratch.data;
    entry->payload_size = thread->scratch.size;
    entry->counted_as.category = prof_name_id(prof_record_category(&record.header));
    return thread->scratch.failed ? PROF_FAIL_SYSTEM(ENOMEM, "cannot encode a record") : 0;
}

static struct prof_entry entry_for(const prof_record *record)
{
    return (struct prof_entry){
        .type = PROF_SLOT_RECORD,
        .counted_as = {.kind = (uint8_t)record->kind, .agent = (uint16_t)record->agent}};
}

int prof_capture_emit(const prof_record *record)
{
    struct prof_entry entry = entry_for(record);
    if (!prof_capture_is_recording())
        return 0;
    struct prof_call call;
    if (!prof_capture_enter_as_proxy(&call)) {
        entry.counted_as.cause = PROF_LOSS_LIMIT;
        prof_ring_count(NULL, entry.counted_as);
        return 0;
    }
    int error = encode(call.thread, record, &entry);
    if (error) {
        entry.counted_as.cause = error == -ENOMEM  ? PROF_LOSS_NO_MEMORY
                                 : error == -E2BIG ? PROF_LOSS_LIMIT
                                                   : PROF_LOSS_INVALID;
        prof_ring_count(call.thread, entry.counted_as);
    } else {
        prof_ring_write(call.thread, &entry);
    }
    prof_capture_leave(&call);
    return error;
}

static int emit_own_event(const prof_record *event)
{
    struct prof_call call;
    if (!prof_capture_enter(&call, false))
        return 0;
    struct prof_entry entry = entry_for(event);
    entry.operand = 1;
    int error = encode(call.thread, event, &entry);
    if (!error)
        prof_ring_write(call.thread, &entry);
    prof_capture_leave(&call);
    return error;
}

static int describe(const prof_record *description)
{
    struct prof_call call;
    if (!prof_capture_enter(&call, true))
        return PROF_FAIL(EDEADLK, "a description cannot be given from within prof");
    struct prof_bytes scratch = {0};
    union prof_any_record record;
    int error = prof_record_import(description, &prof_process_names, &scratch, &record);
    if (!error && prof_description_id(&record.header) > PROF_MAX_EMITTED_ID)
        error = PROF_FAIL(E2BIG, "a description's id may be %d at most", PROF_MAX_EMITTED_ID);
    if (!error && !prof_consumer()->describe(&record.header))
        error = PROF_FAIL_SYSTEM(ENOMEM, "cannot keep a description");
    prof_bytes_free(&scratch);
    prof_capture_leave(&call);
    return error;
}

int prof_local_emit(const prof_record *record)
{
    if (!record)
        return PROF_FAIL(EINVAL, "the record is NULL");
    if (record->kind == PROF_KIND_COMMUNICATOR || record->kind == PROF_KIND_CLOCK_OFFSET)
        return describe(record);
    const prof_schema *schema = prof_local_kind_schema(record->kind);
    if (!schema)
        return PROF_FAIL(EINVAL, "there is no kind %u", record->kind);
    if (!prof_kind_is_event(record->kind) || record->kind == PROF_KIND_REGION)
        return PROF_FAIL(EINVAL, "a %s record cannot be emitted", schema->name);
    return emit_own_event(record);
}

int prof_local_is_recording(void)
{
    struct prof_call call;
    if (!prof_capture_is_recording() && prof_capture_enter(&call, false))
        prof_capture_leave(&call);
    return prof_capture_is_recording();
}

/* Other threads' records will name this one, so sessions must hear of it before those. */
static void join_profile(struct prof_thread *thread)
{
    uint32_t starts = atomic_load(&prof_capture.starts);
    if (thread->announced_start == starts && thread->ring)
        return;
    thread->announced_start = starts;
    prof_ring_write(thread, &(struct prof_entry){.type = PROF_SLOT_CORRELATION,
                                                 .value = atomic_load(&thread->correlation)});
    if (thread->ring)
        prof_consumer()->announce(thread);
}

struct prof_context prof_capture_context(void)
{
    struct prof_context context = {0};
    struct prof_call call;
    if (!prof_capture_is_recording() || !prof_capture_enter(&call, true))
        return context;
    struct prof_thread *thread = call.thread;
    if (thread) {
        join_profile(thread);
        prof_shadow_catch_up(thread);
        context.thread = thread->id;
        context.correlation = atomic_load(&thread->correlation);
        context.depth = (uint32_t)(thread->shadow.sites.size / sizeof(uint32_t));
        uint32_t site = prof_shadow_innermost(thread);
        context.region = site ? prof_site_by_id(&prof_process_names, site)->name : NULL;
    }
    prof_capture_leave(&call);
    return context;
}

uint32_t prof_capture_adopt_thread(uint32_t parent)
{
    struct prof_call call;
    if (!prof_capture_enter(&call, true))
        return 0;
    uint32_t id = call.thread ? call.thread->id : 0;
    if (call.thread)
        atomic_store(&call.thread->parent, parent);
    if (call.thread && prof_capture_is_recording())
        join_profile(call.thread);
    prof_capture_leave(&call);
    return id;
}

void prof_capture_exclude(enum prof_exclusion exclusion)
{
    struct prof_call call;
    if (!prof_client_is_expected() || !prof_capture_enter(&call, true))
        return;
    if (prof_client_link())
        prof_client_ask(&(struct prof_mail){PROF_MAIL_EXCLUDE, .numbers = {exclusion}});
    prof_capture_leave(&call);
}

bool prof_capture_observe_regions(const struct prof_region_observer *observer, bool observes)
{
    for (int i = 0; i < PROF_MAX_OBSERVERS; i++) {
        const struct prof_region_observer *expected = observes ? NULL : observer;
        if (atomic_compare_exchange_strong(&prof_capture.observers[i], &expected,
                                           observes ? observer : NULL)) {
            atomic_fetch_add(&prof_capture.observer_count, observes ? 1 : -1);
            prof_consumer()->interrupt_all();
            return true;
        }
    }
    return false;
}
