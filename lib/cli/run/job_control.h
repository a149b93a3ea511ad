/* The command's process group and terminal.
 *
 * Where `prof run` leads a job, the command would have led it, and scripts count on that, as in
 * `kill -- -$$`. So it gets a group of its own, and the terminal whenever `prof run` is given it.
 * The exception is a pipeline at a terminal, whose other commands must share that with it.
 */
#ifndef PROF_CLI_RUN_JOB_CONTROL_H
#define PROF_CLI_RUN_JOB_CONTROL_H

#include <stdbool.h>
#include <sys/types.h>

/* In `prof run`, while it has the command's standard streams. */
bool prof_job_gets_own_group(void);

/* The controlling terminal, or a negative number. */
int prof_terminal_open(void);

/* Makes `to` the foreground group if `from` is. SIGTTOU must be blocked. True if it did. */
bool prof_terminal_pass(int terminal, pid_t from, pid_t to);

#endif
