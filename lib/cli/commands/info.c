#include "analysis/findings/phrases.h"
#include "analysis/findings/rules.h"
#include "analysis/ranks/rank_totals.h"
#include "analysis/run/inventory.h"
#include "analysis/run/roster.h"
#include "analysis/run/scan.h"
#include "analysis/run/stored_texts.h"
#include "base/json.h"
#include "cli/common_options.h"
#include "report/notes.h"
#include "report/sections/clock_table.h"
#include "report/sections/source_table.h"
#include "report/tables/table.h"
#include "report/text/escape.h"
#include "report/text/output.h"

#include <inttypes.h>

#include <prof/session.h>

enum {
    LABEL_WIDTH = 12,
    SHOWN_IN_TEXT = 20 /* of each kind of stored text */
};

static const struct prof_option threads_option = {"threads", 0, NULL, "List the threads too."};

/* In the order in which they are written. */
enum {
    CLOCKS,
    SOURCES,
    PARTS,
    THREADS,
    TABLE_COUNT
};

struct info {
    const char *store;
    struct prof_run run;
    bool run_was_picked;
    bool lists_threads;
    struct prof_inventory inventory;
    struct prof_ranks ranks; /* only which are missing */
    struct prof_table tables[TABLE_COUNT];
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

/* What a store gives away about its user. */
static const struct {
    const char *key;
    const char *heading;
} stored_names[PROF_STORED_KINDS] = {
    [PROF_STORED_COMMANDS] = {"commands", "commands"},
    [PROF_STORED_HOSTS] = {"hosts", "hosts"},
    [PROF_STORED_MODULES] = {"modules", "modules"},
    [PROF_STORED_SOURCE_FILES] = {"source_files", "source files"},
    [PROF_STORED_ARGUMENTS] = {"arguments", "text arguments"},
    [PROF_STORED_METADATA] = {"metadata", "metadata"},
    [PROF_STORED_FILES] = {"files", "copied programs and saved names"},
};

/* Texts are not cut to the terminal: the middle may be what the user must not pass on. */
static void put_text_stored(const struct prof_stored_texts *texts)
{
    for (int kind = 0; kind < PROF_STORED_KINDS; kind++) {
        const uint32_t count = prof_strings_count(&texts->distinct[kind]);
        if (count)
            prof_print("\n%s\n", stored_names[kind].heading);
        for (uint32_t number = 1; number <= count && number <= SHOWN_IN_TEXT; number++) {
            prof_put("  ");
            prof_put_text(prof_strings_text(&texts->distinct[kind], number), SIZE_MAX);
            prof_put("\n");
        }
        if (count > SHOWN_IN_TEXT)
            prof_print("  and %s%s more; --format json lists up to %s\n",
                       texts->has_more[kind] ? "over " : "",
                       prof_say_count(count - SHOWN_IN_TEXT).text,
                       prof_say_count(PROF_MOST_STORED_TEXTS).text);
    }
}

static void put_json_stored(const struct prof_stored_texts *texts, struct prof_json *json)
{
    prof_json_begin_object(json, "stored");
    for (int kind = 0; kind < PROF_STORED_KINDS; kind++) {
        prof_json_begin_array(json, stored_names[kind].key);
        for (uint32_t number = 1; number <= prof_strings_count(&texts->distinct[kind]); number++)
            prof_json_text(json, NULL, prof_strings_text(&texts->distinct[kind], number));
        prof_json_end_array(json);
    }
    prof_json_begin_array(json, "incomplete");
    for (int kind = 0; kind < PROF_STORED_KINDS; kind++) {
        if (texts->has_more[kind])
            prof_json_text(json, NULL, stored_names[kind].key);
    }
    prof_json_end_array(json);
    prof_json_end_object(json);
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
    if (info->tables[CLOCKS].row_count > 1) {
        prof_print("%-*s%s, placed: ", LABEL_WIDTH, "clocks",
                   prof_say_count(info->tables[CLOCKS].row_count).text);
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
    put_text_stored(&info->inventory.stored);
    const bool is_shown[TABLE_COUNT] = {info->tables[CLOCKS].row_count > 1,
                                        info->tables[SOURCES].row_count, true, info->lists_threads};
    for (size_t i = 0; i < TABLE_COUNT; i++) {
        if (is_shown[i]) {
            prof_put("\n");
            prof_table_put_text(&info->tables[i]);
        }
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
    put_json_stored(&inventory->stored, &json);
    prof_clocks_put_json(&info->run.timeline, &json);
    for (size_t i = 0; i < TABLE_COUNT; i++) {
        if (i != THREADS || info->lists_threads)
            prof_table_put_json(&info->tables[i], &json);
    }
    put_json_runs(&json, info->run.reader);
    prof_json_end_object(&json);
}

/* ---- The tables of parts and threads, which read from the inventory while they are used ---- */

#define PART(member) PROF_MEMBER(struct prof_inventory_part, member)
#define THREAD(member) PROF_MEMBER(struct prof_inventory_thread, member)

enum {
    NAME,
    RANK,
    STATE,
    LAYOUT,
    MODE,
    PARENT,
    START,
    END,
    LIFETIME
};

static const char *mode_of(uint32_t flags)
{
    bool crash_safe = flags & PROF_SESSION_CRASH_SAFE;
    if (flags & PROF_SESSION_SUMMARY)
        return crash_safe ? "summary, crash-safe" : "summary";
    return crash_safe ? "crash-safe" : NULL;
}

static struct prof_cell part_cell(const struct prof_table *table, uint32_t row, int field)
{
    const struct prof_inventory_part *part = prof_row_at(table, row);
    const prof_part_info *info = &part->info;
    const struct prof_cell cells[] = {
        [NAME] = prof_file_name_cell(info->path),
        [RANK] = prof_rank_cell(part->rank),
        [STATE] = prof_text_cell(prof_say_part_state(info->state)),
        [LAYOUT] = prof_text_cell(prof_say_layout(info->layout)),
        [MODE] = prof_text_cell(mode_of(info->flags)),
    };
    return cells[field];
}

static struct prof_table parts_table(const struct prof_inventory *inventory)
{
    static const struct prof_column columns[] = {
        {NULL, "part", PROF_COLUMN_TEXT, NAME, 0},
        {"path", NULL, PROF_COLUMN_TEXT, PART(info.path), 0},
        {"rank", "rank", PROF_COLUMN_NUMBER, RANK, 0},
        {"pid", "pid", PROF_COLUMN_NUMBER, PART(info.pid), 5},
        {"hostname", "host", PROF_COLUMN_TEXT, PART(info.hostname), 6},
        {"state", "state", PROF_COLUMN_TEXT, STATE, 0},
        {"layout", "layout", PROF_COLUMN_TEXT, LAYOUT, 2},
        {"mode", "mode", PROF_COLUMN_TEXT, MODE, 1},
        {"format", NULL, PROF_COLUMN_NUMBER, PART(info.format), 0},
        {"threads", "threads", PROF_COLUMN_COUNT, PART(threads), 4},
        {"records", "records", PROF_COLUMN_COUNT, PART(events), 0},
        {"dropped", "dropped", PROF_COLUMN_RARE_COUNT, PART(dropped), 0},
        {"bytes", "size", PROF_COLUMN_BYTES, PART(info.bytes), 3},
        {"problem", NULL, PROF_COLUMN_TEXT, PART(info.problem), 0},
    };
    return (struct prof_table){
        .key = "parts",
        PROF_COLUMNS(columns),
        PROF_ROWS(inventory->parts, struct prof_inventory_part),
        .cell = part_cell,
    };
}

static struct prof_cell thread_cell(const struct prof_table *table, uint32_t row, int field)
{
    const struct prof_inventory_thread *thread = prof_row_at(table, row);
    const uint64_t start_ns = thread->description.start_ns;
    const uint64_t end_ns = thread->description.end_ns;
    const struct prof_cell cells[] = {
        [RANK] = prof_rank_cell(thread->rank),
        [PARENT] = prof_nonzero_cell(thread->description.parent),
        [START] = prof_nonzero_cell(start_ns),
        [END] = prof_nonzero_cell(end_ns),
        [LIFETIME] = prof_nonzero_cell(start_ns ? prof_floored_difference(end_ns, start_ns) : 0),
    };
    return cells[field];
}

static struct prof_table threads_table(const struct prof_inventory *inventory)
{
    static const struct prof_column columns[] = {
        {"name", "thread", PROF_COLUMN_TEXT, THREAD(description.name), 0},
        {"id", "id", PROF_COLUMN_NUMBER, THREAD(description.id), 0},
        {"tid", "tid", PROF_COLUMN_NUMBER, THREAD(description.tid), 2},
        {"rank", "rank", PROF_COLUMN_NUMBER, RANK, 0},
        {"part", "part", PROF_COLUMN_NUMBER, THREAD(part), 1},
        {"records", "records", PROF_COLUMN_COUNT, THREAD(events), 0},
        {"start_ns", NULL, PROF_COLUMN_NUMBER, START, 0},
        {"end_ns", NULL, PROF_COLUMN_NUMBER, END, 0},
        {NULL, "lived", PROF_COLUMN_DURATION, LIFETIME, 4},
        {"parent", "parent", PROF_COLUMN_NUMBER, PARENT, 0},
        {"created_in", "created in", PROF_COLUMN_TEXT, THREAD(created_in), 3},
    };
    return (struct prof_table){
        .key = "thread_list",
        PROF_COLUMNS(columns),
        PROF_ROWS(inventory->threads, struct prof_inventory_thread),
        .cell = thread_cell,
    };
}

/* ---- The command ---- */

static int gather(struct info *info)
{
    int err = prof_inventory_read(&info->inventory, &info->run, info->lists_threads);
    if (!err)
        err = prof_roster_check_run(&info->run, &info->inventory.strings, &info->ranks);
    info->tables[PARTS] = parts_table(&info->inventory);
    info->tables[THREADS] = threads_table(&info->inventory);
    info->tables[SOURCES] = prof_sources_table(&info->inventory.sources);
    if (!err)
        err = prof_clocks_table(&info->run.timeline, &info->tables[CLOCKS]);
    for (size_t i = 0; i < TABLE_COUNT && !err; i++)
        err = prof_table_arrange(&info->tables[i], NULL, 0);
    return err;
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

    for (size_t i = 0; i < TABLE_COUNT; i++)
        prof_table_free(&info.tables[i]);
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
