/* The fields of records, from which copying, encoding and checking follow. */
#ifndef PROF_MODEL_SCHEMA_H
#define PROF_MODEL_SCHEMA_H

#include "model/period.h"

#include <prof/record.h>

#include <stdbool.h>
#include <string.h>

#define PROF_KIND_LIMIT 64
#define PROF_MAX_FIELDS 28
#define PROF_MAX_STRUCT 192

#define PROF_MAX_TEXT 65536
#define PROF_MAX_ARGS 256
/* Of one record's arguments, texts and arrays together. */
#define PROF_MAX_PAYLOAD ((size_t)256 * 1024)

/* Leaves room for what a deep copy adds to each argument. */
#define PROF_MAX_ENCODED_ARGS (PROF_MAX_PAYLOAD - PROF_MAX_ARGS * sizeof(prof_arg))

static inline bool prof_text_is_too_long(const char *text)
{
    return text[strnlen(text, PROF_MAX_TEXT)] != '\0';
}

/* Room for the struct of any kind. */
union prof_any_record {
    prof_record header;
    prof_region region;
    prof_mark_record mark;
    prof_range_record range;
    uint64_t words[PROF_MAX_STRUCT / 8];
};

/* What a field of the type PROF_FIELD_ARGS, _U64S or _BYTES holds. */
struct prof_field_list {
    const void *items;
    uint64_t count;
};

const prof_schema *prof_local_kind_schema(uint32_t kind);

static inline bool prof_kind_is_event(uint32_t kind)
{
    return kind < PROF_KIND_SUMMARY;
}

static inline bool prof_kind_is_description(uint32_t kind)
{
    return kind >= PROF_KIND_NODE;
}

/* An event's or loss's first field is its start, and its second, if a time too, its end. Any other
 * record spans all of time. */
struct prof_period prof_record_span(const prof_record *record);

/* NULL if there is none. */
const prof_field *prof_schema_field(const prof_schema *schema, const char *name);

/* 0 for a description without an id. */
uint32_t prof_description_id(const prof_record *record);

/* Fields are reached with memcpy, which may alias any struct. */
static inline uint64_t prof_field_integer(const prof_record *record, const prof_field *field)
{
    uint64_t value = 0;
    if (field->type == PROF_FIELD_U32)
        memcpy(&value, (const char *)record + field->offset, sizeof(uint32_t));
    else
        memcpy(&value, (const char *)record + field->offset, sizeof value);
    return value;
}

static inline double prof_field_double(const prof_record *record, const prof_field *field)
{
    double value;
    memcpy(&value, (const char *)record + field->offset, sizeof value);
    return value;
}

static inline const char *prof_field_string(const prof_record *record, const prof_field *field)
{
    const char *value;
    memcpy(&value, (const char *)record + field->offset, sizeof value);
    return value;
}

static inline struct prof_field_list prof_field_list(const prof_record *record,
                                                     const prof_field *field)
{
    struct prof_field_list value;
    memcpy(&value, (const char *)record + field->offset, sizeof value);
    return value;
}

static inline prof_arg prof_text_arg(const char *key, const char *text)
{
    return (prof_arg){key, PROF_ARG_STRING, {.s = text}};
}

static inline prof_arg prof_number_arg(const char *key, uint64_t number)
{
    return (prof_arg){key, PROF_ARG_UINT, {.u = number}};
}

#define PROF_FIELD_SET(record, field, value) \
    memcpy((char *)(record) + (field)->offset, &(value), sizeof(value))

#endif
