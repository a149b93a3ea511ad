/* Plays the filesystem that the board describes. These take the place of libc's functions, for
 * liblmdb too, and go straight to the kernel where there is no fault to inflict. */
#include "victim.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/vfs.h>
#include <unistd.h>

static int fail_with(int error)
{
    errno = error;
    return -1;
}

static int disguise(long result, struct statfs *status)
{
    if (result == 0 && board && board->filesystem.type)
        status->f_type = board->filesystem.type;
    return (int)result;
}

/* The errno for a write of `size` bytes at `offset` (negative: the file's position), or 0. */
static int write_error(int file, off_t offset, size_t size)
{
    struct stat status;
    if (!board || board->filesystem.disk == DISK_WORKS || file <= STDERR_FILENO ||
        fstat(file, &status) != 0 || !S_ISREG(status.st_mode))
        return 0;
    while (board->filesystem.disk == DISK_HANGS)
        usleep(1000);
    if (board->filesystem.disk == DISK_BROKEN)
        return EIO;
    if (offset < 0)
        offset = lseek(file, 0, fcntl(file, F_GETFL) & O_APPEND ? SEEK_END : SEEK_CUR);
    bool grows = offset + (off_t)size > status.st_size;
    return board->filesystem.disk == DISK_FULL && grows ? ENOSPC : 0;
}

static size_t total_size(const struct iovec *pieces, int count)
{
    size_t size = 0;
    for (int i = 0; i < count; i++)
        size += pieces[i].iov_len;
    return size;
}

static bool lock_fails(void)
{
    if (!board)
        return false;
    board->filesystem.locks++;
    return board->filesystem.locking_fails;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved names */

int statfs(const char *path, struct statfs *status)
{
    return disguise(syscall(SYS_statfs, path, status), status);
}

int fstatfs(int file, struct statfs *status)
{
    return disguise(syscall(SYS_fstatfs, file, status), status);
}

ssize_t write(int file, const void *bytes, size_t size)
{
    int error = write_error(file, -1, size);
    return error ? fail_with(error) : syscall(SYS_write, file, bytes, size);
}

ssize_t pwrite(int file, const void *bytes, size_t size, off_t offset)
{
    int error = write_error(file, offset, size);
    return error ? fail_with(error) : syscall(SYS_pwrite64, file, bytes, size, offset);
}

ssize_t writev(int file, const struct iovec *pieces, int count)
{
    int error = write_error(file, -1, total_size(pieces, count));
    return error ? fail_with(error) : syscall(SYS_writev, file, pieces, count);
}

ssize_t pwritev(int file, const struct iovec *pieces, int count, off_t offset)
{
    int error = write_error(file, offset, total_size(pieces, count));
    return error ? fail_with(error) : syscall(SYS_pwritev, file, pieces, count, offset, 0L);
}

void *mmap(void *address, size_t size, int protection, int flags, int file, off_t offset)
{
    if (board && !(flags & MAP_ANONYMOUS)) {
        board->filesystem.mappings++;
        if (board->filesystem.mapping_fails) {
            errno = ENODEV;
            return MAP_FAILED;
        }
    }
    return (void *)syscall(SYS_mmap, address, size, protection, flags, file, offset);
}

int flock(int file, int operation)
{
    return lock_fails() ? fail_with(ENOLCK) : (int)syscall(SYS_flock, file, operation);
}

int fcntl(int file, int command, ...)
{
    va_list arguments;
    va_start(arguments, command);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    bool locks = command == F_SETLK || command == F_SETLKW || command == F_OFD_SETLK ||
                 command == F_OFD_SETLKW;
    if (locks && lock_fails())
        return fail_with(ENOLCK);
    return (int)syscall(SYS_fcntl, file, command, argument);
}

/* Code that is built for large files calls these. On a 64-bit system they are the same. */

ssize_t pwrite64(int file, const void *bytes, size_t size, off64_t offset)
{
    return pwrite(file, bytes, size, offset);
}

void *mmap64(void *address, size_t size, int protection, int flags, int file, off64_t offset)
{
    return mmap(address, size, protection, flags, file, offset);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
