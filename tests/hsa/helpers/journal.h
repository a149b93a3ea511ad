/* Reading what the simulated device has done so far, for the test and the programs it has run. */
#ifndef TESTS_HSA_HELPERS_JOURNAL_H
#define TESTS_HSA_HELPERS_JOURNAL_H

#include "device/simulated_gpu.h"

#include <stddef.h>

/** Lasts until exit. */
struct journal {
    const struct journal_entry *entries;
    size_t count;
};

/** Call it before the runtime starts. */
void journal_begin(void);

/** The entries of one kind; those of a queue are in their order. */
struct journal journal_of(enum journal_kind kind);

/** Each fails the test if there is none. */
struct journal_entry journal_job(uint64_t tag);
struct journal_entry journal_latest_copy_to(uint64_t address);

#endif
