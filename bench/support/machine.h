/* What the figures were measured on. */
#ifndef BENCH_MACHINE_H
#define BENCH_MACHINE_H

#include <stdbool.h>
#include <stddef.h>

/* The CPUs that this process may use, under its affinity mask and its container's quota. */
unsigned bench_cpu_count(void);

/* NULL if there are at least `needed` CPUs, else the reason not to judge, in static storage. */
const char *bench_too_few_cpus(unsigned needed);

/* Copies the value of the first "KEY: VALUE" line of a file such as /proc/cpuinfo. */
bool bench_read_field(const char *path, const char *key, char *value, size_t capacity);

void bench_machine_print(const char *scratch);

#endif
