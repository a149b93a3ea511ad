/* Assertions that the suites share. Criterion's own may only run on the test's thread. */
#ifndef TESTS_SUPPORT_CHECK_H
#define TESTS_SUPPORT_CHECK_H

#include <criterion/criterion.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/** Aborts, and so fails the test, unless the condition holds. For any thread or child process. */
#define REQUIRE(condition) ((condition) ? (void)0 : check_abort(#condition, __FILE__, __LINE__))

/** A prof call succeeds, or returns exactly `error`. A failure shows prof_last_error(). */
#define ASSERT_OK(call) check_result((call), 0, #call, __FILE__, __LINE__)
#define ASSERT_FAILS(call, error) check_result((call), (error), #call, __FILE__, __LINE__)

/** Integers are equal, or in order. A failure shows both. These cost nothing when they hold,
 *  unlike Criterion's, so they suit long loops. */
#define ASSERT_EQ(actual, expected) \
    check_equal((uint64_t)(actual), (uint64_t)(expected), #actual, __FILE__, __LINE__)
#define ASSERT_LE(low, high) \
    check_ordered((uint64_t)(low), (uint64_t)(high), #low " <= " #high, __FILE__, __LINE__)

/** Strings are equal (or both NULL), or one contains the other. */
#define ASSERT_TEXT(actual, expected) check_text((actual), (expected), #actual, __FILE__, __LINE__)
#define ASSERT_CONTAINS(text, part) check_contains((text), (part), #text, __FILE__, __LINE__)

_Noreturn void check_abort(const char *what, const char *file, int line);
void check_result(int actual, int expected, const char *what, const char *file, int line);
void check_equal(uint64_t actual, uint64_t expected, const char *what, const char *file, int line);
void check_ordered(uint64_t low, uint64_t high, const char *what, const char *file, int line);
void check_text(const char *actual, const char *expected, const char *what, const char *file,
                int line);
void check_contains(const char *text, const char *part, const char *what, const char *file,
                    int line);

#endif
