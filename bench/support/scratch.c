#include "support/scratch.h"

#include "support/check.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define WALK_DESCRIPTORS 16

static bench_path scratch;
static pid_t owner;
static uint64_t walked_bytes; /* nftw passes no context to its callback */

bench_path bench_path_join(const char *directory, const char *name)
{
    bench_path path;
    if (snprintf(path.text, sizeof path.text, "%s/%s", directory, name) >= (int)sizeof path.text)
        bench_fail("path too long: %s", directory);
    return path;
}

static int remove_below_top(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status;
    (void)type;
    return walk->level == 0 ? 0 : remove(path);
}

static int remove_contents(void)
{
    return nftw(scratch.text, remove_below_top, WALK_DESCRIPTORS, FTW_DEPTH | FTW_PHYS);
}

static void remove_scratch(void)
{
    /* A forked child inherits this handler, but not the directory. */
    if (getpid() == owner && (remove_contents() != 0 || rmdir(scratch.text) != 0))
        fprintf(stderr, "cannot remove %s: %s\n", scratch.text, strerror(errno));
}

void bench_scratch_create(const char *parent)
{
    bench_path absolute;
    if (!realpath(parent, absolute.text))
        bench_fail("scratch directory %s: %s", parent, strerror(errno));
    scratch = bench_path_join(absolute.text, "prof-bench-XXXXXX");
    if (!mkdtemp(scratch.text))
        bench_fail("cannot write in %s: %s", parent, strerror(errno));
    owner = getpid();
    atexit(remove_scratch);
}

const char *bench_scratch(void)
{
    return scratch.text;
}

void bench_scratch_clear(void)
{
    bench_check_system(remove_contents(), "clearing the scratch directory");

    /* Otherwise the next case's first sync would pay for these removals. */
    int directory = open(scratch.text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bench_check_system(directory, scratch.text);
    (void)fsync(directory);
    close(directory);
}

static int add_file_size(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)path;
    (void)walk;
    if (type == FTW_F)
        walked_bytes += (uint64_t)status->st_size;
    return 0;
}

uint64_t bench_bytes_under(const char *path)
{
    walked_bytes = 0;
    bench_check_system(nftw(path, add_file_size, WALK_DESCRIPTORS, FTW_PHYS), path);
    return walked_bytes;
}
