#include "trace.h"

#include "base/bytes.h"
#include "base/intern.h"
#include "base/map.h"
#include "support/scratch.h"
#include "support/tally.h"

#include <stdlib.h>

static struct prof_bytes records[TALLY_KINDS];
static struct prof_intern texts;
static struct prof_map calls;

struct recording recording_start(const char *settings)
{
    static int count;
    struct recording recording = {.store = scratch_path("%d.prof", ++count)};
    prof_session_opts opts = {.size = sizeof opts, .store = recording.store, .settings = settings};
    ASSERT_OK(prof_session_create(&opts, &recording.session));
    ASSERT_OK(prof_session_start(recording.session));
    return recording;
}

void recording_finish(struct recording recording)
{
    ASSERT_OK(prof_session_destroy(recording.session));
    trace_read(recording.store);
}

static void keep_pointee(const prof_field *field, void *place)
{
    const char **text = place;
    const prof_arg **args = place;
    if ((field->type == PROF_FIELD_NAME || field->type == PROF_FIELD_TEXT) && *text)
        *text = prof_intern_add(&texts, *text, strlen(*text));
    if (field->type != PROF_FIELD_ARGS || !*args)
        return;
    prof_arg first = **args;
    first.key = prof_intern_add(&texts, first.key, strlen(first.key));
    *args = prof_intern_add(&texts, &first, sizeof first);
}

/* Of a record's arguments, it keeps the first. */
static void keep(const prof_batch *batch, void *unused)
{
    (void)unused;
    PROF_BATCH_FOREACH (record, batch) {
        const prof_schema *schema = prof_kind_schema(record->kind);
        struct prof_bytes *list = &records[record->kind];
        prof_bytes_put(list, record, schema->struct_size);
        REQUIRE(!list->failed);
        uint8_t *copy = list->data + list->size - schema->struct_size;
        for (uint32_t i = 0; i < schema->field_count; i++)
            keep_pointee(&schema->fields[i], copy + schema->fields[i].offset);
    }
}

void trace_read(const char *store)
{
    for (size_t kind = 0; kind < TALLY_KINDS; kind++)
        prof_bytes_clear(&records[kind]);
    read_store(store, NULL, NULL, keep, NULL);
    prof_map_free(&calls);
    for (size_t i = 0; i < trace_count(PROF_KIND_API_CALL); i++) {
        const prof_api_call *call = trace_at(PROF_KIND_API_CALL, i);
        REQUIRE(prof_map_set(&calls, call->id, (uintptr_t)call));
    }
}

size_t trace_count(uint32_t kind)
{
    return records[kind].size / prof_kind_schema(kind)->struct_size;
}

const void *trace_at(uint32_t kind, size_t index)
{
    ASSERT_LE(index + 1, trace_count(kind));
    return records[kind].data + index * prof_kind_schema(kind)->struct_size;
}

const void *trace_described(uint32_t kind, uint32_t id)
{
    const prof_record *found = NULL;
    for (size_t i = 0; i < trace_count(kind); i++) {
        const prof_record *description = trace_at(kind, i);
        if (memcmp(description + 1, &id, sizeof id) == 0)
            found = description;
    }
    REQUIRE(found);
    return found;
}

const prof_source_info *trace_status(void)
{
    const prof_source_info *found = NULL;
    for (size_t i = 0; i < trace_count(PROF_KIND_SOURCE); i++) {
        const prof_source_info *source = trace_at(PROF_KIND_SOURCE, i);
        if (strcmp(source->name, "cuda") == 0)
            found = source;
    }
    REQUIRE(found);
    return found;
}

uint64_t trace_dropped(void)
{
    uint64_t dropped = 0;
    for (size_t i = 0; i < trace_count(PROF_KIND_LOSS); i++) {
        const prof_loss *loss = trace_at(PROF_KIND_LOSS, i);
        dropped += PROF_LOSS_IS_DROP(loss->cause) ? loss->count : 0;
    }
    return dropped;
}

void assert_trace_is_whole(void)
{
    ASSERT_TEXT(trace_status()->reason, NULL);
    ASSERT_EQ(trace_status()->state, PROF_SOURCE_AVAILABLE);
    ASSERT_EQ(trace_dropped(), 0);
}

const prof_api_call *trace_call(uint64_t id)
{
    const prof_api_call *call = (const void *)prof_map_get(&calls, id);
    REQUIRE(call);
    return call;
}
