/* What a store holds of a job's steps. */
#ifndef TESTS_FAULTS_LEDGER_H
#define TESTS_FAULTS_LEDGER_H

#include "job.h"
#include "support/tally.h"

/** `count` steps were found, numbered from `first` to just below `end`. */
struct stored_lane {
    uint64_t count;
    uint64_t first;
    uint64_t end;
    uint32_t thread;
};

struct ledger {
    struct tally tally;
    prof_part_info part; /**< the first one; its strings last until exit */
    struct stored_lane lanes[LANES];
    uint64_t steps;
};

/** Reads the job's store. Damage fails the test, and so does a step that is doubled, out of
 *  order, never recorded, or changed without being counted as cut. `query` may be NULL. */
struct ledger ledger_query(const struct job *job, const prof_query *query);
struct ledger ledger_read(const struct job *job);

/** Each lane's steps are there from the first, without a gap, and at least that many. */
void assert_holds(const struct ledger *ledger, const uint64_t least[LANES]);
void assert_holds_flushed(const struct ledger *ledger, const struct job *job);
void assert_holds_finished(const struct ledger *ledger, const struct job *job);

/** The first part's state, as the reader and `prof info` give it. */
void assert_state(const struct job *job, enum prof_part_state state);

/** The sizes of all files in a store. */
uint64_t store_bytes(const char *store);

#endif
