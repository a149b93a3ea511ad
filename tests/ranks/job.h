/* Making the stores of jobs. Failures fail the test. */
#ifndef TESTS_RANKS_JOB_H
#define TESTS_RANKS_JOB_H

#include "support/command.h"

#define WAITS ROWS("ranks", ".rank, .late_sender_wait_ns, .collective_wait_ns, .caused_wait_ns")

enum {
    WORLD = 1,
    OTHER_WORLD = 2 /**< has the same members */
};

/** A part as a launcher's rank makes it, with the threads 1 and 2 and both communicators. */
prof_writer *open_rank(uint32_t rank, uint32_t job_size);

/** The same on a host of its own, whose calendar time is this far ahead of its clock. */
prof_writer *open_rank_on(uint32_t rank, uint32_t job_size, const char *host, int64_t calendar_ns);

/** Fills in the header, and takes thread 1 and WORLD for 0. */
void put_message(prof_writer *writer, prof_message_record message);

/** A blocking call: its message with tag 0, and its region inside the region "step". */
void put_call(prof_writer *writer, uint32_t operation, uint32_t peer, uint64_t start_ns,
              uint64_t end_ns);

/** Puts the rank's clock this far behind the job's. */
void put_clock_lag(prof_writer *writer, uint64_t lag_ns);

/** Overwrites the start of each of the rank's files. */
void ruin_rank(uint32_t rank);

#endif
