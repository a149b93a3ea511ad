/* One table, with a row for each record. Its columns are the fields of the kinds that the run has,
 * so a first pass looks for those. */
#include "analysis/samples/stack.h"
#include "base/json.h"
#include "export/export.h"

#include <errno.h>
#include <float.h>

/* Without a field, it is an event's duration, or a name that only a description has. */
struct cell {
    uint32_t column;
    const prof_field *field;
};

struct csv {
    struct prof_export_job *job;
    uint64_t kinds;
    struct prof_strings columns;             /* their headings */
    struct prof_list cells[PROF_KIND_LIMIT]; /* of each kind, by rising column */
    struct prof_bytes cell;
    struct prof_stack stack;
    /* The cells that say whose a row is, as for the latest one. */
    struct prof_bytes owner;
    uint64_t owner_key;
};

/* So that these keep their places, whatever the run holds. */
static const char *const first_columns[] = {"name", "start_ns", "end_ns", "duration_ns"};

enum {
    NAME_COLUMN,
    START_COLUMN,
    END_COLUMN,
    DURATION_COLUMN
};

static void put_text(struct prof_bytes *out, const char *text)
{
    if (text)
        prof_append_csv_text(out, text);
}

static const char *heading_of(const prof_field *field)
{
    if (strcmp(field->name, "time_ns") == 0)
        return "start_ns";
    /* A communicator's is not that of the column in front. */
    return strcmp(field->name, "rank") == 0 ? "own_rank" : field->name;
}

static int find_column(struct csv *csv, const char *heading, uint32_t *column)
{
    const int err = prof_strings_number(&csv->columns, heading, column);
    --*column;
    return err;
}

static int add_cell(struct prof_list *cells, struct cell cell)
{
    if (!prof_list_append(cells, sizeof cell))
        return -ENOMEM;
    struct cell *first = cells->items;
    uint32_t at = cells->count - 1;
    for (; at && first[at - 1].column > cell.column; at--)
        first[at] = first[at - 1];
    first[at] = cell;
    return 0;
}

static int add_columns(struct csv *csv, uint32_t kind)
{
    const prof_schema *schema = prof_local_kind_schema(kind);
    struct prof_list *cells = &csv->cells[kind];
    int err =
        prof_schema_field(schema, "name") ? 0 : add_cell(cells, (struct cell){NAME_COLUMN, NULL});
    if (!err && kind < PROF_KIND_SUMMARY && prof_schema_field(schema, "end_ns"))
        err = add_cell(cells, (struct cell){DURATION_COLUMN, NULL});
    for (uint32_t i = 0; i < schema->field_count && !err; i++) {
        struct cell cell = {.field = &schema->fields[i]};
        err = find_column(csv, heading_of(cell.field), &cell.column);
        if (!err)
            err = add_cell(cells, cell);
    }
    return err;
}

static int put_headings(struct csv *csv)
{
    uint32_t column = 0;
    int err = 0;
    for (size_t i = 0; i < sizeof first_columns / sizeof *first_columns && !err; i++)
        err = find_column(csv, first_columns[i], &column);
    for (uint32_t kind = 0; kind < PROF_KIND_LIMIT && !err; kind++) {
        if (csv->kinds & PROF_KIND_BIT(kind))
            err = add_columns(csv, kind);
    }
    struct prof_bytes *out = &csv->job->out;
    prof_append(out, "kind,part,rank,thread,agent,flags");
    for (uint32_t i = 0; i < prof_strings_count(&csv->columns); i++)
        prof_append_format(out, ",%s", prof_strings_text(&csv->columns, i + 1));
    prof_append(out, "\n");
    return err;
}

static void put_owner(struct csv *csv, struct prof_scan *part, const prof_record *record)
{
    uint32_t thread = record->thread;
    if (record->kind == PROF_KIND_THREAD)
        thread = ((const prof_thread_info *)record)->id;
    struct prof_bytes *owner = &csv->owner;
    if (!owner->size || csv->owner_key != prof_pair(part->index, thread)) {
        csv->owner_key = prof_pair(part->index, thread);
        int64_t rank = prof_catalog_rank_of(&part->catalog, thread);
        prof_bytes_clear(owner);
        prof_append(owner, ",");
        prof_append_unsigned(owner, part->index);
        prof_append(owner, ",");
        if (rank >= 0)
            prof_append_signed(owner, rank);
        prof_append(owner, ",");
        if (thread)
            prof_append_unsigned(owner, thread);
        prof_append(owner, ",");
    }
    struct prof_bytes *out = &csv->job->out;
    prof_bytes_put(out, owner->data, owner->size);
    if (record->agent)
        prof_append_unsigned(out, record->agent);

    static const char *const flags[] = {",", ",open", ",clipped", ",open clipped"};
    prof_append(out, flags[record->flags & (PROF_RECORD_OPEN | PROF_RECORD_CLIPPED)]);
}

static int describe_stack(struct csv *csv, struct prof_json *json, struct prof_scan *part,
                          const prof_cpu_sample *sample)
{
    if (prof_stack_resolve(&csv->stack, part->run->symbols, part->index, sample))
        return -ENOMEM;
    prof_json_begin_array(json, NULL);
    for (uint32_t i = 0; i < csv->stack.locations.count; i++)
        prof_json_text(json, NULL, prof_stack_at(&csv->stack, i)->function);
    prof_json_end_array(json);
    return 0;
}

/* A list is JSON within its cell. */
static int put_list(struct csv *csv, struct prof_scan *part, const prof_record *record,
                    const prof_field *field)
{
    const struct prof_field_list items = prof_field_list(record, field);
    if (!items.count)
        return 0;
    struct prof_bytes *cell = &csv->cell;
    prof_bytes_clear(cell);
    struct prof_json json = {.out = cell};
    if (field->type == PROF_FIELD_ARGS)
        prof_json_args(&json, NULL, items.items, items.count);
    else if (prof_kind_row(record->kind)->shape != PROF_SHAPE_SAMPLE)
        prof_json_words(&json, NULL, items.items, items.count);
    else if (describe_stack(csv, &json, part, (const prof_cpu_sample *)record))
        return -ENOMEM;

    /* JSON is text already, and escaping it again would change what it says. */
    struct prof_bytes *out = &csv->job->out;
    prof_append(out, "\"");
    for (const char *rest = prof_bytes_as_text(cell); *rest;) {
        size_t length = strcspn(rest, "\"");
        prof_bytes_put(out, rest, length);
        prof_append(out, rest[length] ? "\"\"" : "");
        rest += length + (rest[length] != '\0');
    }
    prof_append(out, "\"");
    return cell->failed ? -ENOMEM : 0;
}

static void put_double(struct prof_bytes *out, double value)
{
    /* A spreadsheet takes a sign before a number as it is, but before a word for a formula. */
    if (value < -DBL_MAX)
        prof_append(out, "'");
    prof_append_double(out, value);
}

static void put_integer(struct prof_bytes *out, const prof_record *record, const prof_field *field)
{
    uint64_t value = prof_field_integer(record, field);
    const char *word = field->type == PROF_FIELD_U32 && record->kind != PROF_KIND_REGION
                           ? prof_word_for(record->kind, field->name, value)
                           : NULL;
    if (word)
        prof_append(out, word);
    else if (!prof_field_is_none(record, field))
        prof_append_unsigned(out, value);
}

static void put_time(struct prof_bytes *out, const struct prof_run *run, const prof_record *record,
                     const prof_field *field)
{
    const uint64_t ns = prof_field_integer(record, field);
    /* The loss of a part that cannot be read has no time. */
    if (ns || !(record->kind == PROF_KIND_LOSS || prof_field_is_none(record, field)))
        prof_append_signed(out, prof_run_since_origin(run, ns));
}

static int put_field(struct csv *csv, struct prof_scan *part, const prof_record *record,
                     const prof_field *field)
{
    switch (field->type) {
    case PROF_FIELD_NAME:
    case PROF_FIELD_TEXT:
        put_text(&csv->job->out, prof_field_string(record, field));
        return 0;
    case PROF_FIELD_DOUBLE:
        put_double(&csv->job->out, prof_field_double(record, field));
        return 0;
    case PROF_FIELD_ARGS:
    case PROF_FIELD_U64S:
        return put_list(csv, part, record, field);
    case PROF_FIELD_BYTES:
        prof_append_unsigned(&csv->job->out, prof_field_list(record, field).count);
        return 0;
    case PROF_FIELD_TIME:
        put_time(&csv->job->out, part->run, record, field);
        return 0;
    default:
        put_integer(&csv->job->out, record, field);
        return 0;
    }
}

/* Some events leave their name to a description. */
static const char *name_of(struct prof_scan *part, const prof_record *record,
                           const prof_field *field)
{
    const char *name = field ? prof_field_string(record, field) : NULL;
    if (name || !prof_kind_is_event(record->kind))
        return name;
    struct prof_view view;
    prof_catalog_view(&part->catalog, record, &view);
    return view.name;
}

static inline void put_commas(struct prof_bytes *out, uint32_t count)
{
    /* A copy of fixed size needs no call, and most gaps are shorter. */
    static const char commas[] = ",,,,,,,,,,,,,,,,";
    const size_t step = sizeof commas - 1;
    uint8_t *room = prof_bytes_room(out, count + step);
    if (!room)
        return;
    for (size_t at = 0; at < count; at += step)
        memcpy(room + at, commas, step);
    out->size += count;
}

static int put_row(struct prof_scan *part, const prof_record *record, void *user)
{
    struct csv *csv = user;
    struct prof_bytes *out = &csv->job->out;
    const struct cell *cells = csv->cells[record->kind].items;
    const uint32_t count = csv->cells[record->kind].count;
    prof_append(out, prof_local_kind_schema(record->kind)->name);
    put_owner(csv, part, record);
    prof_append(out, ",");
    put_text(out, name_of(part, record, cells[0].field));

    int err = 0;
    for (uint32_t i = 1; i < count && !err; i++) {
        put_commas(out, cells[i].column - cells[i - 1].column);
        if (cells[i].field) {
            err = put_field(csv, part, record, cells[i].field);
        } else {
            const struct prof_period span = prof_record_span(record);
            prof_append_unsigned(out, span.end_ns - span.start_ns);
        }
    }
    put_commas(out, prof_strings_count(&csv->columns) - 1 - cells[count - 1].column);
    prof_append(out, "\n");
    return err ? err : prof_export_flush_if_full(csv->job);
}

static int note_kind(struct prof_scan *part, const prof_record *record, void *user)
{
    (void)part;
    ((struct csv *)user)->kinds |= PROF_KIND_BIT(record->kind);
    return 0;
}

static int write_csv(struct prof_export_job *job)
{
    struct csv csv = {.job = job,
                      .kinds = PROF_KIND_BIT(PROF_KIND_REGION) | PROF_KIND_BIT(PROF_KIND_LOSS)};
    const struct prof_records_visitor survey = {.kinds = ~csv.kinds, .record = note_kind};
    int err = prof_export_scan(job, &survey, &csv);
    if (!err)
        err = put_headings(&csv);
    const struct prof_records_visitor rows = {.kinds = csv.kinds, .record = put_row};
    if (!err)
        err = prof_export_scan(job, &rows, &csv);
    for (uint32_t kind = 0; kind < PROF_KIND_LIMIT; kind++)
        prof_list_free(&csv.cells[kind]);
    prof_strings_free(&csv.columns);
    prof_bytes_free(&csv.cell);
    prof_bytes_free(&csv.owner);
    prof_stack_free(&csv.stack);
    return err;
}

const struct prof_export_format prof_csv_format = {
    .name = "csv",
    .write = write_csv,
    .takes_summaries = true,
};
