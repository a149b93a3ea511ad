/* A benchmark whose work went wrong has no result: these end it with status 1. */
#ifndef BENCH_CHECK_H
#define BENCH_CHECK_H

#include <stdint.h>

#define BENCH_LENGTH(array) (sizeof(array) / sizeof((array)[0]))

_Noreturn void bench_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Fails with prof's last error unless `result` is 0. */
void bench_check_prof(int result, const char *action);

/* Fails with errno if `result` is negative. */
void bench_check_system(long result, const char *action);

/* Compares what was recorded with what the recorder's own output holds. */
void bench_check_count(const char *what, uint64_t found, uint64_t expected);

#endif
