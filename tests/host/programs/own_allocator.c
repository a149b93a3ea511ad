/* An allocator with one lock for all threads, in front of glibc's. */
#include "exiting.h"

#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

void *inner_malloc(size_t size) __asm__("__libc_malloc");
void *inner_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *inner_realloc(void *block, size_t size) __asm__("__libc_realloc");
void inner_free(void *block) __asm__("__libc_free");

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local bool is_forbidden;

static void pass_lock(void)
{
    if (is_forbidden)
        abort();
    pthread_mutex_lock(&mutex);
    pthread_mutex_unlock(&mutex);
}

void forbid_allocation(void)
{
    is_forbidden = true;
}

void raise_inside_malloc(void)
{
    pthread_mutex_lock(&mutex);
    raise(SIGTERM);
}

/* The first call of glibc's sets its allocator up, which two threads must not do at once. */
struct mallinfo mallinfo(void)
{
    static atomic_int callers;
    if (atomic_fetch_add(&callers, 1))
        abort();
    usleep(5000);
    atomic_fetch_sub(&callers, 1);
    return (struct mallinfo){0};
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved */

void *malloc(size_t size)
{
    pass_lock();
    return inner_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    pass_lock();
    return inner_calloc(count, size);
}

void *realloc(void *block, size_t size)
{
    pass_lock();
    return inner_realloc(block, size);
}

void free(void *block)
{
    if (block)
        pass_lock();
    inner_free(block);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
