/* A process in the group of `prof run` that only watches what happens to `prof run` from outside.
 *
 * A signal that was sent to the whole group has reached the command already, or is for its whole
 * group. Nothing in the signal tells it from one for a single process, but the witness gets it too.
 * Linux signals a group's youngest member first, so the witness has it by the time it is asked.
 *
 * The witness also acts while `prof run` is stopped. It stops the command after a SIGSTOP, which
 * cannot be caught and passed on, and wakes `prof run` when the command goes on without it.
 */
#ifndef PROF_CLI_RUN_WITNESS_H
#define PROF_CLI_RUN_WITNESS_H

#include <signal.h>
#include <stdbool.h>

struct prof_witness {
    pid_t pid;
    int socket;
};

/* In the witness, with all signals blocked. If it outlives its socket, `prof run` was killed alone,
 * which it tells the recorder through `control`. */
_Noreturn void prof_witness_serve(int socket, int control, pid_t supervisor, pid_t command);

bool prof_witness_has_seen(const struct prof_witness *witness, const siginfo_t *signal);

/* The caller is about to stop because the command has. */
void prof_witness_tell_of_stop(const struct prof_witness *witness);

#endif
