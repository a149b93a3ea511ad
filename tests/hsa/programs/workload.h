/* A library that uses HSA, for a program that does not link the runtime. */
#ifndef TESTS_HSA_PROGRAMS_WORKLOAD_H
#define TESTS_HSA_PROGRAMS_WORKLOAD_H

#include <stdbool.h>
#include <stdint.h>

/** False if there is no such step, or if it went wrong. */
typedef bool workload_step_function(const char *step, uint64_t tag);
workload_step_function workload_step;

#endif
