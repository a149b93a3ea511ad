#include "stacks.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* Consecutive pushes of one domain, so that a program that never pops takes no more memory. */
struct run {
    const char *domain;
    int first_depth;
    int count;
};

struct stacks {
    struct run *runs;
    size_t count;
    size_t capacity;
    bool has_failed;
};

static _Thread_local struct stacks stacks;

static pthread_key_t exit_key;
static bool has_exit_key;

static void free_runs(void *unused)
{
    (void)unused;
    free(stacks.runs);
    stacks = (struct stacks){.has_failed = stacks.has_failed};
}

static void create_exit_key(void)
{
    has_exit_key = pthread_key_create(&exit_key, free_runs) == 0;
}

/* With a push missing, its pop would end another range. So the thread records no more of them. */
static bool grow(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int saved_errno = errno;
    size_t capacity = stacks.capacity ? 2 * stacks.capacity : 8;
    struct run *runs = stacks.has_failed ? NULL : realloc(stacks.runs, capacity * sizeof *runs);
    if (runs) {
        stacks.runs = runs;
        stacks.capacity = capacity;
        pthread_once(&once, create_exit_key);
        if (has_exit_key)
            pthread_setspecific(exit_key, runs);
    } else {
        stacks.has_failed = true;
        free_runs(NULL);
    }
    errno = saved_errno;
    return runs != NULL;
}

static struct run *last_run_of(const char *domain, uint32_t *later)
{
    *later = 0;
    for (size_t i = stacks.count; i-- > 0;) {
        if (stacks.runs[i].domain == domain)
            return &stacks.runs[i];
        *later += (uint32_t)stacks.runs[i].count;
    }
    return NULL;
}

int prof_nvtx_stack_push(const char *domain)
{
    uint32_t later;
    struct run *run = last_run_of(domain, &later);
    int depth = run ? run->first_depth + run->count : 0;
    if (depth == INT_MAX)
        return -1;
    if (run && !later)
        run->count++;
    else if (stacks.count < stacks.capacity || grow())
        stacks.runs[stacks.count++] = (struct run){domain, depth, 1};
    else
        return -1;
    return depth;
}

int prof_nvtx_stack_pop(const char *domain, uint32_t *later)
{
    struct run *run = last_run_of(domain, later);
    if (!run)
        return -1;
    int depth = run->first_depth + --run->count;
    if (!run->count)
        memmove(run, run + 1, (size_t)(stacks.runs + --stacks.count - run) * sizeof *run);
    return depth;
}
