/* Does something with its signals, and then computes in a session. It prints "ok" if it saw nothing
 * that it would not see without the session. Usage: WHAT STORE SETTINGS */
#include <prof/prof.h>

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static volatile sig_atomic_t handled;

__attribute__((noinline)) static void compute(clock_t microseconds)
{
    for (clock_t end = clock() + microseconds; clock() < end;)
        for (volatile int i = 0; i < 100000; i++)
            continue;
}

static void count_signal(int number)
{
    (void)number;
    handled++;
}

static bool set_all_handlers(void (*handler)(int))
{
    for (int number = 1; number < NSIG; number++)
        signal(number, handler);
    compute(200000);
    return !handled;
}

static bool block_and_look(void)
{
    sigset_t all;
    sigset_t pending;
    struct signalfd_siginfo info;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    int descriptor = signalfd(-1, &all, SFD_NONBLOCK);
    compute(200000);
    sigemptyset(&pending);
    sigpending(&pending);
    return sigisemptyset(&pending) && read(descriptor, &info, sizeof info) < 0 &&
           sigtimedwait(&all, NULL, &(struct timespec){0}) < 0;
}

static bool block_past_libc(void)
{
    uint64_t all = UINT64_MAX;
    uint64_t usual = 0;
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, &usual, sizeof all);
    compute(600000);
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &usual, NULL, sizeof usual);
    return true;
}

static void *wait_for_cancel(void *unused)
{
    while (pause())
        continue;
    return unused;
}

/* Both are done by signals of glibc's own. */
static bool change_ids_and_cancel(void)
{
    pthread_t thread;
    void *result = NULL;
    if (pthread_create(&thread, NULL, wait_for_cancel, NULL))
        return false;
    for (int i = 0; i < 50; i++) {
        compute(4000);
        if (setgid(getgid()))
            return false;
    }
    return !pthread_cancel(thread) && !pthread_join(thread, &result) && result == PTHREAD_CANCELED;
}

static bool act(const char *what, const char *program)
{
    if (strcmp(what, "exec") == 0) {
        compute(20000);
        execl(program, program, "execed", NULL);
        return false;
    }
    if (strcmp(what, "block") == 0)
        return block_and_look();
    if (strcmp(what, "raw-block") == 0)
        return block_past_libc();
    if (strcmp(what, "setgid") == 0)
        return change_ids_and_cancel();
    return set_all_handlers(strcmp(what, "reset") == 0    ? SIG_DFL
                            : strcmp(what, "ignore") == 0 ? SIG_IGN
                                                          : count_signal);
}

int main(int argc, char **argv)
{
    if (argc == 2) {
        compute(20000);
        return puts("ok") < 0;
    }
    if (argc != 4)
        return 2;
    prof_session *session;
    prof_session_opts opts = {.size = sizeof opts, .store = argv[2], .settings = argv[3]};
    if (prof_session_create(&opts, &session) || prof_session_start(session))
        return 2;
    puts(act(argv[1], argv[0]) ? "ok" : "disturbed");
    return prof_session_destroy(session) != 0;
}
