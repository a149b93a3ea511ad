#include "disk_image.h"

#include "support/check.h"
#include "support/scratch.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    SECTOR = 512
};

struct disk_trace disk_trace_read(const char *store)
{
    size_t size = 0;
    struct disk_trace trace = {.bytes = read_file(scratch_text("%s" TRACE_ENDING, store), &size)};
    trace.operations = calloc(size / sizeof(struct disk_operation) + 1, sizeof(void *));
    REQUIRE(trace.operations);
    for (size_t at = 0; at + sizeof(struct disk_operation) <= size;) {
        const struct disk_operation *operation = (const void *)(trace.bytes + at);
        at += sizeof *operation + (operation->size + 7) / 8 * 8;
        if (at <= size)
            trace.operations[trace.count++] = operation;
    }
    return trace;
}

void disk_trace_free(struct disk_trace *trace)
{
    free(trace->bytes);
    free(trace->operations);
}

/* How many operations lie before the last such one among the first `count`; -1 without any. */
static long last_of(const struct disk_trace *trace, size_t count, enum disk_operation_type type,
                    const char *path)
{
    long index = (long)count - 1;
    while (index >= 0 && (trace->operations[index]->type != type ||
                          strcmp(trace->operations[index]->path, path) != 0))
        index--;
    return index;
}

bool disk_trace_has_synced(const struct disk_trace *trace, size_t count, const char *path)
{
    return last_of(trace, count, OPERATION_SYNC, path) >= 0;
}

struct cut {
    const struct disk_trace *trace;
    size_t count;
    unsigned kept_percent;
    struct rng *rng;
};

static bool is_kept(const struct cut *cut, long index, long last_sync)
{
    return index < last_sync || rng_below(cut->rng, 100) < cut->kept_percent;
}

/* Most writes arrive whole or not at all, and some are torn. */
static void replay_write(const struct cut *cut, long index, long last_sync, int file)
{
    const struct disk_operation *write = cut->trace->operations[index];
    const char *bytes = (const char *)(write + 1);
    bool is_torn = index > last_sync && rng_one_in(cut->rng, 4);
    for (uint64_t done = 0, size; done < write->size; done += size) {
        size = is_torn ? SECTOR - (write->offset + done) % SECTOR : write->size;
        size = size < write->size - done ? size : write->size - done;
        if (is_kept(cut, index, last_sync))
            REQUIRE(pwrite(file, bytes + done, size, (off_t)(write->offset + done)) > 0);
    }
}

static void replay_file(const struct cut *cut, long created, const char *part)
{
    const struct disk_trace *trace = cut->trace;
    const char *path = trace->operations[created]->path;
    const char *name = strrchr(path, '/');
    char other_path[PATH_MAX];
    snprintf(other_path, sizeof other_path, "%.*s", (int)(name - path), path);
    long directory_sync = last_of(trace, cut->count, OPERATION_SYNC, other_path);
    long unlinked = last_of(trace, cut->count, OPERATION_UNLINK, path);
    if (!is_kept(cut, created, directory_sync) ||
        (unlinked > created && is_kept(cut, unlinked, directory_sync)))
        return;

    snprintf(other_path, sizeof other_path, "%s%s", part, name);
    int file = open(other_path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    REQUIRE(file >= 0);
    long last_sync = last_of(trace, cut->count, OPERATION_SYNC, path);
    for (long index = created; index < (long)cut->count; index++) {
        const struct disk_operation *operation = trace->operations[index];
        if (strcmp(operation->path, path) != 0)
            continue;
        if (operation->type == OPERATION_WRITE)
            replay_write(cut, index, last_sync, file);
        else if (operation->type == OPERATION_TRUNCATE && is_kept(cut, index, last_sync))
            REQUIRE(ftruncate(file, (off_t)operation->offset) == 0);
    }
    close(file);
}

void disk_image_write(const struct disk_trace *trace, size_t count, unsigned kept_percent,
                      struct rng *rng, const char *image)
{
    const char *part = scratch_text("%s/run-1/main", image);
    REQUIRE(mkdir(image, 0700) == 0 && mkdir(scratch_text("%s/run-1", image), 0700) == 0 &&
            mkdir(part, 0700) == 0);
    struct cut cut = {trace, count, kept_percent, rng};
    for (size_t index = 0; index < count; index++)
        if (trace->operations[index]->type == OPERATION_CREATE)
            replay_file(&cut, (long)index, part);
}
