/* The host's descriptor table is the host's alone. */
#include "support/check.h"
#include "support/gate.h"
#include "support/scratch.h"
#include "support/seccomp.h"
#include "support/tally.h"
#include "support/warnings.h"

#include <prof/counters.h>

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define EVERYTHING                                                         \
    "crash-safe; cpu-sample = 1000; counters = process, perf.task_clock; " \
    "counter-interval = 1ms; region-counters = page_faults"

enum {
    DESCRIPTOR_LIMIT = 128,
    THREADS = 4
};

static prof_session *start_session(const char *store, const char *settings)
{
    prof_session *session;
    prof_session_opts opts = {.size = sizeof opts, .store = store, .settings = settings};
    ASSERT_OK(prof_session_create(&opts, &session));
    ASSERT_OK(prof_session_start(session));
    return session;
}

static void *work(void *unused)
{
    PROF_BEGIN("work");
    for (volatile int i = 0; i < 30000000; i++)
        continue;
    PROF_END();
    return unused;
}

static void record_everything(const char *store)
{
    prof_session *session = start_session(store, EVERYTHING);
    run_threads(THREADS, work, NULL);
    ASSERT_OK(prof_session_flush(session));
    ASSERT_OK(prof_session_destroy(session));
}

static void assert_whole(const char *store)
{
    struct tally tally = tally_store(store);
    ASSERT_EQ(tally.states[PROF_PART_COMPLETE], 1);
    ASSERT_EQ(tally_named(&tally, "work"), THREADS);
    ASSERT_LE(2, tally_named(&tally, "process.rss"));
}

/* Every open in the host's table would now fail, and show as a warning or as something missing. */
Test(descriptors, a_session_needs_none_of_the_hosts)
{
    const char *store = scratch_path("store");
    warnings_capture();
    struct rlimit limit;
    REQUIRE(getrlimit(RLIMIT_NOFILE, &limit) == 0);
    REQUIRE(setrlimit(RLIMIT_NOFILE, &(struct rlimit){DESCRIPTOR_LIMIT, limit.rlim_max}) == 0);
    while (dup(STDERR_FILENO) >= 0)
        continue;
    record_everything(store);
    REQUIRE(setrlimit(RLIMIT_NOFILE, &limit) == 0);
    const char *starved_warnings = warnings_text();
    assert_whole(store);

    /* What this machine lacks is warned of either way. */
    warnings_capture();
    record_everything(scratch_path("usual"));
    ASSERT_TEXT(starved_warnings, warnings_text());
}

static atomic_bool is_over;
static _Atomic unsigned collisions;

static void *take_the_lowest_number(void *unused)
{
    long lowest = syscall(SYS_dup, STDERR_FILENO);
    syscall(SYS_close, lowest);
    while (!is_over) {
        long taken = syscall(SYS_dup, STDERR_FILENO);
        collisions += taken != lowest;
        syscall(SYS_close, taken);
    }
    return unused;
}

Test(descriptors, the_lowest_free_number_never_changes)
{
    if (SANITIZED)
        cr_skip_test("a sanitizer opens files of its own");
    const char *stores[] = {scratch_path("a"), scratch_path("b"), scratch_path("c")};
    warnings_capture();
    pthread_t thread = thread_start(take_the_lowest_number, NULL);
    for (size_t i = 0; i < COUNT_OF(stores); i++)
        record_everything(stores[i]);
    is_over = true;
    thread_join(thread);
    ASSERT_EQ(collisions, 0);
}

static void assert_pipes_end_when_the_host_closes_them(void)
{
    const char *store = scratch_path("store");
    int ends[2];
    REQUIRE(pipe2(ends, O_NONBLOCK) == 0);
    int high = fcntl(ends[1], F_DUPFD, 300);
    size_t hosts_own = count_matches("/proc/self/fd/*");
    prof_session *session = start_session(store, "crash-safe");
    prof_mark("mark");
    ASSERT_EQ(count_matches("/proc/self/fd/*"), hosts_own);
    close(ends[1]);
    close(high);
    char byte;
    ASSERT_EQ(read(ends[0], &byte, 1), 0);
    ASSERT_OK(prof_session_destroy(session));
    ASSERT_EQ(tally_store(store).events, 1);
}

Test(descriptors, no_pipe_of_the_hosts_is_kept_open)
{
    assert_pipes_end_when_the_host_closes_them();
}

Test(descriptors, nor_on_a_kernel_without_close_range)
{
    refuse_system_call(SYS_close_range, ENOSYS);
    assert_pipes_end_when_the_host_closes_them();
}

Test(descriptors, nor_in_a_container_that_refuses_unshare)
{
    refuse_system_call(SYS_unshare, EPERM);
    assert_pipes_end_when_the_host_closes_them();
}

static void refuse_a_second_table(void)
{
    refuse_system_call(SYS_close_range, EPERM);
    refuse_system_call(SYS_unshare, EPERM);
}

Test(descriptors, without_a_second_table_all_is_recorded)
{
    refuse_a_second_table();
    warnings_capture();
    record_everything(scratch_path("store"));
    assert_whole(scratch_path("store"));
}

Test(descriptors, without_a_second_table_files_that_took_our_numbers_are_left_alone)
{
    refuse_a_second_table();
    warnings_capture();
    const char *own_path = scratch_path("own");
    int own = open(own_path, O_WRONLY | O_CREAT, 0600);
    prof_session *session =
        start_session(scratch_path("store"), "store-layout = log; flush-interval = never");
    for (int number = own + 1; number < own + 8; number++)
        syscall(SYS_dup3, own, number, 0);
    prof_mark("after the close");
    ASSERT_FAILS(prof_session_destroy(session), -EBADF);
    ASSERT_CONTAINS(warnings_text(), "closed its file descriptor");
    size_t size;
    free(read_file(own_path, &size));
    ASSERT_EQ(size, 0);
}

/* The store's thread warns when its file cannot grow. */
static void provoke_a_warning(prof_session *session)
{
    struct rlimit limit;
    REQUIRE(getrlimit(RLIMIT_FSIZE, &limit) == 0);
    REQUIRE(setrlimit(RLIMIT_FSIZE, &(struct rlimit){1, limit.rlim_max}) == 0);
    prof_mark("too much");
    int error = prof_session_flush(session);
    REQUIRE(setrlimit(RLIMIT_FSIZE, &limit) == 0);
    ASSERT_FAILS(error, -EFBIG);
}

static const char *drain_pipe(int descriptor)
{
    static char text[4096];
    ssize_t length = read(descriptor, text, sizeof text - 1);
    text[length > 0 ? length : 0] = '\0';
    return text;
}

Test(descriptors, warnings_go_to_the_present_standard_error)
{
    prof_session *session = start_session(scratch_path("store"), NULL);
    int ends[2];
    REQUIRE(pipe2(ends, O_NONBLOCK) == 0);
    int usual = dup(STDERR_FILENO);
    dup2(ends[1], STDERR_FILENO);
    provoke_a_warning(session);
    dup2(usual, STDERR_FILENO);
    ASSERT_CONTAINS(drain_pipe(ends[0]), "prof: cannot write the store");
    prof_session_destroy(session);
}

static _Atomic int late_descriptor = -1;

static void say(const char *word)
{
    int descriptor = late_descriptor;
    REQUIRE(descriptor < 0 || write(descriptor, word, strlen(word)) > 0);
}

static void say_logger(const char *message, void *user)
{
    (void)message, (void)user;
    say("logger ");
}

static void say_callback(const prof_batch *batch, void *user)
{
    (void)batch, (void)user;
    say("callback ");
}

static void list_one(prof_counter_visitor *visit, void *context, void *user)
{
    (void)user;
    visit(&(prof_counter_spec){.size = sizeof(prof_counter_spec), .name = "one"}, context);
}

static void say_provider(prof_counter_set *set)
{
    set->readings[0].type = PROF_ARG_UINT;
    say("provider ");
}

Test(descriptors, callbacks_loggers_and_providers_have_the_hosts)
{
    prof_set_logger(say_logger, NULL);
    prof_counter_provider provider = {
        .size = sizeof provider, .name = "own", .list = list_one, .read = say_provider};
    ASSERT_OK(prof_counter_provider_register(&provider));
    prof_session *session = start_session(scratch_path("store"), NULL);
    prof_session *counting;
    prof_session_opts opts = {.size = sizeof opts,
                              .settings = "counters = own; counter-interval = never"};
    ASSERT_OK(prof_session_create(&opts, &counting));
    prof_buffer_opts buffer = {.size = sizeof buffer, .callback = say_callback};
    ASSERT_OK(prof_buffer_create(counting, &buffer, NULL));
    ASSERT_OK(prof_session_start(counting));

    int ends[2];
    REQUIRE(pipe2(ends, O_NONBLOCK) == 0);
    late_descriptor = ends[1];
    provoke_a_warning(session);
    ASSERT_OK(prof_session_destroy(counting));
    prof_session_destroy(session);
    const char *said = drain_pipe(ends[0]);
    ASSERT_CONTAINS(said, "logger");
    ASSERT_CONTAINS(said, "callback");
    ASSERT_CONTAINS(said, "provider");
}

Test(descriptors, a_forked_child_keeps_all_of_the_hosts)
{
    prof_session *session = start_session(scratch_path("store"), EVERYTHING);
    work(NULL);
    while (dup(STDERR_FILENO) < DESCRIPTOR_LIMIT)
        continue;
    pid_t child = fork();
    if (!child) {
        for (int number = 0; number < DESCRIPTOR_LIMIT; number++)
            if (fcntl(number, F_GETFD) < 0)
                _exit(1);
        _exit(0);
    }
    int status;
    REQUIRE(waitpid(child, &status, 0) == child);
    ASSERT_EQ(status, 0);
    ASSERT_OK(prof_session_destroy(session));
}

/* The constructor holds the loader's lock, so no other thread can load a library for it. */
Test(descriptors, a_session_can_come_and_go_inside_dlopen)
{
    warnings_capture();
    void *library = dlopen(CONSTRUCTOR, RTLD_NOW);
    cr_assert(library, "%s", dlerror());
    ASSERT_EQ(*(const int *)dlsym(library, "constructor_result"), 0);
}
