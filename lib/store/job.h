/* Which run a process belongs to, and the directory that it alone writes. */
#ifndef PROF_STORE_JOB_H
#define PROF_STORE_JOB_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

#define PROF_RUN_PREFIX "run-"

/* Holds the directory of a run, which processes that write to its store then join. */
#define PROF_RUN_FOLDER_VARIABLE "PROF_RUN_FOLDER"

/* Whom a part is of, if that is not the process that writes it. */
struct prof_part_subject {
    uint32_t pid;
    bool is_child; /* another process of the run is to have the plain name */
    uint64_t start_ns;
    char *const *environment; /* with at least prof's and the launcher's variables */
};

/* From the launcher's variables: -1 and 0 without one. */
int32_t prof_job_rank_in(char *const *environment);
uint32_t prof_job_rank_count_in(char *const *environment);

/* Of the calling process. The second counts those on its node, and is at least 1. */
int32_t prof_job_rank(void);
uint32_t prof_job_local_rank_count(void);

/* Whether "NAME=value" may be one of the variables that are read here. */
bool prof_job_is_launcher_variable(const char *assignment);

#define PROF_RUN_KEY_SIZE 160

/* Makes any text safe as a file name. Texts that needed changing stay distinct by a checksum. */
void prof_run_key(const char *text, char key[PROF_RUN_KEY_SIZE]);

/* The directory in `store` of the run that the launcher's job is about to begin. Each rank finds
 * the same. False without a launcher that names its jobs. */
bool prof_job_next_run(const char *store, char directory[PATH_MAX]);

/* Creates STORE/run-KEY/PART, exclusively, and gives its absolute path, malloc'ed.
 * `run` and `subject` may be NULL. Fails with a message. */
int prof_claim_part(const char *store, const char *run, const struct prof_part_subject *subject,
                    char **directory);

#endif
