/* A job: a victim process, its board and its store, as the test sees them. */
#ifndef TESTS_FAULTS_JOB_H
#define TESTS_FAULTS_JOB_H

#include "support/check.h"
#include "support/gate.h"
#include "support/process.h"
#include "support/random.h"
#include "support/scratch.h"
#include "victims/board.h"

#include <sys/resource.h>

#define KIB UINT64_C(1024)
#define MIB (1024 * KIB)
#define MILLISECOND UINT64_C(1000000)

/** A count, or a tenth of it where a sanitizer slows everything down. */
#define SCALED(count) (SANITIZED ? ((count) + 9) / 10 : (count))

#define SKIP_IF(condition, reason) \
    do {                           \
        if (condition)             \
            cr_skip_test(reason);  \
    } while (0)

/** Like Test(), but runs the body once for each `layout`. */
#define TEST_LAYOUTS(suite, name)                       \
    static void suite##_##name(uint32_t layout);        \
    Test(suite, name##_lmdb)                            \
    {                                                   \
        SKIP_IF(!PROF_HAVE_LMDB, "built without LMDB"); \
        suite##_##name(PROF_LAYOUT_LMDB);               \
    }                                                   \
    Test(suite, name##_log)                             \
    {                                                   \
        suite##_##name(PROF_LAYOUT_LOG);                \
    }                                                   \
    static void suite##_##name(uint32_t layout)

/** The victim must answer the order with 0. */
#define JOB_DO(job, order, argument)                                            \
    cr_assert_eq(job_ask((job), (order), (argument)), 0, #order " gave %d: %s", \
                 (job)->board->result, (job)->board->error)

struct job {
    struct board *board;
    struct process process;
    const char *store;
};

/** Starts one of the VICTIM* programs, which waits for orders. `opts` are for its session; without
 *  a store there, it gets a new path. */
struct job job_launch(const char *victim, prof_session_opts opts);

/** Creates and starts the session, and the first `lanes` lanes, which are idle. */
void job_begin(struct job *job, unsigned lanes);

/** Both of these, for the plain victim. */
struct job job_start(prof_session_opts opts, unsigned lanes);

void job_post(struct job *job, enum order order, uint64_t argument);

/** Posts an order and returns its result. The victim's death or silence fails the test. */
int job_ask(struct job *job, enum order order, uint64_t argument);

/** Has a lane record that many more steps, and waits until it has. */
void job_record(struct job *job, unsigned lane, uint64_t steps);

/** Has a lane record without end, and waits until it has begun. */
void job_keep_recording(struct job *job, unsigned lane, uint32_t pause_us);

/** Has a lane hang, and waits until it does. */
void job_hang(struct job *job, unsigned lane);

/** The steps that all lanes have finished. */
uint64_t job_emitted(const struct job *job);

/** Copies how many steps each lane has finished. */
void job_progress(const struct job *job, uint64_t finished[LANES]);

/** Asks for the statistics: the store's must account for every step. */
prof_stats job_assert_balance(struct job *job);

/** Sets the soft limit of a resource, as ulimit does. */
void job_limit(struct job *job, int resource, uint64_t limit);

/** A size from /proc/PID/status, such as "VmSize", in bytes. */
uint64_t job_memory(const struct job *job, const char *field);

/** Stops all the victim's threads wherever they are, and lets them go on. */
void job_freeze(struct job *job);
void job_thaw(struct job *job);

/** Waits for the victim to exit as it does unharmed, having printed nothing. */
void job_await_exit(struct job *job);

/** Has the victim call exit(), and waits as above. */
void job_exit(struct job *job);

/** The victim must die of this signal. SIGSEGV is a real fault, and 0 stands for _exit(). */
void job_kill(struct job *job, int signal);

/** Frees the board and the store of a job that has ended, for tests that run many. */
void job_discard(struct job *job);

/** A started session in the test's own process, for where no victim is needed. */
prof_session *session_start_here(const char *store, uint32_t flags);

/** Sleeps for a random time below the limit. */
void sleep_at_random(struct rng *rng, unsigned limit_us);

#endif
