/* Living in a host that was built with a sanitizer, when prof was not.
 *
 * The sanitizer then sees prof's calls of the C library, but neither its atomics nor its stores. So
 * ThreadSanitizer would take ordered copies for races, and MemorySanitizer written memory for
 * unwritten. Both are told to look away while prof's code runs, and to look again at the host's.
 * All of this does nothing without a sanitizer, or in a build of prof that has one itself.
 */
#ifndef PROF_BASE_SANITIZERS_H
#define PROF_BASE_SANITIZERS_H

#include <stdbool.h>
#include <stddef.h>

/* Whether prof itself is instrumented. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define PROF_IS_SANITIZED 1
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer) || \
    __has_feature(memory_sanitizer)
#define PROF_IS_SANITIZED 1
#endif
#endif
#ifndef PROF_IS_SANITIZED
#define PROF_IS_SANITIZED 0
#endif

/* The runtimes' functions, which are NULL where there is no such runtime. */
#define PROF_OF_SANITIZER(name) __asm__(name) __attribute__((weak, visibility("default")))
void prof_tsan_acquire(const void *address) PROF_OF_SANITIZER("__tsan_acquire");
void prof_tsan_release(const void *address) PROF_OF_SANITIZER("__tsan_release");
void prof_msan_unpoison(const volatile void *data, size_t size)
    PROF_OF_SANITIZER("__msan_unpoison");
void prof_lsan_check(void) PROF_OF_SANITIZER("__lsan_do_leak_check");

/* AddressSanitizer includes it. */
static inline bool prof_has_leak_sanitizer(void)
{
    return prof_lsan_check != NULL;
}

static inline bool prof_has_thread_sanitizer(void)
{
    return prof_tsan_acquire != NULL;
}

static inline bool prof_has_memory_sanitizer(void)
{
    return prof_msan_unpoison != NULL;
}

static inline bool prof_must_hide_from_sanitizer(void)
{
    return !PROF_IS_SANITIZED &&
           __builtin_expect(prof_has_thread_sanitizer() || prof_has_memory_sanitizer(), 0);
}

/* How deep the calling thread is in each kind of scope below. */
struct prof_sanitizer_scopes {
    unsigned short all;
    unsigned short unordered;
};

void prof_sanitizer_change_scopes(int all, int unordered);

/* Around prof's own code. They nest. */
static inline void prof_sanitizer_enter(void)
{
    if (prof_must_hide_from_sanitizer())
        prof_sanitizer_change_scopes(1, 0);
}

static inline void prof_sanitizer_leave(void)
{
    if (prof_must_hide_from_sanitizer())
        prof_sanitizer_change_scopes(-1, 0);
}

/* The same for recording. The locks that it takes are hidden too: they would order the threads that
 * record, and so conceal the host's races between them. */
static inline void prof_sanitizer_enter_unordered(void)
{
    if (prof_must_hide_from_sanitizer())
        prof_sanitizer_change_scopes(1, 1);
}

static inline void prof_sanitizer_leave_unordered(void)
{
    if (prof_must_hide_from_sanitizer())
        prof_sanitizer_change_scopes(-1, -1);
}

/* Around a call of the host's code, from within any of those. */
struct prof_sanitizer_scopes prof_sanitizer_suspend(void);
void prof_sanitizer_resume(struct prof_sanitizer_scopes scopes);

#define PROF_CALL_HOST(statement)                                              \
    do {                                                                       \
        struct prof_sanitizer_scopes outer_scopes_ = prof_sanitizer_suspend(); \
        statement;                                                             \
        prof_sanitizer_resume(outer_scopes_);                                  \
    } while (0)

/* At exit. Scopes are open then only under a signal handler, for which the sanitizer has already
 * left them. */
void prof_sanitizer_abandon_scopes(void);

/* For what prof has written and the host will read. Both accept NULL. */
static inline void prof_sanitizer_publish(const void *data, size_t size)
{
    if (prof_has_memory_sanitizer() && data)
        prof_msan_unpoison(data, size);
}

void prof_sanitizer_publish_text(const char *text);

/* Beside atomics whose ordering the host's code may rely on. The address only pairs the two. */
static inline void prof_sanitizer_release(const void *address)
{
    if (!PROF_IS_SANITIZED && prof_has_thread_sanitizer())
        prof_tsan_release(address);
}

static inline void prof_sanitizer_acquire(const void *address)
{
    if (!PROF_IS_SANITIZED && prof_has_thread_sanitizer())
        prof_tsan_acquire(address);
}

#endif
