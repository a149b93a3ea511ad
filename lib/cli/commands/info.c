#include "analysis/findings/rules.h"
#include "analysis/ranks/rank_totals.h"
#include "analysis/run/roster.h"
#include "analysis/run/scan.h"
#include "cli/commands/info_stored.h"
#include "cli/commands/info_tables.h"
#include "cli/common_options.h"
#include "report/notes.h"
#include "report/sections/clock_table.h"
#include "report/sections/source_table.h"
#include "report/text/escape.h"
#include "report/text/units.h"

#include <inttypes.h>

enum {
    LABEL_WIDTH = 12
};

static const struct prof_option threads_option = {"threads", 0, NULL, "List the threads too."};

struct info {
    const char *store;
    struct prof_run run;
    bool run_was_picked;
    bool lists_threads;
    struct prof_inventory inventory;
    struct prof_ranks ranks; /* only which are missing */
    struct prof_table parts;
    struct prof_table threads;
    struct prof_table sources;
    struct prof_table clocks;
};

static const char *kind_name(uint32_t kind)
{
    const prof_schema *schema = prof_kind_schema(kind);
    return schema ? schema->name : NULL;
}

static bool is_complete(const struct info *info)
{
    return prof_health_is_complete(&info->inventory.health) && !info->ranks.missing_count;
}

static void put_notes(enum prof_note_place place, const struct info *info)
{
    const struct prof_inventory *inventory = &info->inventory;
    struct prof_findings findings = {0};
    prof_find_losses(&findings, &inventory->health);
    prof_find_missing_ranks(&findings, &info->ranks);
    prof_find_unaligned_clocks(&findings, &info->run.timeline,
                               inventory->events_of_kind[PROF_KIND_MESSAGE]);
    prof_find_weak_sources(&findings, &inventory->sources, inventory->health.parts);
    prof_note_warnings(place, &findings);
    prof_findings_free(&findings);
}

static bool has_span(const struct prof_inventory *inventory)
{
    return inventory->span.start_ns <= inventory->span.end_ns;
}

static void put_field(const char *label, const char *value)
{
    prof_print("%-*s", LABEL_WIDTH, label);
    prof_put_text(value, SIZE_MAX);
    prof_put("\n");
}

static void put_text_counts(const struct info *info)
{
    const struct prof_inventory *inventory = &info->inventory;
    prof_run_info run = prof_scan_selected_run(info->run.reader, NULL);
    put_field("store", info->store);
    put_field("run", run.name);
    put_field("started", prof_say_date(run.start_unix_ns).text);
    if (has_span(inventory))
        put_field("time span",
                  prof_say_duration(inventory->span.end_ns - inventory->span.start_ns).text);
    put_field("complete", is_complete(info) ? "yes" : "no");
    put_field("processes", prof_say_count(inventory->process_count).text);
    put_field("threads", prof_say_count(inventory->thread_count).text);
    put_field("records", prof_say_count(inventory->events).text);
    for (uint32_t kind = 0; kind < PROF_KIND_LIMIT; kind++) {
        if (inventory->events_of_kind[kind] && kind_name(kind))
            prof_print("%*s%s %s\n", LABEL_WIDTH + 2, "", kind_name(kind),
                       prof_say_count(inventory->events_of_kind[kind]).text);
    }
    put_field("dropped", prof_say_count(inventory->health.dropped).text);
    put_field("size", prof_say_bytes(inventory->bytes).text);
    if (info->clocks.row_count > 1) {
        prof_print("%-*s%s, placed: ", LABEL_WIDTH, "clocks",
                   prof_say_count(info->clocks.row_count).text);
        prof_print("%s\n", prof_say_clocks(&info->run.timeline).text);
    }
}

static void put_text_runs(prof_reader *reader)
{
    uint32_t run_count = 0;
    prof_scan_selected_run(reader, &run_count);
    if (run_count < 2)
        return;
    prof_put("\nruns (* is the one shown; --run picks another)\n");
    prof_run_info run = {.size = sizeof run};
    for (uint32_t i = 0; prof_reader_run_at(reader, i, &run) == 0; i++) {
        prof_print("%c %3" PRIu32 "  %s  %-11s  ", run.selected ? '*' : ' ', i + 1,
                   prof_say_date(run.start_unix_ns).text,
                   prof_say_amount(run.part_count, "part").text);
        prof_put_text(run.name, SIZE_MAX);
        prof_put("\n");
    }
}

static void put_text(const struct info *info)
{
    put_text_counts(info);
    put_notes(PROF_NOTES_IN_OUTPUT, info);
    prof_stored_texts_put_text(&info->inventory.stored);
    if (info->clocks.row_count > 1) {
        prof_put("\n");
        prof_table_put_text(&info->clocks);
    }
    if (info->sources.row_count) {
        prof_put("\n");
        prof_table_put_text(&info->sources);
    }
    prof_put("\n");
    prof_table_put_text(&info->parts);
    if (info->lists_threads) {
        prof_put("\n");
        prof_table_put_text(&info->threads);
    }
    put_text_runs(info->run.reader);
}

static void put_json_counts(struct prof_json *json, const struct prof_inventory *inventory)
{
    prof_json_count(json, "processes", inventory->process_count);
    prof_json_count(json, "threads", inventory->thread_count);
    prof_json_count(json, "records", inventory->events);
    prof_json_count(json, "dropped", inventory->health.dropped);
    prof_json_count(json, "bytes", inventory->bytes);
    prof_json_count_if(json, "first_ns", has_span(inventory), inventory->span.start_ns);
    prof_json_count_if(json, "last_ns", has_span(inventory), inventory->span.end_ns);

    prof_json_begin_object(json, "kinds");
    for (uint32_t kind = 0; kind < PROF_KIND_SUMMARY; kind++) {
        if (kind_name(kind))
            prof_json_count(json, kind_name(kind), inventory->events_of_kind[kind]);
    }
    prof_json_end_object(json);

    prof_json_begin_object(json, "losses");
    for (uint32_t cause = 0; cause < PROF_HEALTH_CAUSES; cause++) {
        const char *key = prof_word_for(PROF_KIND_LOSS, "cause", cause);
        if (key)
            prof_json_count(json, key, inventory->health.losses[cause]);
    }
    prof_json_end_object(json);
}

static void put_json_runs(struct prof_json *json, prof_reader *reader)
{
    prof_json_begin_array(json, "runs");
    prof_run_info run = {.size = sizeof run};
    for (uint32_t i = 0; prof_reader_run_at(reader, i, &run) == 0; i++) {
        prof_json_begin_row(json);
        prof_json_text(json, "name", run.name);
        prof_json_count(json, "number", i + 1);
        prof_json_count(json, "start_unix_ns", run.start_unix_ns);
        prof_json_count(json, "parts", run.part_count);
        prof_json_bool(json, "selected", run.selected);
        prof_json_end_row(json);
    }
    prof_json_end_array(json);
}

static void put_json(const struct info *info)
{
    const struct prof_inventory *inventory = &info->inventory;
    prof_note_other_runs(PROF_NOTES_ON_STDERR, info->run.reader, info->run_was_picked);
    put_notes(PROF_NOTES_ON_STDERR, info);

    struct prof_json json = prof_output_json();
    prof_json_begin_object(&json, NULL);
    prof_json_text(&json, "run", prof_scan_selected_run(info->run.reader, NULL).name);
    prof_json_bool(&json, "complete", is_complete(info));
    put_json_counts(&json, inventory);
    prof_json_begin_object(&json, "metadata");
    const struct prof_inventory_fact *facts = inventory->facts.list.items;
    for (uint32_t i = 0; i < inventory->facts.list.count; i++)
        prof_json_text(&json, facts[i].key, facts[i].value);
    prof_json_end_object(&json);
    prof_stored_texts_put_json(&inventory->stored, &json);
    prof_clocks_put_json(&info->run.timeline, &json);
    prof_table_put_json(&info->clocks, &json);
    prof_table_put_json(&info->sources, &json);
    prof_table_put_json(&info->parts, &json);
    if (info->lists_threads)
        prof_table_put_json(&info->threads, &json);
    put_json_runs(&json, info->run.reader);
    prof_json_end_object(&json);
}

static int gather(struct info *info)
{
    int err = prof_inventory_read(&info->inventory, &info->run, info->lists_threads);
    if (!err)
        err = prof_roster_check_run(&info->run, &info->inventory.strings, &info->ranks);
    info->parts = prof_parts_table(&info->inventory);
    info->threads = prof_threads_table(&info->inventory);
    info->sources = prof_sources_table(&info->inventory.sources);
    if (!err)
        err = prof_clocks_table(&info->run.timeline, &info->clocks);
    if (!err)
        err = prof_table_arrange(&info->clocks, NULL, 0);
    if (!err)
        err = prof_table_arrange(&info->sources, NULL, 0);
    if (!err)
        err = prof_table_arrange(&info->parts, NULL, 0);
    return err ? err : prof_table_arrange(&info->threads, NULL, 0);
}

static int run_info(const struct prof_arguments *arguments)
{
    struct info info = {
        .store = arguments->operands[0],
        .run_was_picked = prof_argument(arguments, &prof_run_option) != NULL,
        .lists_threads = prof_argument(arguments, &threads_option) != NULL,
    };
    bool json = false;
    int status = prof_option_wants_json(arguments, &json);
    if (!status)
        status = prof_option_open_store(arguments, &info.run.reader);
    if (!status)
        status = prof_exit_status_of(gather(&info));
    if (!status && json)
        put_json(&info);
    else if (!status)
        put_text(&info);

    prof_table_free(&info.parts);
    prof_table_free(&info.threads);
    prof_table_free(&info.sources);
    prof_table_free(&info.clocks);
    prof_ranks_free(&info.ranks);
    prof_inventory_free(&info.inventory);
    prof_run_free(&info.run);
    prof_reader_close(info.run.reader);
    return status;
}

const struct prof_command prof_info_command = {
    .name = "info",
    .summary = "Say what a store holds, and whether it is complete",
    .description =
        "Counts a run's processes, threads, records and losses, and lists the commands, hosts, "
        "paths and metadata that it stores, its clocks, its sources and parts with their state, "
        "and the store's other runs.",
    .examples = {"prof info run.prof", "prof info --format json --run 1 run.prof"},
    .operands = {"STORE"},
    .options = {&prof_text_or_json_option, &threads_option, &prof_run_option},
    .run = run_info,
};
