#include "base/printing.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_DIGITS = 20
};

static const uint64_t powers_of_ten[MOST_DIGITS] = {
    1U,
    10U,
    100U,
    1000U,
    10000U,
    100000U,
    1000000U,
    10000000U,
    100000000U,
    1000000000U,
    10000000000U,
    100000000000U,
    1000000000000U,
    10000000000000U,
    100000000000000U,
    1000000000000000U,
    10000000000000000U,
    100000000000000000U,
    1000000000000000000U,
    10000000000000000000U,
};

void prof_append_unsigned(struct prof_bytes *bytes, uint64_t value)
{
    static const char pairs[] =
        "00010203040506070809101112131415161718192021222324252627282930313233"
        "34353637383940414243444546474849505152535455565758596061626364656667"
        "6869707172737475767778798081828384858687888990919293949596979899";
    uint8_t *room = prof_bytes_room(bytes, MOST_DIGITS);
    if (!room)
        return;
    /* 1233 / 4096 is close to the logarithm of 2, so this is right or one too few. */
    size_t length = (size_t)(64 - __builtin_clzll(value | 1)) * 1233 / 4096;
    length += (value | 1) >= powers_of_ten[length];
    bytes->size += length;
    for (; length >= 2; length -= 2, value /= 100)
        memcpy(room + length - 2, &pairs[value % 100 * 2], 2);
    if (length)
        *room = (uint8_t)('0' + value);
}

void prof_append_signed(struct prof_bytes *bytes, int64_t value)
{
    if (value < 0)
        prof_append(bytes, "-");
    prof_append_unsigned(bytes, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

void prof_append_double(struct prof_bytes *bytes, double value)
{
    if (isnan(value)) {
        prof_append(bytes, "nan");
    } else if (fabs(value) < 1e15 && value == (double)(int64_t)value) {
        prof_append_signed(bytes, (int64_t)value);
    } else {
        char text[32];
        snprintf(text, sizeof text, "%.15g", value);
        if (strtod(text, NULL) != value)
            snprintf(text, sizeof text, "%.17g", value);
        prof_append(bytes, text);
    }
}

void prof_append_format(struct prof_bytes *bytes, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = NULL;
    if (vasprintf(&text, format, arguments) < 0) {
        bytes->failed = true;
    } else {
        prof_append(bytes, text);
        free(text);
    }
    va_end(arguments);
}

const char *prof_bytes_as_text(struct prof_bytes *bytes)
{
    uint8_t *end = prof_bytes_room(bytes, 1);
    if (!end || bytes->failed)
        return "";
    *end = '\0';
    return (const char *)bytes->data;
}
