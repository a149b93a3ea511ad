#include "model/encoding.h"

#include "model/message_fields.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

enum {
    HEADER_FIELDS = 3,
    /* The kind, a length of one byte and a mask of two, which most records fit. */
    USUAL_PREFIX = 4,
    LONGEST_NUMBERS = (PROF_MAX_FIELDS + HEADER_FIELDS) * PROF_LONGEST_VARINT
};

static uint64_t *previous_values(struct prof_history *history, uint8_t kind)
{
    size_t slot = kind % sizeof history->kinds;
    if (history->kinds[slot] != kind) {
        history->kinds[slot] = kind;
        memset(history->values[slot], 0, sizeof history->values[slot]);
    }
    return history->values[slot];
}

static bool has_payload(const prof_field *field)
{
    return field->type >= PROF_FIELD_TEXT;
}

/* Doubles tend to differ in their leading bytes, and varints favour the trailing ones. */
static uint64_t difference(uint16_t type, uint64_t value, uint64_t previous)
{
    return type == PROF_FIELD_DOUBLE ? __builtin_bswap64(value ^ previous)
                                     : prof_zigzag(value - previous);
}

static uint64_t undo_difference(uint16_t type, uint64_t encoded, uint64_t previous)
{
    return type == PROF_FIELD_DOUBLE ? __builtin_bswap64(encoded) ^ previous
                                     : prof_unzigzag(encoded) + previous;
}

/* With its NUL, so that decoding can point into the input. Length 0 is NULL. */
static void encode_text(struct prof_bytes *output, const char *text)
{
    size_t length = text ? strnlen(text, PROF_MAX_TEXT) : 0;
    prof_bytes_put_varint(output, text ? length + 1 : 0);
    if (text) {
        prof_bytes_put(output, text, length);
        prof_bytes_put(output, "", 1);
    }
}

static const char *decode_text(struct prof_input *input)
{
    struct prof_input text = prof_input_section(input);
    if (text.left && text.at[text.left - 1] == '\0')
        return (const char *)text.at;
    if (text.left)
        prof_input_fail(input);
    return NULL;
}

void prof_encode_arg(struct prof_bytes *output, const prof_arg *arg)
{
    prof_bytes_put_varint(output, arg->type);
    prof_bytes_put_varint(output, prof_name_id(arg->key));
    if (arg->type == PROF_ARG_STRING)
        encode_text(output, arg->value.s);
    else if (arg->type == PROF_ARG_UINT)
        prof_bytes_put_varint(output, arg->value.u);
    else
        prof_bytes_put_varint(
            output, difference(arg->type == PROF_ARG_DOUBLE ? PROF_FIELD_DOUBLE : PROF_FIELD_U64,
                               arg->value.u, 0));
}

size_t prof_decode_args(struct prof_input *input, const struct prof_names *names, prof_arg *args,
                        size_t *excess)
{
    size_t count = 0;
    *excess = 0;
    for (uint64_t type; input->left && (type = prof_input_varint(input));) {
        prof_arg arg = {.type = (uint32_t)type};
        arg.key = prof_name_by_id(names, prof_input_varint(input));
        if (type == PROF_ARG_STRING)
            arg.value.s = decode_text(input);
        else if (type == PROF_ARG_UINT)
            arg.value.u = prof_input_varint(input);
        else
            arg.value.u =
                undo_difference(type == PROF_ARG_DOUBLE ? PROF_FIELD_DOUBLE : PROF_FIELD_U64,
                                prof_input_varint(input), 0);
        if (type > PROF_ARG_STRING || !arg.key)
            prof_input_fail(input);
        if (input->failed)
            break;
        if (count < PROF_MAX_ARGS)
            args[count++] = arg;
        else
            ++*excess;
    }
    return count;
}

static void encode_payload(struct prof_bytes *output, const prof_record *record,
                           const prof_field *field)
{
    if (field->type == PROF_FIELD_TEXT) {
        encode_text(output, prof_field_string(record, field));
        return;
    }
    struct prof_field_list list = prof_field_list(record, field);
    if (field->type == PROF_FIELD_ARGS) {
        for (size_t i = 0; i < list.count; i++)
            prof_encode_arg(output, (const prof_arg *)list.items + i);
        prof_bytes_put_varint(output, 0);
        return;
    }
    if (field->type == PROF_FIELD_BYTES) {
        prof_bytes_put_section(output, list.items, list.count);
        return;
    }
    /* Against the word before last, which suits both lists of addresses and lists of pairs. */
    const uint64_t *words = list.items;
    prof_bytes_put_varint(output, list.count);
    for (size_t i = 0; i < list.count; i++)
        prof_bytes_put_varint(output, prof_zigzag(words[i] - (i >= 2 ? words[i - 2] : 0)));
}

/* What is compared with the previous record. For a payload: whether there is one. */
ALWAYS_INLINE uint64_t field_value(const prof_record *record, const prof_field *field)
{
    if (field->type == PROF_FIELD_NAME)
        return prof_name_id(prof_field_string(record, field));
    if (field->type > PROF_FIELD_TEXT)
        return prof_field_list(record, field).count;
    return prof_field_integer(record, field);
}

/* Puts the kind, length and mask before fields that were written USUAL_PREFIX bytes after `start`.
 */
static void put_any_prefix(struct prof_bytes *output, size_t start, uint8_t kind, uint64_t mask)
{
    const size_t fields_size = output->size - start - USUAL_PREFIX;
    uint8_t prefix[1 + 2 * PROF_LONGEST_VARINT] = {kind};
    const size_t mask_size = (size_t)(63 - __builtin_clzll(mask | 1)) / 7 + 1;
    const uint8_t *end =
        prof_write_varint(prof_write_varint(prefix + 1, mask_size + fields_size), mask);
    const size_t size = (size_t)(end - prefix);
    if (!prof_bytes_room(output, size))
        return;
    memmove(output->data + start + size, output->data + start + USUAL_PREFIX, fields_size);
    memcpy(output->data + start, prefix, size);
    output->size = start + size + fields_size;
}

ALWAYS_INLINE void encode_fields(struct prof_bytes *output, uint64_t *restrict previous,
                                 const prof_record *record, const prof_field *fields,
                                 uint32_t count)
{
    const size_t start = output->size;
    uint8_t *at = prof_bytes_room(output, USUAL_PREFIX + LONGEST_NUMBERS);
    if (!at)
        return;
    at += USUAL_PREFIX;
    const uint64_t header[HEADER_FIELDS] = {record->flags, record->thread, record->agent};
    uint64_t mask = 0;
#pragma GCC unroll 16
    for (uint32_t i = 0; i < HEADER_FIELDS + count; i++) {
        const prof_field *field = i >= HEADER_FIELDS ? &fields[i - HEADER_FIELDS] : NULL;
        const uint64_t value = i < HEADER_FIELDS ? header[i] : field_value(record, field);
        if (value == previous[i])
            continue;
        mask |= UINT64_C(1) << i;
        if (i < HEADER_FIELDS || !has_payload(field)) {
            const uint16_t type = i < HEADER_FIELDS ? PROF_FIELD_U32 : field->type;
            at = prof_write_varint(at, difference(type, value, previous[i]));
            previous[i] = value;
            continue;
        }
        output->size = (size_t)(at - output->data);
        encode_payload(output, record, field);
        at = prof_bytes_room(output, LONGEST_NUMBERS);
        if (!at)
            return;
    }
    output->size = (size_t)(at - output->data);

    const size_t length = output->size - start - 2;
    if (length >= 0x80 || mask < 0x80 || mask >= 0x4000) {
        put_any_prefix(output, start, (uint8_t)record->kind, mask);
        return;
    }
    const uint8_t prefix[USUAL_PREFIX] = {(uint8_t)record->kind, (uint8_t)length,
                                          (uint8_t)(mask | 0x80), (uint8_t)(mask >> 7)};
    memcpy(output->data + start, prefix, sizeof prefix);
}

void prof_encode_record(struct prof_bytes *output, struct prof_history *history,
                        const prof_record *record)
{
    uint64_t alone[PROF_MAX_FIELDS + HEADER_FIELDS];
    uint64_t *previous =
        history ? previous_values(history, (uint8_t)record->kind) : memset(alone, 0, sizeof alone);
    /* Where a rank has one core, this time adds to the latency of every message. */
    if (record->kind == PROF_KIND_MESSAGE) {
        encode_fields(output, previous, record, message_fields,
                      sizeof message_fields / sizeof *message_fields);
        return;
    }
    const prof_schema *schema = prof_local_kind_schema(record->kind);
    encode_fields(output, previous, record, schema->fields, schema->field_count);
}

/* A kind has one list at most, so each may take the whole of `scratch`. */
static struct prof_field_list decode_list(struct prof_input *input, const prof_field *field,
                                          const struct prof_names *names,
                                          struct prof_bytes *scratch)
{
    if (field->type == PROF_FIELD_BYTES) {
        const struct prof_input bytes = prof_input_section(input);
        if (bytes.left > PROF_MAX_PAYLOAD)
            prof_input_fail(input);
        return (struct prof_field_list){bytes.left ? bytes.at : NULL, bytes.left};
    }
    bool is_args = field->type == PROF_FIELD_ARGS;
    uint64_t count = is_args ? PROF_MAX_ARGS : prof_input_varint(input);
    prof_bytes_clear(scratch);
    void *items = NULL;
    if (count <= PROF_MAX_PAYLOAD / sizeof(uint64_t))
        items = prof_bytes_room(scratch, count * (is_args ? sizeof(prof_arg) : sizeof(uint64_t)));
    if (!items) {
        prof_input_fail(input);
        return (struct prof_field_list){0};
    }
    if (is_args) {
        size_t excess;
        count = prof_decode_args(input, names, items, &excess);
    } else {
        uint64_t *words = items;
        for (size_t i = 0; i < count; i++)
            words[i] = prof_unzigzag(prof_input_varint(input)) + (i >= 2 ? words[i - 2] : 0);
    }
    return (struct prof_field_list){count ? items : NULL, count};
}

static void set_number(prof_record *record, const prof_field *field, const struct prof_names *names,
                       uint64_t value)
{
    if (field->type == PROF_FIELD_NAME) {
        const char *name = prof_name_by_id(names, value);
        PROF_FIELD_SET(record, field, name);
    } else if (field->type == PROF_FIELD_U32) {
        uint32_t narrow = (uint32_t)value;
        PROF_FIELD_SET(record, field, narrow);
    } else {
        PROF_FIELD_SET(record, field, value);
    }
}

/* What record.h promises of every record, and users therefore do not check. */
static bool keeps_promises(const union prof_any_record *record)
{
    switch (record->header.kind) {
    case PROF_KIND_REGION:
        return record->region.name && record->region.site <= PROF_OVERFLOW_ID;
    case PROF_KIND_RANGE:
        return record->range.name;
    case PROF_KIND_MARK:
        return record->mark.name;
    default:
        return true;
    }
}

bool prof_decode_record(struct prof_input *input, struct prof_history *history,
                        const struct prof_names *names, struct prof_bytes *scratch,
                        union prof_any_record *record)
{
    uint8_t kind = (uint8_t)prof_input_varint(input);
    struct prof_input body = prof_input_section(input);
    if (body.left > PROF_MAX_ENCODED)
        prof_input_fail(input);
    uint64_t alone[PROF_MAX_FIELDS + HEADER_FIELDS];
    uint64_t *previous =
        history && kind ? previous_values(history, kind) : memset(alone, 0, sizeof alone);
    const prof_schema *schema = prof_local_kind_schema(kind);
    if (!schema || input->failed)
        return false;

    uint64_t mask = prof_input_varint(&body);
    for (int i = 0; i < HEADER_FIELDS; i++, mask >>= 1)
        if (mask & 1)
            previous[i] += prof_unzigzag(prof_input_varint(&body));
    memset(record, 0, schema->struct_size);
    record->header = (prof_record){schema->struct_size, kind, (uint16_t)previous[0],
                                   (uint32_t)previous[1], (uint32_t)previous[2]};

    for (uint32_t i = 0; i < schema->field_count; i++, mask >>= 1) {
        const prof_field *field = &schema->fields[i];
        uint64_t *value = &previous[i + HEADER_FIELDS];
        if (!has_payload(field)) {
            if (mask & 1)
                *value = undo_difference(field->type, prof_input_varint(&body), *value);
            set_number(&record->header, field, names, *value);
        } else if (mask & 1 && field->type == PROF_FIELD_TEXT) {
            const char *text = decode_text(&body);
            PROF_FIELD_SET(record, field, text);
        } else if (mask & 1) {
            struct prof_field_list list = decode_list(&body, field, names, scratch);
            PROF_FIELD_SET(record, field, list);
        }
    }
    if (body.failed || !keeps_promises(record))
        prof_input_fail(input);
    return !input->failed;
}
