/* The counters that one session chose, and the calls to their providers. From prof_bank_open() to
 * prof_bank_close(), it belongs to the sampler's thread. */
#ifndef PROF_SOURCES_COUNTERS_BANK_H
#define PROF_SOURCES_COUNTERS_BANK_H

#include "session/source.h"
#include "sources/counters/catalog/choice.h"
#include "sources/counters/remote.h"

struct prof_bank;

/* `remote` is NULL for this process. Fails with a message. */
int prof_bank_create(const struct prof_counter_request *request, struct prof_remote_process *remote,
                     struct prof_bank **bank);

/* NULL is fine. */
void prof_bank_destroy(struct prof_bank *bank);

/* These four may be called on any thread, at any time. */
bool prof_banks_have_same_counters(const struct prof_bank *left, const struct prof_bank *right);
bool prof_bank_is_empty(const struct prof_bank *bank);
bool prof_bank_reads(const struct prof_bank *bank, const char *name);
/* Replaces the status that was given at the start. */
void prof_bank_report(const struct prof_bank *bank, const struct prof_source_status *status);

/* Adds to `status` what cannot be read. False if nothing can. */
bool prof_bank_open(struct prof_bank *bank, struct prof_source_status *status);

/* Reads and emits every counter. In a hurry, it leaves out providers that have been slow. */
void prof_bank_sample(struct prof_bank *bank, bool is_in_a_hurry);

void prof_bank_count_missed_ticks(struct prof_bank *bank, uint64_t count);

/* Closing it again does nothing. */
void prof_bank_close(struct prof_bank *bank);

/* Adds to `status` the counters that left gaps since it was opened. False if none did. */
bool prof_bank_review(const struct prof_bank *bank, struct prof_source_status *status);

#endif
