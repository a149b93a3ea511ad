/* CRC-32C (Castagnoli), with the processor's instruction where there is one. */
#ifndef PROF_BASE_CHECKSUM_H
#define PROF_BASE_CHECKSUM_H

#include <stddef.h>
#include <stdint.h>

uint32_t prof_checksum(const void *data, size_t size);

/* The same result, without the instruction. */
uint32_t prof_checksum_portable(const void *data, size_t size);

/* A hash of a whole file, as docs/format.md defines it. 0 only if the file cannot be read. */
uint64_t prof_file_fingerprint(int descriptor);

#endif
