/* The records of registered sources: checked, and then passed to what the built-in ones call. */
#include "session/registered.h"

#include "base/error.h"
#include "base/sized.h"
#include "session/engine/engine.h"
#include "session/process.h"

#define DESCRIBABLE_KINDS                                                     \
    (PROF_KIND_BIT(PROF_KIND_AGENT) | PROF_KIND_BIT(PROF_KIND_QUEUE) |        \
     PROF_KIND_BIT(PROF_KIND_STREAM) | PROF_KIND_BIT(PROF_KIND_CODE_OBJECT) | \
     PROF_KIND_BIT(PROF_KIND_KERNEL) | PROF_KIND_BIT(PROF_KIND_TRACK) |       \
     PROF_KIND_BIT(PROF_KIND_COUNTER))

/* Under the engine's lock: the kinds and ids that have been given out here. */
static struct prof_map given_ids;

/* NULL, with a message, unless the record is of a known kind, and is more than a header. */
static const prof_schema *schema_of(const prof_record *record)
{
    const prof_schema *schema = record ? prof_local_kind_schema(record->kind) : NULL;
    if (!record)
        prof_set_error(EINVAL, false, "the record is NULL");
    else if (!schema)
        prof_set_error(EINVAL, false, "there is no record kind %u", record->kind);
    /* A description's id, and its node or process, lie in the next two words. */
    else if (record->size < sizeof *record + 2 * sizeof(uint32_t))
        prof_set_error(EINVAL, false,
                       "header.size of a %s is %u; set it to sizeof the whole struct", schema->name,
                       record->size);
    else
        return schema;
    return NULL;
}

static int take_id(const prof_schema *schema, uint32_t kind, uint32_t *id)
{
    int error = 0;
    prof_engine_lock();
    if (*id && !prof_map_get(&given_ids, prof_pair(kind, *id)))
        error = PROF_FAIL(EINVAL, "%s.id is %u, but must be 0 or one that prof has given",
                          schema->name, *id);
    /* The recorder of `prof run` has the ids from that limit on. */
    else if (!*id && (*id = prof_source_new_id(kind)) >= PROF_MAX_EMITTED_ID)
        error = PROF_FAIL(E2BIG, "there are no more ids for a %s", schema->name);
    else if (!prof_map_set(&given_ids, prof_pair(kind, *id), 1))
        error = PROF_FAIL_SYSTEM(ENOMEM, "cannot keep a description");
    prof_engine_unlock();
    return error;
}

int prof_local_source_describe(prof_record *description)
{
    const prof_schema *schema = schema_of(description);
    if (!schema)
        return -EINVAL;
    if (!(DESCRIBABLE_KINDS & PROF_KIND_BIT(description->kind)))
        return PROF_FAIL(EINVAL, "a source cannot describe a %s", schema->name);
    if (prof_holds_lock())
        return PROF_FAIL(EDEADLK, "a description cannot be given from within prof");
    prof_process_prepare();
    uint32_t given = prof_description_id(description);
    uint32_t id = given;
    int error = take_id(schema, description->kind, &id);
    if (error)
        return error;
    const prof_field *id_field = prof_schema_field(schema, "id");
    const prof_field *node = prof_schema_field(schema, "node");
    const prof_field *process = prof_schema_field(schema, "process");
    PROF_FIELD_SET(description, id_field, id);
    if (node)
        PROF_FIELD_SET(description, node, (uint32_t){PROF_OWN_NODE});
    if (process)
        PROF_FIELD_SET(description, process, (uint32_t){PROF_OWN_PROCESS});
    error = prof_source_keep_description(description);
    if (error)
        PROF_FIELD_SET(description, id_field, given);
    return error;
}

int prof_local_source_get_context(prof_source_context *context)
{
    struct prof_context now = prof_capture_context();
    prof_source_context own = {
        .region = now.region, .correlation = now.correlation, .thread = now.thread};
    return prof_sized_write(context, &own, sizeof own, "prof_source_context");
}

int prof_local_source_emit(const prof_record *record)
{
    const prof_schema *schema = schema_of(record);
    if (!schema)
        return -EINVAL;
    if (record->kind == PROF_KIND_LOSS) {
        const prof_loss *loss = (const prof_loss *)record;
        if (record->size < sizeof *loss || !loss->cause || loss->cause > PROF_LOSS_INVALID ||
            loss->cause == PROF_LOSS_STORE || loss->cause == PROF_LOSS_DAMAGED ||
            !prof_kind_is_event(loss->lost_kind))
            return PROF_FAIL(
                EINVAL,
                "a loss needs the size of a prof_loss, a cause that is a "
                "drop other than STORE and DAMAGED, and a lost_kind that is 0 or that of an event");
    } else if (!prof_kind_is_event(record->kind) || record->kind == PROF_KIND_REGION) {
        return PROF_FAIL(EINVAL, "a %s record cannot be emitted", schema->name);
    }
    return prof_capture_emit(record);
}
