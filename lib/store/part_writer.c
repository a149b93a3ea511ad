#include "store/part_writer.h"

#include "base/file.h"
#include "store/job.h"
#include "store/placement.h"

#include <prof/session.h>

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int create_permanent_volume(struct prof_part_writer *part, uint32_t layout)
{
    char path[PATH_MAX];
    part->status.layout = layout;
    prof_volume_path(part->directory, 0, layout, path);
    return prof_volume_create(&part->permanent, path, layout);
}

static int open_status(struct prof_part_writer *part, int flags)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" PROF_STATUS_FILE, part->directory);
    part->status_descriptor = prof_open(path, O_WRONLY | flags);
    part->status_identity = prof_file_identity(part->status_descriptor);
    return part->status_descriptor < 0 ? part->status_descriptor : 0;
}

static bool status_is_open(const struct prof_part_writer *part)
{
    return part->status_descriptor >= 0 &&
           prof_file_identity(part->status_descriptor) == part->status_identity;
}

int prof_part_save_status(struct prof_part_writer *part)
{
    int error = status_is_open(part) ? 0 : open_status(part, 0);
    return error ? error : prof_status_write(part->status_descriptor, &part->status);
}

static int create_files(struct prof_part_writer *part, uint32_t layout)
{
    int error = open_status(part, O_CREAT | O_EXCL);
    if (!error)
        error = prof_part_save_status(part);
    if (error)
        return error;

    if (layout != PROF_LAYOUT_AUTO)
        error = create_permanent_volume(part, layout);
    /* LMDB also fails where files cannot be mapped, which no list foresees. */
    else if (!prof_lmdb_suits(part->directory) || create_permanent_volume(part, PROF_LAYOUT_LMDB))
        error = create_permanent_volume(part, PROF_LAYOUT_LOG);
    return error ? error : prof_part_save_status(part);
}

int prof_part_create(struct prof_part_writer *part, const struct prof_part_opts *opts)
{
    if (opts->layout > PROF_LAYOUT_LOG)
        return PROF_FAIL(EINVAL, "there is no store layout %u", opts->layout);
    if (opts->layout == PROF_LAYOUT_LMDB && !PROF_HAVE_LMDB)
        return PROF_FAIL(ENOTSUP, "cannot create the store %s: this prof was built without LMDB",
                         opts->store);
    *part = (struct prof_part_writer){.names = opts->names, .status_descriptor = -1};
    prof_status_init(&part->status);
    part->status.rank = prof_job_rank();
    part->status.flags = opts->flags;
    part->status.rotates = opts->disk_budget || opts->flags & PROF_SESSION_SUMMARY;
    part->retention.budget = opts->disk_budget;

    int error = prof_claim_part(opts->store, opts->run, &part->directory);
    if (error)
        return error;
    error = create_files(part, opts->layout);
    if (!error)
        return 0;
    prof_part_discard(part);
    return PROF_FAIL_SYSTEM(-error, "cannot create the store %s", opts->store);
}

void prof_part_close(struct prof_part_writer *part)
{
    prof_volume_close(&part->permanent);
    prof_retention_free(&part->retention);
    if (status_is_open(part))
        close(part->status_descriptor);
    free(part->directory);
}

/* Turns `path` into its parent. */
static bool go_up(char *path)
{
    char *slash = strrchr(path, '/');
    if (slash)
        *slash = '\0';
    return slash && *path;
}

void prof_part_discard(struct prof_part_writer *part)
{
    char path[PATH_MAX];
    prof_volume_path(part->directory, 0, part->status.layout, path);
    unlink(path);
    snprintf(path, sizeof path, "%s/" PROF_STATUS_FILE, part->directory);
    unlink(path);
    /* The run too, unless others are in it: an empty one would hide the run before it. */
    for (int level = 0; level < 2 && go_up(path); level++)
        rmdir(path);
    prof_part_close(part);
}

int prof_part_fail(struct prof_part_writer *part, int error)
{
    if (part->error || !error)
        return part->error;
    char buffer[100];
    const char *reason = error == -EBADF ? "the program closed its file descriptor"
                                         : strerror_r(-error, buffer, sizeof buffer);
    part->error = error;
    snprintf(part->status.problem, sizeof part->status.problem, "writing failed: %s", reason);
    snprintf(part->message, sizeof part->message,
             "cannot write the store %s: %s; what it holds is whole, and later events are counted "
             "as dropped",
             part->directory, reason);
    return error;
}

int prof_part_append(struct prof_part_writer *part, struct prof_volume_writer *volume,
                     struct prof_frame *first, const struct prof_frame *end)
{
    struct prof_status *status = &part->status;
    uint64_t catalogue_frames = status->catalogue_frames;
    uint64_t data_frames = status->data_frames;
    for (struct prof_frame *frame = first; frame != end; frame = frame->next) {
        bool is_data = prof_frame_series(&frame->header) == PROF_SERIES_DATA;
        frame->header.sequence = is_data ? ++data_frames : ++catalogue_frames;
        prof_frame_sign(&frame->header);
    }
    int error = prof_volume_append(volume, first, end);
    for (struct prof_frame *frame = first; frame != end && frame->stored; frame = frame->next) {
        bool is_data = prof_frame_series(&frame->header) == PROF_SERIES_DATA;
        *(is_data ? &status->data_frames : &status->catalogue_frames) = frame->header.sequence;
        status->events += frame->header.events;
    }
    return prof_part_fail(part, error);
}

struct prof_frame *prof_names_frame(const struct prof_names *names, struct prof_names_mark *mark)
{
    struct prof_bytes payload = {0};
    prof_names_save(names, mark, &payload);
    struct prof_frame_header header = {.type = PROF_FRAME_NAMES};
    struct prof_frame *frame =
        payload.failed ? NULL : prof_frame_create(&header, payload.data, payload.size);
    prof_bytes_free(&payload);
    return frame;
}

static void write_names(struct prof_part_writer *part)
{
    /* Other threads keep adding names; the frames at hand need only those that exist now. */
    uint32_t sites = prof_intern_count(&part->names->sites);
    uint32_t texts = prof_intern_count(&part->names->texts);
    while (!part->error && (part->saved_names.sites < sites || part->saved_names.texts < texts)) {
        if (part->status.rotates &&
            part->permanent.size >= prof_retention_catalogue_share(part->retention.budget)) {
            part->retention.has_late_names = true;
            return;
        }
        struct prof_frame *frame = prof_names_frame(part->names, &part->saved_names);
        if (frame)
            prof_part_append(part, &part->permanent, frame, NULL);
        else
            prof_part_fail(part, -ENOMEM);
        free(frame);
    }
}

static void write_status(struct prof_part_writer *part)
{
    if (part->error)
        part->status.state = PROF_PART_FAILED;
    prof_part_fail(part, prof_part_save_status(part));
}

int prof_part_write(struct prof_part_writer *part, struct prof_frame *frames)
{
    if (frames)
        write_names(part);
    if (frames && !part->error && part->status.rotates)
        prof_retention_write(part, frames);
    else if (frames && !part->error)
        prof_part_append(part, &part->permanent, frames, NULL);

    for (const struct prof_frame *frame = frames; frame; frame = frame->next)
        if (!frame->stored)
            part->status.unstored += (uint64_t)frame->header.events + frame->header.dropped;
    write_status(part);
    return part->error;
}

/* A new file survives a power cut only once the directories that lead to it have been synced. */
static void sync_directories(struct prof_part_writer *part)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", part->directory);
    const int part_run_store_and_parent = 4;
    int levels = part->parents_are_synced ? 1 : part_run_store_and_parent;
    do {
        /* Some filesystems refuse, and some parents cannot be read. Neither is worth failing. */
        int descriptor = prof_open(path, O_RDONLY | O_DIRECTORY);
        if (descriptor >= 0) {
            fsync(descriptor);
            close(descriptor);
        }
    } while (--levels && go_up(path));
    part->directory_is_synced = true;
    part->parents_are_synced = true;
}

int prof_part_sync(struct prof_part_writer *part)
{
    int error = prof_volume_sync(&part->permanent);
    if (!error)
        error = prof_volume_sync(&part->retention.current);
    if (prof_part_fail(part, error))
        write_status(part);
    /* While it runs, readers cope with an old status. */
    if (part->status.state != PROF_PART_RUNNING || !part->parents_are_synced)
        fdatasync(part->status_descriptor);
    if (!part->directory_is_synced)
        sync_directories(part);
    return part->error;
}
