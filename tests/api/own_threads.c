/* prof's own threads, as /proc shows them. */
#include "helpers/all.h"

#include <glob.h>
#include <signal.h>
#include <unistd.h>

struct own_threads {
    size_t count;
    uint64_t blocked_by_all; /* bit n - 1 stands for signal n */
    uint64_t wakeups;
    uint64_t cpu_ticks;
};

/* False if the thread has ended meanwhile. */
static bool read_task_file(const char *task, const char *name, char text[static 4096])
{
    FILE *file = fopen(scratch_text("%s/%s", task, name), "re");
    if (!file)
        return false;
    size_t length = fread(text, 1, 4095, file);
    text[length] = '\0';
    fclose(file);
    return length > 0;
}

static uint64_t status_number(const char *status, const char *label, int base)
{
    const char *found = strstr(status, label);
    REQUIRE(found);
    return strtoull(found + strlen(label), NULL, base);
}

/* User and system time are the 12th and 13th fields after the name. */
static uint64_t cpu_ticks(char *stat)
{
    char *field = strrchr(stat, ')');
    for (int i = 0; i < 12; i++)
        field = strchr(field + 1, ' ');
    uint64_t user = strtoull(field, &field, 10);
    return user + strtoull(field, NULL, 10);
}

static struct own_threads find_own_threads(void)
{
    struct own_threads found = {.blocked_by_all = UINT64_MAX};
    glob_t tasks = {0};
    ASSERT_EQ(glob("/proc/self/task/*", 0, NULL, &tasks), 0);
    for (size_t i = 0; i < tasks.gl_pathc; i++) {
        char status[4096];
        char stat[4096];
        if (!read_task_file(tasks.gl_pathv[i], "status", status) ||
            !read_task_file(tasks.gl_pathv[i], "stat", stat) || !strstr(stat, "(prof-"))
            continue;
        found.count++;
        found.cpu_ticks += cpu_ticks(stat);
        if (strstr(status, "\nSigBlk:"))
            found.blocked_by_all &= status_number(status, "\nSigBlk:", 16);
        found.wakeups += status_number(status, "\nvoluntary_ctxt_switches:", 10);
    }
    globfree(&tasks);
    return found;
}

/* Has every kind of thread running, and idle. */
static prof_session *start_every_kind_of_thread(prof_callback_thread **thread)
{
    ASSERT_OK(prof_callback_thread_create(thread));
    prof_session *session = create_session(SESSION_OPTS(.store = scratch_path("store")));
    add_counter(session, NULL);
    add_counter(session, BUFFER_OPTS(.thread = *thread));
    ASSERT_OK(prof_session_start(session));
    record_work(100);
    ASSERT_OK(prof_session_flush(session));
    return session;
}

static void end_every_thread(prof_session *session, prof_callback_thread *thread)
{
    ASSERT_OK(prof_session_destroy(session));
    ASSERT_OK(prof_callback_thread_destroy(thread));
}

Test(own_threads, exist_only_while_a_session_does_and_stay_out_of_the_profile)
{
    prof_mark("no session yet");
    ASSERT_EQ(find_own_threads().count, 0);
    prof_callback_thread *thread = NULL;
    prof_session *session = start_every_kind_of_thread(&thread);
    ASSERT_LE(3, find_own_threads().count);
    end_every_thread(session, thread);
    EVENTUALLY(find_own_threads().count == 0);
    ASSERT_EQ(tally_store(scratch_path("store")).thread_count, 1);
}

Test(own_threads, a_writer_starts_none)
{
    size_t before = count_matches("/proc/self/task/*");
    prof_writer *writer = open_writer(WRITER_OPTS(.store = scratch_path("store")), 1);
    put_region_on(writer, 1, "region", 1, 2);
    ASSERT_OK(prof_writer_flush(writer));
    ASSERT_EQ(count_matches("/proc/self/task/*"), before);
    ASSERT_OK(prof_writer_close(writer));
}

static const int asynchronous_signals[] = {SIGHUP,  SIGINT,    SIGQUIT, SIGUSR1, SIGUSR2,
                                           SIGPIPE, SIGALRM,   SIGTERM, SIGCHLD, SIGURG,
                                           SIGIO,   SIGVTALRM, SIGPROF, SIGWINCH};

static void require_signals_blocked(const prof_batch *batch, void *user)
{
    (void)batch;
    (void)user;
    sigset_t mask;
    REQUIRE(pthread_sigmask(SIG_SETMASK, NULL, &mask) == 0);
    for (size_t i = 0; i < COUNT_OF(asynchronous_signals); i++)
        REQUIRE(sigismember(&mask, asynchronous_signals[i]));
    REQUIRE(sigismember(&mask, SIGRTMIN) && sigismember(&mask, SIGRTMAX));
}

Test(own_threads, callbacks_run_with_signals_blocked)
{
    prof_session *session = create_session(NULL);
    struct listener *listener = add_counter(session, NULL);
    listener->hook = require_signals_blocked;
    ASSERT_OK(prof_session_start(session));
    record_work(1);
    ASSERT_OK(prof_session_destroy(session));
    ASSERT_EQ(listener->events, 1);
}

Test(own_threads, all_block_signals)
{
    char *status = read_file("/proc/self/status", NULL);
    bool shown = strstr(status, "\nSigBlk:") != NULL;
    free(status);
    if (!shown)
        cr_skip_test("this kernel does not show signal masks");
    prof_callback_thread *thread = NULL;
    prof_session *session = start_every_kind_of_thread(&thread);
    struct own_threads own = find_own_threads();
    ASSERT_LE(3, own.count);
    for (size_t i = 0; i < COUNT_OF(asynchronous_signals); i++)
        ASSERT_EQ(own.blocked_by_all >> (asynchronous_signals[i] - 1) & 1, 1);
    end_every_thread(session, thread);
}

Test(own_threads, leave_the_hosts_mask_and_handlers_alone)
{
    sigset_t mask;
    sigemptyset(&mask);
    sigaddset(&mask, SIGUSR2);
    ASSERT_EQ(pthread_sigmask(SIG_SETMASK, &mask, NULL), 0);
    static struct sigaction before[NSIG];
    for (int number = 1; number < NSIG; number++)
        sigaction(number, NULL, &before[number]);

    prof_callback_thread *thread = NULL;
    prof_session *session = start_every_kind_of_thread(&thread);
    ASSERT_EQ(pthread_sigmask(SIG_SETMASK, NULL, &mask), 0);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction now = {0};
        sigaction(number, NULL, &now);
        ASSERT_EQ(now.sa_handler == before[number].sa_handler, true);
        ASSERT_EQ(sigismember(&mask, number) == 1, number == SIGUSR2);
    }
    end_every_thread(session, thread);
}

/* These count work done, not time taken: a busy machine only lowers them. */
static void assert_sleeping(uint64_t wakeups_a_second)
{
    struct own_threads before = find_own_threads();
    uint64_t start_ns = monotonic_ns();
    sleep_ms(QUIET_MS);
    struct own_threads after = find_own_threads();
    uint64_t elapsed_ms = (monotonic_ns() - start_ns) / 1000000;
    ASSERT_EQ(after.count, before.count);
    ASSERT_LE(after.wakeups - before.wakeups,
              2 * after.count + wakeups_a_second * elapsed_ms / 1000);
    ASSERT_LE((after.cpu_ticks - before.cpu_ticks) * 1000 / sysconf(_SC_CLK_TCK), elapsed_ms / 4);
}

Test(own_threads, sleep_while_nothing_is_recorded)
{
    prof_callback_thread *thread = NULL;
    prof_session *session = start_every_kind_of_thread(&thread);
    assert_sleeping(200);
    end_every_thread(session, thread);
}

Test(own_threads, do_not_even_wake_while_all_sessions_are_stopped)
{
    prof_callback_thread *thread = NULL;
    prof_session *session = start_every_kind_of_thread(&thread);
    ASSERT_OK(prof_session_stop(session));
    assert_sleeping(10);
    end_every_thread(session, thread);
}

static void *fill_most_of_a_ring(void *gate)
{
    record_work(20000);
    gate_pass(gate);
    return NULL;
}

/* A worker that waited for the callback would have another one started in its place. */
Test(own_threads, do_not_pile_up_behind_a_stuck_callback)
{
    prof_session *session = create_session(SESSION_OPTS(.timeout_ms = PROF_NEVER));
    struct listener *listener = add_counter(session, BUFFER_OPTS(.capacity = SMALLEST_CAPACITY));
    gate_close(&listener->gate);
    ASSERT_OK(prof_session_start(session));
    const char *store = scratch_path("store");
    prof_session *bystander = create_session(SESSION_OPTS(.store = store));
    ASSERT_OK(prof_session_start(bystander));
    gate_await_arrivals(&listener->gate, 1);
    size_t before = find_own_threads().count;

    struct gate gate = GATE_INIT;
    pthread_t threads[4];
    for (unsigned i = 0; i < COUNT_OF(threads); i++) {
        threads[i] = thread_start(fill_most_of_a_ring, &gate);
        gate_await_arrivals(&gate, i + 1);
        ASSERT_OK(prof_session_flush(bystander));
    }
    /* On a busy machine, a worker that is merely slow gets one beside it too. */
    ASSERT_LE(find_own_threads().count, before + COUNT_OF(threads) - 1);

    gate_open(&gate);
    gate_open(&listener->gate);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        thread_join(threads[i]);
    ASSERT_OK(prof_session_destroy(bystander));
    ASSERT_OK(prof_session_destroy(session));
}
