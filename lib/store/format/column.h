/* Up to 256 numbers as offsets from their minimum, in a fixed number of bits each. The few that
 * do not fit follow as exceptions, so one interrupt does not widen the whole column. */
#ifndef PROF_STORE_FORMAT_COLUMN_H
#define PROF_STORE_FORMAT_COLUMN_H

#include "base/bytes.h"

#define PROF_COLUMN_LENGTH 256

/* Overwrites `values`. `width` is the last column's, as a first guess, and becomes this one's. */
void prof_column_encode(struct prof_bytes *output, uint32_t values[PROF_COLUMN_LENGTH],
                        size_t count, uint8_t *width);
void prof_column_decode(struct prof_input *input, uint32_t values[PROF_COLUMN_LENGTH],
                        size_t count);

#endif
