#include "export/details.h"

#include "analysis/profile/totals.h"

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
    if (field->type == PROF_FIELD_TIME || field->type >= PROF_FIELD_ARGS ||
        is_among(field->name, drawn))
        return false;
    const struct prof_kind_row *row = prof_kind_row(kind);
    if (field->offset == row->at.name)
        return row->caption != NULL;
    return !row->is_annotation || !is_among(field->name, place);
}

static int list_fields(struct prof_list *list, struct prof_strings *strings, uint32_t kind)
{
    static const char *const zero_counts[] = {
        "peer", "tag", "result", "offset", "visits", "speedup_percent", NULL};
    const prof_schema *schema = prof_local_kind_schema(kind);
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

/* Without a type if there is nothing to show. */
static prof_arg value_of(struct prof_scan *part, const prof_record *record,
                         const struct shown_field *shown)
{
    const prof_field *field = shown->field;
    if (field->type == PROF_FIELD_DOUBLE)
        return (prof_arg){shown->key, PROF_ARG_DOUBLE, {.d = prof_field_double(record, field)}};
    const char *text = NULL;
    if (field->type == PROF_FIELD_NAME || field->type == PROF_FIELD_TEXT) {
        text = prof_field_string(record, field);
        return (prof_arg){shown->key, text ? PROF_ARG_STRING : 0, {.s = text}};
    }

    const uint64_t value = prof_field_integer(record, field);
    if ((!value && !shown->zero_counts) || prof_field_is_none(record, field))
        return (prof_arg){0};
    /* Threads often share a name. */
    if (field->refers_to && field->refers_to != PROF_KIND_THREAD)
        text = prof_catalog_label(&part->catalog, field->refers_to, (uint32_t)value);
    else
        text = prof_word_for(record->kind, field->name, value);
    if (text)
        return (prof_arg){shown->key, PROF_ARG_STRING, {.s = text}};
    return (prof_arg){shown->key, PROF_ARG_UINT, {.u = value}};
}

static void add(struct prof_details *details, prof_arg arg)
{
    if (!prof_list_push(&details->args, &arg, sizeof arg))
        details->err = -ENOMEM;
}

void prof_details_add(struct prof_details *details, prof_arg arg)
{
    if (prof_strings_keep(&details->run->strings, arg.key, &arg.key))
        details->err = -ENOMEM;
    else if (arg.type != PROF_ARG_STRING || arg.value.s)
        add(details, arg);
}

void prof_details_add_time(struct prof_details *details, const char *key, uint64_t ns)
{
    prof_details_add(details,
                     (prof_arg){key, PROF_ARG_INT, {.i = prof_run_since_origin(details->run, ns)}});
}

void prof_details_of(struct prof_details *details, struct prof_scan *part,
                     const prof_record *record)
{
    struct prof_list *fields = &details->shown_fields[record->kind];
    if (!fields->count && list_fields(fields, &part->run->strings, record->kind))
        details->err = -ENOMEM;
    details->run = part->run;
    details->args.count = 0;

    const struct prof_field_list own = prof_record_args(record);
    for (uint64_t i = 0; i < own.count; i++)
        add(details, ((const prof_arg *)own.items)[i]);
    for (uint32_t i = 0; i < fields->count && !details->err; i++) {
        const prof_arg value =
            value_of(part, record, (const struct shown_field *)fields->items + i);
        if (value.type)
            add(details, value);
    }
    if (record->flags & PROF_RECORD_OPEN)
        prof_details_add(details, prof_number_arg("open", 1));
    if (record->flags & PROF_RECORD_CLIPPED)
        prof_details_add(details, prof_number_arg("clipped", 1));
}

void prof_details_free(struct prof_details *details)
{
    prof_list_free(&details->args);
    for (uint32_t kind = 0; kind < PROF_KIND_NODE; kind++)
        prof_list_free(&details->shown_fields[kind]);
}

void prof_export_view(const struct prof_scan *part, const prof_record *record,
                      struct prof_view *view)
{
    prof_catalog_view(&part->catalog, record, view);
    if (!view->name)
        view->name = view->kind->at.name ? PROF_UNNAMED : view->kind->schema.name;
}
