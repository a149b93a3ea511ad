#include "base/file.h"

#include "base/isolation.h"
#include "base/list.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const int write_signals[] = {SIGXFSZ, SIGPIPE};

void prof_write_guard_begin(struct prof_write_guard *guard)
{
    sigset_t blocked;
    sigemptyset(&blocked);
    for (size_t i = 0; i < sizeof write_signals / sizeof *write_signals; i++)
        sigaddset(&blocked, write_signals[i]);
    pthread_sigmask(SIG_BLOCK, &blocked, &guard->mask);
    sigpending(&guard->pending);
}

void prof_write_guard_end(const struct prof_write_guard *guard)
{
    sigset_t pending;
    sigpending(&pending);
    for (size_t i = 0; i < sizeof write_signals / sizeof *write_signals; i++) {
        int number = write_signals[i];
        if (!sigismember(&pending, number) || sigismember(&guard->pending, number))
            continue;
        sigset_t ours;
        sigemptyset(&ours);
        sigaddset(&ours, number);
        sigtimedwait(&ours, NULL, &(struct timespec){0});
    }
    pthread_sigmask(SIG_SETMASK, &guard->mask, NULL);
}

void prof_write_quietly(int descriptor, const void *data, size_t size)
{
    struct prof_write_guard guard;
    prof_write_guard_begin(&guard);
    while (write(descriptor, data, size) < 0 && errno == EINTR)
        continue;
    prof_write_guard_end(&guard);
}

int prof_open(const char *path, int flags)
{
    /* O_NONBLOCK: a FIFO where a file should be must not hang us. */
    int descriptor = open(path, flags | O_CLOEXEC | O_NONBLOCK, 0666);
    if (descriptor < 0)
        return errno > 0 ? -errno : -EIO;
    if (descriptor > STDERR_FILENO)
        return descriptor;
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(descriptor);
    return moved < 0 ? -EMFILE : moved;
}

int prof_write_at(int descriptor, const void *data, size_t size, uint64_t offset)
{
    for (size_t done = 0; done < size;) {
        ssize_t written =
            pwrite(descriptor, (const char *)data + done, size - done, (off_t)(offset + done));
        if (written > 0)
            done += (size_t)written;
        else if (written == 0 || errno != EINTR)
            return written ? -errno : -EIO;
    }
    return 0;
}

ssize_t prof_read_at(int descriptor, void *data, size_t size, uint64_t offset)
{
    size_t done = 0;
    while (done < size) {
        ssize_t got = pread(descriptor, (char *)data + done, size - done, (off_t)(offset + done));
        if (got == 0)
            break;
        if (got > 0)
            done += (size_t)got;
        else if (errno != EINTR)
            return -errno;
    }
    return (ssize_t)done;
}

struct reading {
    const char *path;
    char *text;
    size_t size;
    ssize_t length;
};

static void read_text(void *argument)
{
    struct reading *reading = argument;
    int descriptor = prof_open(reading->path, O_RDONLY);
    reading->length = descriptor;
    if (descriptor < 0)
        return;
    reading->length = prof_read_at(descriptor, reading->text, reading->size, 0);
    close(descriptor);
}

ssize_t prof_read_text(const char *path, char *text, size_t size)
{
    struct reading reading = {.path = path, .text = text, .size = size - 1};
    prof_run_isolated(read_text, &reading);
    text[reading.length > 0 ? reading.length : 0] = '\0';
    return reading.length;
}

uint64_t prof_file_size(int descriptor)
{
    struct stat status;
    return fstat(descriptor, &status) == 0 ? (uint64_t)status.st_size : 0;
}

uint64_t prof_file_identity(int descriptor)
{
    struct stat status;
    return fstat(descriptor, &status) == 0 ? prof_mix(status.st_dev) + status.st_ino : 0;
}

char *prof_path_join(const char *directory, const char *name)
{
    size_t size = strlen(directory) + strlen(name) + 2;
    char *path = malloc(size);
    if (path)
        snprintf(path, size, "%s/%s", directory, name);
    return path;
}

static bool is_directory(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

int prof_make_directories(const char *path)
{
    if (is_directory(path))
        return 0;
    char *copy = strdup(path);
    if (!copy)
        return -ENOMEM;
    int error = 0;
    for (char *end = copy + 1; !error && end[-1]; end++) {
        char kept = *end;
        if (kept != '/' && kept != '\0')
            continue;
        *end = '\0';
        if (mkdir(copy, 0777) != 0) {
            error = errno == EEXIST ? -ENOTDIR : -errno;
            if (is_directory(copy))
                error = 0;
        }
        *end = kept;
    }
    free(copy);
    return error;
}

static int compare_names(const void *left, const void *right)
{
    return strverscmp(*(char *const *)left, *(char *const *)right);
}

static int add_name(struct prof_list *names, const char *name)
{
    char **added = prof_list_append(names, sizeof *added);
    return added && (*added = strdup(name)) ? 0 : -ENOMEM;
}

struct search {
    const char *path;
    const char *prefix;
    struct prof_list names;
    int error;
};

static void search_directory(void *argument)
{
    struct search *search = argument;
    DIR *directory = opendir(search->path);
    if (!directory) {
        search->error = errno > 0 ? -errno : -EIO;
        return;
    }
    size_t length = strlen(search->prefix);
    for (struct dirent *entry; !search->error && (entry = readdir(directory));)
        if (entry->d_name[0] != '.' && strncmp(entry->d_name, search->prefix, length) == 0)
            search->error = add_name(&search->names, entry->d_name);
    closedir(directory);
}

int prof_list_directory(const char *path, const char *prefix, struct prof_listing *listing)
{
    struct search search = {.path = path, .prefix = prefix};
    prof_run_isolated(search_directory, &search);
    *listing = (struct prof_listing){search.names.items, search.names.count};
    int error = search.error;
    if (error)
        prof_listing_free(listing);
    else if (listing->count)
        qsort(listing->names, listing->count, sizeof *listing->names, compare_names);
    return error;
}

void prof_listing_free(struct prof_listing *listing)
{
    for (size_t i = 0; i < listing->count; i++)
        free(listing->names[i]);
    free(listing->names);
    *listing = (struct prof_listing){0};
}

static void count_cpus(void *count)
{
    *(long *)count = sysconf(_SC_NPROCESSORS_ONLN);
}

uint32_t prof_online_cpus(void)
{
    /* glibc reads this from /sys. */
    long count = 0;
    prof_run_isolated(count_cpus, &count);
    return count > 0 ? (uint32_t)count : 0;
}
