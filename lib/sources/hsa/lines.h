/* Source lines from a code object's debug information, through elfutils if that is installed. */
#ifndef PROF_SOURCES_HSA_LINES_H
#define PROF_SOURCES_HSA_LINES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct prof_hsa_lines;

/* Loads libdw the first time, and says whether it is there. */
bool prof_hsa_lines_prepare(void);

/* Takes over the malloc'ed image. NULL without debug information or libdw. */
struct prof_hsa_lines *prof_hsa_lines_open(char *image, size_t size);
void prof_hsa_lines_close(struct prof_hsa_lines *lines);

/* For an address in the file, on one thread at a time. Returns the line, or 0. *file is valid until
 * the close. */
uint32_t prof_hsa_lines_find(struct prof_hsa_lines *lines, uint64_t address, const char **file);

#endif
