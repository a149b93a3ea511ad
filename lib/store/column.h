/* Up to 128 numbers as offsets from their minimum, in a fixed number of bits each. The few that
 * do not fit follow as exceptions, so one interrupt does not widen the whole column. */
#ifndef PROF_STORE_COLUMN_H
#define PROF_STORE_COLUMN_H

#include "base/bytes.h"

#define PROF_COLUMN_LENGTH 128

void prof_column_encode(struct prof_bytes *output, const uint64_t *values, size_t count);
void prof_column_decode(struct prof_input *input, uint64_t *values, size_t count);

#endif
