#include "fields.h"

#include "check.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* How PROF_FIELD_ARGS, _U64S and _BYTES lie in a record. */
struct list {
    const void *items;
    uint64_t count;
};

/* Blocks stay on a list, so that a leak checker finds them reachable. */
struct block {
    struct block *next;
    max_align_t bytes[];
};

void *lasting_memory(size_t size)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct block *blocks;
    struct block *block = calloc(1, sizeof *block + size);
    REQUIRE(block);
    pthread_mutex_lock(&lock);
    block->next = blocks;
    blocks = block;
    pthread_mutex_unlock(&lock);
    return block->bytes;
}

const prof_field *find_field(uint32_t kind, const char *name)
{
    const prof_schema *schema = prof_kind_schema(kind);
    for (uint32_t i = 0; i < schema->field_count; i++)
        if (strcmp(schema->fields[i].name, name) == 0)
            return &schema->fields[i];
    return NULL;
}

static const void *field_address(const prof_record *record, const prof_field *field)
{
    return (const char *)record + field->offset;
}

uint64_t field_get(const prof_record *record, const prof_field *field)
{
    if (field->type == PROF_FIELD_U32)
        return *(const uint32_t *)field_address(record, field);
    uint64_t value = 0;
    memcpy(&value, field_address(record, field), sizeof value);
    return value;
}

void field_set(prof_record *record, const prof_field *field, uint64_t value)
{
    uint32_t narrow = (uint32_t)value;
    if (field->type == PROF_FIELD_U32)
        memcpy((char *)record + field->offset, &narrow, sizeof narrow);
    else
        memcpy((char *)record + field->offset, &value, sizeof value);
}

static void *clone_bytes(const void *bytes, size_t size)
{
    return bytes ? memcpy(lasting_memory(size), bytes, size) : NULL;
}

static const char *clone_text(const char *text)
{
    return text ? clone_bytes(text, strlen(text) + 1) : NULL;
}

static const prof_arg *clone_args(const prof_arg *args, uint64_t count)
{
    prof_arg *copies = clone_bytes(args, count * sizeof *args);
    REQUIRE(copies || count == 0);
    for (uint64_t i = 0; i < count; i++) {
        copies[i].key = clone_text(args[i].key);
        if (args[i].type == PROF_ARG_STRING)
            copies[i].value.s = clone_text(args[i].value.s);
    }
    return copies;
}

prof_record *record_clone(const prof_record *record)
{
    const prof_schema *schema = prof_kind_schema(record->kind);
    REQUIRE(schema && record->size >= schema->struct_size);
    prof_record *copy = clone_bytes(record, schema->struct_size);
    copy->size = schema->struct_size;
    for (uint32_t i = 0; i < schema->field_count; i++) {
        uint16_t type = schema->fields[i].type;
        void *field = (char *)copy + schema->fields[i].offset;
        const char **text = field;
        struct list *list = field;
        if (type == PROF_FIELD_NAME || type == PROF_FIELD_TEXT)
            *text = clone_text(*text);
        else if (type == PROF_FIELD_ARGS)
            list->items = clone_args(list->items, list->count);
        else if (type == PROF_FIELD_U64S)
            list->items = clone_bytes(list->items, list->count * sizeof(uint64_t));
        else if (type == PROF_FIELD_BYTES)
            list->items = clone_bytes(list->items, list->count);
    }
    return copy;
}

static void assert_same_args(const struct list *actual, const struct list *expected)
{
    ASSERT_EQ(actual->count, expected->count);
    const prof_arg *got = actual->items;
    const prof_arg *wanted = expected->items;
    for (uint64_t i = 0; i < expected->count; i++) {
        ASSERT_TEXT(got[i].key, wanted[i].key);
        ASSERT_EQ(got[i].type, wanted[i].type);
        if (wanted[i].type == PROF_ARG_STRING)
            ASSERT_TEXT(got[i].value.s, wanted[i].value.s);
        else
            ASSERT_EQ(got[i].value.u, wanted[i].value.u);
    }
}

static void assert_same_numbers(const struct list *actual, const struct list *expected)
{
    ASSERT_EQ(actual->count, expected->count);
    for (uint64_t i = 0; i < expected->count; i++)
        ASSERT_EQ(((const uint64_t *)actual->items)[i], ((const uint64_t *)expected->items)[i]);
}

static void assert_same_bytes(const struct list *actual, const struct list *expected)
{
    ASSERT_EQ(actual->count, expected->count);
    ASSERT_EQ(expected->count && memcmp(actual->items, expected->items, expected->count) != 0,
              false);
}

static void assert_same_field(const prof_record *actual, const prof_record *expected,
                              const prof_field *field)
{
    const void *got = field_address(actual, field);
    const void *wanted = field_address(expected, field);
    const char *kind = prof_kind_schema(expected->kind)->name;
    if (field->type == PROF_FIELD_NAME || field->type == PROF_FIELD_TEXT)
        check_text(*(const char *const *)got, *(const char *const *)wanted, field->name, kind, 0);
    else if (field->type == PROF_FIELD_ARGS)
        assert_same_args(got, wanted);
    else if (field->type == PROF_FIELD_U64S)
        assert_same_numbers(got, wanted);
    else if (field->type == PROF_FIELD_BYTES)
        assert_same_bytes(got, wanted);
    else
        check_equal(field_get(actual, field), field_get(expected, field), field->name, kind, 0);
}

void assert_same_record(const prof_record *actual, const prof_record *expected)
{
    ASSERT_EQ(actual->kind, expected->kind);
    ASSERT_EQ(actual->flags, expected->flags);
    ASSERT_EQ(actual->thread, expected->thread);
    ASSERT_EQ(actual->agent, expected->agent);
    const prof_schema *schema = prof_kind_schema(expected->kind);
    for (uint32_t i = 0; i < schema->field_count; i++)
        if (strcmp(schema->fields[i].name, "site") != 0)
            assert_same_field(actual, expected, &schema->fields[i]);
}
