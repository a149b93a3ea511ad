/* Rebuilds the file of a deleted library or program from its pages in a process. */
#ifndef PROF_SYMBOLS_CORE_RECONSTRUCT_H
#define PROF_SYMBOLS_CORE_RECONSTRUCT_H

#include <stdint.h>

/* Makes an ELF file in memory from the read-only segments, which hold the build id, the unwind
 * tables and the exported symbols. `memory` is /proc/PID/mem, where the file's code at
 * `file_offset` lies at `start`. Gives a descriptor, or a negative number. */
int prof_image_reconstruct(int memory, uint64_t start, uint64_t file_offset);

#endif
