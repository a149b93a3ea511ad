#include "cli/run/witness.h"

#include "base/proc.h"
#include "cli/run/run.h"

#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    LOOK_INTERVAL_MS = 100,
    /* A stopped witness, as after a SIGSTOP for the whole group, goes on with the group. */
    LONGEST_ANSWER_MS = 1000,
    /* In place of a signal's number. */
    SUPERVISOR_STOPS = 0
};

struct question {
    int number;
    pid_t sender;
};

static bool take_signal(struct question question)
{
    sigset_t one;
    sigemptyset(&one);
    sigaddset(&one, question.number);
    siginfo_t signal;
    return sigtimedwait(&one, &signal, &(struct timespec){0}) > 0 &&
           signal.si_pid == question.sender;
}

/* `are_both_stopped` is what was true at the last look. Returns what is now. */
static bool keep_in_step(pid_t supervisor, pid_t command, bool are_both_stopped)
{
    if (!prof_proc_is_stopped((uint32_t)supervisor))
        return false;
    if (prof_proc_is_stopped((uint32_t)command))
        return true;
    if (are_both_stopped)
        kill(supervisor, SIGCONT);
    else
        kill(command, SIGSTOP);
    return !are_both_stopped;
}

static _Noreturn void tell_of_kill(int control)
{
    static const struct prof_command_end end = {.was_killed = true};
    send(control, &end, sizeof end, MSG_NOSIGNAL);
    _exit(0);
}

void prof_witness_serve(int socket, int control, pid_t supervisor, pid_t command)
{
    prof_run_keep_descriptors((int[]){socket, control}, 2);
    close(STDERR_FILENO);
    /* `killall prof` then means the supervisor alone, and is passed on. */
    prctl(PR_SET_NAME, "prof-witness");
    for (bool are_both_stopped = false;;) {
        struct question question;
        if (poll(&(struct pollfd){.fd = socket, .events = POLLIN}, 1, LOOK_INTERVAL_MS) != 1) {
            are_both_stopped = keep_in_step(supervisor, command, are_both_stopped);
            continue;
        }
        if (read(socket, &question, sizeof question) != sizeof question)
            tell_of_kill(control);
        are_both_stopped = question.number == SUPERVISOR_STOPS;
        if (!are_both_stopped)
            send(socket, &(bool){take_signal(question)}, sizeof(bool), MSG_NOSIGNAL);
    }
}

bool prof_witness_has_seen(const struct prof_witness *witness, const siginfo_t *signal)
{
    bool has_seen;
    /* An answer that came too late. */
    while (recv(witness->socket, &has_seen, sizeof has_seen, MSG_DONTWAIT) > 0)
        continue;
    struct question question = {signal->si_signo, signal->si_pid};
    struct pollfd answer = {.fd = witness->socket, .events = POLLIN};
    if (send(witness->socket, &question, sizeof question, MSG_NOSIGNAL) > 0 &&
        poll(&answer, 1, LONGEST_ANSWER_MS) == 1 &&
        read(witness->socket, &has_seen, sizeof has_seen) > 0)
        return has_seen;
    /* Without a witness: what the kernel sends comes from the terminal, and is for the group. */
    return signal->si_code == SI_KERNEL;
}

void prof_witness_tell_of_stop(const struct prof_witness *witness)
{
    send(witness->socket, &(struct question){SUPERVISOR_STOPS, 0}, sizeof(struct question),
         MSG_NOSIGNAL);
}
