/* Forks from inside a region, with the parent's events still waiting in its ring. */
#include "victim.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static void use_inherited_session(void)
{
    /* More than a ring holds, and nothing drains it. */
    for (unsigned i = 0; i < 100000; i++) {
        PROF_SCOPE("in no session");
    }
    EXPECT(prof_session_start(session) == -EBADF);
    EXPECT(prof_session_flush(session) == 0);
    EXPECT(prof_session_stop(session) == 0);
    EXPECT(prof_session_destroy(session) == 0);
}

static prof_session *record_in_own_session(void)
{
    prof_session_opts opts = board->opts;
    opts.store = board->store;
    prof_session *own = NULL;
    EXPECT(prof_session_create(&opts, &own) == 0);
    EXPECT(prof_session_start(own) == 0);
    for (unsigned i = 0; i < CHILD_REGIONS; i++) {
        PROF_SCOPE("in the child");
    }
    return own;
}

static _Noreturn void be_child(enum child behaviour)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    PROF_END();
    prof_mark("in no session");
    switch (behaviour) {
    case CHILD_EXITS_AT_ONCE:
        _exit(VICTIM_STATUS);
    case CHILD_USES_INHERITED_SESSION:
        use_inherited_session();
        break;
    case CHILD_STOPS_OWN_SESSION:
        EXPECT(prof_session_destroy(record_in_own_session()) == 0);
        break;
    case CHILD_EXITS_IN_OWN_SESSION:
        record_in_own_session();
        break;
    default:
        break;
    }
    exit(VICTIM_STATUS);
}

int fork_child(enum child behaviour)
{
    prof_mark("before fork");
    PROF_BEGIN("fork");
    pid_t child = fork();
    EXPECT(child >= 0);
    if (child == 0)
        be_child(behaviour);
    PROF_END();
    int status = 0;
    EXPECT(waitpid(child, &status, 0) == child);
    return status;
}
