#include "base/proc.h"

#include <criterion/criterion.h>
#include <dirent.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

/* The linker's --wrap dictates these two names. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
struct dirent *__real_readdir(DIR *directory);
struct dirent *__wrap_readdir(DIR *directory);

static int omissions;

/* Passes over the main thread, as the kernel does when the thread before it has just exited. */
struct dirent *__wrap_readdir(DIR *directory)
{
    struct dirent *entry = __real_readdir(directory);
    if (!entry || !omissions || strtol(entry->d_name, NULL, 10) != getpid())
        return entry;
    omissions--;
    return __real_readdir(directory);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static void *sleep_for_good(void *unused)
{
    pause();
    return unused;
}

Test(thread_lists, a_thread_that_one_listing_passes_over_is_found)
{
    pthread_t other;
    cr_assert_eq(pthread_create(&other, NULL, sleep_for_good, NULL), 0);
    omissions = 1;
    struct prof_list tids;
    cr_assert_eq(prof_proc_list_threads(0, &tids), 0);
    cr_assert_eq(omissions, 0);
    unsigned found = 0;
    for (uint32_t i = 0; i < tids.count; i++)
        found += ((const pid_t *)tids.items)[i] == getpid();
    cr_assert_eq(found, 1);
    prof_list_free(&tids);
    pthread_cancel(other);
    pthread_join(other, NULL);
}
