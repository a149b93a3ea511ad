#include "model/record.h"

#include "base/error.h"

static size_t text_size(const char *text)
{
    return text ? strlen(text) + 1 : 0;
}

static size_t round_to_words(size_t size)
{
    return (size + 7) & ~(size_t)7;
}

static size_t item_size(const prof_field *field)
{
    if (field->type == PROF_FIELD_ARGS)
        return sizeof(prof_arg);
    return field->type == PROF_FIELD_BYTES ? 1 : sizeof(uint64_t);
}

/* The bytes that a field points to and that a deep copy takes along. */
static size_t payload_size(const prof_record *record, const prof_field *field)
{
    if (field->type == PROF_FIELD_TEXT)
        return round_to_words(text_size(prof_field_string(record, field)));
    struct prof_field_list list = prof_field_list(record, field);
    const prof_arg *args = list.items;
    size_t size = list.count * item_size(field);
    for (size_t i = 0; field->type == PROF_FIELD_ARGS && i < list.count; i++)
        if (args[i].type == PROF_ARG_STRING)
            size += text_size(args[i].value.s);
    return round_to_words(size);
}

size_t prof_record_deep_size(const prof_record *record)
{
    const prof_schema *schema = prof_local_kind_schema(record->kind);
    size_t size = schema->struct_size;
    for (uint32_t i = 0; i < schema->field_count; i++)
        if (schema->fields[i].type >= PROF_FIELD_TEXT)
            size += payload_size(record, &schema->fields[i]);
    return size;
}

/* Points a copy at its own payload, which lies in the order of its fields. With `fills`, the
 * payload is first copied from where the pointers lead. */
static inline void link_payload(prof_record *copy, bool fills)
{
    const prof_schema *schema = prof_local_kind_schema(copy->kind);
    char *payload = (char *)copy + schema->struct_size;
    for (uint32_t i = 0; i < schema->field_count; i++) {
        const prof_field *field = &schema->fields[i];
        const char *source = field->type >= PROF_FIELD_TEXT ? prof_field_string(copy, field) : NULL;
        if (!source)
            continue;
        const uint64_t count =
            field->type == PROF_FIELD_TEXT ? 0 : prof_field_list(copy, field).count;
        size_t size = count * item_size(field);
        if (field->type == PROF_FIELD_TEXT)
            size = text_size(fills ? source : payload);
        if (fills)
            memcpy(payload, source, size);
        prof_arg *args = (prof_arg *)(void *)payload;
        for (size_t k = 0; field->type == PROF_FIELD_ARGS && k < count; k++) {
            if (args[k].type != PROF_ARG_STRING || !args[k].value.s)
                continue;
            if (fills)
                memcpy(payload + size, args[k].value.s, text_size(args[k].value.s));
            args[k].value.s = payload + size;
            size += text_size(payload + size);
        }
        /* The padding may be written to a file by a tool, so it must not be stale memory. */
        memset(payload + size, 0, round_to_words(size) - size);
        PROF_FIELD_SET(copy, field, payload);
        payload += round_to_words(size);
    }
}

void prof_record_deep_copy(const prof_record *record, size_t deep_size, void *destination)
{
    const size_t struct_size = prof_local_kind_schema(record->kind)->struct_size;
    prof_record *copy = memcpy(destination, record, struct_size);
    copy->size = (uint32_t)deep_size;
    if (deep_size > struct_size)
        link_payload(copy, true);
}

void prof_record_relink(prof_record *copy)
{
    if (copy->size > prof_local_kind_schema(copy->kind)->struct_size)
        link_payload(copy, false);
}

struct import {
    const prof_schema *schema;
    struct prof_names *names;
    struct prof_bytes *scratch;
    prof_record *record;
};

static int check_text(const struct import *import, const prof_field *field, const char *text)
{
    if (text && prof_text_is_too_long(text))
        return PROF_FAIL(E2BIG, "%s.%s has a text longer than %d bytes", import->schema->name,
                         field->name, PROF_MAX_TEXT);
    return 0;
}

static int names_exhausted(const struct prof_names *names)
{
    bool full = prof_intern_count(&names->texts) == PROF_INTERN_MAX_COUNT ||
                prof_intern_count(&names->sites) == PROF_INTERN_MAX_COUNT;
    return PROF_FAIL(full ? E2BIG : ENOMEM,
                     "no room for another name (the limit is %u names, or %u MiB of them)",
                     PROF_INTERN_MAX_COUNT, (unsigned)(PROF_INTERN_MAX_BYTES >> 20));
}

static int import_name(const struct import *import, const prof_field *field, const char **name)
{
    int error = check_text(import, field, *name);
    bool altered = false;
    if (!error)
        *name = prof_names_add(import->names, *name, &altered);
    return altered ? names_exhausted(import->names) : error;
}

static int import_args(const struct import *import, const prof_field *field,
                       struct prof_field_list *list)
{
    const char *kind = import->schema->name;
    if (list->count > PROF_MAX_ARGS)
        return PROF_FAIL(E2BIG, "%s.%s has more than %d entries", kind, field->name, PROF_MAX_ARGS);
    prof_bytes_clear(import->scratch);
    prof_bytes_put(import->scratch, list->items, list->count * sizeof(prof_arg));
    if (import->scratch->failed)
        return PROF_FAIL_SYSTEM(ENOMEM, "cannot copy %s.%s", kind, field->name);

    prof_arg *args = (prof_arg *)(void *)import->scratch->data;
    list->items = args;
    for (size_t i = 0; i < list->count; i++) {
        if (!args[i].key || args[i].type < PROF_ARG_INT || args[i].type > PROF_ARG_STRING)
            return PROF_FAIL(EINVAL, "%s.%s[%zu] has %s", kind, field->name, i,
                             args[i].key ? "an unknown type" : "no key");
        int error = import_name(import, field, &args[i].key);
        if (!error && args[i].type == PROF_ARG_STRING)
            error = check_text(import, field, args[i].value.s);
        if (error)
            return error;
    }
    return 0;
}

static int import_list(const struct import *import, const prof_field *field)
{
    struct prof_field_list list = prof_field_list(import->record, field);
    const char *kind = import->schema->name;
    int error = 0;
    if (!list.count)
        list.items = NULL;
    else if (!list.items)
        error = PROF_FAIL(EINVAL, "%s.%s is NULL, but its count is not 0", kind, field->name);
    else if (field->type == PROF_FIELD_ARGS)
        error = import_args(import, field, &list);
    else if (list.count > PROF_MAX_PAYLOAD / item_size(field))
        error = PROF_FAIL(E2BIG, "%s.%s is larger than 256 KiB", kind, field->name);
    PROF_FIELD_SET(import->record, field, list);
    return error;
}

static int import_field(const struct import *import, const prof_field *field)
{
    if (field->type >= PROF_FIELD_ARGS)
        return import_list(import, field);
    if (field->type == PROF_FIELD_TEXT)
        return check_text(import, field, prof_field_string(import->record, field));
    if (field->type != PROF_FIELD_NAME)
        return 0;
    const char *name = prof_field_string(import->record, field);
    const struct prof_kind_row *kind = prof_kind_row(import->record->kind);
    bool required = kind->is_annotation ? field->offset == kind->at.name
                                        : import->record->kind == PROF_KIND_METADATA;
    if (!name && required)
        return PROF_FAIL(EINVAL, "%s.%s is NULL", import->schema->name, field->name);
    int error = import_name(import, field, &name);
    PROF_FIELD_SET(import->record, field, name);
    return error;
}

static int check_whole(const prof_schema *schema, const prof_record *record)
{
    const struct prof_period span = prof_record_span(record);
    if (span.end_ns < span.start_ns)
        return PROF_FAIL(EINVAL, "%s ends at %ju ns, before its start at %ju ns", schema->name,
                         (uintmax_t)span.end_ns, (uintmax_t)span.start_ns);
    if (prof_kind_is_description(record->kind) && record->kind != PROF_KIND_METADATA &&
        !prof_description_id(record))
        return PROF_FAIL(EINVAL, "%s.id is 0; ids start at 1", schema->name);
    if (prof_record_deep_size(record) - schema->struct_size > PROF_MAX_PAYLOAD)
        return PROF_FAIL(E2BIG, "%s carries more than 256 KiB of arguments and text", schema->name);
    return 0;
}

int prof_record_import(const prof_record *given, struct prof_names *names,
                       struct prof_bytes *scratch, union prof_any_record *record)
{
    if (!given)
        return PROF_FAIL(EINVAL, "the record is NULL");
    const prof_schema *schema = prof_local_kind_schema(given->kind);
    if (!schema)
        return PROF_FAIL(EINVAL, "there is no record kind %u", given->kind);
    if (given->size <= sizeof *given)
        return PROF_FAIL(EINVAL, "header.size of a %s is %u; set it to sizeof the whole struct",
                         schema->name, given->size);
    memset(record, 0, schema->struct_size);
    memcpy(record, given, given->size < schema->struct_size ? given->size : schema->struct_size);
    record->header.size = schema->struct_size;

    struct import import = {schema, names, scratch, &record->header};
    int error = 0;
    for (uint32_t i = 0; i < schema->field_count && !error; i++)
        if (schema->fields[i].type >= PROF_FIELD_NAME)
            error = import_field(&import, &schema->fields[i]);
    if (!error)
        error = check_whole(schema, &record->header);
    if (error || given->kind != PROF_KIND_REGION)
        return error;

    prof_region *region = &record->region;
    bool altered = false;
    struct prof_site site = {region->name, region->category, region->file, region->line};
    region->site = prof_names_add_site(names, &site, &altered);
    return altered ? names_exhausted(names) : 0;
}
