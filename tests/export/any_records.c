/* Whatever a writer accepts, with any times and numbers, exports to something well-formed. */
#include "support/generator.h"
#include "viewing.h"

#include <string.h>

static void make_random_store(uint64_t seed)
{
    struct generator generator = {.rng = {seed}};
    prof_writer *writer = open_part();
    for (int i = 0; i < 800; i++) {
        uint32_t kind = (uint32_t)rng_below(&generator.rng, TALLY_KINDS);
        if (prof_kind_schema(kind) && kind != PROF_KIND_SUMMARY)
            ASSERT_OK(prof_writer_put(writer, generate_record(&generator, kind)));
    }
    close_part(writer);
}

static const char *exported(const char *format, const char *options)
{
    return output_of(
        run_in_shell(scratch_text("\"$0\" export --to %s -o - %s \"$1\"", format, options)));
}

Test(any_records, export_to_what_others_can_parse)
{
    static const char *const selections[] = {"", "--from 1s --until 100000h"};
    for (uint64_t seed = 1; seed <= 4; seed++) {
        make_random_store(seed);
        const char *options = selections[seed % 2];
        const char *events =
            jq(output_of(run_in_shell(scratch_text("\"$0\" report -f json %s \"$1\"", options))),
               ".records");
        const char *is_event = scratch_text(".kind | in(%s)", jq(JSON_OF("info"), ".kinds"));
        ASSERT_TEXT(jq(csv_as_json(options), scratch_text("map(select(%s)) | length", is_event)),
                    events);

        ASSERT_TEXT(jq(view("perfetto", options), ".shapes | length > 0"), "true");
        const char *chrome = exported("chrome", options);
        ASSERT_TEXT(jq(chrome, "[.traceEvents[] | .ts, .dur | values] | min >= 0"), "true");
        const char *folded = exported("folded", options);
        write_file(scratch_path("folded"), folded, strlen(folded));
        ASSERT_TEXT(RUN("grep", "-cvE", ". [1-9][0-9]*$", scratch_path("folded")).out, "0\n");
        remove_tree(the_store());
    }
}
