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

static uint64_t mix(uint64_t hash, uint64_t value)
{
    return rng_next(&(struct rng){hash ^ value});
}

static uint64_t mix_text(uint64_t hash, const char *text)
{
    for (; text && *text; text++)
        hash = hash * 131 + (unsigned char)*text;
    return mix(hash, text != NULL);
}

static uint64_t mix_args(uint64_t hash, const prof_arg *args, uint64_t count)
{
    for (const prof_arg *arg = args; count > 0; arg++, count--) {
        hash = mix(mix_text(hash, arg->key), arg->type);
        hash =
            arg->type == PROF_ARG_STRING ? mix_text(hash, arg->value.s) : mix(hash, arg->value.u);
    }
    return hash;
}

static uint64_t mix_field(uint64_t hash, const prof_record *record, const prof_field *field)
{
    const void *value = (const char *)record + field->offset;
    const uint64_t *words = value;
    switch (field->type) {
    case PROF_FIELD_U32:
        return mix(hash, *(const uint32_t *)value);
    case PROF_FIELD_NAME:
    case PROF_FIELD_TEXT:
        return mix_text(hash, *(const char *const *)value);
    case PROF_FIELD_ARGS:
        return mix_args(hash, *(const prof_arg *const *)value, words[1]);
    case PROF_FIELD_U64S:
        for (uint64_t i = 0; i < words[1]; i++)
            hash = mix(hash, (*(const uint64_t *const *)value)[i]);
        return hash;
    default:
        return mix(hash, words[0]);
    }
}

static uint64_t fingerprint(const prof_record *record)
{
    const prof_schema *schema = prof_kind_schema(record->kind);
    REQUIRE(schema);
    uint64_t hash = mix(mix(record->kind, record->thread), record->agent);
    for (uint32_t i = 0; i < schema->field_count; i++)
        /* The reader numbers sites as it meets them. */
        if (strcmp(schema->fields[i].name, "site") != 0)
            hash = mix_field(hash, record, &schema->fields[i]);
    return hash;
}

static void complain(struct salvage *salvage, const char *cause)
{
    cr_assert(cause && *cause, "damage is reported without its cause");
    if (!salvage->cause)
        salvage->cause = scratch_text("%s", cause);
}

static void take_batch(struct salvage *salvage, const prof_batch *batch)
{
    uint64_t *grown =
        realloc(salvage->fingerprints, (salvage->count + batch->count + 1) * sizeof *grown);
    REQUIRE(grown);
    salvage->fingerprints = grown;
    PROF_BATCH_FOREACH (record, batch) {
        const prof_loss *loss = (const prof_loss *)record;
        bool is_finished = record_is_event(record) && !(record->flags & PROF_RECORD_OPEN);
        if (is_finished || record->kind == PROF_KIND_SUMMARY)
            salvage->fingerprints[salvage->count++] = fingerprint(record);
        else if (record->kind == PROF_KIND_LOSS && loss->cause == PROF_LOSS_DAMAGED)
            complain(salvage, loss->detail);
    }
}

static int read_records(struct salvage *salvage, prof_reader *reader)
{
    prof_part_info part = {.size = sizeof part};
    for (uint32_t i = 0; prof_reader_part(reader, i, &part) == 0; i++)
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
    uint64_t a = *(const uint64_t *)left;
    uint64_t b = *(const uint64_t *)right;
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
        qsort(salvage.fingerprints, salvage.count, sizeof(uint64_t), compare_fingerprints);
    return salvage;
}

void salvage_free(struct salvage *salvage)
{
    free(salvage->fingerprints);
}

size_t salvage_count_strangers(const struct salvage *part, const struct salvage *whole)
{
    size_t strangers = 0;
    size_t next = 0;
    for (size_t i = 0; i < part->count; i++) {
        while (next < whole->count && whole->fingerprints[next] < part->fingerprints[i])
            next++;
        if (next < whole->count && whole->fingerprints[next] == part->fingerprints[i])
            next++;
        else
            strangers++;
    }
    return strangers;
}
