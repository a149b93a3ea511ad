#include "stacks.h"

#include "base/list.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>

/* Consecutive pushes of one domain, so that a program that never pops takes no more memory. */
struct run {
    const char *domain;
    int first_depth;
    int count;
};

static _Thread_local struct prof_list runs;
static _Thread_local bool has_failed;

static pthread_key_t exit_key;
static bool has_exit_key;

static struct run *run_at(uint32_t index)
{
    return (struct run *)runs.items + index;
}

static void free_runs(void *unused)
{
    (void)unused;
    prof_list_free(&runs);
}

static void create_exit_key(void)
{
    has_exit_key = pthread_key_create(&exit_key, free_runs) == 0;
}

/* With a push missing, its pop would end another range. So the thread records no more of them. */
static struct run *grow(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int saved_errno = errno;
    struct run *run = has_failed ? NULL : prof_list_append(&runs, sizeof *run);
    has_failed = !run;
    pthread_once(&once, create_exit_key);
    if (has_failed)
        prof_list_free(&runs);
    else if (has_exit_key)
        pthread_setspecific(exit_key, run);
    errno = saved_errno;
    return run;
}

static struct run *last_run_of(const char *domain, uint32_t *later)
{
    *later = 0;
    for (uint32_t i = runs.count; i-- > 0;) {
        if (run_at(i)->domain == domain)
            return run_at(i);
        *later += (uint32_t)run_at(i)->count;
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
    else if ((run = runs.count < runs.capacity ? run_at(runs.count++) : grow()))
        *run = (struct run){domain, depth, 1};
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
        memmove(run, run + 1, (size_t)(run_at(--runs.count) - run) * sizeof *run);
    return depth;
}
