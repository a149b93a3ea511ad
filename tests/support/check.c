#include "check.h"

#include <errno.h>
#include <inttypes.h>
#include <prof/common.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *printable(const char *text)
{
    return text ? text : "<NULL>";
}

void check_abort(const char *what, const char *file, int line)
{
    (void)fprintf(stderr, "%s:%d: required: %s (errno %d; prof_last_error: %s)\n", file, line, what,
                  errno, prof_last_error());
    abort();
}

void check_result(int actual, int expected, const char *what, const char *file, int line)
{
    if (actual != expected)
        cr_assert_fail("%s:%d: %s returned %d, not %d (prof_last_error: %s)", file, line, what,
                       actual, expected, prof_last_error());
}

void check_equal(uint64_t actual, uint64_t expected, const char *what, const char *file, int line)
{
    if (actual != expected)
        cr_assert_fail("%s:%d: %s is %" PRId64 ", not %" PRId64, file, line, what, (int64_t)actual,
                       (int64_t)expected);
}

void check_ordered(uint64_t low, uint64_t high, const char *what, const char *file, int line)
{
    if (low > high)
        cr_assert_fail("%s:%d: %s fails: %" PRIu64 " > %" PRIu64, file, line, what, low, high);
}

void check_text(const char *actual, const char *expected, const char *what, const char *file,
                int line)
{
    if (actual && expected ? strcmp(actual, expected) != 0 : actual != expected)
        cr_assert_fail("%s:%d: %s is \"%.2000s\", not \"%.2000s\"", file, line, what,
                       printable(actual), printable(expected));
}

void check_contains(const char *text, const char *part, const char *what, const char *file,
                    int line)
{
    if (!text || !strstr(text, part))
        cr_assert_fail("%s:%d: %s lacks \"%s\": \"%.2000s\"", file, line, what, part,
                       printable(text));
}
