/* What is left of a library or program whose file has been deleted: its pages in a process. */
#ifndef PROF_SOURCES_SAMPLING_REMAINS_H
#define PROF_SOURCES_SAMPLING_REMAINS_H

#include <stdint.h>

/* Makes an ELF file in memory from the read-only segments, which hold the build id, the unwind
 * tables and the exported symbols. `memory` is /proc/PID/mem, where the file's code at
 * `file_offset` lies at `start`. Gives a descriptor, or a negative number. */
int prof_remains_open(int memory, uint64_t start, uint64_t file_offset);

#endif
