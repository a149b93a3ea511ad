/* Checks on the stack of a lane that hangs. */
#ifndef TESTS_FAULTS_STACKS_H
#define TESTS_FAULTS_STACKS_H

#include "job.h"

/** How many regions the store says that the job's threads are inside. */
uint64_t count_open_regions(const struct job *job);

/** The reader and `prof stacks` show the lane inside its two regions, since it entered them. */
void assert_hung(const struct job *job, unsigned lane);

#endif
