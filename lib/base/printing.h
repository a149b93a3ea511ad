/* Appending texts and numbers to bytes, faster than printf does. Nothing adds a NUL. */
#ifndef PROF_BASE_PRINTING_H
#define PROF_BASE_PRINTING_H

#include "base/bytes.h"

static inline void prof_append(struct prof_bytes *bytes, const char *text)
{
    prof_bytes_put(bytes, text, strlen(text));
}

void prof_append_unsigned(struct prof_bytes *bytes, uint64_t value);
void prof_append_signed(struct prof_bytes *bytes, int64_t value);

/** With enough digits to read back the same value; else as "nan", "inf" or "-inf". */
void prof_append_double(struct prof_bytes *bytes, double value);

__attribute__((format(printf, 2, 3))) void prof_append_format(struct prof_bytes *bytes,
                                                              const char *format, ...);

/** The bytes as a string, valid until they change. Empty after a failure. */
const char *prof_bytes_as_text(struct prof_bytes *bytes);

#endif
