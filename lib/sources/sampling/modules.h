/* The files that code has been mapped from, each once by path and build id. They are kept for ever,
 * as their descriptions are. Only one thread at a time comes here. */
#ifndef PROF_SOURCES_SAMPLING_MODULES_H
#define PROF_SOURCES_SAMPLING_MODULES_H

#include "sources/sampling/image.h"

#include <prof/sampling.h>

struct prof_module {
    struct prof_module *next;
    struct prof_image image;
    uint32_t pid;         /* the last process that mapped it; 0 for the calling one */
    uint32_t id;          /* 0 until a frame lies in it */
    struct prof_cfi *cfi; /* NULL until then too */
    const char *name;
    char path[];
};

/* Reads the file at once, before it can be replaced. `path` is as the kernel gives it, and `start`
 * and `end` are where it is mapped. NULL for memory that is no file. */
struct prof_module *prof_module_find(uint32_t pid, const char *path, uint64_t start, uint64_t end);

prof_module_info prof_module_info_of(const struct prof_module *module, uint32_t id);

/* Its id for frames of the calling process, or 0 if there are too many. It is described first. */
uint32_t prof_module_id(struct prof_module *module);

/* The file, if it is still the one that was mapped; else a negative number. */
int prof_module_open(const struct prof_module *module);

/* Lets go of the files that were opened for unwinding. */
void prof_modules_close(void);

void prof_modules_forget(void);

#endif
