/* Reading a store, in bounded memory, also while it is being written.
 *
 * A store holds runs, and a run holds parts: one for each session or writer, so usually one for
 * each process. A cursor goes through the parts in turn, and gives each one's descriptions and
 * then its events, in the batches that a callback would get.
 *
 * Reading changes nothing on disk and takes no lock. Damage does not end it: what can be saved
 * is delivered, with PROF_LOSS_DAMAGED records whose `detail` says what is wrong.
 *
 * A reader or cursor is for one thread at a time, but a reader's cursors may run in parallel.
 */
#ifndef PROF_READER_H
#define PROF_READER_H

#include <prof/record.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct prof_reader prof_reader;
typedef struct prof_cursor prof_cursor;

typedef struct prof_reader_opts {
    size_t size;
    const char *run; /**< a run's name, or its number from 1 (the oldest); NULL for the newest */
} prof_reader_opts;

/** `opts` may be NULL. -ENOENT if the path or run does not exist, -EINVAL if the path is no
 *  store, -ENOTSUP if the run has a newer format than this version reads. */
PROF_API int prof_reader_open(const char *store, const prof_reader_opts *opts,
                              prof_reader **reader);

/** Close its cursors first. NULL is fine. */
PROF_API void prof_reader_close(prof_reader *reader);

typedef struct prof_run_info {
    size_t size;
    const char *name; /**< valid until the reader is closed */
    uint64_t start_unix_ns;
    uint32_t part_count;
    uint32_t selected; /**< 1 for the run that this reader reads */
} prof_run_info;

/** The store's runs, oldest first, from index 0; -ERANGE past the last. */
PROF_API int prof_reader_run_at(prof_reader *reader, uint32_t index, prof_run_info *info);

enum prof_part_state {
    PROF_PART_COMPLETE = 1,    /**< stopped or closed in good order */
    PROF_PART_RUNNING = 2,     /**< its process is still recording */
    PROF_PART_INTERRUPTED = 3, /**< its process ended without stopping */
    PROF_PART_FAILED = 4,      /**< writing failed; see `problem` */
    PROF_PART_UNKNOWN = 5      /**< its status is unreadable; see `problem` */
};

/** Strings are valid until the next prof_reader_part_at() on the reader. */
typedef struct prof_part_info {
    size_t size;
    const char *path; /**< absolute */
    const char *hostname;
    const char *problem; /**< NULL if none */
    uint32_t state;      /**< enum prof_part_state */
    uint32_t format;     /**< the version of the store format */
    uint32_t layout;     /**< enum prof_layout */
    uint32_t flags;      /**< enum prof_session_flag */
    uint32_t pid;
    int32_t rank;           /**< -1 without a launcher */
    uint64_t start_unix_ns; /**< the calendar time of start_ns */
    uint64_t start_ns;      /**< when it was created, on its timeline */
    uint64_t last_ns;       /**< when it was stopped, or last known to be alive */
    uint64_t bytes;
} prof_part_info;

/** The present state of a part of the selected run, from index 0; -ERANGE past the last. Parts
 *  are those that existed at prof_reader_open(), by rank. */
PROF_API int prof_reader_part_at(prof_reader *reader, uint32_t index, prof_part_info *info);

enum prof_query_flag {
    /** After the end, later calls of prof_cursor_next() give what has been stored since, and may
     *  return to a part. Regions come only once they have ended. */
    PROF_QUERY_FOLLOW = 1,
    /** Of the events, only the regions that threads are inside now, or were inside when the
     *  process died or the session last stopped. */
    PROF_QUERY_OPEN_REGIONS = 2
};

/** Zero selects everything. Thread and window select among events and losses only. Kinds of
 * events also select the losses of those kinds. */
typedef struct prof_query {
    size_t size;
    uint64_t kinds;   /**< PROF_KIND_BIT()s */
    uint64_t from_ns; /**< events that overlap from_ns..to_ns are delivered, uncut */
    uint64_t to_ns;   /**< inclusive */
    uint32_t thread;
    uint32_t first_part;
    uint32_t part_count;
    uint32_t flags; /**< enum prof_query_flag */
} prof_query;

/** `query` may be NULL. */
PROF_API int prof_cursor_open(prof_reader *reader, const prof_query *query, prof_cursor **cursor);

/** Sets *batch to the next batch, valid until the next call, or to NULL at the end. In a part
 *  that is not complete, the regions that were open come last, flagged PROF_RECORD_OPEN. */
PROF_API int prof_cursor_next(prof_cursor *cursor, const prof_batch **batch);

/** NULL is fine. */
PROF_API void prof_cursor_close(prof_cursor *cursor);

#ifdef __cplusplus
}
#endif

#endif
