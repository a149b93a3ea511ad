/* The one thread that reads counters, for all sessions. It exists only while a job runs. */
#ifndef PROF_SOURCES_COUNTERS_SAMPLER_H
#define PROF_SOURCES_COUNTERS_SAMPLER_H

#include "sources/counters/bank.h"
#include "sources/counters/schedule.h"

/* Some counters, and when to read them. */
struct prof_sampler_job;

/* As the settings ask. `remote` is NULL for this process. Leaves *job NULL if they name no counter
 * in that scope. Fails with a message. */
int prof_sampler_job_create(const struct prof_settings *settings, enum prof_counter_scope scope,
                            struct prof_remote_process *remote, struct prof_sampler_job **job);

bool prof_sampler_job_reads(const struct prof_sampler_job *job, const char *name);

/* It is freed once it no longer runs. NULL is fine. */
void prof_sampler_job_release(struct prof_sampler_job *job);

/* Returns once the providers are open and, without a delay, have been read. Every session receives
 * every value, so if an equal job runs already, that one is joined. Returns the job to stop, or
 * NULL if nothing runs. */
struct prof_sampler_job *prof_sampler_start(struct prof_sampler_job *job,
                                            struct prof_source_status *status);

/* Takes a last reading. A provider that does not return in time is left behind: then this is false,
 * and the job's remote may still be called. */
bool prof_sampler_stop(struct prof_sampler_job *job, uint64_t timeout_ns);

void prof_sampler_forget(void);

#endif
