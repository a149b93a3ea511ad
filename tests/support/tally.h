/* Counting records, from a store (through the public reader) or from batches. */
#ifndef TESTS_SUPPORT_TALLY_H
#define TESTS_SUPPORT_TALLY_H

#include <prof/prof.h>
#include <stdbool.h>

enum {
    TALLY_KINDS = 64,
    TALLY_CAUSES = 64,
    TALLY_STATES = 8,
    TALLY_NAMES = 256,
    TALLY_THREADS = 256
};

struct name_tally {
    const char *name;
    uint64_t events;
};

struct thread_tally {
    uint32_t part;
    uint32_t id;
    const char *name; /**< from its latest description */
    uint64_t events;
    uint64_t dropped;
};

/** Starts as all zero, and needs no freeing. */
struct tally {
    uint64_t events;
    uint64_t open;                 /**< events flagged PROF_RECORD_OPEN */
    uint64_t kinds[TALLY_KINDS];   /**< records, by enum prof_kind */
    uint64_t losses[TALLY_CAUSES]; /**< sums of prof_loss.count, by cause */
    uint64_t dropped;              /**< the sum of the losses that are drops */
    uint64_t batch_dropped;        /**< the sum of prof_batch.dropped */
    const char *loss_detail;       /**< of the latest loss that had one */
    uint32_t parts;                /**< stores only */
    uint32_t states[TALLY_STATES]; /**< stores only: parts, by enum prof_part_state */
    /* Only the first TALLY_NAMES names and TALLY_THREADS threads are told apart. */
    size_t name_count;
    struct name_tally names[TALLY_NAMES];
    size_t thread_count;
    struct thread_tally threads[TALLY_THREADS];
};

void tally_batch(struct tally *tally, const prof_batch *batch);

/** Tallies the newest run. A store that cannot be read fails the test. */
struct tally tally_store(const char *store);

/** `run` and `query` may be NULL. */
struct tally tally_query(const char *store, const char *run, const prof_query *query);

/** How many events have this name. */
uint64_t tally_named(const struct tally *tally, const char *name);

/** The thread of this name; the test fails unless there is exactly one. */
const struct thread_tally *tally_thread(const struct tally *tally, const char *name);

/** `run` may be NULL. A store that cannot be opened fails the test. */
prof_reader *open_run(const char *store, const char *run);

/** Passes each batch of a cursor to a callback, up to the cursor's end. */
void read_cursor(prof_cursor *cursor, prof_callback *callback, void *user);

/** Passes each batch of a store to a callback. `run` and `query` may be NULL. */
void read_store(const char *store, const char *run, const prof_query *query,
                prof_callback *callback, void *user);

bool record_is_event(const prof_record *record);

/** The `name` field of a record of any kind, or NULL. */
const char *record_name(const prof_record *record);

#endif
