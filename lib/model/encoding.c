#include "model/encoding.h"

enum {
    HEADER_FIELDS = 3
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
    struct prof_list list = prof_field_list(record, field);
    if (field->type == PROF_FIELD_ARGS) {
        for (size_t i = 0; i < list.count; i++)
            prof_encode_arg(output, (const prof_arg *)list.items + i);
        prof_bytes_put_varint(output, 0);
        return;
    }
    /* Against the word before last, which suits both lists of addresses and lists of pairs. */
    const uint64_t *words = list.items;
    prof_bytes_put_varint(output, list.count);
    for (size_t i = 0; i < list.count; i++)
        prof_bytes_put_varint(output, prof_zigzag(words[i] - (i >= 2 ? words[i - 2] : 0)));
}

/* What is compared with the previous record. For a payload: whether there is one. */
static uint64_t field_value(const prof_record *record, const prof_field *field)
{
    if (field->type == PROF_FIELD_NAME)
        return prof_name_id(prof_field_string(record, field));
    if (field->type > PROF_FIELD_TEXT)
        return prof_field_list(record, field).count;
    return prof_field_integer(record, field);
}

/* The body was written after a length of one byte, which most records fit. */
static void patch_length(struct prof_bytes *output, size_t body)
{
    size_t length = output->size - body;
    uint8_t varint[PROF_LONGEST_VARINT];
    size_t extra = (size_t)(prof_write_varint(varint, length) - varint) - 1;
    if (output->failed || !prof_bytes_room(output, extra))
        return;
    if (extra)
        memmove(output->data + body + extra, output->data + body, length);
    memcpy(output->data + body - 1, varint, extra + 1);
    output->size += extra;
}

void prof_encode_record(struct prof_bytes *output, struct prof_history *history,
                        const prof_record *record)
{
    const prof_schema *schema = prof_local_kind_schema(record->kind);
    uint64_t alone[PROF_MAX_FIELDS + HEADER_FIELDS] = {0};
    uint64_t *previous = history ? previous_values(history, (uint8_t)record->kind) : alone;

    uint64_t values[PROF_MAX_FIELDS + HEADER_FIELDS] = {record->flags, record->thread,
                                                        record->agent};
    uint64_t mask = 0;
    for (uint32_t i = 0; i < schema->field_count + HEADER_FIELDS; i++) {
        if (i >= HEADER_FIELDS)
            values[i] = field_value(record, &schema->fields[i - HEADER_FIELDS]);
        mask |= (uint64_t)(values[i] != previous[i]) << i;
    }

    prof_bytes_put(output, (uint8_t[]){(uint8_t)record->kind, 0}, 2);
    size_t body = output->size;
    prof_bytes_put_varint(output, mask);
    for (; mask; mask &= mask - 1) {
        int i = __builtin_ctzll(mask);
        const prof_field *field = i >= HEADER_FIELDS ? &schema->fields[i - HEADER_FIELDS] : NULL;
        if (field && has_payload(field)) {
            encode_payload(output, record, field);
            continue;
        }
        uint16_t type = field ? field->type : PROF_FIELD_U32;
        prof_bytes_put_varint(output, difference(type, values[i], previous[i]));
        previous[i] = values[i];
    }
    patch_length(output, body);
}

/* A kind has one list at most, so each may take the whole of `scratch`. */
static struct prof_list decode_list(struct prof_input *input, const prof_field *field,
                                    const struct prof_names *names, struct prof_bytes *scratch)
{
    bool is_args = field->type == PROF_FIELD_ARGS;
    uint64_t count = is_args ? PROF_MAX_ARGS : prof_input_varint(input);
    prof_bytes_clear(scratch);
    void *items = NULL;
    if (count <= PROF_MAX_PAYLOAD / sizeof(uint64_t))
        items = prof_bytes_room(scratch, count * (is_args ? sizeof(prof_arg) : sizeof(uint64_t)));
    if (!items) {
        prof_input_fail(input);
        return (struct prof_list){0};
    }
    if (is_args) {
        size_t excess;
        count = prof_decode_args(input, names, items, &excess);
    } else {
        uint64_t *words = items;
        for (size_t i = 0; i < count; i++)
            words[i] = prof_unzigzag(prof_input_varint(input)) + (i >= 2 ? words[i - 2] : 0);
    }
    return (struct prof_list){count ? items : NULL, count};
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
    uint64_t alone[PROF_MAX_FIELDS + HEADER_FIELDS] = {0};
    uint64_t *previous = history && kind ? previous_values(history, kind) : alone;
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
            struct prof_list list = decode_list(&body, field, names, scratch);
            PROF_FIELD_SET(record, field, list);
        }
    }
    if (body.failed || !keeps_promises(record))
        prof_input_fail(input);
    return !input->failed;
}
