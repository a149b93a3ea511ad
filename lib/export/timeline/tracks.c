#include "export/timeline/tracks.h"

#include "base/printing.h"

#include <errno.h>
#include <inttypes.h>
#include <prof/gpu.h>

/* Linux gives no pid above 4,194,304. */
#define FIRST_MADE_UP_ID 10000000U

uint32_t prof_process_id_of(struct prof_scan *part, uint32_t thread)
{
    const prof_thread_info *info = prof_catalog_find(&part->catalog, PROF_KIND_THREAD, thread);
    return info && info->process ? info->process : prof_catalog_process(&part->catalog, 0)->id;
}

/* Viewers take a trace for that of one machine, where no two threads share an id. 0 without memory.
 */
static uint32_t claim_id(struct prof_tracks *tracks, uint32_t wanted)
{
    uint32_t id = wanted;
    if (!id || id >= FIRST_MADE_UP_ID || prof_map_get(&tracks->taken_ids, id))
        return FIRST_MADE_UP_ID + ++tracks->made_up_ids;
    return prof_map_set(&tracks->taken_ids, id, 1) ? id : 0;
}

void prof_append_agent(struct prof_bytes *text, struct prof_scan *part, uint32_t agent)
{
    const prof_agent_info *info = prof_catalog_find(&part->catalog, PROF_KIND_AGENT, agent);
    if (info && (info->type == PROF_AGENT_GPU || info->type == PROF_AGENT_CPU))
        prof_append_format(text, "%s %" PRIu32, info->type == PROF_AGENT_GPU ? "GPU" : "CPU",
                           info->index);
    else if (info && info->name)
        prof_append(text, info->name);
    else
        prof_append_format(text, "agent %" PRIu32, agent);
}

static void append_name_or(struct prof_bytes *text, const char *name, const char *noun, uint32_t id)
{
    if (name && *name)
        prof_append(text, name);
    else
        prof_append_format(text, "%s %" PRIu32, noun, id);
}

/* Threads often share a name, and a viewer would merge their rows. */
static void name_thread(struct prof_bytes *text, const prof_thread_info *thread)
{
    if (thread)
        prof_append_format(text, "%s %" PRIu32 " ", thread->name ? thread->name : "thread",
                           thread->tid ? thread->tid : thread->id);
}

static void name_row(struct prof_bytes *text, struct prof_scan *part,
                     const struct prof_row_key *key)
{
    const struct prof_catalog *catalog = &part->catalog;
    const struct prof_kind_row *kind = prof_kind_row(key->kind);
    if (key->agent) {
        prof_append_agent(text, part, key->agent);
        prof_append(text, " ");
    }
    if (key->kind == PROF_KIND_COUNTER) {
        const char *track = prof_catalog_label(catalog, PROF_KIND_TRACK, key->id);
        prof_append_format(text, "%s%s%s", track ? track : "", track ? " " : "", key->name);
    } else if (prof_kind_is_description(key->kind)) {
        append_name_or(text, prof_catalog_label(catalog, key->kind, key->id), kind->schema.name,
                       key->id);
    } else {
        name_thread(text, prof_catalog_find(catalog, PROF_KIND_THREAD, key->id));
        prof_append(text, kind->plural ? kind->plural : kind->schema.name);
    }
}

/* The program without its folder, and then its arguments. */
static const char *short_command(const char *command)
{
    const char *slash = memrchr(command, '/', strcspn(command, " "));
    return slash ? slash + 1 : command;
}

static int announce(struct prof_tracks *tracks, struct prof_scan *part, struct prof_row *row,
                    struct prof_track_label label)
{
    if (tracks->name.failed ||
        prof_strings_keep(&part->run->strings, prof_bytes_as_text(&tracks->name), &row->name))
        return -ENOMEM;
    label.name = row->name;
    row->track.number = ++tracks->count;
    return tracks->writer->track(tracks->user, &row->track, &label);
}

int prof_tracks_process(struct prof_tracks *tracks, struct prof_scan *part, uint32_t id,
                        struct prof_row **result)
{
    const struct prof_row_key key = {.kind = PROF_KIND_PROCESS, .process = id};
    struct prof_row *row = *result = prof_keyed_match(&tracks->rows, &key, sizeof key, sizeof *row);
    if (!row || row->track.number)
        return row ? 0 : -ENOMEM;

    const struct prof_owner owner = prof_scan_owner(part, id);
    const int64_t rank = owner.rank;
    const uint32_t pid = owner.process.pid;
    const char *command = owner.process.command ? short_command(owner.process.command) : "";
    prof_bytes_clear(&tracks->name);
    if (rank >= 0)
        prof_append_format(&tracks->name, "rank %" PRId64 "%s%s", rank, *command ? ": " : "",
                           command);
    else
        append_name_or(&tracks->name, command, "process", pid);

    row->track.pid = claim_id(tracks, pid);
    const struct prof_track_label label = {
        .type = PROF_TRACK_PROCESS,
        .detail = owner.node.hostname,
        .order = (int32_t)prof_lesser(rank < 0 ? tracks->process_count : (uint64_t)rank, INT32_MAX),
    };
    tracks->process_count++;
    return row->track.pid ? announce(tracks, part, row, label) : -ENOMEM;
}

/* The main thread is known by having its process's id. 0 without memory. */
static uint32_t tid_for(struct prof_tracks *tracks, struct prof_scan *part,
                        const struct prof_row_key *key, uint32_t pid)
{
    const prof_thread_info *thread = prof_catalog_find(&part->catalog, PROF_KIND_THREAD, key->id);
    const prof_process_info *process =
        prof_catalog_find(&part->catalog, PROF_KIND_PROCESS, key->process);
    if (key->kind != PROF_KIND_THREAD || !thread)
        return claim_id(tracks, 0);
    if (!process || thread->tid != process->pid || prof_map_get(&tracks->main_threads, pid))
        return claim_id(tracks, thread->tid);
    return prof_map_set(&tracks->main_threads, pid, 1) ? pid : 0;
}

int prof_tracks_row(struct prof_tracks *tracks, struct prof_scan *part, struct prof_row_key key,
                    const char *unit, struct prof_row **row)
{
    *row = prof_keyed_match(&tracks->rows, &key, sizeof key, sizeof **row);
    if (!*row || (*row)->track.number)
        return *row ? 0 : -ENOMEM;

    const ptrdiff_t index = *row - (struct prof_row *)tracks->rows.list.items;
    struct prof_row *process = NULL;
    int err = prof_tracks_process(tracks, part, key.process, &process);
    if (err)
        return err;
    *row = (struct prof_row *)tracks->rows.list.items + index;
    struct prof_track_label label = {PROF_TRACK_COUNTER, process->track.number, .detail = unit};
    (*row)->process_track = process->track.number;
    (*row)->track.pid = process->track.pid;
    if (key.kind != PROF_KIND_COUNTER) {
        label.type = key.kind == PROF_KIND_THREAD ? PROF_TRACK_THREAD : PROF_TRACK_ROW;
        (*row)->track.tid = tid_for(tracks, part, &key, process->track.pid);
        if (!(*row)->track.tid)
            return -ENOMEM;
    }
    prof_bytes_clear(&tracks->name);
    name_row(&tracks->name, part, &key);
    return announce(tracks, part, *row, label);
}

int prof_tracks_thread(struct prof_tracks *tracks, struct prof_scan *part, uint32_t thread,
                       struct prof_row **row)
{
    uint32_t *number = prof_keyed_obtain(&tracks->thread_rows, thread, sizeof *number);
    if (!number)
        return -ENOMEM;
    if (!*number) {
        const struct prof_row_key key = {
            .kind = PROF_KIND_THREAD, .id = thread, .process = prof_process_id_of(part, thread)};
        int err = prof_tracks_row(tracks, part, key, NULL, row);
        if (err)
            return err;
        *number = (uint32_t)(*row - (struct prof_row *)tracks->rows.list.items) + 1;
    }
    *row = (struct prof_row *)tracks->rows.list.items + *number - 1;
    return 0;
}

static int draw_beside(struct prof_tracks *tracks, struct prof_row *row, uint32_t lane,
                       const struct prof_slice *slice)
{
    struct prof_track *track = prof_list_reach(&row->further_tracks, lane - 1, sizeof *track);
    if (!track)
        return -ENOMEM;
    int err = 0;
    if (!track->number) {
        *track = (struct prof_track){++tracks->count, row->track.pid, claim_id(tracks, 0)};
        const struct prof_track_label label = {PROF_TRACK_ROW, row->process_track, row->name, NULL,
                                               0};
        err = tracks->writer->track(tracks->user, track, &label);
    }
    if (!err)
        err = tracks->writer->begin(tracks->user, track, slice);
    return err ? err : tracks->writer->end(tracks->user, track, slice->span.end_ns);
}

int prof_tracks_draw(struct prof_tracks *tracks, struct prof_row *row,
                     const struct prof_slice *slice, uint32_t depth, bool may_nest)
{
    uint64_t end_ns = 0;
    while (prof_lanes_close_before(&row->lanes, slice->span, depth, &end_ns)) {
        int err = tracks->writer->end(tracks->user, &row->track, end_ns);
        if (err)
            return err;
    }
    int lane = prof_lanes_place(&row->lanes, slice->span, depth, may_nest);
    if (lane)
        return lane < 0 ? lane : draw_beside(tracks, row, (uint32_t)lane, slice);
    return tracks->writer->begin(tracks->user, &row->track, slice);
}

static void forget_rows(struct prof_tracks *tracks)
{
    struct prof_row *rows = tracks->rows.list.items;
    for (uint32_t i = 0; i < tracks->rows.list.count; i++) {
        prof_lanes_free(&rows[i].lanes);
        prof_list_free(&rows[i].further_tracks);
    }
    prof_keyed_free(&tracks->rows);
    prof_keyed_free(&tracks->thread_rows);
    prof_map_free(&tracks->main_threads);
}

int prof_tracks_end_part(struct prof_tracks *tracks)
{
    struct prof_row *rows = tracks->rows.list.items;
    int err = 0;
    for (uint32_t i = 0; i < tracks->rows.list.count; i++) {
        uint64_t end_ns = 0;
        while (!err && prof_lanes_close_any(&rows[i].lanes, &end_ns))
            err = tracks->writer->end(tracks->user, &rows[i].track, end_ns);
    }
    forget_rows(tracks);
    return err;
}

void prof_tracks_free(struct prof_tracks *tracks)
{
    forget_rows(tracks);
    prof_map_free(&tracks->taken_ids);
    prof_bytes_free(&tracks->name);
}
