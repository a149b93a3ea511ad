/* Making stores with exact times, through the public writer. Failures fail the test. */
#ifndef TESTS_CLI_MAKER_H
#define TESTS_CLI_MAKER_H

#include "support/check.h"
#include "support/scratch.h"

#include <prof/prof.h>

/** Puts a record of a type and kind, with the given members. */
#define PUT(writer, type, record_kind, thread_id, ...) \
    ASSERT_OK(prof_writer_put(                         \
        (writer),                                      \
        &(type){.header = {sizeof(type), (record_kind), 0, (thread_id), 0}, __VA_ARGS__}.header))

/** The store that the other helpers write and read. */
const char *the_store(void);

/** A new part of the run "job", with one process and its threads 1 "main" and 2 "worker". */
prof_writer *open_part(void);

/** Such a part in any run. The process has no rank if `rank` is negative. */
prof_writer *open_part_of(const char *run, int rank, enum prof_layout layout);

void put_thread(prof_writer *writer, uint32_t id, const char *name);

/** Fills in the header's size and kind, and takes thread 1 for 0. */
void put_region_with(prof_writer *writer, prof_region region);

/** On thread 1. */
void put_region(prof_writer *writer, const char *name, uint32_t depth, uint64_t start_ns,
                uint64_t end_ns);

void put_loss(prof_writer *writer, uint32_t thread, enum prof_loss_cause cause, uint64_t count);
void close_part(prof_writer *writer);

/** main 1000..11000 holds solve (cpu) 2000..6000 and 7000..9000, and write (io) 9000..10000.
 *  Each solve holds a halo (mpi), of 1000 and 500. The worker has a solve 3000..6000. */
void put_solver(prof_writer *writer);

/** Makes the store of just that. */
void make_solver_store(void);

/** A started session that records to the store. */
prof_session *start_session(uint32_t flags);

#endif
