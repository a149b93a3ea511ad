/* Living in a host that was built with a sanitizer, when prof was not. */
#ifndef PROF_BASE_SANITIZERS_H
#define PROF_BASE_SANITIZERS_H

#include <stdbool.h>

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

bool prof_has_thread_sanitizer(void);

#endif
