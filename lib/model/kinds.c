#include "model/kinds.h"

#include <prof/message.h>

_Static_assert(PROF_MAX_STRUCT <= UINT8_MAX, "a role's offset fits a byte");

const prof_schema *prof_local_kind_schema(uint32_t kind)
{
    const prof_schema *schema = &prof_kind_row(kind)->schema;
    return schema->name ? schema : NULL;
}

uint64_t prof_kinds_of_shapes(unsigned shapes)
{
    uint64_t kinds = 0;
    for (uint32_t kind = 0; kind < PROF_KIND_SUMMARY; kind++)
        if (shapes >> prof_event_kinds[kind].shape & 1)
            kinds |= PROF_KIND_BIT(kind);
    return kinds;
}

struct prof_period prof_record_span(const prof_record *record)
{
    const prof_field *fields = prof_kind_row(record->kind)->schema.fields;
    if (!fields || fields[0].type != PROF_FIELD_TIME)
        return PROF_PERIOD_ALL;
    return (struct prof_period){
        prof_field_integer(record, &fields[0]),
        prof_field_integer(record, &fields[fields[1].type == PROF_FIELD_TIME])};
}

const prof_field *prof_schema_field(const prof_schema *schema, const char *name)
{
    for (uint32_t i = 0; i < schema->field_count; i++)
        if (schema->fields[i].name[0] == name[0] && strcmp(schema->fields[i].name, name) == 0)
            return &schema->fields[i];
    return NULL;
}

uint32_t prof_description_id(const prof_record *record)
{
    const prof_field *first = prof_kind_row(record->kind)->schema.fields;
    return first->type == PROF_FIELD_U32 ? (uint32_t)prof_field_integer(record, first) : 0;
}

const char *prof_word_for(uint32_t kind, const char *field, uint64_t value)
{
    const struct prof_kind_row *row = prof_kind_row(kind);
    for (size_t i = 0; i < sizeof row->enums / sizeof *row->enums && row->enums[i].field; i++) {
        const struct prof_enum_words *known = &row->enums[i];
        if (strcmp(known->field, field) != 0)
            continue;
        if (!known->words)
            return prof_kind_row((uint32_t)value)->schema.name;
        return value < known->count ? known->words[value] : NULL;
    }
    return NULL;
}

bool prof_field_is_none(const prof_record *record, const prof_field *field)
{
    const uint64_t value = prof_field_integer(record, field);
    if (value == PROF_MESSAGE_NONE && record->kind == PROF_KIND_MESSAGE)
        return field->type == PROF_FIELD_U32;
    if (value || field->type != PROF_FIELD_TIME)
        return !value && field->refers_to;
    /* The time of an event itself may be 0. */
    return prof_kind_is_description(record->kind) ||
           field - prof_kind_row(record->kind)->schema.fields >= 2;
}

/* Leaves *member alone if the kind has none in that role. */
static inline void read_role(const prof_record *record, uint8_t offset, void *member, size_t size)
{
    if (offset)
        memcpy(member, (const char *)record + offset, size);
}

const char *prof_role_text(const prof_record *record, uint8_t offset)
{
    const char *text = NULL;
    read_role(record, offset, &text, sizeof text);
    return text;
}

uint64_t prof_role_u64(const prof_record *record, uint8_t offset)
{
    uint64_t value = 0;
    read_role(record, offset, &value, sizeof value);
    return value;
}

struct prof_field_list prof_record_args(const prof_record *record)
{
    struct prof_field_list args = {0};
    read_role(record, prof_kind_row(record->kind)->at.args, &args, sizeof args);
    return args;
}

static uint32_t role_u32(const prof_record *record, uint8_t offset)
{
    uint32_t value = 0;
    read_role(record, offset, &value, sizeof value);
    return value;
}

static void choose_lane(struct prof_view *view)
{
    const prof_record *record = view->record;
    const struct prof_kind_row *kind = view->kind;
    const bool is_on_device =
        kind->shape == PROF_SHAPE_DEVICE_WORK || kind->shape == PROF_SHAPE_DEVICE_SAMPLE;
    if ((view->lane = role_u32(record, kind->at.track))) {
        view->lane_kind = PROF_KIND_TRACK;
    } else if ((view->lane = role_u32(record, kind->at.stream))) {
        view->lane_kind = PROF_KIND_STREAM;
    } else if ((view->lane = role_u32(record, kind->at.queue))) {
        view->lane_kind = PROF_KIND_QUEUE;
    } else {
        view->lane_kind = is_on_device ? PROF_KIND_AGENT : PROF_KIND_THREAD;
        view->lane = is_on_device ? record->agent : record->thread;
    }
}

void prof_view_of(const prof_record *record, struct prof_view *view)
{
    const struct prof_kind_row *kind = prof_kind_row(record->kind);
    const struct prof_roles *at = &kind->at;
    *view = (struct prof_view){
        .record = record,
        .kind = kind,
        .span = prof_record_span(record),
        .name = kind->label ? kind->label(record) : prof_role_text(record, at->name),
        .category = prof_role_text(record, at->category),
        .file = prof_role_text(record, at->file),
        .region = prof_role_text(record, at->region),
        .kernel_name = prof_role_text(record, at->kernel_name),
        .launch_ns = prof_role_u64(record, at->launch_ns),
        .correlation = prof_role_u64(record, at->correlation),
        .value = (double)prof_role_u64(record, at->bytes),
        .line = role_u32(record, at->line),
        .counter = role_u32(record, at->counter),
        .kernel = role_u32(record, at->kernel),
        .agent = record->agent,
    };
    read_role(record, at->value, &view->value, sizeof view->value);
    choose_lane(view);
}
