/* Running a program, with its output and status captured. */
#ifndef TESTS_SUPPORT_PROCESS_H
#define TESTS_SUPPORT_PROCESS_H

#include <sys/types.h>

/** A NULL-terminated list of strings, for arguments and environments. */
#define STRINGS(...) ((const char *const[]){__VA_ARGS__, NULL})

/** Runs a program to its end, as in RUN("ls", "-l"). */
#define RUN(...) process_run(STRINGS(__VA_ARGS__), NULL)

struct process {
    pid_t pid;
    /** Its output so far can be read from these. */
    const char *out_path;
    const char *err_path;
};

struct outcome {
    int status; /**< the exit status, or -1 after a signal */
    int signal; /**< the signal that ended it, or 0 */
    /** Both valid until exit. */
    const char *out;
    const char *err;
};

/** Starts argv[0], searching PATH, with no input. `environment` (or NULL) changes the inherited
 *  one: "NAME=value" sets, and "NAME" removes. The process is killed if the calling thread ends. */
struct process process_start(const char *const *argv, const char *const *environment);

/** Waits for the end. After a minute it kills the process and fails the test. */
struct outcome process_wait(struct process process);

/** Waits until its standard output contains `text`. After a minute it fails the test. */
void process_await_output(struct process process, const char *text);

struct outcome process_run(const char *const *argv, const char *const *environment);

/** Fails the test, showing standard error, unless the exit status is this one. */
void assert_exit_status(struct outcome outcome, int status);

#endif
