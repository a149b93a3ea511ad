/* Both formats, on random stores and awkward names. */
#include "reading.h"
#include "support/random.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

TestSuite(properties, .init = need_rocpd);

enum {
    DEEPEST = 12
};

/* Writes what each format should say. Times often tie, so that only the depths tell the nesting. */
static void make_random_tree(FILE *events, FILE *parents)
{
    struct rng rng = {8};
    struct {
        uint64_t start_ns;
        const char *name;
    } open[DEEPEST];
    prof_writer *writer = open_part();
    uint64_t now = 0;
    for (uint32_t begun = 0, depth = 0; begun < 2000 || depth; now += rng_one_in(&rng, 3)) {
        if (begun < 2000 && depth < DEEPEST && (!depth || rng_one_in(&rng, 2))) {
            open[depth].start_ns = now;
            open[depth].name = scratch_text("r%u", begun++);
            fprintf(events, "0 %" PRIu64 " ENTER \"%s\"\n", now, open[depth].name);
            fprintf(parents, "%s%s|%s", begun > 1 ? ", " : "", open[depth].name,
                    depth ? open[depth - 1].name : "");
            depth++;
        } else {
            depth--;
            fprintf(events, "0 %" PRIu64 " LEAVE \"%s\"\n", now, open[depth].name);
            put_region(writer, open[depth].name, depth, open[depth].start_ns, now);
        }
    }
    close_part(writer);
}

Test(properties, any_nesting_is_kept)
{
    need_otf2();
    char *texts[2];
    size_t sizes[2];
    FILE *events = open_memstream(&texts[0], &sizes[0]);
    FILE *parents = open_memstream(&texts[1], &sizes[1]);
    make_random_tree(events, parents);
    fclose(events);
    fclose(parents);
    export_otf2("");
    ASSERT_TEXT(otf2_events(), texts[0]);
    export_rocpd("");
    ASSERT_TEXT(query("SELECT x.name, p.name FROM regions x"
                      " LEFT JOIN regions p ON p.stack_id = x.parent_stack_id ORDER BY x.id"),
                texts[1]);
    free(texts[0]);
    free(texts[1]);
}

static void fill_field(struct rng *rng, char *at, const prof_field *field, bool with_extreme_times)
{
    static const char *const texts[] = {"a", "mpi", "free", "\xff\n\"", "", NULL};
    static const uint64_t words[] = {0, 3, 1, 7, 2, (uint64_t)-1};
    static const prof_arg args[] = {{"open", PROF_ARG_DOUBLE, {.d = 1e300}},
                                    {"open", PROF_ARG_STRING, {.s = NULL}}};
    struct {
        const void *first;
        uint64_t count;
    } items = {words, 3 + 3 * rng_below(rng, 2)};
    uint64_t number = rng_extreme(rng);
    switch (field->type) {
    case PROF_FIELD_NAME:
    case PROF_FIELD_TEXT:
        memcpy(at, &texts[rng_below(rng, COUNT_OF(texts))], sizeof *texts);
        break;
    case PROF_FIELD_ARGS:
        items.first = args;
        items.count = rng_below(rng, 3);
        memcpy(at, &items, sizeof items);
        break;
    case PROF_FIELD_U64S:
    case PROF_FIELD_BYTES:
        memcpy(at, &items, sizeof items);
        break;
    case PROF_FIELD_U32:
        number = rng_below(rng, field->refers_to || strcmp(field->name, "id") == 0 ? 3 : 7);
        if (strcmp(field->name, "operation") == 0 && rng_one_in(rng, 3))
            number += PROF_MESSAGE_BARRIER;
        memcpy(at, &number, sizeof(uint32_t));
        break;
    default:
        if (field->type == PROF_FIELD_TIME && !with_extreme_times)
            number = rng_below(rng, 40);
        memcpy(at, &number, sizeof number);
    }
}

/* Offers the writer records of random kinds and contents, and counts those that it takes. */
static void put_random_records(prof_writer *writer, struct rng *rng, uint64_t kinds,
                               bool with_extreme_times, uint64_t taken[64])
{
    for (int i = 0; i < 4000; i++) {
        const uint16_t kind = (uint16_t)rng_below(rng, 64);
        const prof_schema *schema = prof_kind_schema(kind);
        if (!schema || !(kinds & PROF_KIND_BIT(kind)))
            continue;
        union {
            prof_record header;
            uint64_t words[32];
        } record = {.words = {0}};
        record.header = (prof_record){schema->struct_size, kind, (uint16_t)rng_below(rng, 4),
                                      (uint32_t)rng_below(rng, 3), (uint32_t)rng_below(rng, 3)};
        for (const prof_field *field = schema->fields; field < schema->fields + schema->field_count;
             field++)
            fill_field(rng, (char *)&record + field->offset, field, with_extreme_times);
        taken[kind] += prof_writer_put(writer, &record.header) == 0;
    }
}

Test(properties, any_records_make_a_valid_file_and_none_is_lost)
{
    need_otf2();
    for (uint64_t seed = 0; seed < 6; seed++) {
        struct rng rng = {seed};
        uint64_t taken[64] = {0};
        uint64_t kinds =
            ~(PROF_KIND_BIT(PROF_KIND_SUMMARY) | PROF_KIND_BIT(PROF_KIND_CLOCK_OFFSET));
        if (seed % 2)
            kinds &= ~(PROF_KIND_BIT(PROF_KIND_CPU_SAMPLE) | PROF_KIND_BIT(PROF_KIND_PC_SAMPLE));
        prof_writer *writer = open_part();
        put_random_records(writer, &rng, kinds & PROF_KINDS_DESCRIPTIONS, seed >= 4, taken);
        put_random_records(writer, &rng, kinds, seed >= 4, taken);
        close_part(writer);

        uint64_t events = 0;
        for (int kind = 0; kind < PROF_KIND_NODE; kind++)
            events += taken[kind];
        /* The pieces of files have an export of their own. */
        events -= taken[PROF_KIND_THREAD_TRACE] + taken[PROF_KIND_CODE_IMAGE];
        const uint64_t values = taken[PROF_KIND_COUNTER_VALUE] + taken[PROF_KIND_DISPATCH_COUNTER];
        const uint64_t samples = taken[PROF_KIND_CPU_SAMPLE] + taken[PROF_KIND_PC_SAMPLE];
        ASSERT_LE(200, events);

        export_rocpd("");
        ASSERT_TEXT(query("SELECT count(*) FROM rocpd_pmc_event"),
                    scratch_text("%" PRIu64, values));
        ASSERT_TEXT(query("SELECT count(*) FROM rocpd_event JOIN rocpd_string s"
                          " ON s.id = category_id WHERE string != 'DISPATCH_COUNTER'"),
                    scratch_text("%" PRIu64, events - taken[PROF_KIND_DISPATCH_COUNTER]));
        export_otf2("");
        ASSERT_EQ(count_of_text(otf2_events(), " METRIC "), values);
        ASSERT_EQ(count_of_text(otf2_events(), "_SAMPLE "), samples);
        ASSERT_EQ(count_of_text(otf2_events(), "ENTER "),
                  events - values - samples - taken[PROF_KIND_MESSAGE] - taken[PROF_KIND_LOSS]);
        remove_tree(the_store());
    }
}

Test(properties, awkward_names_stay_text)
{
    need_otf2();
    static char longest[65537];
    static char longest_shown[4 * 65536 + 1];
    for (size_t i = 0; i < 65536; i++) {
        longest[i] = '\xfe';
        memcpy(longest_shown + 4 * i, "\\xfe", 5);
    }
    const struct {
        const char *name;
        const char *in_rocpd;
        const char *in_otf2;
    } names[] = {
        {"'); DROP TABLE x; -- \"`%s", "'); DROP TABLE x; -- \"`%s", "'); DROP TABLE x; -- \"`%s"},
        {"a\nb\033[2J", "a\nb\033[2J", "a\\x0ab\\x1b[2J"},
        {"bad\xff", "bad\\xff", "bad\\xff"},
        {"bad\\xff", "bad\\x5cxff", "bad\\x5cxff"},
        {"\xce\xb1\xf0\x9f\x9a\x80", "\xce\xb1\xf0\x9f\x9a\x80", "\xce\xb1\xf0\x9f\x9a\x80"},
        {"", "", ""},
        {longest, longest_shown, longest_shown},
    };
    prof_writer *writer = open_part();
    for (uint32_t i = 0; i < COUNT_OF(names); i++) {
        const char *name = names[i].name;
        const prof_arg arg = {name, PROF_ARG_STRING, {.s = name}};
        put_thread(writer, 3 + i, name);
        PUT(writer, prof_metadata_info, PROF_KIND_METADATA, 0, .key = name, .value = name);
        PUT(writer, prof_region, PROF_KIND_REGION, 3 + i, .start_ns = 10, .end_ns = 20,
            .name = name, .category = name, .file = name, .args = &arg, .arg_count = 1);
    }
    close_part(writer);

    export_rocpd("");
    export_otf2("");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *text = names[i].in_rocpd;
        ASSERT_TEXT(
            query(scratch_text(
                "SELECT r.name, r.name = substr(category, 8) AND r.name = a.name"
                " AND r.name = a.value AND r.name = t.name AND r.name = line_info ->> 'file'"
                " AND r.name = extdata ->> 'message' FROM regions r JOIN region_args a"
                " USING (id) JOIN threads t USING (tid) WHERE tid = %zu",
                103 + i)),
            scratch_text("%s|1", text));
        text = names[i].in_otf2;
        ASSERT_CONTAINS(
            otf2_events(),
            scratch_text("%zu 0 ENTER \"%s\" | (\"%s\"; STRING; \"%s\")\n", i, text, text, text));
    }
}
