/* Starting and ending MPI. */
#include "../clocks/clocks.h"
#include "../state/world.h"
#include "stand_in.h"

#include <prof/session.h>

#include <stdio.h>

static int begin_world(int error)
{
    if (error == MPI_SUCCESS) {
        prof_mpi_world_begin();
        prof_mpi_clocks_begin();
    }
    return error;
}

LISTED(take_Init, (int *argc, char ***argv))
{
    CALL_REGION(Init);
    return begin_world(REAL(Init)(argc, argv));
}

LISTED(take_Init_thread, (int *argc, char ***argv, int required, int *provided))
{
    CALL_REGION(Init_thread);
    return begin_world(REAL(Init_thread)(argc, argv, required, provided));
}

/* The adapter stays active to the end of it, since libraries communicate in its callbacks. */
LISTED(take_Finalize, (void))
{
    CALL_REGION(Finalize);
    int error = REAL(Finalize)();
    if (error == MPI_SUCCESS)
        prof_mpi_world_end();
    return error;
}

LISTED(take_Session_init, (MPI_Info info, MPI_Errhandler handler, prof_mpi_session *session))
{
    CALL_REGION(Session_init);
    int error = REAL(Session_init)(info, handler, session);
    if (error == MPI_SUCCESS)
        prof_mpi_session_begin(*session);
    return error;
}

static int close_session(prof_mpi_session *session);

LISTED(take_Session_finalize, (prof_mpi_session * session))
{
    CALL_REGION(Session_finalize);
    return close_session(session);
}

LISTED(pass_Session_finalize, (prof_mpi_session * session))
{
    return close_session(session);
}

static int close_session(prof_mpi_session *session)
{
    bool was_open = session && prof_mpi_sessions_remove(*session);
    int error = REAL(Session_finalize)(session);
    if (was_open && error == MPI_SUCCESS)
        prof_mpi_session_end();
    else if (was_open)
        prof_mpi_sessions_add(*session);
    return error;
}

STAND_IN(Abort, (MPI_Comm comm, int code), (comm, code))
{
    CALL_REGION(Abort);
    char text[16];
    snprintf(text, sizeof text, "%d", code);
    prof_metadata("mpi.abort", text);
    prof_flush_all();
    return REAL(Abort)(comm, code);
}
