/* Deliberate bugs, each of which a sanitized build must turn into a failure. */
#include <criterion/criterion.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>

static void *volatile block;
static volatile int number;

static void *increment(void *unused)
{
    for (int i = 0; i < 100000; i++)
        number++;
    return unused;
}

Test(canary, race)
{
    pthread_t thread;
    cr_assert_eq(pthread_create(&thread, NULL, increment, NULL), 0);
    increment(NULL);
    cr_assert_eq(pthread_join(thread, NULL), 0);
}

Test(canary, leak)
{
    /* Several, since a stale pointer in a register may keep the last one reachable. */
    for (int i = 0; i < 10; i++) {
        block = malloc(100);
        cr_assert_not_null(block);
    }
}

Test(canary, overflow)
{
    number = INT_MAX;
    number++;
    cr_assert_neq(number, 0);
}
