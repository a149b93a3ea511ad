/* Writing a store directly, for tools that bring their own timestamps.
 *
 * Register each node, process, thread, agent, queue, stream, code object, kernel, track and
 * counter by putting its description, with an id of your choice, before anything refers to it.
 * For call trees, put each thread's regions in the order of their ends, with their depth.
 *
 * A writer needs no session and starts no thread. Threads may share one, but run faster with one
 * each. It does not survive fork: in the child, only close works, and writes nothing.
 */
#ifndef PROF_WRITER_H
#define PROF_WRITER_H

#include <prof/record.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct prof_writer prof_writer;

typedef struct prof_writer_opts {
    size_t size;
    const char *store; /**< required: a directory, created if need be */
    /** Writers that give the same name here form one run, each as a part of its own.
     *  NULL: the run of this job, as for a session. */
    const char *run;
    uint32_t store_layout; /**< enum prof_layout */
    uint32_t reserved;
} prof_writer_opts;

PROF_API int prof_writer_open(const prof_writer_opts *opts, prof_writer **writer);

/** Adds one record of any kind: pass &record.header. A refused record changes nothing:
 *  -ENOENT  it refers to an id that is not registered, which prof_last_error() names
 *  -EINVAL  it is malformed: unknown kind, no name, an end before its start, ...
 *  -E2BIG   it is past a documented limit
 *  Any other error is the store's, and final. */
PROF_API int prof_writer_put(prof_writer *writer, const prof_record *record);

/** Adds the records of a batch: one that a callback or cursor gave you, or your own, of which only
 *  `records` and `bytes` matter. This is several times faster than putting them one by one. It
 *  stops at the first record that fails. `count` (or NULL) gets the number that were added. */
PROF_API int prof_writer_put_batch(prof_writer *writer, const prof_batch *batch, size_t *count);

/** Waits until everything put so far is visible to readers and on the disk, where it survives a
 *  power cut. A failed sync is an error, and a store that was deleted gives -ENOENT. */
PROF_API int prof_writer_flush(prof_writer *writer);

/** Flushes, marks the store complete, and frees the writer even on failure. NULL is fine. */
PROF_API int prof_writer_close(prof_writer *writer);

#ifdef __cplusplus
}
#endif

#endif
