#include "trace.h"

#include "fields.h"
#include "support/check.h"
#include "support/scratch.h"
#include "support/tally.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct trace {
    pthread_mutex_t lock;
    const prof_record **records;
    size_t length;
    size_t capacity;
};

struct trace *trace_new(void)
{
    struct trace *trace = lasting_memory(sizeof *trace);
    pthread_mutex_init(&trace->lock, NULL);
    return trace;
}

static void append(struct trace *trace, const prof_record *lasting)
{
    pthread_mutex_lock(&trace->lock);
    if (trace->length == trace->capacity) {
        trace->capacity = trace->capacity * 2 + 1;
        trace->records = reallocarray(trace->records, trace->capacity, sizeof(void *));
        REQUIRE(trace->records);
    }
    trace->records[trace->length++] = lasting;
    pthread_mutex_unlock(&trace->lock);
}

void trace_add(struct trace *trace, const prof_record *record)
{
    append(trace, record_clone(record));
}

void trace_add_batch(const prof_batch *batch, void *trace)
{
    size_t count = 0;
    size_t bytes = 0;
    PROF_BATCH_FOREACH (record, batch) {
        REQUIRE((uintptr_t)record % _Alignof(prof_region) == 0);
        trace_add(trace, record);
        count++;
        bytes += record->size;
    }
    REQUIRE(batch->size == sizeof *batch);
    REQUIRE(batch->count == count);
    REQUIRE(batch->bytes == bytes);
}

struct trace *trace_of_store(const char *store, const prof_query *query)
{
    struct trace *trace = trace_new();
    read_store(store, NULL, query, trace_add_batch, trace);
    return trace;
}

struct trace *trace_of_cursor(prof_cursor *cursor)
{
    struct trace *trace = trace_new();
    read_cursor(cursor, trace_add_batch, trace);
    return trace;
}

size_t trace_length(struct trace *trace)
{
    pthread_mutex_lock(&trace->lock);
    size_t length = trace->length;
    pthread_mutex_unlock(&trace->lock);
    return length;
}

const void *trace_at(struct trace *trace, size_t index)
{
    ASSERT_LE(index + 1, trace_length(trace));
    pthread_mutex_lock(&trace->lock);
    const prof_record *record = trace->records[index];
    pthread_mutex_unlock(&trace->lock);
    return record;
}

struct trace *trace_of_kinds(struct trace *trace, uint64_t kinds)
{
    struct trace *selection = trace_new();
    for (size_t i = 0; i < trace_length(trace); i++) {
        const prof_record *record = trace_at(trace, i);
        if (kinds & PROF_KIND_BIT(record->kind))
            append(selection, record);
    }
    return selection;
}

struct trace *trace_of_thread(struct trace *trace, uint32_t thread)
{
    struct trace *selection = trace_new();
    for (size_t i = 0; i < trace_length(trace); i++) {
        const prof_record *record = trace_at(trace, i);
        if (record->thread == thread)
            append(selection, record);
    }
    return selection;
}

size_t trace_count(struct trace *trace, uint32_t kind)
{
    return trace_length(trace_of_kinds(trace, PROF_KIND_BIT(kind)));
}

const void *trace_event(struct trace *trace, const char *name)
{
    struct trace *events = trace_of_kinds(trace, PROF_KINDS_EVENTS);
    const prof_record *found = NULL;
    size_t count = 0;
    for (size_t i = 0; i < events->length; i++) {
        const char *candidate = record_name(events->records[i]);
        if (candidate && strcmp(candidate, name) == 0) {
            found = events->records[i];
            count++;
        }
    }
    if (count != 1)
        cr_assert_fail("%zu events are named \"%s\"", count, name);
    return found;
}

const void *trace_description(struct trace *trace, uint32_t kind, uint32_t id)
{
    const prof_field *id_field = find_field(kind, "id");
    for (size_t i = trace_length(trace); i-- > 0;) {
        const prof_record *record = trace_at(trace, i);
        if (record->kind == kind && field_get(record, id_field) == id)
            return record;
    }
    cr_assert_fail("%s %u is not described", prof_kind_schema(kind)->name, id);
    return NULL;
}

const char *trace_metadata(struct trace *trace, const char *key)
{
    struct trace *facts = trace_of_kinds(trace, PROF_KIND_BIT(PROF_KIND_METADATA));
    for (size_t i = facts->length; i-- > 0;) {
        const prof_metadata_info *fact = trace_at(facts, i);
        if (fact->key && strcmp(fact->key, key) == 0)
            return fact->value;
    }
    return NULL;
}

uint64_t trace_losses(struct trace *trace, uint32_t cause)
{
    struct trace *losses = trace_of_kinds(trace, PROF_KIND_BIT(PROF_KIND_LOSS));
    uint64_t sum = 0;
    for (size_t i = 0; i < losses->length; i++) {
        const prof_loss *loss = trace_at(losses, i);
        if (loss->cause == cause)
            sum += loss->count;
    }
    return sum;
}

const char *trace_names(struct trace *trace)
{
    struct trace *events = trace_of_kinds(trace, PROF_KINDS_EVENTS);
    const char *names = "";
    for (size_t i = 0; i < events->length; i++) {
        const char *name = record_name(events->records[i]);
        names = scratch_text("%s%s%s", names, i ? " " : "", name ? name : "-");
    }
    return names;
}

struct placed_record {
    const prof_record *record;
    size_t index;
};

/* GPU work reaches the sinks through the ring of whichever thread collects it, so in no one order.
 */
static uint64_t gpu_start_of(const prof_record *record)
{
    if (record->kind == PROF_KIND_DISPATCH)
        return ((const prof_dispatch *)record)->start_ns;
    return record->kind == PROF_KIND_COPY ? ((const prof_copy *)record)->start_ns : 0;
}

static int by_thread_then_index(const void *left_entry, const void *right_entry)
{
    const struct placed_record *left = left_entry;
    const struct placed_record *right = right_entry;
    if (left->record->thread != right->record->thread)
        return left->record->thread < right->record->thread ? -1 : 1;
    if (gpu_start_of(left->record) != gpu_start_of(right->record))
        return gpu_start_of(left->record) < gpu_start_of(right->record) ? -1 : 1;
    return (left->index > right->index) - (left->index < right->index);
}

static struct placed_record *sorted_by_thread(const struct trace *trace)
{
    struct placed_record *sorted = lasting_memory(trace->length * sizeof *sorted);
    for (size_t i = 0; i < trace->length; i++)
        sorted[i] = (struct placed_record){trace->records[i], i};
    qsort(sorted, trace->length, sizeof *sorted, by_thread_then_index);
    return sorted;
}

void assert_same_records(struct trace *actual, struct trace *expected, uint64_t kinds)
{
    actual = trace_of_kinds(actual, kinds);
    expected = trace_of_kinds(expected, kinds);
    ASSERT_EQ(actual->length, expected->length);
    const struct placed_record *got = sorted_by_thread(actual);
    const struct placed_record *wanted = sorted_by_thread(expected);
    for (size_t i = 0; i < expected->length; i++)
        assert_same_record(got[i].record, wanted[i].record);
}
