/* Failures for the caller, and warnings for the person who runs the job. */
#ifndef PROF_BASE_ERROR_H
#define PROF_BASE_ERROR_H

#include <prof/common.h>

#include <errno.h>
#include <stdbool.h>

#define PROF_MESSAGE_SIZE 1024
#define PROF_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* Keep a message for prof_last_error(), and yield the negative errno value to return. The second
 * appends the system's text for `code`. They are macros so that analysers see the sign. */
#define PROF_FAIL(code, ...) prof_negative(prof_set_error(code, false, __VA_ARGS__))
#define PROF_FAIL_SYSTEM(code, ...) prof_negative(prof_set_error(code, true, __VA_ARGS__))

int prof_set_error(int code, bool explain, const char *format, ...) PROF_PRINTF(3);

static inline int prof_negative(int code)
{
    int negative = -code;
    return negative < 0 ? negative : -1;
}

/* Runs the host's logger, so hold no lock that a recording thread may wait for. */
void prof_warn(const char *format, ...) PROF_PRINTF(1);

const char *prof_local_last_error(void);
void prof_local_set_logger(prof_logger *logger, void *user);

#endif
