#include "sources/sampling/unwind/modules.h"

#include "base/checksum.h"
#include "base/error.h"
#include "base/file.h"
#include "base/map.h"
#include "base/module_copy.h"
#include "base/text.h"
#include "session/source.h"
#include "sources/sampling/unwind/cfi.h"
#include "sources/threads/tasks.h"
#include "symbols/core/reconstruct.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define LAST_ID ((UINT32_C(1) << (64 - PROF_FRAME_ADDRESS_BITS)) - 1)
#define DELETED_SUFFIX " (deleted)"

static struct prof_module *modules;

/* A file of /proc/PID, or of the calling thread's folder there. */
static void proc_path(uint32_t pid, const char *name, const char *rest, char path[PATH_MAX])
{
    if (pid)
        snprintf(path, PATH_MAX, "/proc/%u/%s%s", pid, name, rest);
    else
        snprintf(path, PATH_MAX, "/proc/thread-self/%s%s", name, rest);
}

/* Another process may be in a container, where the path means another file. */
static int open_as_seen_by(uint32_t pid, const char *path)
{
    char rooted[PATH_MAX];
    proc_path(pid, "root", path, rooted);
    int descriptor = pid ? prof_open(rooted, O_RDONLY) : -1;
    return descriptor >= 0 ? descriptor : prof_open(path, O_RDONLY);
}

/* Whether the file that is mapped there had this path, and has lost it. */
static bool is_deleted(const char *link, const char *path)
{
    char target[PATH_MAX];
    const ssize_t size = readlink(link, target, sizeof target - 1);
    target[size > 0 ? size : 0] = '\0';
    const size_t length = strlen(path);
    return strncmp(target, path, length) == 0 && strcmp(target + length, DELETED_SUFFIX) == 0;
}

/* The entry of /proc/PID/map_files. A loader may map a whole file as code and then cut that short,
 * so the end may have moved. */
static void find_link(const struct prof_module_place *place, char link[PATH_MAX])
{
    char folder[48];
    char start[24];
    snprintf(folder, sizeof folder, "/proc/%u/map_files", place->pid ? place->pid : prof_own_tid());
    snprintf(start, sizeof start, "%" PRIx64 "-", place->start);
    snprintf(link, PATH_MAX, "%s/%s%" PRIx64, folder, start, place->end);
    struct stat status;
    struct prof_listing links = {0};
    if (lstat(link, &status) != 0 && prof_list_directory(folder, start, &links) == 0 && links.count)
        snprintf(link, PATH_MAX, "%s/%s", folder, links.names[0]);
    prof_listing_free(&links);
}

/* The file that is mapped at the place, and not one that has taken its path since. */
static int open_mapped(const char *path, const struct prof_module_place *place, bool lost_its_path)
{
    /* Opening a device may do something, and a driver's mappings can be executable. */
    if (strncmp(path, "/dev/", 5) == 0 && strncmp(path, "/dev/shm/", 9) != 0)
        return -1;
    char link[PATH_MAX];
    find_link(place, link);
    if (!is_deleted(link, path))
        return lost_its_path ? -1 : open_as_seen_by(place->pid, path);
    /* Only a privileged process may follow a link in map_files, but any may follow /proc/PID/exe.
     */
    int descriptor = prof_open(link, O_RDONLY);
    proc_path(place->pid, "exe", "", link);
    if (descriptor < 0 && is_deleted(link, path))
        descriptor = prof_open(link, O_RDONLY);
    if (descriptor >= 0)
        return descriptor;
    proc_path(place->pid, "mem", "", link);
    const int memory = prof_open(link, O_RDONLY);
    if (memory < 0)
        return -1;
    descriptor = prof_image_reconstruct(memory, place->start, place->file_offset);
    close(memory);
    return descriptor;
}

/* Changes whenever the file is replaced or written to. */
static uint64_t stamp_of(const struct stat *status)
{
    uint64_t stamp = prof_mix(status->st_ino);
    stamp = prof_mix(stamp ^ (uint64_t)status->st_size);
    stamp = prof_mix(stamp ^ (uint64_t)status->st_mtim.tv_sec);
    return prof_mix(stamp ^ (uint64_t)status->st_mtim.tv_nsec);
}

/* A file without a build id is read whole, but only once however many processes map it. */
static void identify(int descriptor, struct prof_module *module)
{
    struct stat status;
    if (!prof_image_read(prof_span_of_file(descriptor, 0), &module->image) ||
        fstat(descriptor, &status) != 0)
        return;
    module->stamp = stamp_of(&status);
    if (module->image.build_id[0])
        return;
    const struct prof_module *known = modules;
    while (known && known->stamp != module->stamp)
        known = known->next;
    module->fingerprint = known ? known->fingerprint : prof_file_fingerprint(descriptor);
}

static bool is_same_build(const struct prof_module *module, const struct prof_module *other)
{
    return strcmp(module->image.build_id, other->image.build_id) == 0 &&
           module->fingerprint == other->fingerprint;
}

struct prof_module *prof_module_find(const char *path, struct prof_module_place place)
{
    const bool is_vdso = strcmp(path, PROF_VDSO_PATH) == 0;
    if (!is_vdso && (path[0] != '/' || path[1] == '/'))
        return NULL;
    size_t length = strlen(path);
    const size_t suffix = strlen(DELETED_SUFFIX);
    const bool lost_its_path =
        length > suffix && strcmp(path + length - suffix, DELETED_SUFFIX) == 0;
    length -= lost_its_path ? suffix : 0;
    struct prof_module *found = calloc(1, sizeof *found + length + 1);
    if (!found)
        return NULL;
    memcpy(found->path, path, length);
    const int descriptor = is_vdso ? -1 : open_mapped(found->path, &place, lost_its_path);
    const char *vdso = is_vdso ? (const char *)getauxval(AT_SYSINFO_EHDR) : NULL;
    if (vdso)
        prof_image_read((struct prof_image_span){.memory = vdso, .size = UINT64_MAX},
                        &found->image);
    if (descriptor >= 0) {
        identify(descriptor, found);
        close(descriptor);
    }

    struct prof_module *module = modules;
    while (module && (strcmp(module->path, found->path) != 0 || !is_same_build(module, found)))
        module = module->next;
    if (module) {
        free(found);
    } else {
        found->name = prof_file_name(found->path);
        found->next = modules;
        module = modules = found;
    }
    module->place = place;
    return module;
}

prof_module_info prof_module_info_of(const struct prof_module *module, uint32_t id)
{
    return (prof_module_info){
        .header = {.size = sizeof(prof_module_info), .kind = PROF_KIND_MODULE},
        .id = id,
        .process = PROF_OWN_PROCESS,
        .path = module->path,
        .build_id = module->image.build_id[0] ? module->image.build_id : NULL,
        .fingerprint = module->fingerprint};
}

uint32_t prof_module_id(struct prof_module *module)
{
    if (!module->id) {
        module->id = prof_source_new_id(PROF_KIND_MODULE);
        prof_module_info info = prof_module_info_of(module, module->id);
        prof_source_keep_description(&info.header);
    }
    return module->id <= LAST_ID ? module->id : 0;
}

struct prof_module *prof_module_with_id(uint32_t id)
{
    struct prof_module *module = id ? modules : NULL;
    while (module && module->id != id)
        module = module->next;
    return module;
}

static bool is_still_there(const struct prof_module *module)
{
    struct stat status;
    if (stat(module->path, &status) != 0)
        return false;
    if (stamp_of(&status) == module->stamp)
        return true;
    struct prof_module seen = {0};
    const int descriptor = S_ISREG(status.st_mode) ? prof_open(module->path, O_RDONLY) : -1;
    if (descriptor >= 0) {
        identify(descriptor, &seen);
        close(descriptor);
    }
    return is_same_build(module, &seen);
}

/* Keeps the file for prof_modules_save_deleted(), by a mapping, since descriptors are scarce. A
 * file that is merely out of our sight, in a container, is not ours to copy. */
static void hold(struct prof_module *module, int descriptor)
{
    struct stat status;
    if (module->contents || fstat(descriptor, &status) != 0 ||
        (status.st_nlink && !is_still_there(module)))
        return;
    module->size = (size_t)status.st_size;
    void *contents = mmap(NULL, module->size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    module->contents = contents == MAP_FAILED ? NULL : contents;
}

int prof_module_open(struct prof_module *module)
{
    const int descriptor =
        module->image.segment_count ? open_mapped(module->path, &module->place, false) : -1;
    if (descriptor < 0)
        return -1;
    struct prof_module seen = {0};
    identify(descriptor, &seen);
    if (!is_same_build(module, &seen)) {
        close(descriptor);
        return -1;
    }
    hold(module, descriptor);
    return descriptor;
}

/* Of the ranks that share a library, the first to create the file writes it. */
static int save_copy(const struct prof_module *module, const char *store)
{
    char path[PATH_MAX];
    if (!prof_module_copy_path(store, module->image.build_id, module->fingerprint, path))
        return -ENAMETOOLONG;
    const int descriptor = prof_open(path, O_WRONLY | O_CREAT | O_EXCL);
    if (descriptor < 0)
        return descriptor == -EEXIST ? 0 : descriptor;
    const int err = prof_write_at(descriptor, module->contents, module->size, 0);
    close(descriptor);
    if (err)
        unlink(path);
    return err;
}

static void drop_contents(struct prof_module *module)
{
    if (module->contents)
        munmap(module->contents, module->size);
    module->contents = NULL;
}

void prof_modules_save_deleted(const char *store)
{
    for (struct prof_module *module = modules; module; module = module->next) {
        if (!module->contents || is_still_there(module))
            continue;
        const int err = save_copy(module, store);
        /* Another session's store may need it too. What cannot be copied is tried only once. */
        if (err)
            drop_contents(module);
        /* Without a store there are no samples to name. Of a file that was truncated, as by cp,
         * the mapping has nothing left; the report says that its names are missing. */
        if (err && err != -ENOENT && err != -EFAULT)
            prof_warn("cannot keep a copy of %s, which was deleted during the run, in %s: %s; its "
                      "functions will have no names",
                      module->path, store, strerror(-err));
    }
}

void prof_modules_close(void)
{
    for (struct prof_module *module = modules; module; module = module->next) {
        prof_cfi_destroy(module->cfi);
        module->cfi = NULL;
        drop_contents(module);
    }
}

void prof_modules_forget(void)
{
    /* The parent's sampler may have been half-way through them, so they are kept, never freed. */
    static struct prof_module *volatile inherited;
    if (!inherited)
        inherited = modules;
    modules = NULL;
}
