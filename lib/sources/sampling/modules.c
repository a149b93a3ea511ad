#include "sources/sampling/modules.h"

#include "base/file.h"
#include "session/source.h"
#include "sources/sampling/cfi.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LAST_ID ((UINT32_C(1) << (64 - PROF_FRAME_ADDRESS_BITS)) - 1)
#define DELETED_SUFFIX " (deleted)"
/* Every part has one process. */
#define OWN_PROCESS 1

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

static void read_file(uint32_t pid, const char *path, struct prof_image *image)
{
    /* Opening a device may do something, and a driver's mappings can be executable. */
    bool is_device = strncmp(path, "/dev/", 5) == 0 && strncmp(path, "/dev/shm/", 9) != 0;
    int descriptor = is_device ? -1 : open_as_seen_by(pid, path);
    prof_image_read(descriptor, image);
    if (descriptor >= 0)
        close(descriptor);
}

static struct prof_module *add(const char *path, size_t length, const struct prof_image *image)
{
    struct prof_module *module = calloc(1, sizeof *module + length + 1);
    if (!module)
        return NULL;
    memcpy(module->path, path, length);
    const char *slash = strrchr(module->path, '/');
    module->name = slash ? slash + 1 : module->path;
    module->image = *image;
    module->next = modules;
    modules = module;
    return module;
}

struct prof_module *prof_module_find(uint32_t pid, const char *path, uint64_t start, uint64_t end)
{
    size_t length = strlen(path);
    size_t suffix = strlen(DELETED_SUFFIX);
    struct prof_image image;
    if (strcmp(path, PROF_VDSO_PATH) == 0) {
        prof_image_read_vdso(&image);
    } else if (path[0] != '/' || path[1] == '/') {
        return NULL;
    } else if (length > suffix && strcmp(path + length - suffix, DELETED_SUFFIX) == 0) {
        /* Only a privileged process may follow these links; others go without the build id. */
        char link[80];
        snprintf(link, sizeof link, "/proc/%u/map_files/%" PRIx64 "-%" PRIx64,
                 pid ? pid : (uint32_t)getpid(), start, end);
        read_file(0, link, &image);
        length -= suffix;
    } else {
        read_file(pid, path, &image);
    }
    struct prof_module *module = modules;
    while (module && (strncmp(module->path, path, length) != 0 || module->path[length] ||
                      strcmp(module->image.build_id, image.build_id) != 0))
        module = module->next;
    if (!module)
        module = add(path, length, &image);
    if (module)
        module->pid = pid;
    return module;
}

prof_module_info prof_module_info_of(const struct prof_module *module, uint32_t id)
{
    return (prof_module_info){
        .header = {.size = sizeof(prof_module_info), .kind = PROF_KIND_MODULE},
        .id = id,
        .process = OWN_PROCESS,
        .path = module->path,
        .build_id = module->image.build_id[0] ? module->image.build_id : NULL};
}

uint32_t prof_module_id(struct prof_module *module)
{
    if (!module->id) {
        module->id = prof_source_new_id(PROF_KIND_MODULE);
        prof_module_info info = prof_module_info_of(module, module->id);
        prof_source_describe(&info.header, true);
    }
    return module->id <= LAST_ID ? module->id : 0;
}

int prof_module_open(const struct prof_module *module)
{
    /* A program that has been rebuilt since it started can still reach its own file. */
    char program[PATH_MAX];
    proc_path(module->pid, "exe", "", program);
    size_t count = module->image.build_id[0] ? 2 : 1;
    for (size_t i = 0; i < count && module->image.segment_count; i++) {
        int descriptor =
            i ? prof_open(program, O_RDONLY) : open_as_seen_by(module->pid, module->path);
        struct prof_image image;
        if (prof_image_read(descriptor, &image) &&
            strcmp(image.build_id, module->image.build_id) == 0)
            return descriptor;
        if (descriptor >= 0)
            close(descriptor);
    }
    return -1;
}

void prof_modules_close(void)
{
    for (struct prof_module *module = modules; module; module = module->next) {
        prof_cfi_destroy(module->cfi);
        module->cfi = NULL;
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
