/* What a disk may hold after a power cut, made from a trace of victims/traced_disk.c.
 *
 * A sync makes a file's earlier writes certain, or a directory's earlier entries. Of everything
 * else, any subset may have reached the disk, sector by sector, and so in any order.
 */
#ifndef TESTS_FAULTS_DISK_IMAGE_H
#define TESTS_FAULTS_DISK_IMAGE_H

#include "support/random.h"
#include "victims/traced_disk.h"

#include <stddef.h>

struct disk_trace {
    char *bytes;
    const struct disk_operation **operations;
    size_t count;
};

/** Reads the trace of a store, as far as its operations are whole. */
struct disk_trace disk_trace_read(const char *store);
void disk_trace_free(struct disk_trace *trace);

/** Whether the directory or file was synced by one of the first `count` operations. */
bool disk_trace_has_synced(const struct disk_trace *trace, size_t count, const char *path);

/** Makes the store `image`, with one part, as a power cut after `count` operations may leave it.
 *  Each unsynced change is kept with a chance of `kept_percent`. */
void disk_image_write(const struct disk_trace *trace, size_t count, unsigned kept_percent,
                      struct rng *rng, const char *image);

#endif
