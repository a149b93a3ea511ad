#include "job.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static struct board *create_board(const char *path)
{
    int file = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    REQUIRE(file >= 0 && ftruncate(file, sizeof(struct board)) == 0);
    struct board *board = mmap(NULL, sizeof *board, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    REQUIRE(board != MAP_FAILED);
    close(file);
    REQUIRE(sem_init(&board->posted, 1, 0) == 0 && sem_init(&board->answered, 1, 0) == 0);
    return board;
}

struct job job_launch(const char *victim, prof_session_opts opts)
{
    static unsigned launched;
    const char *board_path = scratch_path("board-%u", ++launched);
    struct job job = {.board = create_board(board_path),
                      .store = opts.store ? opts.store : scratch_path("job-%u.prof", launched)};
    job.board->opts = opts;
    job.board->opts.size = sizeof opts;
    snprintf(job.board->store, sizeof job.board->store, "%s", job.store);
    job.process = process_start(STRINGS(victim, board_path), NULL);
    JOB_DO(&job, ORDER_NOTHING, 0);
    return job;
}

void job_begin(struct job *job, unsigned lanes)
{
    JOB_DO(job, ORDER_CREATE, 0);
    JOB_DO(job, ORDER_START, 0);
    for (unsigned lane = 0; lane < lanes; lane++)
        JOB_DO(job, ORDER_START_LANE, lane);
}

struct job job_start(prof_session_opts opts, unsigned lanes)
{
    struct job job = job_launch(VICTIM, opts);
    job_begin(&job, lanes);
    return job;
}

static bool has_ended(const struct job *job)
{
    siginfo_t info = {0};
    REQUIRE(waitid(P_PID, (id_t)job->process.pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0);
    return info.si_pid != 0;
}

/* Fails the test if the victim has died, or patience has run out. */
static void keep_waiting(struct job *job, const struct patience *patience, const char *what)
{
    if (monotonic_ns() > patience->deadline_ns)
        kill(job->process.pid, SIGKILL);
    else if (!has_ended(job))
        return;
    struct outcome outcome = process_wait(job->process);
    cr_assert_fail("waiting for %s (last order %d, failing allocation %d), the victim %s with "
                   "status %d, signal %d:\n%.4000s%s",
                   what, job->board->order, (int)job->board->allocations.first_failure,
                   outcome.signal == SIGKILL ? "hung, and was killed" : "ended", outcome.status,
                   outcome.signal, outcome.err, job->board->warnings);
}

#define AWAIT(job, condition)                                                    \
    for (struct patience patience = patience_begin(); !(condition); usleep(200)) \
    keep_waiting((job), &patience, #condition)

void job_post(struct job *job, enum order order, uint64_t argument)
{
    job->board->order = order;
    job->board->argument = argument;
    sem_post(&job->board->posted);
}

static bool has_answered(struct job *job)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec++;
    return sem_timedwait(&job->board->answered, &deadline) == 0;
}

int job_ask(struct job *job, enum order order, uint64_t argument)
{
    job_post(job, order, argument);
    AWAIT(job, has_answered(job));
    return job->board->result;
}

void job_record(struct job *job, unsigned lane, uint64_t steps)
{
    struct lane *state = &job->board->lanes[lane];
    state->target += steps;
    AWAIT(job, state->finished == state->target);
}

void job_keep_recording(struct job *job, unsigned lane, uint32_t pause_us)
{
    struct lane *state = &job->board->lanes[lane];
    uint64_t before = state->finished;
    state->pause_us = pause_us;
    state->target = FOR_EVER;
    AWAIT(job, state->finished > before);
}

void job_hang(struct job *job, unsigned lane)
{
    job->board->lanes[lane].hangs = true;
    AWAIT(job, job->board->lanes[lane].after_hang_ns != 0);
}

uint64_t job_emitted(const struct job *job)
{
    uint64_t emitted = 0;
    for (unsigned lane = 0; lane < LANES; lane++)
        emitted += job->board->lanes[lane].finished;
    return emitted;
}

void job_progress(const struct job *job, uint64_t finished[LANES])
{
    for (unsigned lane = 0; lane < LANES; lane++)
        finished[lane] = job->board->lanes[lane].finished;
}

prof_stats job_assert_balance(struct job *job)
{
    JOB_DO(job, ORDER_STATS, 0);
    prof_stats stats = job->board->store_stats;
    cr_assert_eq(stats.delivered + stats.dropped, job_emitted(job),
                 "%ju delivered and %ju dropped of %ju (failing allocation %d)\n%s",
                 (uintmax_t)stats.delivered, (uintmax_t)stats.dropped, (uintmax_t)job_emitted(job),
                 (int)job->board->allocations.first_failure, job->board->warnings);
    return stats;
}

void job_limit(struct job *job, int resource, uint64_t limit)
{
    struct rlimit limits;
    REQUIRE(prlimit(job->process.pid, resource, NULL, &limits) == 0);
    limits.rlim_cur = limit < limits.rlim_max ? limit : limits.rlim_max;
    REQUIRE(prlimit(job->process.pid, resource, &limits, NULL) == 0);
}

uint64_t job_memory(const struct job *job, const char *field)
{
    char *status = read_file(scratch_text("/proc/%d/status", job->process.pid), NULL);
    const char *line = strstr(status, field);
    REQUIRE(line);
    uint64_t bytes = strtoull(line + strlen(field) + 1, NULL, 10) * KIB;
    free(status);
    return bytes;
}

void job_freeze(struct job *job)
{
    int status = 0;
    REQUIRE(kill(job->process.pid, SIGSTOP) == 0);
    REQUIRE(waitpid(job->process.pid, &status, WUNTRACED) == job->process.pid);
    REQUIRE(WIFSTOPPED(status));
}

void job_thaw(struct job *job)
{
    REQUIRE(kill(job->process.pid, SIGCONT) == 0);
}

void job_await_exit(struct job *job)
{
    struct outcome outcome = process_wait(job->process);
    assert_exit_status(outcome, VICTIM_STATUS);
    ASSERT_TEXT(outcome.out, "");
    ASSERT_TEXT(outcome.err, "");
}

void job_exit(struct job *job)
{
    job_post(job, ORDER_EXIT, 0);
    job_await_exit(job);
}

void job_kill(struct job *job, int signal)
{
    if (signal == 0) {
        job_post(job, ORDER_EXIT_AT_ONCE, 0);
        job_await_exit(job);
        return;
    }
    if (signal == SIGSEGV)
        job_post(job, ORDER_SEGFAULT, 0);
    else
        REQUIRE(kill(job->process.pid, signal) == 0);
    struct outcome outcome = process_wait(job->process);
    cr_assert_eq(outcome.signal, signal, "status %d and signal %d, not signal %d:\n%.4000s",
                 outcome.status, outcome.signal, signal, outcome.err);
}

void job_discard(struct job *job)
{
    munmap(job->board, sizeof *job->board);
    remove_tree(job->store);
}

prof_session *session_start_here(const char *store, uint32_t flags)
{
    prof_session_opts opts = {.size = sizeof opts, .store = store, .flags = flags};
    prof_session *session = NULL;
    ASSERT_OK(prof_session_create(&opts, &session));
    ASSERT_OK(prof_session_start(session));
    return session;
}

void sleep_at_random(struct rng *rng, unsigned limit_us)
{
    usleep((useconds_t)rng_below(rng, limit_us));
}
