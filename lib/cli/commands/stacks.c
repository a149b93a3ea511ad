#include "analysis/findings/phrases.h"
#include "analysis/regions/open_regions.h"
#include "analysis/run/scan.h"
#include "base/arithmetic.h"
#include "base/json.h"
#include "base/text.h"
#include "cli/common_options.h"
#include "report/notes.h"
#include "report/text/escape.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    MAX_INDENTED_DEPTH = 8,
    SHORTEST_NAME = 16
};

/* One thread's frames, the outermost first. */
struct stack {
    const prof_part_info *part;
    struct prof_owner owner;
    prof_thread_info thread;
    const prof_region *frames;
    uint32_t height;
};

struct listing {
    struct prof_json *json; /* NULL for text */
    struct prof_health damage;
    uint32_t part_count;
};

/* 0 for a time that cannot be on the part's timeline, such as a writer's own. */
static uint64_t unix_time(const prof_part_info *part, uint64_t ns)
{
    if (!part->start_unix_ns || ns < part->start_ns)
        return 0;
    return prof_capped_sum(part->start_unix_ns, ns - part->start_ns);
}

static void put_text_part(const prof_part_info *part, struct prof_owner owner)
{
    char rank[32] = "";
    char heading[512];
    if (owner.rank >= 0)
        snprintf(rank, sizeof rank, "rank %" PRId64 ", ", owner.rank);
    snprintf(heading, sizeof heading, "%spid %" PRIu32 " on %s: %s, as of %s", rank,
             owner.process.pid ? owner.process.pid : part->pid, part->hostname,
             prof_say_part_state(part->state), prof_say_date(unix_time(part, part->last_ns)).text);
    prof_put_paragraph(heading, 0);
}

static void put_text_frame(const prof_part_info *part, const prof_region *frame, size_t line_width)
{
    char lead[256];
    int indent = 2 * (int)prof_lesser(frame->depth, MAX_INDENTED_DEPTH);
    size_t used =
        (size_t)snprintf(lead, sizeof lead, "    %8s  since %s  %*s",
                         prof_say_duration(frame->end_ns - frame->start_ns).text,
                         prof_say_date(unix_time(part, frame->start_ns)).text, indent, "");
    if (frame->depth > MAX_INDENTED_DEPTH)
        used += (size_t)snprintf(lead + used, sizeof lead - used, "[%" PRIu32 "] ", frame->depth);
    prof_put(lead);
    used += prof_put_text(frame->name,
                          prof_greater(prof_floored_difference(line_width, used), SHORTEST_NAME));

    if (frame->file) {
        char place[256];
        snprintf(place, sizeof place, "  (%.200s:%" PRIu32 ")", prof_file_name(frame->file),
                 frame->line);
        if (used + prof_text_width(place) <= line_width)
            prof_put_text(place, SIZE_MAX);
    }
    prof_put("\n");
}

static void put_text_stack(const struct stack *stack)
{
    const size_t line_width = prof_output_width();
    prof_print("  thread %" PRIu32 " (tid %" PRIu32 ")", stack->thread.id, stack->thread.tid);
    if (stack->thread.name) {
        prof_put(" ");
        prof_put_text(stack->thread.name, line_width / 2);
    }
    prof_put("\n");
    for (uint32_t i = 0; i < stack->height; i++)
        put_text_frame(stack->part, &stack->frames[i], line_width);
}

static void put_json_frame(struct prof_json *json, const prof_part_info *part,
                           const prof_region *frame)
{
    prof_json_begin_row(json);
    prof_json_text(json, "name", frame->name);
    prof_json_count(json, "depth", frame->depth);
    prof_json_count(json, "start_ns", frame->start_ns);
    prof_json_count_if(json, "start_unix_ns", unix_time(part, frame->start_ns) != 0,
                       unix_time(part, frame->start_ns));
    prof_json_count(json, "elapsed_ns", frame->end_ns - frame->start_ns);
    prof_json_text(json, "category", frame->category);
    prof_json_text(json, "file", frame->file);
    prof_json_count_if(json, "line", frame->file != NULL, frame->line);
    prof_json_end_row(json);
}

static void put_json_stack(struct prof_json *json, const struct stack *stack)
{
    prof_json_begin_object(json, NULL);
    prof_json_text(json, "name", stack->thread.name);
    prof_json_count(json, "id", stack->thread.id);
    prof_json_count(json, "tid", stack->thread.tid);
    prof_json_count_if(json, "rank", stack->owner.rank >= 0, (uint64_t)stack->owner.rank);
    prof_json_count(json, "pid",
                    stack->owner.process.pid ? stack->owner.process.pid : stack->part->pid);
    prof_json_text(json, "hostname", stack->part->hostname);
    prof_json_text(json, "state", prof_say_part_state(stack->part->state));
    prof_json_begin_array(json, "regions");
    for (uint32_t i = 0; i < stack->height; i++)
        put_json_frame(json, stack->part, &stack->frames[i]);
    prof_json_end_array(json);
    prof_json_end_object(json);
}

static void put_stacks(struct prof_json *json, const struct prof_scan *scan,
                       const struct prof_list *regions)
{
    const struct prof_filter *filter = scan->filter;
    if (!json && (regions->count || prof_filter_takes_rank(filter, &scan->catalog, 0))) {
        put_text_part(&scan->info, prof_scan_owner(scan, 0));
        if (!regions->count)
            prof_print("  no %sthread is inside a region\n", filter->threads.count ? "such " : "");
    }
    for (uint32_t first = 0; first < regions->count && prof_output_works();) {
        const prof_region *frames = (const prof_region *)regions->items + first;
        const prof_thread_info thread = prof_catalog_thread(&scan->catalog, frames->header.thread);
        const struct stack stack = {
            .part = &scan->info,
            .owner = prof_scan_owner(scan, thread.process),
            .thread = thread,
            .frames = frames,
            .height = prof_open_regions_height(regions, first),
        };
        if (json)
            put_json_stack(json, &stack);
        else
            put_text_stack(&stack);
        first += stack.height;
    }
}

static int put_part(struct prof_scan *scan, void *user)
{
    struct listing *listing = user;
    struct prof_list regions = {0};
    listing->part_count++;
    const int err =
        prof_output_works() ? prof_open_regions_read(scan, &regions, &listing->damage) : 0;
    if (!err)
        put_stacks(listing->json, scan, &regions);
    prof_list_free(&regions);
    return err;
}

static int put_run(struct prof_run *run, bool as_json, bool picked)
{
    const enum prof_note_place place = as_json ? PROF_NOTES_ON_STDERR : PROF_NOTES_IN_OUTPUT;
    const prof_run_info info = prof_scan_selected_run(run->reader, NULL);
    prof_note_other_runs(place, run->reader, picked);
    struct prof_json json = prof_output_json();
    if (as_json) {
        prof_json_begin_object(&json, NULL);
        prof_json_text(&json, "run", info.name);
        prof_json_begin_array(&json, "threads");
    }
    struct listing listing = {.json = as_json ? &json : NULL};
    const int err = prof_scan_parts(run, NULL, put_part, &listing);
    if (!listing.part_count && info.part_count)
        prof_note(place, "the run has no such rank.");
    prof_note_health(place, &listing.damage);
    if (as_json) {
        prof_json_end_array(&json);
        prof_json_end_object(&json);
    }
    return err;
}

static int run_stacks(const struct prof_arguments *arguments)
{
    struct prof_run run = {0};
    bool json = false;
    int status = prof_option_filter(arguments, &run.filter);
    if (!status)
        status = prof_option_wants_json(arguments, &json);
    if (!status)
        status = prof_option_open_store(arguments, &run.reader);
    if (!status) {
        bool picked = prof_argument(arguments, &prof_run_option) != NULL;
        status = prof_exit_status_of(put_run(&run, json, picked));
    }
    prof_reader_close(run.reader);
    prof_filter_free(&run.filter);
    return status;
}

const struct prof_command prof_stacks_command = {
    .name = "stacks",
    .summary = "Show which regions each thread is inside, in a hung or dead job",
    .description = "Shows the regions that each thread is inside, the outermost first, and since "
                   "when. For a process that has died or stopped its session, these are the "
                   "regions that it was last seen in.",
    .examples = {"prof stacks run.prof", "prof stacks --rank 3 --format json run.prof"},
    .operands = {"STORE"},
    .options = {&prof_text_or_json_option, &prof_rank_option, &prof_thread_option,
                &prof_run_option},
    .run = run_stacks,
};
