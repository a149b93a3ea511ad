#include "base/sanitizers.h"

#include <stddef.h>

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the runtime's name */
__attribute__((weak, visibility("default"))) void __tsan_acquire(void *address);

bool prof_has_thread_sanitizer(void)
{
    return __tsan_acquire != NULL;
}
