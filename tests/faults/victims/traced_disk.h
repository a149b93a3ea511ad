/* The files through which a test follows and steers the victim that is linked with traced_disk.c.
 * Their paths are the store's with these endings, so they lie beside it. */
#ifndef TESTS_FAULTS_TRACED_DISK_H
#define TESTS_FAULTS_TRACED_DISK_H

#include <stdint.h>

/** If the test has made it, the victim appends each disk_operation that succeeds. */
#define TRACE_ENDING ".trace"

/** If the test has made it, it holds a sync_fault. */
#define SYNC_FAULT_ENDING ".sync-fault"

enum disk_operation_type {
    OPERATION_CREATE,
    OPERATION_WRITE, /**< `size` bytes follow, padded to a multiple of 8 */
    OPERATION_TRUNCATE,
    OPERATION_UNLINK,
    OPERATION_SYNC /**< of a file or a directory */
};

struct disk_operation {
    uint64_t type;
    uint64_t offset; /**< or the new length */
    uint64_t size;
    char path[256];
};

/** Syncs of the paths that end so fail with that errno value. */
struct sync_fault {
    int error;
    char ending[60];
};

#endif
