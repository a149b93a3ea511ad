/* Any number of threads: nothing is lost, and memory follows the live ones. */
#include "ledger.h"

#include <stdlib.h>

enum {
    SHORT_THREADS = SCALED(100000),
    ROUNDS = 10,
    CROWD = SCALED(2000),
    /* Ids are handed out in turn, so there is room to spare in this. */
    HIGHEST_ID = 2 * SHORT_THREADS
};

struct thread_history {
    uint32_t tid;
    bool has_ended;
    unsigned tasks;
};

static void follow_threads(const prof_batch *batch, void *user)
{
    struct thread_history *histories = user;
    PROF_BATCH_FOREACH (record, batch) {
        if (record->kind == PROF_KIND_THREAD) {
            const prof_thread_info *info = (const prof_thread_info *)record;
            ASSERT_LE(info->id, HIGHEST_ID);
            histories[info->id].tid = info->tid;
            histories[info->id].has_ended = info->end_ns != 0;
        } else if (record->kind == PROF_KIND_REGION && !(record->flags & PROF_RECORD_OPEN)) {
            ASSERT_LE(record->thread, HIGHEST_ID);
            ASSERT_EQ(((const prof_region *)record)->depth, 0);
            histories[record->thread].tasks++;
        }
    }
}

/* The threads share a few pthread_t values, stacks and rings, and perhaps their tids. */
static void assert_each_task_has_its_own_thread(const char *store, unsigned count)
{
    struct thread_history *histories = calloc(HIGHEST_ID + 1, sizeof *histories);
    REQUIRE(histories);
    read_store(store, NULL, NULL, follow_threads, histories);
    uint64_t threads = 0;
    for (size_t id = 0; id <= HIGHEST_ID; id++)
        threads += histories[id].tasks == 1 && histories[id].tid && histories[id].has_ended;
    free(histories);
    ASSERT_EQ(threads, count);
}

/* Resident memory but for the pages of files, which the kernel takes back at will. Not measured
 * under a sanitizer, which holds on to freed memory and looks for leaks itself. */
static uint64_t own_memory(struct job *job)
{
    JOB_DO(job, ORDER_FLUSH, 0);
    return SANITIZED ? 0 : job_memory(job, "RssAnon");
}

static void churn(uint32_t flags, unsigned count)
{
    struct job job = job_start((prof_session_opts){.flags = flags}, 0);
    JOB_DO(&job, ORDER_CHURN, count / ROUNDS);
    uint64_t memory = own_memory(&job);
    for (unsigned round = 1; round < ROUNDS; round++)
        JOB_DO(&job, ORDER_CHURN, count / ROUNDS);
    ASSERT_LE(own_memory(&job), memory + 8 * MIB);
    ASSERT_LE(SANITIZED ? 0 : job_memory(&job, "VmHWM"), 128 * MIB);
    ASSERT_LE(count_matches(scratch_text("%s/*/*/ring-*", job.store)), count / 2);
    job_exit(&job);

    struct tally tally = tally_store(job.store);
    ASSERT_EQ(tally.dropped, 0);
    ASSERT_EQ(tally_named(&tally, "task"), count);
    ASSERT_EQ(tally_named(&tally, "cut short"), count * 2 / 3);
    ASSERT_EQ(tally.open, count * 2 / 3);
    ASSERT_EQ(tally.losses[PROF_LOSS_MISSING_END], tally.open);
    assert_each_task_has_its_own_thread(job.store, count);
}

Test(threads, many_short_ones)
{
    churn(0, SHORT_THREADS);
}

Test(threads, many_short_ones_in_crash_safe_mode)
{
    /* Fewer, since each costs a file. */
    churn(PROF_SESSION_CRASH_SAFE, SHORT_THREADS / 10);
}

static void crowd(uint32_t flags, unsigned threads)
{
    struct job job = job_start((prof_session_opts){.flags = flags}, 0);
    /* For ThreadSanitizer's sake, prof takes high numbers. */
    if (!THREAD_SANITIZED)
        job_limit(&job, RLIMIT_NOFILE, 64);
    uint64_t memory = own_memory(&job);
    JOB_DO(&job, ORDER_CROWD, threads);
    /* The crowd has filled 125 MiB of rings. */
    EVENTUALLY(own_memory(&job) < memory + 48 * MIB);
    job_exit(&job);
    ASSERT_TEXT(job.board->warnings, "");

    struct tally tally = tally_store(job.store);
    ASSERT_EQ(tally.events, threads * CROWD_REGIONS);
    ASSERT_EQ(tally.dropped, 0);
}

Test(threads, thousands_at_once)
{
    crowd(0, CROWD);
}

Test(threads, more_at_once_than_descriptors_in_crash_safe_mode)
{
    crowd(PROF_SESSION_CRASH_SAFE, 100);
}
