/* Appending frames to one file, a volume, in either layout. Failures are negative errno values. */
#ifndef PROF_STORE_WRITE_VOLUME_WRITER_H
#define PROF_STORE_WRITE_VOLUME_WRITER_H

#include "store/format/frame.h"

#include <limits.h>

struct prof_volume_writer {
    bool is_open;
    bool is_synced;
    int descriptor;
    uint64_t identity;
    uint64_t size;
    uint64_t size_at_writeback;
    struct MDB_env *environment; /* NULL for a log */
    uint64_t map_size;
    uint64_t size_at_mapping;
};

/* Volume 0 is the permanent one. */
void prof_volume_path(const char *directory, uint32_t number, uint32_t layout, char path[PATH_MAX]);

int prof_volume_create(struct prof_volume_writer *volume, const char *path, uint32_t layout);

/* Appends the signed frames before `end`, and marks those that it stored. They then survive the
 * death of the process, and after a sync that of the machine. */
int prof_volume_append(struct prof_volume_writer *volume, struct prof_frame *first,
                       const struct prof_frame *end);
/* Has the kernel start writing once `step` new bytes have gathered, so that a sync finds little
 * left to do. */
void prof_volume_start_writeback(struct prof_volume_writer *volume, uint64_t step);
int prof_volume_sync(struct prof_volume_writer *volume);
void prof_volume_close(struct prof_volume_writer *volume);

/* Calls fsync or fdatasync. A filesystem that has no such thing is no failure. */
int prof_sync_descriptor(int descriptor, int (*sync_call)(int));

/* The LMDB layout's share of the above. Creating gives -EPROTONOSUPPORT if the library writes files
 * that lmdb_tree.h cannot read. */
int prof_lmdb_create(struct prof_volume_writer *volume, const char *path);
int prof_lmdb_append(struct prof_volume_writer *volume, struct prof_frame *first,
                     const struct prof_frame *end);
void prof_lmdb_close(struct prof_volume_writer *volume);

#endif
