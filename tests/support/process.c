#include "process.h"

#include "check.h"
#include "gate.h"
#include "scratch.h"

#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    CANNOT_RUN = 127
};

static size_t count_strings(const char *const *strings)
{
    size_t count = 0;
    while (strings && strings[count])
        count++;
    return count;
}

static bool is_changed(const char *variable, const char *const *changes)
{
    size_t length = strcspn(variable, "=");
    for (; changes && *changes; changes++)
        if (strcspn(*changes, "=") == length && strncmp(*changes, variable, length) == 0)
            return true;
    return false;
}

static const char **changed_environment(const char *const *changes)
{
    const char *const *inherited = (const char *const *)environ;
    const char **result =
        calloc(count_strings(inherited) + count_strings(changes) + 1, sizeof *result);
    REQUIRE(result);
    size_t count = 0;
    for (; *inherited; inherited++)
        if (!is_changed(*inherited, changes))
            result[count++] = *inherited;
    for (; changes && *changes; changes++)
        if (strchr(*changes, '='))
            result[count++] = *changes;
    return result;
}

static int create_output(const char *path)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    REQUIRE(descriptor >= 0);
    return descriptor;
}

/* fork() would copy the page tables of a sanitized test, which takes longer than most commands run,
 * and posix_spawn() cannot have the child die with the test. */
static pid_t spawn(const char *const *argv, const char **variables, const int streams[3])
{
    /* NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork, clang-analyzer-unix.Vfork) */
    pid_t child = vfork();
    if (child != 0)
        return child;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (int i = 0; i < 3; i++)
        dup2(streams[i], i);
    /* execvpe() would pass by the execve() of emulation/. */
    if (strchr(argv[0], '/'))
        execve(argv[0], (char *const *)argv, (char *const *)variables);
    else
        execvpe(argv[0], (char *const *)argv, (char *const *)variables);
    _exit(CANNOT_RUN);
    /* NOLINTEND(clang-analyzer-security.insecureAPI.vfork, clang-analyzer-unix.Vfork) */
}

struct process process_start(const char *const *argv, const char *const *environment)
{
    static atomic_uint started;
    unsigned number = atomic_fetch_add(&started, 1);
    struct process process = {.out_path = scratch_path(".stdout-%u", number),
                              .err_path = scratch_path(".stderr-%u", number)};
    const char **variables = changed_environment(environment);
    int input = open("/dev/null", O_RDONLY | O_CLOEXEC);
    int out = create_output(process.out_path);
    int err = create_output(process.err_path);

    process.pid = spawn(argv, variables, (int[]){input, out, err});
    REQUIRE(process.pid >= 0);
    close(input);
    close(out);
    close(err);
    free(variables);
    return process;
}

static const char *kept_contents(const char *path)
{
    char *contents = read_file(path, NULL);
    const char *kept = scratch_text("%s", contents);
    free(contents);
    return kept;
}

struct outcome process_wait(struct process process)
{
    int status = 0;
    struct patience patience = patience_begin();
    while (waitpid(process.pid, &status, WNOHANG) != process.pid) {
        if (!patience_pause(&patience)) {
            kill(process.pid, SIGKILL);
            waitpid(process.pid, NULL, 0);
            cr_assert_fail("the process did not end: %s", kept_contents(process.err_path));
        }
    }
    return (struct outcome){.status = WIFEXITED(status) ? WEXITSTATUS(status) : -1,
                            .signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0,
                            .out = kept_contents(process.out_path),
                            .err = kept_contents(process.err_path)};
}

static bool file_contains(const char *path, const char *text)
{
    char *contents = read_file(path, NULL);
    bool found = strstr(contents, text) != NULL;
    free(contents);
    return found;
}

void process_await_output(struct process process, const char *text)
{
    struct patience patience = patience_begin();
    while (!file_contains(process.out_path, text))
        if (!patience_pause(&patience))
            cr_assert_fail("the process never printed \"%s\": %s", text,
                           kept_contents(process.err_path));
}

struct outcome process_run(const char *const *argv, const char *const *environment)
{
    return process_wait(process_start(argv, environment));
}

void assert_exit_status(struct outcome outcome, int status)
{
    cr_assert_eq(outcome.status, status, "exit status %d (signal %d), not %d:\n%.4000s",
                 outcome.status, outcome.signal, status, outcome.err);
}
