/* Public structs that lead with their size, so that either side may be the newer one. */
#ifndef PROF_BASE_SIZED_H
#define PROF_BASE_SIZED_H

#include <stddef.h>

/* Copies the caller's struct into ours. Absent fields become zero; unknown ones must be zero.
 * NULL gives all zeros. */
int prof_sized_read(void *ours, size_t our_size, const void *theirs, const char *type);

/* Fills as much of the caller's struct as it has, and keeps its size. */
int prof_sized_write(void *theirs, const void *ours, size_t our_size, const char *type);

#endif
