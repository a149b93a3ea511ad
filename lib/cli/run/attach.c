/* prof run --pid: this process is the recorder, until the tree ends or the user has had enough. */
#include "cli/run/run.h"
#include "report/text/output.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <unistd.h>

int prof_run_attach(const struct prof_run_request *request)
{
    /* Threads alone are of little use, and there is nothing else to record. */
    int status = prof_run_set(PROF_SETTING_PREFIX "CPU_SAMPLE", "1000", false);
    if (!status)
        status = prof_run_set_settings(request);
    const char *inside = status ? NULL : prof_run_needs_preload();
    if (inside)
        return prof_misuse("%s must be inside the process from its start, so --pid cannot have it; "
                           "start the program under prof run",
                           inside);
    if (!status && prof_recorder_check_access(request->pid) != 0)
        return prof_fail("%s", prof_last_error());
    char store[PATH_MAX];
    if (!status)
        status = prof_run_set_store(request->store, store);
    if (status)
        return status;

    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGINT);
    sigaddset(&endings, SIGTERM);
    sigaddset(&endings, SIGHUP);
    sigprocmask(SIG_BLOCK, &endings, NULL);
    /* Under another prof run, its clients are not ours. */
    unsetenv(PROF_RECORDER_VARIABLE);
    if (isatty(STDERR_FILENO))
        prof_tell("recording process %u until it ends, or until Ctrl-C", request->pid);
    struct prof_recorder_opts opts = {
        .store = store, .pid = request->pid, .control = signalfd(-1, &endings, SFD_CLOEXEC)};
    return prof_recorder_run(&opts) ? prof_fail("%s", prof_last_error()) : PROF_EXIT_DONE;
}
