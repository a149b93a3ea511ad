#include "cli/commands/info_tables.h"

#include "report/text/output.h"
#include "report/text/units.h"

#include <prof/session.h>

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

struct prof_table prof_parts_table(const struct prof_inventory *inventory)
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

struct prof_table prof_threads_table(const struct prof_inventory *inventory)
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
