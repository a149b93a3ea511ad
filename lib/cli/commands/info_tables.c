#include "cli/commands/info_tables.h"

#include "report/text/output.h"
#include "report/text/units.h"

#include <prof/session.h>

enum {
    NAME,
    PATH,
    PART,
    RANK,
    PID,
    HOST,
    STATE,
    LAYOUT,
    MODE,
    FORMAT,
    THREADS,
    EVENTS,
    DROPPED,
    BYTES,
    PROBLEM,
    ID,
    TID,
    PARENT,
    CREATED_IN,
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
    const struct prof_inventory_part *part = (const struct prof_inventory_part *)table->data + row;
    const prof_part_info *info = &part->info;
    const struct prof_cell cells[] = {
        [NAME] = prof_file_name_cell(info->path),
        [PATH] = prof_text_cell(info->path),
        [RANK] = prof_rank_cell(part->rank),
        [PID] = prof_count_cell(info->pid),
        [HOST] = prof_text_cell(info->hostname),
        [STATE] = prof_text_cell(prof_say_part_state(info->state)),
        [LAYOUT] = prof_text_cell(prof_say_layout(info->layout)),
        [MODE] = prof_text_cell(mode_of(info->flags)),
        [FORMAT] = prof_count_cell(info->format),
        [THREADS] = prof_count_cell(part->threads),
        [EVENTS] = prof_count_cell(part->events),
        [DROPPED] = prof_count_cell(part->dropped),
        [BYTES] = prof_count_cell(info->bytes),
        [PROBLEM] = prof_text_cell(info->problem),
    };
    return cells[field];
}

struct prof_table prof_parts_table(const struct prof_inventory *inventory)
{
    static const struct prof_column columns[] = {
        {NULL, "part", PROF_COLUMN_TEXT, NAME, 0},
        {"path", NULL, PROF_COLUMN_TEXT, PATH, 0},
        {"rank", "rank", PROF_COLUMN_NUMBER, RANK, 0},
        {"pid", "pid", PROF_COLUMN_NUMBER, PID, 5},
        {"hostname", "host", PROF_COLUMN_TEXT, HOST, 6},
        {"state", "state", PROF_COLUMN_TEXT, STATE, 0},
        {"layout", "layout", PROF_COLUMN_TEXT, LAYOUT, 2},
        {"mode", "mode", PROF_COLUMN_TEXT, MODE, 1},
        {"format", NULL, PROF_COLUMN_NUMBER, FORMAT, 0},
        {"threads", "threads", PROF_COLUMN_COUNT, THREADS, 4},
        {"records", "records", PROF_COLUMN_COUNT, EVENTS, 0},
        {"dropped", "dropped", PROF_COLUMN_RARE_COUNT, DROPPED, 0},
        {"bytes", "size", PROF_COLUMN_BYTES, BYTES, 3},
        {"problem", NULL, PROF_COLUMN_TEXT, PROBLEM, 0},
    };
    return (struct prof_table){
        .key = "parts",
        .columns = columns,
        .column_count = PROF_LENGTH_OF(columns),
        .row_count = inventory->parts.count,
        .cell = part_cell,
        .data = inventory->parts.items,
    };
}

static struct prof_cell thread_cell(const struct prof_table *table, uint32_t row, int field)
{
    const struct prof_inventory_thread *thread =
        (const struct prof_inventory_thread *)table->data + row;
    const uint64_t start_ns = thread->description.start_ns;
    const uint64_t end_ns = thread->description.end_ns;
    const struct prof_cell cells[] = {
        [NAME] = prof_text_cell(thread->description.name),
        [PART] = prof_count_cell(thread->part),
        [RANK] = prof_rank_cell(thread->rank),
        [EVENTS] = prof_count_cell(thread->events),
        [ID] = prof_count_cell(thread->description.id),
        [TID] = prof_count_cell(thread->description.tid),
        [PARENT] = prof_nonzero_cell(thread->description.parent),
        [CREATED_IN] = prof_text_cell(thread->created_in),
        [START] = prof_nonzero_cell(start_ns),
        [END] = prof_nonzero_cell(end_ns),
        [LIFETIME] = prof_nonzero_cell(start_ns ? prof_floored_difference(end_ns, start_ns) : 0),
    };
    return cells[field];
}

struct prof_table prof_threads_table(const struct prof_inventory *inventory)
{
    static const struct prof_column columns[] = {
        {"name", "thread", PROF_COLUMN_TEXT, NAME, 0},
        {"id", "id", PROF_COLUMN_NUMBER, ID, 0},
        {"tid", "tid", PROF_COLUMN_NUMBER, TID, 2},
        {"rank", "rank", PROF_COLUMN_NUMBER, RANK, 0},
        {"part", "part", PROF_COLUMN_NUMBER, PART, 1},
        {"records", "records", PROF_COLUMN_COUNT, EVENTS, 0},
        {"start_ns", NULL, PROF_COLUMN_NUMBER, START, 0},
        {"end_ns", NULL, PROF_COLUMN_NUMBER, END, 0},
        {NULL, "lived", PROF_COLUMN_DURATION, LIFETIME, 4},
        {"parent", "parent", PROF_COLUMN_NUMBER, PARENT, 0},
        {"created_in", "created in", PROF_COLUMN_TEXT, CREATED_IN, 3},
    };
    return (struct prof_table){
        .key = "thread_list",
        .columns = columns,
        .column_count = PROF_LENGTH_OF(columns),
        .row_count = inventory->threads.count,
        .cell = thread_cell,
        .data = inventory->threads.items,
    };
}
