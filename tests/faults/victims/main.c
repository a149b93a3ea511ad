/* Takes orders from the board, and checks after each that prof left the host as it was. */
#include "victim.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    FAILED_STATUS = 99,
    NOBODY = 65534
};

struct board *board;
prof_session *session;
static prof_buffer *buffer;

void victim_fail(const char *what, const char *file, int line)
{
    fprintf(stderr, "%s:%d: the victim expected %s (errno %d; prof_last_error: %s)\n", file, line,
            what, errno, prof_last_error());
    _exit(FAILED_STATUS);
}

pthread_t victim_thread(void *(*function)(void *), void *argument)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    /* Thousands run at once. ThreadSanitizer raises this to what it needs. */
    pthread_attr_setstacksize(&attributes, 256 * 1024);
    pthread_t thread;
    EXPECT(pthread_create(&thread, &attributes, function, argument) == 0);
    pthread_attr_destroy(&attributes);
    return thread;
}

static void keep_warning(const char *message, void *user)
{
    (void)user;
    static atomic_size_t used;
    size_t length = strlen(message);
    size_t offset = atomic_fetch_add(&used, length + 1);
    if (offset + length + 1 < sizeof board->warnings) {
        memcpy(board->warnings + offset, message, length + 1);
        board->warnings[offset + length] = '\n';
    }
}

static void receive_batch(const prof_batch *batch, void *user)
{
    (void)user;
    PROF_BATCH_FOREACH (record, batch)
        board->callback_events += (PROF_KIND_BIT(record->kind) & PROF_KINDS_EVENTS) != 0;
    while (board->callback_action == CALLBACK_BLOCKS) {
        board->callback_is_blocked = true;
        usleep(1000);
    }
    board->callback_is_blocked = false;
    if (board->callback_action == CALLBACK_EXITS)
        exit(VICTIM_STATUS);
}

static int create_session(void)
{
    prof_session_opts opts = board->opts;
    opts.store = board->store;
    return prof_session_create(&opts, &session);
}

static int add_buffer(void)
{
    prof_buffer_opts opts = {.size = sizeof opts, .callback = receive_batch};
    return prof_buffer_create(session, &opts, &buffer);
}

static int publish_stats(void)
{
    board->store_stats.size = sizeof board->store_stats;
    board->buffer_stats.size = sizeof board->buffer_stats;
    int error = prof_session_stats(session, &board->store_stats);
    return !error && buffer ? prof_buffer_stats(buffer, &board->buffer_stats) : error;
}

static int carry_out(enum order order, uint64_t argument)
{
    switch (order) {
    case ORDER_CREATE:
        return create_session();
    case ORDER_ADD_BUFFER:
        return add_buffer();
    case ORDER_START:
        return prof_session_start(session);
    case ORDER_FLUSH:
        return lanes_flush();
    case ORDER_STOP:
        return prof_session_stop(session);
    case ORDER_DESTROY:
        return prof_session_destroy(session);
    case ORDER_STATS:
        return publish_stats();
    case ORDER_PIN:
        return prof_session_pin(session, board->pin_from_ns, board->pin_to_ns);
    case ORDER_KEEP_FLUSHING:
        lanes_keep_flushing((unsigned)argument);
        return 0;
    case ORDER_START_LANE:
        lane_start((unsigned)argument);
        return 0;
    case ORDER_RETIRE_LANE:
        lane_retire((unsigned)argument);
        return 0;
    case ORDER_CHURN:
        churn_threads(argument);
        return 0;
    case ORDER_CROWD:
        crowd_threads(argument);
        return 0;
    case ORDER_FORK:
        return fork_child((enum child)argument);
    case ORDER_WRITE:
        return write_regions(argument);
    case ORDER_READ:
        return count_stored_events();
    case ORDER_DROP_PRIVILEGES:
        return geteuid() == 0 && setuid(NOBODY) != 0 ? -errno : 0;
    default:
        return 0;
    }
}

static void end_if_ordered(enum order order, char **argv)
{
    switch (order) {
    case ORDER_EXEC:
        execv(argv[0], argv);
        victim_fail("exec to work", __FILE__, __LINE__);
    case ORDER_EXIT:
        exit(VICTIM_STATUS);
    case ORDER_EXIT_AT_ONCE:
        _exit(VICTIM_STATUS);
    case ORDER_END_MAIN_THREAD:
        pthread_exit(NULL);
    case ORDER_SEGFAULT:
        *(volatile char *)mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) = 1;
        victim_fail("a segfault", __FILE__, __LINE__);
    default:
        break;
    }
}

/* Unsafe, but common in the handlers that jobs install for the scheduler's warning signal. */
static void exit_from_handler(int number)
{
    (void)number;
    exit(VICTIM_STATUS); /* NOLINT(bugprone-signal-handler,cert-msc54-cpp,cert-sig30-c) */
}

static const int watched_signals[] = {SIGSEGV, SIGBUS, SIGTERM, SIGXFSZ, SIGPIPE};
#define WATCHED_SIGNALS (sizeof watched_signals / sizeof watched_signals[0])

static void set_up_signals(void)
{
    sigset_t none;
    sigemptyset(&none);
    pthread_sigmask(SIG_SETMASK, &none, NULL);
    for (size_t i = 0; i < WATCHED_SIGNALS; i++)
        signal(watched_signals[i], SIG_DFL);
    signal(SIGUSR1, exit_from_handler);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}

static void expect_signals_untouched(void)
{
    sigset_t blocked;
    pthread_sigmask(SIG_SETMASK, NULL, &blocked);
    for (size_t i = 0; i < WATCHED_SIGNALS; i++) {
        struct sigaction action;
        EXPECT(sigaction(watched_signals[i], NULL, &action) == 0);
        EXPECT(action.sa_handler == SIG_DFL);
        EXPECT(!sigismember(&blocked, watched_signals[i]));
    }
}

static struct board *map_board(const char *path)
{
    int descriptor = open(path, O_RDWR);
    void *memory = mmap(NULL, sizeof *board, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    EXPECT(memory != MAP_FAILED);
    close(descriptor);
    return memory;
}

int main(int argc, char **argv)
{
    EXPECT(argc == 2);
    board = map_board(argv[1]);
    set_up_signals();
    late_calls_at_exit();
    prof_set_logger(keep_warning, NULL);
    for (;;) {
        if (sem_wait(&board->posted) != 0)
            continue;
        enum order order = board->order;
        board->result = carry_out(order, board->argument);
        snprintf(board->error, sizeof board->error, "%s", prof_last_error());
        expect_signals_untouched();
        sem_post(&board->answered);
        end_if_ordered(order, argv);
    }
}
