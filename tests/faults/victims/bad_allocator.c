/* Fails the allocations that the board numbers. The linker's --wrap sends libprof.a's here. */
#include "victim.h"

#include <errno.h>
#include <sys/mman.h>

static bool fails(void)
{
    if (!board || !board->allocations.first_failure)
        return false;
    uint64_t number = ++board->allocations.count;
    return number >= board->allocations.first_failure && number <= board->allocations.last_failure;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and parameter lists */
#define WRAP(type, name, failure, parameters, arguments)  \
    type real_##name parameters __asm__("__real_" #name); \
    type wrap_##name parameters __asm__("__wrap_" #name); \
    type wrap_##name parameters                           \
    {                                                     \
        if (!fails())                                     \
            return real_##name arguments;                 \
        errno = ENOMEM;                                   \
        return failure;                                   \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

WRAP(void *, malloc, NULL, (size_t size), (size))
WRAP(void *, calloc, NULL, (size_t count, size_t size), (count, size))
WRAP(void *, realloc, NULL, (void *old, size_t size), (old, size))
WRAP(char *, strdup, NULL, (const char *text), (text))
WRAP(char *, strndup, NULL, (const char *text, size_t size), (text, size))
WRAP(void *, aligned_alloc, NULL, (size_t alignment, size_t size), (alignment, size))
WRAP(void *, mmap, MAP_FAILED,
     (void *address, size_t size, int protection, int flags, int file, off_t offset),
     (address, size, protection, flags, file, offset))
WRAP(int, pthread_create, EAGAIN,
     (pthread_t * thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument),
     (thread, attributes, run, argument))
