#include "store/write/part_writer.h"

#include "base/file.h"
#include "store/job.h"

#include <prof/session.h>

#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/sysmacros.h>
#include <unistd.h>

/* LMDB writes with write() and reads through a mapping, so it needs the two to agree at all times.
 * Network and cluster filesystems do not promise that, and new ones keep appearing: the list is
 * of those that do. */
static bool is_local_type(uint32_t type)
{
    static const uint32_t local_types[] = {
        0xef53,     /* ext2, ext3, ext4 */
        0x58465342, /* XFS */
        0x9123683e, /* Btrfs */
        0xf2f52010, /* F2FS */
        0x2fc12fc1, /* ZFS */
        0x01021994, /* tmpfs */
        0x858458f6, /* ramfs */
        0x794c7630, /* overlayfs, whose writable layer is local */
    };
    for (size_t i = 0; i < sizeof local_types / sizeof *local_types; i++)
        if (local_types[i] == type)
            return true;
    return false;
}

/* Cray's DVS forwards calls to a server, so statfs() may name the server's filesystem. */
static bool is_dvs(const char *directory)
{
    struct stat status;
    FILE *mounts = stat(directory, &status) == 0 ? fopen("/proc/self/mountinfo", "re") : NULL;
    if (!mounts)
        return false;
    char device[32];
    snprintf(device, sizeof device, " %u:%u ", major(status.st_dev), minor(status.st_dev));
    bool found = false;
    for (char line[2048]; !found && fgets(line, sizeof line, mounts);)
        found = strstr(line, device) && strstr(line, " - dvs ");
    fclose(mounts);
    return found;
}

/* The map grows with the file, and would use up the address space that the host is allowed. */
static bool address_space_is_limited(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

/* Whether LMDB is safe where a store lies. */
static bool lmdb_suits(const char *directory)
{
    struct statfs filesystem;
    return statfs(directory, &filesystem) == 0 && is_local_type((uint32_t)filesystem.f_type) &&
           !is_dvs(directory) && !address_space_is_limited();
}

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

static int save_status(struct prof_part_writer *part)
{
    int error = status_is_open(part) ? 0 : open_status(part, 0);
    return error ? error : prof_status_write(part->status_descriptor, &part->status);
}

static int create_files(struct prof_part_writer *part, uint32_t layout)
{
    int error = open_status(part, O_CREAT | O_EXCL);
    if (!error)
        error = save_status(part);
    if (error)
        return error;

    if (layout != PROF_LAYOUT_AUTO)
        error = create_permanent_volume(part, layout);
    /* LMDB also fails where files cannot be mapped, which no list foresees. */
    else if (!lmdb_suits(part->directory) || create_permanent_volume(part, PROF_LAYOUT_LMDB))
        error = create_permanent_volume(part, PROF_LAYOUT_LOG);
    return error ? error : save_status(part);
}

int prof_part_create(struct prof_part_writer *part, const struct prof_part_opts *opts)
{
    if (opts->layout > PROF_LAYOUT_LOG)
        return PROF_FAIL(EINVAL, "there is no store layout %u", opts->layout);
    if (opts->layout == PROF_LAYOUT_LMDB && !PROF_HAVE_LMDB)
        return PROF_FAIL(ENOTSUP, "cannot create the store %s: this prof was built without LMDB",
                         opts->store);
    *part = (struct prof_part_writer){.names = opts->names, .status_descriptor = -1};
    prof_status_init(&part->status, opts->subject);
    part->status.flags = opts->flags;
    part->status.rotates = opts->disk_budget || opts->flags & PROF_SESSION_SUMMARY;
    part->retention.budget = opts->disk_budget;

    int error = prof_claim_part(opts->store, opts->run, opts->subject, &part->directory);
    if (error)
        return error;
    error = create_files(part, opts->layout);
    if (!error)
        return 0;
    prof_part_discard(part);
    if (error == -EPROTONOSUPPORT)
        return PROF_FAIL(ENOTSUP,
                         "cannot create the store %s: this prof cannot read the files of the "
                         "installed LMDB; use the layout auto or log",
                         opts->store);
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

bool prof_path_go_up(char *path)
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
    /* The run's folder goes too, unless other parts are in it: an empty one would hide the run
     * before it. */
    for (int level = 0; level < 2 && prof_path_go_up(path); level++)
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

/* A deleted file that is open has no links, but some filesystems say that of every file. NFS
 * renames it instead, which only a look at its path shows. */
static bool is_deleted(int descriptor, uint64_t identity, const char *path, bool looks_at_path)
{
    struct stat open_file;
    struct stat at_path;
    if (fstat(descriptor, &open_file) != 0 || (open_file.st_nlink && !looks_at_path) ||
        prof_file_identity(descriptor) != identity)
        return false;
    if (stat(path, &at_path) != 0)
        return errno == ENOENT;
    return !open_file.st_nlink && at_path.st_ino != open_file.st_ino;
}

static bool volume_is_deleted(const struct prof_part_writer *part,
                              const struct prof_volume_writer *volume, uint32_t number,
                              bool looks_at_path)
{
    char path[PATH_MAX];
    prof_volume_path(part->directory, number, part->status.layout, path);
    return volume->is_open && is_deleted(volume->descriptor, volume->identity, path, looks_at_path);
}

void prof_part_check_deletion(struct prof_part_writer *part, bool thoroughly)
{
    if (part->error)
        return;
    /* Without its directory, a file that still has links has been moved, and is still written. */
    bool looks_at_path = thoroughly && access(part->directory, F_OK) == 0;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" PROF_STATUS_FILE, part->directory);
    if (!is_deleted(part->status_descriptor, part->status_identity, path, looks_at_path) &&
        !volume_is_deleted(part, &part->permanent, 0, looks_at_path) &&
        !volume_is_deleted(part, &part->retention.current, part->retention.next - 1, looks_at_path))
        return;
    part->error = -ENOENT;
    snprintf(part->status.problem, sizeof part->status.problem,
             "a file was deleted while it was being written");
    snprintf(part->message, sizeof part->message,
             "cannot write the store %s: No such file or directory; it was deleted during the run, "
             "so its events are lost",
             part->directory);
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

int prof_part_write_status(struct prof_part_writer *part)
{
    if (part->error)
        part->status.state = PROF_PART_FAILED;
    return prof_part_fail(part, save_status(part));
}

static void write_frames(struct prof_part_writer *part, struct prof_frame *frames)
{
    /* The status may be saved on the way, and must not say "complete" before it is. */
    uint32_t state = part->status.state;
    part->status.state = PROF_PART_RUNNING;
    prof_part_protect_synced(part);
    write_names(part);
    if (!part->error && part->status.rotates)
        prof_retention_write(part, frames);
    else if (!part->error)
        prof_part_append(part, &part->permanent, frames, NULL);
    part->status.state = state;
}

int prof_part_write(struct prof_part_writer *part, struct prof_frame *frames)
{
    prof_part_check_deletion(part, false);
    if (frames)
        write_frames(part, frames);
    for (const struct prof_frame *frame = frames; frame; frame = frame->next)
        if (!frame->stored)
            part->status.unstored += (uint64_t)frame->header.events + frame->header.dropped;
    return prof_part_write_status(part);
}
