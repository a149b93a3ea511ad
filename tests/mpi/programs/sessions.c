/* Uses MPI without MPI_Init. Exits with 77 if this MPI has no sessions. */
#include <mpi.h>

#if MPI_VERSION >= 4

static MPI_Comm reversed_world(MPI_Session session, const char *name)
{
    MPI_Group world;
    MPI_Group reversed;
    MPI_Comm comm;
    MPI_Group_from_session_pset(session, "mpi://WORLD", &world);
    MPI_Group_incl(world, 2, (int[]){1, 0}, &reversed);
    MPI_Comm_create_from_group(reversed, name, MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Comm_set_name(comm, name);
    MPI_Group_free(&reversed);
    MPI_Group_free(&world);
    return comm;
}

static void talk(MPI_Session session, const char *name)
{
    MPI_Comm comm = reversed_world(session, name);
    int rank;
    MPI_Comm_rank(comm, &rank);
    if (rank == 0)
        MPI_Send(&rank, 1, MPI_INT, 1, 5, comm);
    else
        MPI_Recv(&rank, 1, MPI_INT, MPI_ANY_SOURCE, 5, comm, MPI_STATUS_IGNORE);
    MPI_Comm_free(&comm);
}

int main(void)
{
    MPI_Session sessions[2];
    for (int i = 0; i < 2; i++)
        MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &sessions[i]);
    talk(sessions[1], "first");
    MPI_Session_finalize(&sessions[1]);
    talk(sessions[0], "second");
    return MPI_Session_finalize(&sessions[0]);
}

#else

int main(void)
{
    return 77;
}

#endif
