#include "salvage.h"

#include "support/check.h"
#include "support/random.h"
#include "support/scratch.h"
#include "support/tally.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    PATIENCE_SECONDS = 60
};

/* Hashes of a record's fields. Names are stored apart from the rest, and so can be lost apart. */
struct fingerprint {
    uint64_t values;
    uint64_t names;
    bool lost_a_name;
};

static void mix(uint64_t *hash, uint64_t value)
{
    *hash = rng_next(&(struct rng){*hash ^ value});
}

static void mix_text(uint64_t *hash, const char *text)
{
    for (; text && *text; text++)
        *hash = *hash * 131 + (unsigned char)*text;
    mix(hash, text != NULL);
}

static void mix_name(struct fingerprint *print, const char *name)
{
    mix_text(&print->names, name);
    print->lost_a_name |= name && strcmp(name, "(unknown name)") == 0;
}

static void mix_args(struct fingerprint *print, const prof_arg *args, uint64_t count)
{
    for (const prof_arg *arg = args; count > 0; arg++, count--) {
        mix_name(print, arg->key);
        mix(&print->values, arg->type);
        if (arg->type == PROF_ARG_STRING)
            mix_text(&print->values, arg->value.s);
        else
            mix(&print->values, arg->value.u);
    }
}

static void mix_field(struct fingerprint *print, const prof_record *record, const prof_field *field)
{
    const void *value = (const char *)record + field->offset;
    const uint64_t *words = value;
    switch (field->type) {
    case PROF_FIELD_U32:
        /* A line is stored with its names, and the reader numbers sites as it meets them. */
        if (strcmp(field->name, "site") != 0)
            mix(strcmp(field->name, "line") == 0 ? &print->names : &print->values,
                *(const uint32_t *)value);
        break;
    case PROF_FIELD_NAME:
        mix_name(print, *(const char *const *)value);
        break;
    case PROF_FIELD_TEXT:
        mix_text(&print->values, *(const char *const *)value);
        break;
    case PROF_FIELD_ARGS:
        mix_args(print, *(const prof_arg *const *)value, words[1]);
        break;
    case PROF_FIELD_U64S:
        for (uint64_t i = 0; i < words[1]; i++)
            mix(&print->values, (*(const uint64_t *const *)value)[i]);
        break;
    case PROF_FIELD_BYTES:
        for (uint64_t i = 0; i < words[1]; i++)
            mix(&print->values, (*(const uint8_t *const *)value)[i]);
        break;
    default:
        mix(&print->values, words[0]);
        break;
    }
}

static void take_record(struct salvage *salvage, const prof_record *record)
{
    const prof_schema *schema = prof_kind_schema(record->kind);
    REQUIRE(schema);
    struct fingerprint print = {.values = record->kind};
    mix(&print.values, (uint64_t)record->thread << 32 | record->agent);
    for (uint32_t i = 0; i < schema->field_count; i++)
        mix_field(&print, record, &schema->fields[i]);
    salvage->fingerprints[salvage->count++] = print;
    salvage->nameless += print.lost_a_name;
}

static void complain(struct salvage *salvage, const char *cause)
{
    cr_assert(cause && *cause, "damage is reported without its cause");
    if (!salvage->cause)
        salvage->cause = scratch_text("%s", cause);
}

static void take_batch(struct salvage *salvage, const prof_batch *batch)
{
    struct fingerprint *grown =
        realloc(salvage->fingerprints, (salvage->count + batch->count + 1) * sizeof *grown);
    REQUIRE(grown);
    salvage->fingerprints = grown;
    PROF_BATCH_FOREACH (record, batch) {
        const prof_loss *loss = (const prof_loss *)record;
        bool is_finished = record_is_event(record) && !(record->flags & PROF_RECORD_OPEN);
        if (is_finished || record->kind == PROF_KIND_SUMMARY)
            take_record(salvage, record);
        else if (record->kind == PROF_KIND_LOSS && loss->cause == PROF_LOSS_DAMAGED)
            complain(salvage, loss->detail);
    }
}

static int read_records(struct salvage *salvage, prof_reader *reader)
{
    prof_part_info part = {.size = sizeof part};
    for (uint32_t i = 0; prof_reader_part_at(reader, i, &part) == 0; i++)
        if (part.state == PROF_PART_UNKNOWN || part.problem)
            complain(salvage, part.problem);

    prof_cursor *cursor = NULL;
    const prof_batch *batch = NULL;
    int error = prof_cursor_open(reader, NULL, &cursor);
    while (!error && !(error = prof_cursor_next(cursor, &batch)) && batch)
        take_batch(salvage, batch);
    prof_cursor_close(cursor);
    return error;
}

static int compare_fingerprints(const void *left, const void *right)
{
    uint64_t a = ((const struct fingerprint *)left)->values;
    uint64_t b = ((const struct fingerprint *)right)->values;
    return (a > b) - (a < b);
}

struct salvage salvage_read(const char *store)
{
    struct salvage salvage = {0};
    prof_reader *reader = NULL;
    alarm(PATIENCE_SECONDS);
    salvage.error = prof_reader_open(store, NULL, &reader);
    if (!salvage.error)
        salvage.error = read_records(&salvage, reader);
    if (salvage.error)
        complain(&salvage, prof_last_error());
    prof_reader_close(reader);
    alarm(0);
    if (salvage.fingerprints)
        qsort(salvage.fingerprints, salvage.count, sizeof(struct fingerprint),
              compare_fingerprints);
    return salvage;
}

void salvage_free(struct salvage *salvage)
{
    free(salvage->fingerprints);
}

static bool matches(const struct fingerprint *saved, const struct fingerprint *original)
{
    return saved->values == original->values &&
           (saved->lost_a_name || saved->names == original->names);
}

size_t salvage_count_strangers(const struct salvage *part, const struct salvage *whole)
{
    size_t strangers = 0;
    size_t next = 0;
    for (size_t i = 0; i < part->count; i++) {
        const struct fingerprint *saved = &part->fingerprints[i];
        while (next < whole->count && whole->fingerprints[next].values < saved->values)
            next++;
        if (next < whole->count && matches(saved, &whole->fingerprints[next]))
            next++;
        else
            strangers++;
    }
    return strangers;
}
