#include "support/check.h"

#include <errno.h>
#include <inttypes.h>
#include <prof/common.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void bench_fail(const char *format, ...)
{
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    fflush(stdout);
    fprintf(stderr, "%s: FAILED: %s\n", program_invocation_short_name, message);
    exit(1);
}

void bench_check_prof(int result, const char *action)
{
    if (result != 0)
        bench_fail("%s: %s", action, prof_last_error());
}

void bench_check_system(long result, const char *action)
{
    if (result < 0)
        bench_fail("%s: %s", action, strerror(errno));
}

void bench_check_count(const char *what, uint64_t found, uint64_t expected)
{
    if (found != expected)
        bench_fail("%s: read back %" PRIu64 ", expected %" PRIu64, what, found, expected);
}
