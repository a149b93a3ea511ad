#include "generator.h"

#include "check.h"
#include "fields.h"
#include "scratch.h"

#include <string.h>

static const char *random_text(struct rng *rng)
{
    static const char *const common[] = {"", "solve", "solve ", "a\"b\\c\n", "größe", "%s%n"};
    if (!rng_one_in(rng, 3))
        return common[rng_below(rng, COUNT_OF(common))];
    size_t length = rng_below(rng, rng_one_in(rng, 50) ? 20000 : 140);
    char *text = lasting_memory(length + 1);
    for (size_t i = 0; i < length; i++)
        text[i] = (char)(1 + rng_below(rng, 255));
    return text;
}

static const char *random_text_or_null(struct rng *rng)
{
    return rng_one_in(rng, 4) ? NULL : random_text(rng);
}

static void fill_args(struct rng *rng, char *field)
{
    uint64_t count = rng_one_in(rng, 2) ? 0 : rng_below(rng, 8);
    prof_arg *args = count ? lasting_memory(count * sizeof *args) : NULL;
    for (uint64_t i = 0; i < count; i++) {
        args[i].key = random_text(rng);
        args[i].type = PROF_ARG_INT + (uint32_t)rng_below(rng, 4);
        if (args[i].type == PROF_ARG_STRING)
            args[i].value.s = random_text_or_null(rng);
        else
            args[i].value.u = rng_extreme(rng);
    }
    *(prof_arg **)field = args;
    memcpy(field + sizeof(void *), &count, sizeof count);
}

static void fill_number_pairs(struct rng *rng, char *field)
{
    uint64_t count = 2 * rng_below(rng, 6);
    uint64_t *numbers = count ? lasting_memory(count * sizeof *numbers) : NULL;
    for (uint64_t i = 0; i < count; i++)
        numbers[i] = rng_extreme(rng);
    *(uint64_t **)field = numbers;
    memcpy(field + sizeof(void *), &count, sizeof count);
}

static uint32_t random_reference(struct generator *generator, uint32_t kind)
{
    uint32_t made = generator->id_counts[kind];
    uint64_t choice = rng_below(&generator->rng, (made < GENERATOR_IDS ? made : GENERATOR_IDS) + 1);
    return choice ? generator->ids[kind][choice - 1] : 0;
}

static void fill_field(struct generator *generator, prof_record *record, const prof_field *field)
{
    struct rng *rng = &generator->rng;
    char *address = (char *)record + field->offset;
    if (field->refers_to)
        field_set(record, field, random_reference(generator, field->refers_to));
    else if (field->type == PROF_FIELD_NAME || field->type == PROF_FIELD_TEXT)
        *(const char **)address = random_text_or_null(rng);
    else if (field->type == PROF_FIELD_ARGS)
        fill_args(rng, address);
    else if (field->type == PROF_FIELD_U64S || field->type == PROF_FIELD_BYTES)
        fill_number_pairs(rng, address);
    else if (strcmp(field->name, "reserved") != 0)
        field_set(record, field, rng_one_in(rng, 4) ? 0 : rng_extreme(rng));
}

static void order_times(prof_record *record)
{
    const prof_field *start = find_field(record->kind, "start_ns");
    const prof_field *end = find_field(record->kind, "end_ns");
    if (!start || !end || field_get(record, start) <= field_get(record, end))
        return;
    uint64_t later = field_get(record, start);
    field_set(record, start, field_get(record, end));
    field_set(record, end, later);
}

/* Ids are distinct, and spread from 1 to the largest. */
static void assign_id(struct generator *generator, prof_record *record)
{
    uint32_t number = generator->id_counts[record->kind]++;
    uint32_t id = number % 2 ? UINT32_MAX - number / 2 * 65537 : number + 1;
    field_set(record, find_field(record->kind, "id"), id);
    if (number < GENERATOR_IDS)
        generator->ids[record->kind][number] = id;
}

static void meet_requirements(struct generator *generator, prof_record *record)
{
    struct rng *rng = &generator->rng;
    order_times(record);
    if (record_is_event(record))
        record->flags = (uint16_t)rng_below(rng, 4);
    if (record->kind <= PROF_KIND_RANGE && !record_name(record))
        *(const char **)((char *)record + find_field(record->kind, "name")->offset) =
            random_text(rng);
    if (record->kind == PROF_KIND_METADATA)
        ((prof_metadata_info *)record)->key =
            scratch_text("%s %u", random_text(rng), generator->id_counts[record->kind]++);
    else if (PROF_KIND_BIT(record->kind) & PROF_KINDS_DESCRIPTIONS)
        assign_id(generator, record);
}

prof_record *generate_record(struct generator *generator, uint32_t kind)
{
    const prof_schema *schema = prof_kind_schema(kind);
    prof_record *record = lasting_memory(schema->struct_size);
    record->size = schema->struct_size;
    record->kind = (uint16_t)kind;
    record->thread = random_reference(generator, PROF_KIND_THREAD);
    record->agent = random_reference(generator, PROF_KIND_AGENT);
    for (uint32_t i = 0; i < schema->field_count; i++)
        fill_field(generator, record, &schema->fields[i]);
    meet_requirements(generator, record);
    return record;
}
