#include "trace.h"

#include "check.h"
#include "fields.h"
#include "scratch.h"
#include "tally.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct list {
    const prof_record **records;
    size_t length;
    size_t capacity;
};

struct trace {
    pthread_mutex_t lock;
    struct list all;
    struct list kinds[TALLY_KINDS];
};

struct trace *trace_new(void)
{
    struct trace *trace = lasting_memory(sizeof *trace);
    pthread_mutex_init(&trace->lock, NULL);
    return trace;
}

static void push(struct list *list, const prof_record *record)
{
    if (list->length == list->capacity) {
        list->capacity = list->capacity * 2 + 1;
        list->records = reallocarray(list->records, list->capacity, sizeof(void *));
        REQUIRE(list->records);
    }
    list->records[list->length++] = record;
}

static void append(struct trace *trace, const prof_record *lasting)
{
    REQUIRE(lasting->kind < TALLY_KINDS);
    pthread_mutex_lock(&trace->lock);
    push(&trace->all, lasting);
    push(&trace->kinds[lasting->kind], lasting);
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

static size_t length_of(struct trace *trace, const struct list *list)
{
    pthread_mutex_lock(&trace->lock);
    size_t length = list->length;
    pthread_mutex_unlock(&trace->lock);
    return length;
}

static const void *record_at(struct trace *trace, const struct list *list, size_t index)
{
    ASSERT_LE(index + 1, length_of(trace, list));
    pthread_mutex_lock(&trace->lock);
    const prof_record *record = list->records[index];
    pthread_mutex_unlock(&trace->lock);
    return record;
}

size_t trace_length(struct trace *trace)
{
    return length_of(trace, &trace->all);
}

const void *trace_at(struct trace *trace, size_t index)
{
    return record_at(trace, &trace->all, index);
}

size_t trace_count(struct trace *trace, uint32_t kind)
{
    return length_of(trace, &trace->kinds[kind]);
}

const void *trace_nth(struct trace *trace, uint32_t kind, size_t index)
{
    return record_at(trace, &trace->kinds[kind], index);
}

const void *trace_next(struct trace *trace, uint32_t kind, size_t *index)
{
    return *index < trace_count(trace, kind) ? trace_nth(trace, kind, (*index)++) : NULL;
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

const void *trace_event(struct trace *trace, const char *name)
{
    struct trace *events = trace_of_kinds(trace, PROF_KINDS_EVENTS);
    const prof_record *found = NULL;
    size_t count = 0;
    for (size_t i = 0; i < events->all.length; i++) {
        const char *candidate = record_name(events->all.records[i]);
        if (candidate && strcmp(candidate, name) == 0) {
            found = events->all.records[i];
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
    for (size_t i = trace_count(trace, kind); i-- > 0;) {
        const prof_record *record = trace_nth(trace, kind, i);
        if (field_get(record, id_field) == id)
            return record;
    }
    cr_assert_fail("%s %u is not described", prof_kind_schema(kind)->name, id);
    return NULL;
}

struct trace *trace_latest(struct trace *trace, uint32_t kind)
{
    struct trace *latest = trace_new();
    const prof_field *id_field = find_field(kind, "id");
    TRACE_FOREACH (prof_record, record, trace, kind)
        if (record == trace_description(trace, kind, (uint32_t)field_get(record, id_field)))
            append(latest, record);
    return latest;
}

const prof_source_info *trace_source(struct trace *trace, const char *name)
{
    const prof_source_info *latest = NULL;
    TRACE_FOREACH (prof_source_info, source, trace, PROF_KIND_SOURCE)
        if (strcmp(source->name, name) == 0)
            latest = source;
    cr_assert_not_null(latest, "the source %s is not described", name);
    return latest;
}

const char *trace_metadata(struct trace *trace, const char *key)
{
    const char *value = NULL;
    TRACE_FOREACH (prof_metadata_info, fact, trace, PROF_KIND_METADATA)
        if (fact->key && strcmp(fact->key, key) == 0)
            value = fact->value;
    return value;
}

uint64_t trace_losses(struct trace *trace, uint32_t cause)
{
    uint64_t sum = 0;
    TRACE_FOREACH (prof_loss, loss, trace, PROF_KIND_LOSS)
        sum += loss->cause == cause ? loss->count : 0;
    return sum;
}

uint64_t trace_dropped(struct trace *trace)
{
    uint64_t sum = 0;
    TRACE_FOREACH (prof_loss, loss, trace, PROF_KIND_LOSS)
        sum += PROF_LOSS_IS_DROP(loss->cause) ? loss->count : 0;
    return sum;
}

const char *trace_names(struct trace *trace)
{
    struct trace *events = trace_of_kinds(trace, PROF_KINDS_EVENTS);
    const char *names = "";
    for (size_t i = 0; i < events->all.length; i++) {
        const char *name = record_name(events->all.records[i]);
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
static uint64_t gpu_time_of(const prof_record *record)
{
    if (record->kind == PROF_KIND_DISPATCH)
        return ((const prof_dispatch *)record)->start_ns;
    if (record->kind == PROF_KIND_DISPATCH_COUNTER)
        return ((const prof_dispatch_counter *)record)->time_ns;
    if (record->kind == PROF_KIND_THREAD_TRACE)
        return ((const prof_thread_trace *)record)->time_ns;
    return record->kind == PROF_KIND_COPY ? ((const prof_copy *)record)->start_ns : 0;
}

static int by_thread_then_index(const void *left_entry, const void *right_entry)
{
    const struct placed_record *left = left_entry;
    const struct placed_record *right = right_entry;
    if (left->record->thread != right->record->thread)
        return left->record->thread < right->record->thread ? -1 : 1;
    if (gpu_time_of(left->record) != gpu_time_of(right->record))
        return gpu_time_of(left->record) < gpu_time_of(right->record) ? -1 : 1;
    return (left->index > right->index) - (left->index < right->index);
}

static struct placed_record *sorted_by_thread(const struct trace *trace)
{
    struct placed_record *sorted = lasting_memory(trace->all.length * sizeof *sorted);
    for (size_t i = 0; i < trace->all.length; i++)
        sorted[i] = (struct placed_record){trace->all.records[i], i};
    qsort(sorted, trace->all.length, sizeof *sorted, by_thread_then_index);
    return sorted;
}

void assert_same_records(struct trace *actual, struct trace *expected, uint64_t kinds)
{
    actual = trace_of_kinds(actual, kinds);
    expected = trace_of_kinds(expected, kinds);
    ASSERT_EQ(actual->all.length, expected->all.length);
    const struct placed_record *got = sorted_by_thread(actual);
    const struct placed_record *wanted = sorted_by_thread(expected);
    for (size_t i = 0; i < expected->all.length; i++)
        assert_same_record(got[i].record, wanted[i].record);
}
