/* The process that the user started stays as the command's parent, so that it returns only once the
 * store is complete. To its own parent it must look like the command: it passes signals on, stops
 * when the command stops, takes the command along when it is killed, and ends as the command did.
 *
 * It has two more children: the recorder, and a witness of signals (see witness.h).
 */
#include "base/file.h"
#include "base/proc.h"
#include "cli/run/run.h"
#include "cli/run/witness.h"
#include "report/text/output.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdbool.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/types.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    /* As shells have them. */
    EXIT_NOT_EXECUTABLE = 126,
    EXIT_NOT_FOUND = 127,
    TERMINAL_CHECK_MS = 20,
    /* The recorder gives a sign of life ten times a second. */
    LONGEST_SILENCE_MS = 10000
};

struct supervisor {
    pid_t command;
    pid_t recorder;
    int control; /* the socket to the recorder */
    int gate;    /* the command starts when this is shut, and tells of a failed exec through it */
    bool has_own_group; /* see gets_own_group() */
    int terminal;       /* negative unless the command has its own group */
    struct prof_witness witness;
    sigset_t all;
};

/* What the command must inherit as it was. */
struct inheritance {
    sigset_t mask;
    struct sigaction on_child;
};

/* The controlling terminal, or a negative number. */
static int open_terminal(void)
{
    return prof_open("/dev/tty", O_RDWR | O_NONBLOCK);
}

/* Some shells make pipelines of socket pairs. */
static bool is_pipe(int descriptor)
{
    struct stat file;
    return fstat(descriptor, &file) == 0 && (S_ISFIFO(file.st_mode) || S_ISSOCK(file.st_mode));
}

/* Where `prof run` leads a job, the command would have led it, and scripts count on that, as in
 * `kill -- -$$`. So it gets a group of its own, and the terminal whenever `prof run` is given it.
 * The exception is a pipeline at a terminal, whose other commands must share that with it.
 * Call this while the process still has the command's standard streams. */
static bool gets_own_group(void)
{
    if (getpgrp() != getpid())
        return false;
    int terminal = is_pipe(STDOUT_FILENO) || is_pipe(STDERR_FILENO) ? open_terminal() : -1;
    if (terminal >= 0)
        close(terminal);
    return terminal < 0;
}

/* Makes `to` the foreground group if `from` is. SIGTTOU must be blocked. True if it did. */
static bool pass_terminal(int terminal, pid_t from, pid_t to)
{
    return terminal >= 0 && tcgetpgrp(terminal) == from && tcsetpgrp(terminal, to) == 0;
}

static void become_command(const struct prof_run_launch *launch, const struct inheritance *original,
                           pid_t parent, int gate)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    char ignored;
    if (read(gate, &ignored, 1) != 0 || getppid() != parent)
        _exit(PROF_EXIT_FAILED);
    sigaction(SIGCHLD, &original->on_child, NULL);
    sigprocmask(SIG_SETMASK, &original->mask, NULL);
    execvp(launch->program, launch->command);
    int error = errno;
    prof_write_quietly(gate, "!", 1);
    prof_tell("cannot run %s: %s", launch->program, strerror(error));
    _exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_NOT_EXECUTABLE);
}

/* In a session of its own, so that what stops or kills the command's group leaves it alone. */
static void become_recorder(const struct prof_run_launch *launch, const struct supervisor *self)
{
    setsid();
    prof_run_keep_descriptors(&self->control, 1);
    struct prof_recorder_opts opts = {
        .store = launch->store,
        .pid = (uint32_t)self->command,
        .hub = launch->hub,
        .control = self->control,
        .witness = self->has_own_group ? (uint32_t)self->witness.pid : 0,
        .command = prof_run_retitle("prof-recorder", launch->command)};
    if (prof_recorder_run(&opts) == 0)
        _exit(PROF_EXIT_DONE);
    _exit(prof_fail("%s", prof_last_error()));
}

/* Both ends are above the standard streams, of which the user may have closed some. */
static bool make_socket_pair(int ends[2])
{
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) != 0)
        return false;
    for (int i = 0; i < 2; i++) {
        ends[i] = pair[i];
        if (pair[i] > STDERR_FILENO)
            continue;
        ends[i] = fcntl(pair[i], F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
        close(pair[i]);
    }
    return ends[0] >= 0 && ends[1] >= 0;
}

/* Gives 0 in the child. Each keeps its end of the pair, in *end. */
static pid_t fork_with(const int pair[2], int *end)
{
    pid_t child = fork();
    *end = pair[child == 0];
    if (child >= 0)
        close(pair[child != 0]);
    return child;
}

static void start_helpers(const struct prof_run_launch *launch, struct supervisor *self)
{
    pid_t parent = getpid();
    int control[2];
    int questions[2];
    if (!make_socket_pair(control) || !make_socket_pair(questions))
        return;
    if ((self->witness.pid = fork_with(questions, &self->witness.socket)) == 0)
        prof_witness_serve(self->witness.socket, control[0], parent, self->command);
    if (self->witness.pid > 0 && (self->recorder = fork_with(control, &self->control)) == 0)
        become_recorder(launch, self);
}

static int start(const struct prof_run_launch *launch, struct supervisor *self)
{
    struct inheritance original;
    sigfillset(&self->all);
    sigprocmask(SIG_SETMASK, &self->all, &original.mask);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &original.on_child);
    pid_t parent = getpid();
    self->has_own_group = gets_own_group();
    int gate[2];
    if (make_socket_pair(gate) && (self->command = fork_with(gate, &self->gate)) == 0)
        become_command(launch, &original, parent, self->gate);
    if (self->command > 0)
        start_helpers(launch, self);
    if (self->recorder <= 0)
        return prof_fail("cannot start a process: %s", strerror(errno));

    /* If the recorder cannot start, it has said why, and the command runs without it. */
    char news;
    if (read(self->control, &news, 1) != 1)
        self->recorder = 0;
    /* Whoever reads the command's pipes must see their end when the command closes them. */
    prof_run_keep_descriptors((int[]){self->control, self->gate, self->witness.socket}, 3);
    self->terminal = self->has_own_group ? open_terminal() : -1;
    if (self->has_own_group)
        setpgid(self->command, self->command);
    pass_terminal(self->terminal, parent, self->command);
    shutdown(self->gate, SHUT_WR);
    return PROF_EXIT_DONE;
}

/* Nothing tells of a shell's `fg` for a job that is running. The command may have stopped for want
 * of the terminal since. */
static void hand_over_terminal(const struct supervisor *self)
{
    if (pass_terminal(self->terminal, getpid(), self->command) &&
        prof_proc_is_stopped((uint32_t)self->command))
        kill(-self->command, SIGCONT);
}

static void pass_on(const struct supervisor *self, const siginfo_t *signal)
{
    if (signal->si_code == SI_USER && signal->si_pid == self->witness.pid)
        return;
    pid_t group = getpgid(self->command);
    bool was_for_group = prof_witness_has_seen(&self->witness, signal);
    if (was_for_group && group == getpgrp())
        return;
    if (signal->si_code == SI_QUEUE)
        sigqueue(self->command, signal->si_signo, signal->si_value);
    else if (!was_for_group)
        kill(self->command, signal->si_signo);
    else if (group == self->command && getpgrp() == getpid())
        kill(-group, signal->si_signo);
}

/* Lets one signal have its default effect on this process. */
static void raise_with_default_action(int number)
{
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, number);
    sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    raise(number);
    sigprocmask(SIG_UNBLOCK, &one, NULL);
    sigprocmask(SIG_BLOCK, &one, NULL);
}

static void stop_like_command(const struct supervisor *self, int number)
{
    sigset_t pending;
    sigpending(&pending);
    if (sigismember(&pending, SIGCONT))
        return;
    prof_witness_tell_of_stop(&self->witness);
    raise_with_default_action(number);
    /* The kernel ignores a terminal's stop signal in an orphaned process group. If it has ignored
     * ours, the command would not have stopped in our group either, so it is continued. */
    sigpending(&pending);
    if (self->has_own_group && !sigismember(&pending, SIGCONT))
        kill(-self->command, SIGCONT);
}

static int wait_for_command(struct supervisor *self)
{
    for (;;) {
        siginfo_t signal;
        struct timespec check = {.tv_nsec = TERMINAL_CHECK_MS * (long)PROF_MILLISECOND};
        int number = sigtimedwait(&self->all, &signal, self->terminal >= 0 ? &check : NULL);
        hand_over_terminal(self);
        /* The kernel's own SIGCHLD has a positive code. */
        if (number > 0 && (number != SIGCHLD || signal.si_code <= 0))
            pass_on(self, &signal);
        int status;
        if (number != SIGCHLD || waitpid(self->command, &status, WNOHANG | WUNTRACED) <= 0)
            continue;
        if (!WIFSTOPPED(status))
            return status;
        stop_like_command(self, WSTOPSIG(status));
    }
}

/* Returns the recorder's last word, or 0 if it has died or is silent. */
static char wait_for_store(const struct supervisor *self, int status)
{
    char failure;
    struct prof_command_end end = {
        .wait_status = status, .was_executed = recv(self->gate, &failure, 1, MSG_DONTWAIT) != 1};
    send(self->control, &end, sizeof end, MSG_NOSIGNAL);
    char news = PROF_RECORDER_IS_BUSY;
    while (news == PROF_RECORDER_IS_BUSY) {
        struct pollfd control = {.fd = self->control, .events = POLLIN};
        if (poll(&control, 1, LONGEST_SILENCE_MS) != 1 || read(self->control, &news, 1) != 1)
            return 0;
    }
    return news;
}

static void finish_recording(const struct supervisor *self, const char *store, int status)
{
    char news = wait_for_store(self, status);
    int ending = 0;
    if (news == PROF_RECORDER_STAYS)
        return;
    /* One that has closed its socket is about to be a zombie. */
    struct pollfd control = {.fd = self->control};
    bool is_gone = news || poll(&control, 1, 0) == 1;
    if (is_gone)
        waitpid(self->recorder, &ending, 0);
    if (!news && is_gone)
        prof_tell("the recorder died (%s), so %s lacks what came after that",
                  WIFSIGNALED(ending) ? strsignal(WTERMSIG(ending)) : "it failed", store);
    else if (!news)
        prof_tell("the recorder, process %d, does not answer, so %s is not complete yet",
                  (int)self->recorder, store);
}

int prof_run_supervise(const struct prof_run_launch *launch)
{
    struct supervisor self = {0};
    int status = start(launch, &self);
    if (status)
        return status;
    status = wait_for_command(&self);
    pass_terminal(self.terminal, self.command, getpid());
    kill(self.witness.pid, SIGKILL);
    waitpid(self.witness.pid, NULL, 0);
    if (self.recorder)
        finish_recording(&self, launch->store, status);
    if (WIFEXITED(status))
        return WEXITSTATUS(status);
    /* A core of ours would overwrite the command's. */
    prctl(PR_SET_DUMPABLE, 0);
    raise_with_default_action(WTERMSIG(status));
    return 128 + WTERMSIG(status);
}
