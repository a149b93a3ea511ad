/* Making stores with exact times, through the public writer. A failure aborts, so any thread
 * or program may use these. */
#ifndef TESTS_SUPPORT_MAKER_H
#define TESTS_SUPPORT_MAKER_H

#include "check.h"
#include "scratch.h"

#include <prof/prof.h>

#define WRITER_OPTS(...) (&(prof_writer_opts){.size = sizeof(prof_writer_opts), __VA_ARGS__})

/** Puts a record of a type and kind, with the given members. */
#define PUT(writer, type, record_kind, thread_id, ...) \
    PUT_ON(writer, 0, type, record_kind, thread_id, __VA_ARGS__)
#define PUT_ON(writer, agent_id, type, record_kind, thread_id, ...)                               \
    put_record(                                                                                   \
        (writer),                                                                                 \
        &(type){.header = {sizeof(type), (record_kind), 0, (thread_id), (agent_id)}, __VA_ARGS__} \
             .header)
void put_record(prof_writer *writer, const prof_record *record);

/** Who a part is of. */
struct origin {
    const char *host; /**< NULL for "node" */
    uint32_t pid;     /**< 0 for 101 */
    uint32_t rank;
    uint32_t rank_count;
    uint32_t threads; /**< 1 is "main", 2 is "worker", and the rest have no name */
};

/** A new part, in which node 1, process 1 and its threads are described. */
prof_writer *open_part_from(const prof_writer_opts *opts, struct origin origin);

/** Such a part without a rank. */
prof_writer *open_writer(const prof_writer_opts *opts, uint32_t threads);

/** The store that the other helpers write and read. */
const char *the_store(void);

/** A new part of the run "job", with one process and its threads 1 "main" and 2 "worker". */
prof_writer *open_part(void);

/** Such a part in any run. The process has no rank if `rank` is negative. */
prof_writer *open_part_of(const char *run, int rank, enum prof_layout layout);

void put_thread(prof_writer *writer, uint32_t id, const char *name);

/** Fills in the header's size and kind, and takes thread 1 for 0. */
void put_region_with(prof_writer *writer, prof_region region);

prof_region make_region(uint32_t thread, const char *name, uint64_t start_ns, uint64_t end_ns);

/** At depth 0. */
void put_region_on(prof_writer *writer, uint32_t thread, const char *name, uint64_t start_ns,
                   uint64_t end_ns);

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
