#include "cli/run/job_control.h"

#include "base/file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Some shells make pipelines of socket pairs. */
static bool is_pipe(int descriptor)
{
    struct stat file;
    return fstat(descriptor, &file) == 0 && (S_ISFIFO(file.st_mode) || S_ISSOCK(file.st_mode));
}

bool prof_job_gets_own_group(void)
{
    if (getpgrp() != getpid())
        return false;
    int terminal = is_pipe(STDOUT_FILENO) || is_pipe(STDERR_FILENO) ? prof_terminal_open() : -1;
    if (terminal >= 0)
        close(terminal);
    return terminal < 0;
}

int prof_terminal_open(void)
{
    return prof_open("/dev/tty", O_RDWR | O_NONBLOCK);
}

bool prof_terminal_pass(int terminal, pid_t from, pid_t to)
{
    return terminal >= 0 && tcgetpgrp(terminal) == from && tcsetpgrp(terminal, to) == 0;
}
