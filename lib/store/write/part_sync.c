#include "base/file.h"
#include "store/format/leaf_copies.h"
#include "store/write/part_writer.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PART_RUN_STORE_AND_PARENT = 4,
    /* The kernel has long since written a directory that last changed this much earlier. */
    SETTLED_SECONDS = 300
};

static int sync_directory(const struct prof_part_writer *part, const char *path)
{
    int descriptor = prof_open(path, O_RDONLY | O_DIRECTORY);
    /* Without a descriptor to spare, only the whole filesystem can be synced. */
    if (descriptor == -EMFILE || descriptor == -ENFILE)
        return syncfs(part->status_descriptor) == 0 ? 0 : -errno;
    /* A parent need not be readable, and the store may have been moved. */
    if (descriptor == -EACCES || descriptor == -EPERM || descriptor == -ENOENT)
        return 0;
    if (descriptor < 0)
        return descriptor;
    int error = prof_sync_descriptor(descriptor, fsync);
    close(descriptor);
    /* Some filesystems say this of a directory that is not open for writing, which none can be. */
    return error == -EBADF ? 0 : error;
}

/* The path to the store may have been created with it, by this process or by another rank. */
static bool has_changed_lately(const struct prof_part_writer *part, const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 &&
           status.st_mtime >= (time_t)(part->status.start_unix_ns / 1000000000) - SETTLED_SECONDS;
}

/* A new file survives a power cut only once the directories that lead to it have been synced. */
static int sync_directories(struct prof_part_writer *part)
{
    struct prof_sync_state *synced = &part->synced;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", part->directory);
    int error = synced->has_directory ? 0 : sync_directory(part, path);
    for (int level = 1; !error && !synced->has_parents && prof_path_go_up(path); level++) {
        if (level >= PART_RUN_STORE_AND_PARENT && !has_changed_lately(part, path))
            break;
        error = sync_directory(part, path);
    }
    synced->has_directory = true;
    synced->has_parents = true;
    return error;
}

/* The volumes are synced and nothing is being written to them, so the old copies are not needed
 * while the new ones take their place. */
static int save_copies(struct prof_part_writer *part)
{
    struct prof_bytes frames = {0};
    int error = prof_leaf_copies_collect(&part->permanent, true, &frames);
    if (!error)
        error = prof_leaf_copies_collect(&part->retention.current, false, &frames);
    if (!error)
        error = prof_write_at(part->status_descriptor, frames.data, frames.size,
                              PROF_LEAF_COPIES_OFFSET);
    if (frames.size > part->synced.copies_size)
        part->synced.copies_size = frames.size;
    part->synced.lacks_copies = false;
    prof_bytes_free(&frames);
    return error;
}

static void drop_copies(struct prof_part_writer *part)
{
    /* If this fails, the old copies only take up space. */
    if (part->synced.copies_size && !ftruncate(part->status_descriptor, PROF_LEAF_COPIES_OFFSET))
        part->synced.copies_size = 0;
    part->synced.lacks_copies = part->permanent.environment != NULL;
}

/* Each term only grows, so the sum changes whenever one does. */
static uint64_t sum_of_counts(const struct prof_status *status)
{
    return status->catalogue_frames + status->data_frames + status->evicted_through +
           status->unstored;
}

/* Readers hold the volumes against the status. With an older one, they would not look for the
 * frames that a torn tree hides, and would stop at the count of an earlier stop. */
static void sync_status(struct prof_part_writer *part, bool expects_frames)
{
    prof_part_write_status(part);
    if (!part->error && expects_frames)
        prof_part_fail(part, save_copies(part));
    else if (!part->error)
        drop_copies(part);
    prof_part_fail(part, prof_sync_descriptor(part->status_descriptor, fdatasync));
    part->synced.state = part->status.state;
    part->synced.counts = sum_of_counts(&part->status);
    if (part->error && part->status.state != PROF_PART_FAILED)
        prof_part_write_status(part);
}

static void sync_data(struct prof_part_writer *part)
{
    prof_part_fail(part, prof_volume_sync(&part->permanent));
    prof_part_fail(part, prof_volume_sync(&part->retention.current));
    prof_part_fail(part, sync_directories(part));
}

void prof_part_sync_files(struct prof_part_writer *part)
{
    sync_data(part);
    sync_status(part, true);
}

void prof_part_protect_synced(struct prof_part_writer *part)
{
    if (part->synced.lacks_copies && !part->error)
        sync_status(part, true);
}

int prof_part_sync(struct prof_part_writer *part)
{
    const struct prof_status *status = &part->status;
    sync_data(part);
    prof_part_check_deletion(part, true);
    if (part->synced.state != (part->error ? PROF_PART_FAILED : status->state) ||
        part->synced.counts != sum_of_counts(status))
        sync_status(part, status->state == PROF_PART_RUNNING);
    part->synced.promised_frames = status->data_frames;
    return part->error;
}
