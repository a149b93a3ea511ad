#include "export/destination.h"

#include "analysis/sorter.h"
#include "base/error.h"
#include "base/file.h"
#include "export/cleanup.h"

#include <dirent.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static int fail(const struct prof_destination *destination, int code)
{
    return PROF_FAIL_SYSTEM(code, "cannot write %s", destination->name);
}

static bool join(char path[PATH_MAX], const char *folder, const char *name)
{
    errno = ENAMETOOLONG;
    return snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX;
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* As /dev/stdout does. A log that the stream appends to must not be replaced. */
static bool is_link_to_stream(const char *name, int stream)
{
    struct stat named;
    struct stat opened;
    return lstat(name, &named) == 0 && S_ISLNK(named.st_mode) && stat(name, &named) == 0 &&
           fstat(stream, &opened) == 0 && is_same_file(&named, &opened);
}

/* Follows links, so that a link stays and what it names is replaced. */
static int find_place(struct prof_destination *destination, char folder[PATH_MAX])
{
    const char *name = destination->name;
    if (realpath(name, destination->place)) {
        char copy[PATH_MAX];
        snprintf(folder, PATH_MAX, "%s", dirname(memcpy(copy, destination->place, PATH_MAX)));
        return 0;
    }
    struct stat link;
    if (errno != ENOENT || !*name)
        return fail(destination, errno);
    if (lstat(name, &link) == 0)
        return PROF_FAIL(ENOENT, "cannot write %s: it is a link to nothing", name);
    if (name[strlen(name) - 1] == '/' && destination->rules.type != PROF_DESTINATION_FOLDER)
        return fail(destination, EISDIR);

    char head[PATH_MAX];
    char tail[PATH_MAX];
    snprintf(head, sizeof head, "%s", name);
    snprintf(tail, sizeof tail, "%s", name);
    if (!realpath(dirname(head), folder) || !join(destination->place, folder, basename(tail)))
        return fail(destination, errno);
    return 0;
}

static int keep_out_of_store(const struct prof_destination *destination, const char *store)
{
    struct stat source;
    if (stat(store, &source) != 0)
        return 0;
    char path[PATH_MAX];
    memcpy(path, destination->place, sizeof path);
    for (char *end = strchr(path, '\0'); end && end > path; end = strrchr(path, '/')) {
        *end = '\0';
        struct stat above;
        if (stat(path, &above) == 0 && is_same_file(&above, &source))
            return PROF_FAIL(EINVAL, "cannot write %s: that would change the store %s",
                             destination->name, store);
    }
    return 0;
}

bool prof_folder_holds_only(const char *folder, bool (*belongs)(const char *name))
{
    /* Not prof_list_directory(), which leaves out hidden files. */
    DIR *listing = opendir(folder);
    bool holds = listing != NULL;
    for (const struct dirent *entry; holds && (entry = readdir(listing));) {
        const char *name = entry->d_name;
        holds = strcmp(name, ".") == 0 || strcmp(name, "..") == 0 || (belongs && belongs(name));
    }
    if (listing)
        closedir(listing);
    return holds;
}

static int check_replaceable(const struct prof_destination *destination)
{
    const struct prof_destination_rules *rules = &destination->rules;
    const char *place = destination->place;
    struct stat found;
    if (lstat(place, &found) != 0)
        return errno == ENOENT ? 0 : fail(destination, errno);
    if (rules->type != PROF_DESTINATION_FOLDER && S_ISDIR(found.st_mode))
        return fail(destination, EISDIR);
    if (rules->type == PROF_DESTINATION_FOLDER && !S_ISDIR(found.st_mode))
        return PROF_FAIL(ENOTDIR, "cannot write %s: this format is a folder, and that is a file",
                         destination->name);
    if (access(place, W_OK) != 0)
        return fail(destination, errno);
    if (S_ISDIR(found.st_mode) && !prof_folder_holds_only(place, NULL) &&
        !(rules->may_replace && rules->may_replace(place)))
        return PROF_FAIL(ENOTEMPTY,
                         "cannot write %s: that folder holds other things than an earlier export",
                         destination->name);
    return 0;
}

/* `stream` is a descriptor to write to, or -1 to open the name. */
static int open_directly(struct prof_destination *destination, int stream)
{
    if (destination->rules.type != PROF_DESTINATION_STREAM)
        return PROF_FAIL(ESPIPE, "cannot write %s: this format needs a %s of its own",
                         destination->name,
                         destination->rules.type == PROF_DESTINATION_FILE ? "file" : "folder");
    snprintf(destination->scratch, PATH_MAX, "%s", prof_scratch_folder());
    destination->descriptor = stream >= 0
                                  ? fcntl(stream, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)
                                  : open(destination->name, O_WRONLY | O_NOCTTY | O_CLOEXEC);
    return destination->descriptor < 0 ? fail(destination, errno) : 0;
}

static int create_draft(struct prof_destination *destination)
{
    if (!join(destination->path, destination->scratch, "new"))
        return fail(destination, errno);
    if (destination->rules.type == PROF_DESTINATION_FOLDER)
        return mkdir(destination->path, 0777) == 0 ? 0 : fail(destination, errno);
    if (destination->rules.type == PROF_DESTINATION_FILE)
        return 0;
    destination->descriptor = prof_open(destination->path, O_WRONLY | O_CREAT | O_EXCL);
    return destination->descriptor < 0 ? fail(destination, -destination->descriptor) : 0;
}

static int open_draft(struct prof_destination *destination, const char *folder)
{
    const sigset_t mask = prof_cleanup_hold();
    bool made = join(destination->scratch, folder, ".prof-XXXXXX") && mkdtemp(destination->scratch);
    int err = made ? 0 : fail(destination, errno);
    if (made) {
        prof_cleanup_watch(destination->scratch);
        err = create_draft(destination);
        if (err)
            prof_cleanup_now(destination->scratch);
    }
    prof_cleanup_release(&mask);
    return err;
}

int prof_destination_open(struct prof_destination *destination, const char *name,
                          struct prof_destination_rules rules, const char *const *stores)
{
    *destination = (struct prof_destination){.name = name, .rules = rules, .descriptor = -1};
    if (strcmp(name, "-") == 0 || is_link_to_stream(name, STDOUT_FILENO)) {
        destination->name = "to standard output";
        return open_directly(destination, STDOUT_FILENO);
    }
    if (is_link_to_stream(name, STDERR_FILENO))
        return open_directly(destination, STDERR_FILENO);
    struct stat found;
    if (stat(name, &found) == 0 && !S_ISREG(found.st_mode) && !S_ISDIR(found.st_mode)) {
        if (S_ISBLK(found.st_mode))
            return PROF_FAIL(EINVAL, "cannot write %s: it is a block device", name);
        return open_directly(destination, -1);
    }

    char folder[PATH_MAX];
    int err = find_place(destination, folder);
    for (; !err && stores && *stores; stores++)
        err = keep_out_of_store(destination, *stores);
    if (!err)
        err = check_replaceable(destination);
    return err ? err : open_draft(destination, folder);
}

int prof_destination_write(const struct prof_destination *destination, const void *data,
                           size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(destination->descriptor, (const char *)data + done, size - done);
        if (written < 0 && errno != EINTR)
            return fail(destination, errno);
        done += written > 0 ? (size_t)written : 0;
    }
    return 0;
}

/* A network file system may tell only now that the disk is full. */
static int sync_draft(const struct prof_destination *destination)
{
    int draft = prof_open(destination->path, O_RDONLY);
    if (draft < 0)
        return fail(destination, -draft);
    int descriptor = destination->descriptor < 0 ? draft : destination->descriptor;
    int err = fsync(descriptor) == 0 || errno == EINVAL ? 0 : fail(destination, errno);
    struct stat old;
    if (stat(destination->place, &old) == 0)
        fchmod(draft, old.st_mode & (S_ISDIR(old.st_mode) ? 07777 : 0777));
    close(draft);
    return err;
}

/* A folder that is not empty cannot be renamed over, so it is moved aside first. */
static int replace_folder(const struct prof_destination *destination)
{
    char aside[PATH_MAX];
    if (!join(aside, destination->scratch, "old") || rename(destination->place, aside) != 0)
        return fail(destination, errno);
    if (rename(destination->path, destination->place) == 0)
        return 0;
    int err = fail(destination, errno);
    rename(aside, destination->place);
    return err;
}

int prof_destination_commit(struct prof_destination *destination)
{
    if (!destination->path[0])
        return 0;
    int err = sync_draft(destination);
    if (!err)
        err = check_replaceable(destination);
    if (err)
        return err;
    const sigset_t mask = prof_cleanup_hold();
    if (rename(destination->path, destination->place) != 0)
        err = errno == ENOTEMPTY || errno == EEXIST ? replace_folder(destination)
                                                    : fail(destination, errno);
    prof_cleanup_release(&mask);
    return err;
}

void prof_destination_close(struct prof_destination *destination)
{
    if (destination->descriptor >= 0)
        close(destination->descriptor);
    if (destination->path[0])
        prof_cleanup_now(destination->scratch);
}
