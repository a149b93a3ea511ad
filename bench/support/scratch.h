/* The directory that a benchmark writes in. It is removed when the program exits. */
#ifndef BENCH_SCRATCH_H
#define BENCH_SCRATCH_H

#include <limits.h>
#include <stdint.h>

typedef struct bench_path {
    char text[PATH_MAX];
} bench_path;

bench_path bench_path_join(const char *directory, const char *name);

/* Makes a private directory inside `parent`. */
void bench_scratch_create(const char *parent);

/* Its absolute path. */
const char *bench_scratch(void);

void bench_scratch_clear(void);

/* The sizes of all files in and below `path`, summed. Call it from one thread at a time. */
uint64_t bench_bytes_under(const char *path);

#endif
