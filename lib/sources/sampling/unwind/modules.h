/* The files that code has been mapped from, each once by path and build. They are kept for ever,
 * as their descriptions are. Only one thread at a time comes here. */
#ifndef PROF_SOURCES_SAMPLING_UNWIND_MODULES_H
#define PROF_SOURCES_SAMPLING_UNWIND_MODULES_H

#include "symbols/core/image.h"

#include <prof/sampling.h>

#define PROF_VDSO_PATH "[vdso]"

/* Where a process has mapped code from a file. */
struct prof_module_place {
    uint32_t pid; /* 0 for the calling process */
    uint64_t start;
    uint64_t end;
    uint64_t file_offset;
};

struct prof_module {
    struct prof_module *next;
    struct prof_image image;
    uint64_t fingerprint;           /* 0 if it has a build id */
    uint64_t stamp;                 /* of the inode, size and time that its file had */
    struct prof_module_place place; /* the latest */
    void *contents;                 /* the file, mapped since it was first opened for unwinding */
    size_t size;
    uint32_t id;          /* 0 until a frame lies in it */
    struct prof_cfi *cfi; /* NULL until then too */
    const char *name;
    char path[];
};

/* Reads the file at once, before it can be replaced. `path` is as the kernel gives it. NULL for
 * memory that is no file. */
struct prof_module *prof_module_find(const char *path, struct prof_module_place place);

prof_module_info prof_module_info_of(const struct prof_module *module, uint32_t id);

/* Its id for frames of the calling process, or 0 if there are too many. It is described first. */
uint32_t prof_module_id(struct prof_module *module);

/* The one that prof_module_id() gave that id, or NULL. */
struct prof_module *prof_module_with_id(uint32_t id);

/* The file that was mapped, or what the process still has of it; else a negative number. */
int prof_module_open(struct prof_module *module);

/* Copies into the store the files that were opened and are no longer at their paths. */
void prof_modules_save_deleted(const char *store);

/* Lets go of the files that were opened for unwinding. */
void prof_modules_close(void);

void prof_modules_forget(void);

#endif
