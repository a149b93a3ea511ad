/* What holds for the whole API.
 *
 * Errors    A function that can fail returns 0 or a negative errno value, and prof_last_error()
 *           names the cause. No call changes errno or is a cancellation point.
 * Structs   Those you fill in lead with `size`: set it to sizeof, and leave the rest zero for the
 *           defaults. They only ever grow at the end. One that sets a field which the library
 *           does not know is refused with -E2BIG. Structs that come in arrays (prof_arg,
 *           prof_field, prof_counter_reading, prof_source_setting, prof_source_value) have no
 *           `size`, and will never change.
 * Enums     May gain values. Members named `reserved` must be zero.
 * Strings   Are copied before the call returns. They are bytes, and need not be UTF-8.
 * Threads   Any thread may make any call, unless the call says otherwise.
 * Signals   No call is async-signal-safe. A handler may call exit() while sessions run.
 * Times     Nanoseconds on CLOCK_MONOTONIC.
 */
#ifndef PROF_COMMON_H
#define PROF_COMMON_H

#include <stddef.h>
#include <stdint.h>

#define PROF_VERSION_MAJOR 0
#define PROF_VERSION_MINOR 1
#define PROF_VERSION_PATCH 0
#define PROF_MAKE_VERSION(major, minor, patch) ((major)*1000000U + (minor)*1000U + (patch))
#define PROF_VERSION PROF_MAKE_VERSION(PROF_VERSION_MAJOR, PROF_VERSION_MINOR, PROF_VERSION_PATCH)

#if defined(__GNUC__)
#define PROF_API __attribute__((visibility("default")))
#else
#define PROF_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/** The version of the recorder that serves this process, as PROF_MAKE_VERSION builds it. */
PROF_API uint32_t prof_version(void);

/** The time now, on the timeline of the records. */
PROF_API uint64_t prof_now(void);

/** Why this thread's latest failed call failed. Never NULL; valid until its next failure. */
PROF_API const char *prof_last_error(void);

/** Receives one warning, without a final newline. It may run on any thread, on several at once,
 *  and must not call prof. It has the program's descriptors. */
typedef void prof_logger(const char *message, void *user);

/** Sends warnings to `logger`; NULL restores the default, which writes to standard error. */
PROF_API void prof_set_logger(prof_logger *logger, void *user);

#ifdef __cplusplus
}
#endif

#endif
