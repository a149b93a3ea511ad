#include "export/details.h"

#include "analysis/profile/totals.h"
#include "export/fields.h"
#include "export/words.h"

#include <errno.h>

struct shown_field {
    const prof_field *field;
    const char *key;
    bool zero_counts;
};

static bool is_among(const char *name, const char *const *names)
{
    while (*names && strcmp(*names, name) != 0)
        names++;
    return *names != NULL;
}

static bool is_shown(uint32_t kind, const prof_field *field)
{
    static const char *const drawn[] = {"category", "site", "depth", "track", "kernel", NULL};
    static const char *const place[] = {"file", "line", NULL};
    if (field->type == PROF_FIELD_TIME || field->type == PROF_FIELD_ARGS ||
        field->type == PROF_FIELD_U64S || is_among(field->name, drawn))
        return false;
    /* These are drawn under another name than their own. */
    if (strcmp(field->name, "name") == 0)
        return kind == PROF_KIND_MESSAGE || kind == PROF_KIND_PC_SAMPLE;
    return (kind != PROF_KIND_REGION && kind != PROF_KIND_MARK) || !is_among(field->name, place);
}

static int list_fields(struct prof_list *list, struct prof_strings *strings, uint32_t kind)
{
    static const char *const zero_counts[] = {
        "peer", "tag", "result", "offset", "visits", "speedup_percent", NULL};
    const prof_schema *schema = prof_kind_schema(kind);
    for (uint32_t i = 0; i < schema->field_count; i++) {
        const prof_field *field = &schema->fields[i];
        if (!is_shown(kind, field))
            continue;
        struct shown_field *shown = prof_list_append(list, sizeof *shown);
        if (!shown || prof_strings_keep(strings, field->name, &shown->key))
            return -ENOMEM;
        shown->field = field;
        shown->zero_counts = is_among(field->name, zero_counts);
    }
    return 0;
}

static const char *name_of_id(const struct prof_export_part *part, uint32_t kind, uint64_t id)
{
    const prof_record *described = prof_described(&part->descriptions, kind, (uint32_t)id);
    const prof_field *name = described ? prof_field_named(prof_kind_schema(kind), "name") : NULL;
    /* Devices and threads often share a name. */
    if (kind == PROF_KIND_AGENT)
        return prof_catalog_agent(&part->catalog, (uint32_t)id).address;
    return name && kind != PROF_KIND_THREAD ? prof_text_in(described, name) : NULL;
}

/* Without a type if there is nothing to show. */
static prof_arg value_of(const struct prof_export_part *part, const prof_record *record,
                         const struct shown_field *shown)
{
    const prof_field *field = shown->field;
    if (field->type == PROF_FIELD_DOUBLE)
        return (prof_arg){shown->key, PROF_ARG_DOUBLE, {.d = prof_double_in(record, field)}};
    const char *text = NULL;
    if (field->type == PROF_FIELD_NAME || field->type == PROF_FIELD_TEXT) {
        text = prof_text_in(record, field);
        return (prof_arg){shown->key, text ? PROF_ARG_STRING : 0, {.s = text}};
    }

    const uint64_t value = prof_integer_in(record, field);
    if ((!value && !shown->zero_counts) || prof_means_none(record, field))
        return (prof_arg){0};
    if (field->refers_to)
        text = name_of_id(part, field->refers_to, value);
    else
        text = prof_word_for(record->kind, field->name, value);
    if (text)
        return (prof_arg){shown->key, PROF_ARG_STRING, {.s = text}};
    return (prof_arg){shown->key, PROF_ARG_UINT, {.u = value}};
}

static int add(struct prof_details *details, prof_arg value)
{
    prof_arg *arg = prof_list_append(&details->args, sizeof *arg);
    if (!arg)
        return -ENOMEM;
    *arg = value;
    return 0;
}

int prof_details_add(struct prof_details *details, struct prof_strings *strings, prof_arg arg)
{
    if (arg.type == PROF_ARG_STRING && !arg.value.s)
        return 0;
    return prof_strings_keep(strings, arg.key, &arg.key) ? -ENOMEM : add(details, arg);
}

static int add_flag(struct prof_details *details, struct prof_strings *strings, const char *name)
{
    return prof_details_add(details, strings, prof_number_arg(name, 1));
}

static struct prof_items own_args(const prof_record *record)
{
    const prof_schema *schema = prof_kind_schema(record->kind);
    for (uint32_t i = 0; i < schema->field_count; i++) {
        if (schema->fields[i].type == PROF_FIELD_ARGS)
            return prof_items_in(record, &schema->fields[i]);
    }
    return (struct prof_items){0};
}

int prof_details_of(struct prof_details *details, const struct prof_export_part *part,
                    const prof_record *record)
{
    struct prof_strings *strings = &part->job->strings;
    struct prof_list *fields = &details->shown_fields[record->kind];
    int err = fields->count ? 0 : list_fields(fields, strings, record->kind);
    details->args.count = 0;

    const struct prof_items own = own_args(record);
    for (uint64_t i = 0; i < own.count && !err; i++)
        err = add(details, ((const prof_arg *)own.first)[i]);
    for (uint32_t i = 0; i < fields->count && !err; i++) {
        prof_arg value = value_of(part, record, (const struct shown_field *)fields->items + i);
        err = value.type ? add(details, value) : 0;
    }
    if (!err && record->flags & PROF_RECORD_OPEN)
        err = add_flag(details, strings, "open");
    if (!err && record->flags & PROF_RECORD_CLIPPED)
        err = add_flag(details, strings, "clipped");
    return err;
}

void prof_details_free(struct prof_details *details)
{
    prof_list_free(&details->args);
    for (uint32_t kind = 0; kind < PROF_KIND_NODE; kind++)
        prof_list_free(&details->shown_fields[kind]);
}

const char *prof_name_of(const prof_record *record, const struct prof_catalog *catalog)
{
    struct prof_observation seen = {0};
    if (record->kind == PROF_KIND_REGION) {
        seen.name = ((const prof_region *)record)->name;
    } else if (!prof_observe(record, catalog, &seen)) {
        const prof_schema *schema = prof_kind_schema(record->kind);
        const prof_field *name = prof_field_named(schema, "name");
        seen.name = name ? prof_text_in(record, name) : schema->name;
    }
    return seen.name ? seen.name : PROF_UNNAMED;
}
