/* Records what the victim does to its store's files, and makes syncs fail. These take the place of
 * libc's functions, for liblmdb too. Syncs are only recorded, which keeps the tests quick. */
#undef _FORTIFY_SOURCE

#include "traced_disk.h"

#include "victim.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

/* It is opened for each use, since prof's threads need not share their descriptors. */
static int open_beside_store(const char *ending, int flags)
{
    char path[PATH_MAX + 32];
    snprintf(path, sizeof path, "%s%s", board->store, ending);
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC, 0);
}

static struct disk_operation operation_on(int file, enum disk_operation_type type)
{
    struct disk_operation operation = {.type = type};
    char link[64];
    snprintf(link, sizeof link, "/proc/thread-self/fd/%d", file);
    EXPECT(readlink(link, operation.path, sizeof operation.path - 1) > 0);
    return operation;
}

static void trace(const struct disk_operation *operation, const void *bytes)
{
    if (!board || (operation->type != OPERATION_SYNC && !strstr(operation->path, ".prof/")))
        return;
    int saved_errno = errno;
    int file = open_beside_store(TRACE_ENDING, O_WRONLY | O_APPEND);
    if (file >= 0) {
        uint64_t padding = 0;
        struct iovec pieces[] = {{(void *)operation, sizeof *operation},
                                 {(void *)bytes, operation->size},
                                 {&padding, -operation->size % sizeof padding}};
        EXPECT(syscall(SYS_writev, file, pieces, 3) > 0);
        close(file);
    }
    errno = saved_errno;
}

static ssize_t trace_write(int file, const struct iovec *pieces, off_t offset, ssize_t written)
{
    for (ssize_t left = written; left > 0 && offset >= 0; pieces++) {
        struct disk_operation operation = operation_on(file, OPERATION_WRITE);
        operation.offset = (uint64_t)(offset + written - left);
        operation.size = pieces->iov_len < (size_t)left ? pieces->iov_len : (size_t)left;
        trace(&operation, pieces->iov_base);
        left -= (ssize_t)operation.size;
    }
    return written;
}

static int sync_error(const char *path)
{
    struct sync_fault fault = {0};
    int file = board ? open_beside_store(SYNC_FAULT_ENDING, O_RDONLY) : -1;
    if (file < 0)
        return 0;
    EXPECT(read(file, &fault, sizeof fault) == sizeof fault);
    close(file);
    size_t length = strlen(path);
    size_t ending = strlen(fault.ending);
    return length >= ending && strcmp(path + length - ending, fault.ending) == 0 ? fault.error : 0;
}

static int open_file(const char *path, int flags, va_list arguments)
{
    unsigned mode = flags & O_CREAT ? va_arg(arguments, unsigned) : 0;
    int file = (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
    if (file >= 0 && flags & O_CREAT) {
        struct disk_operation operation = operation_on(file, OPERATION_CREATE);
        trace(&operation, NULL);
    }
    return file;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved names */

int open(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    int file = open_file(path, flags, arguments);
    va_end(arguments);
    return file;
}

int unlink(const char *path)
{
    struct disk_operation operation = {.type = OPERATION_UNLINK};
    snprintf(operation.path, sizeof operation.path, "%s", path);
    int result = (int)syscall(SYS_unlinkat, AT_FDCWD, path, 0);
    if (result == 0)
        trace(&operation, NULL);
    return result;
}

ssize_t pwritev(int file, const struct iovec *pieces, int count, off_t offset)
{
    return trace_write(file, pieces, offset, syscall(SYS_pwritev, file, pieces, count, offset, 0L));
}

ssize_t pwrite(int file, const void *bytes, size_t size, off_t offset)
{
    return pwritev(file, &(struct iovec){(void *)bytes, size}, 1, offset);
}

ssize_t writev(int file, const struct iovec *pieces, int count)
{
    off_t offset = lseek(file, 0, SEEK_CUR);
    return trace_write(file, pieces, offset, syscall(SYS_writev, file, pieces, count));
}

int ftruncate(int file, off_t length)
{
    int result = (int)syscall(SYS_ftruncate, file, length);
    if (result == 0) {
        struct disk_operation operation = operation_on(file, OPERATION_TRUNCATE);
        operation.offset = (uint64_t)length;
        trace(&operation, NULL);
    }
    return result;
}

int fsync(int file)
{
    struct disk_operation operation = operation_on(file, OPERATION_SYNC);
    int error = sync_error(operation.path);
    if (error) {
        errno = error;
        return -1;
    }
    trace(&operation, NULL);
    return 0;
}

int fdatasync(int file)
{
    return fsync(file);
}

/* Code that is built for large files calls these. On a 64-bit system they are the same. */

int open64(const char *path, int flags, ...) __attribute__((alias("open")));

ssize_t pwrite64(int file, const void *bytes, size_t size, off64_t offset)
{
    return pwrite(file, bytes, size, offset);
}

ssize_t pwritev64(int file, const struct iovec *pieces, int count, off64_t offset)
{
    return pwritev(file, pieces, count, offset);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
