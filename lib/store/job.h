/* Which run a process belongs to, and the directory that it alone writes. */
#ifndef PROF_STORE_JOB_H
#define PROF_STORE_JOB_H

#include <stdint.h>

#define PROF_RUN_PREFIX "run-"

/* From the launcher's variables: -1 and 0 without one. */
int32_t prof_job_rank(void);
uint32_t prof_job_rank_count(void);

#define PROF_RUN_KEY_SIZE 160

/* Makes any text safe as a file name. Texts that needed changing stay distinct by a checksum. */
void prof_run_key(const char *text, char key[PROF_RUN_KEY_SIZE]);

/* Creates STORE/run-KEY/PART, exclusively, and gives its absolute path, malloc'ed.
 * `run` may be NULL. Fails with a message. */
int prof_claim_part(const char *store, const char *run, char **directory);

#endif
