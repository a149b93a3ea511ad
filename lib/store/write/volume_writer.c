#include "store/write/volume_writer.h"

#include "base/file.h"

#include <prof/session.h>

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

void prof_volume_path(const char *directory, uint32_t number, uint32_t layout, char path[PATH_MAX])
{
    const char *extension = layout == PROF_LAYOUT_LMDB ? "mdb" : "log";
    if (number)
        snprintf(path, PATH_MAX, "%s/data-%u.%s", directory, number, extension);
    else
        snprintf(path, PATH_MAX, "%s/data.%s", directory, extension);
}

int prof_volume_create(struct prof_volume_writer *volume, const char *path, uint32_t layout)
{
    *volume = (struct prof_volume_writer){0};
    int error;
    if (layout == PROF_LAYOUT_LMDB) {
        error = prof_lmdb_create(volume, path);
    } else {
        volume->descriptor = prof_open(path, O_WRONLY | O_CREAT | O_EXCL);
        error = volume->descriptor < 0 ? volume->descriptor : 0;
    }
    volume->is_open = !error;
    volume->identity = error ? 0 : prof_file_identity(volume->descriptor);
    return error;
}

static bool is_still_ours(const struct prof_volume_writer *volume)
{
    return volume->is_open && prof_file_identity(volume->descriptor) == volume->identity;
}

static int append_to_log(struct prof_volume_writer *volume, struct prof_frame *first,
                         const struct prof_frame *end)
{
    for (struct prof_frame *frame = first; frame != end; frame = frame->next) {
        size_t size = prof_frame_size(&frame->header);
        int error = prof_write_at(volume->descriptor, &frame->header, size, volume->size);
        if (error) {
            /* Gives the host back the space. Readers ignore half a frame if this fails too. */
            (void)!ftruncate(volume->descriptor, (off_t)volume->size);
            return error;
        }
        volume->size += size;
        frame->stored = true;
    }
    return 0;
}

int prof_volume_append(struct prof_volume_writer *volume, struct prof_frame *first,
                       const struct prof_frame *end)
{
    if (!is_still_ours(volume))
        return -EBADF;
    volume->is_synced = false;
    return volume->environment ? prof_lmdb_append(volume, first, end)
                               : append_to_log(volume, first, end);
}

void prof_volume_start_writeback(struct prof_volume_writer *volume, uint64_t step)
{
    if (!volume->is_open || volume->size - volume->size_at_writeback < step)
        return;
    sync_file_range(volume->descriptor, (off_t)volume->size_at_writeback, 0, SYNC_FILE_RANGE_WRITE);
    volume->size_at_writeback = volume->size;
}

int prof_sync_descriptor(int descriptor, int (*sync_call)(int))
{
    int error;
    do
        error = sync_call(descriptor) == 0 ? 0 : errno;
    while (error == EINTR);
    return error == EINVAL || error == ENOTSUP || error == ENOSYS ? 0 : -error;
}

int prof_volume_sync(struct prof_volume_writer *volume)
{
    if (!volume->is_open || volume->is_synced)
        return 0;
    int error =
        is_still_ours(volume) ? prof_sync_descriptor(volume->descriptor, fdatasync) : -EBADF;
    volume->is_synced = !error;
    return error;
}

void prof_volume_close(struct prof_volume_writer *volume)
{
    bool is_ours = is_still_ours(volume);
    if (is_ours && volume->environment)
        prof_lmdb_close(volume);
    else if (is_ours)
        close(volume->descriptor);
    *volume = (struct prof_volume_writer){0};
}
