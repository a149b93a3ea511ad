#include "reduction.h"

#include "../state/world.h"

#include <errno.h>
#include <stdlib.h>

static int agree(MPI_Comm comm, int error)
{
    int worst = -EIO;
    PMPI(Allreduce)(&error, &worst, 1, MPI_INT, MPI_MIN, comm);
    return worst;
}

/* Without memory the message is still received, truncated, so that its sender goes on. */
static int absorb(MPI_Comm comm, int child, struct prof_mpi_table **table)
{
    MPI_Status status;
    int bytes = 0;
    if (PMPI(Probe)(child, 0, comm, &status) != MPI_SUCCESS)
        return -EIO;
    PMPI(Get_count)(&status, MPI_BYTE, &bytes);
    struct prof_mpi_table *theirs = malloc((size_t)bytes);
    int result =
        PMPI(Recv)(theirs, theirs ? bytes : 0, MPI_BYTE, child, 0, comm, MPI_STATUS_IGNORE);
    int error = theirs && result != MPI_SUCCESS ? -EIO : -ENOMEM;
    struct prof_mpi_table *merged =
        theirs && result == MPI_SUCCESS ? prof_mpi_table_merge(*table, theirs) : NULL;
    free(theirs);
    if (!merged)
        return error;
    free(*table);
    *table = merged;
    return 0;
}

static int merge_toward_first(MPI_Comm comm, int rank, struct prof_mpi_table **table)
{
    int size;
    PMPI(Comm_size)(comm, &size);
    int error = 0;
    int64_t distance = 1;
    for (; distance < size && !(rank & distance); distance *= 2) {
        int result = rank + distance < size ? absorb(comm, (int)(rank + distance), table) : 0;
        error = error ? error : result;
    }
    if (rank && PMPI(Send)(*table, (int)(*table)->bytes, MPI_BYTE, (int)(rank - distance), 0,
                           comm) != MPI_SUCCESS)
        error = -EIO;
    return error;
}

static int reduce(MPI_Comm comm, struct prof_mpi_table **table)
{
    int rank;
    PMPI(Comm_rank)(comm, &rank);
    int error = merge_toward_first(comm, rank, table);
    int bytes = (int)(*table)->bytes;
    if (PMPI(Bcast)(&bytes, 1, MPI_INT, 0, comm) != MPI_SUCCESS)
        error = -EIO;
    struct prof_mpi_table *room = realloc(*table, (size_t)bytes);
    if (room)
        *table = room;
    error = agree(comm, room ? error : -ENOMEM);
    if (!error && PMPI(Bcast)(*table, bytes, MPI_BYTE, 0, comm) != MPI_SUCCESS)
        error = -EIO;
    return error;
}

static MPI_Comm from_fortran(int communicator)
{
#ifdef MPICH
    return communicator;
#else
    MPI_Comm (*convert)(int) = prof_mpi_symbols.functions[PROF_MPI_Comm_f2c];
    return convert ? convert(communicator) : MPI_COMM_NULL;
#endif
}

int prof_mpi_reducing_rank(int communicator)
{
    if (!prof_mpi_world_is_running() && !prof_mpi_sessions_are_open())
        return -1;
    MPI_Comm comm = from_fortran(communicator);
    int is_inter = 1;
    if (IS_PLAUSIBLE(comm, MPI_COMM_NULL))
        PMPI(Comm_test_inter)(comm, &is_inter);
    int rank = -1;
    int size;
    if (!is_inter)
        prof_mpi_world_place(&rank, &size);
    return rank;
}

int prof_mpi_reduce_tables(int communicator, int error, struct prof_mpi_table **table)
{
    /* A communicator of its own keeps these messages from the program's wildcard receives.
     * MPI_Comm_dup would run the program's attribute callbacks. */
    MPI_Comm own;
    if (PMPI(Comm_split)(from_fortran(communicator), 0, 0, &own) != MPI_SUCCESS)
        return -EIO;
    PMPI(Comm_set_errhandler)(own, MPI_ERRORS_RETURN);
    error = agree(own, error);
    if (!error)
        error = reduce(own, table);
    PMPI(Comm_free)(&own);
    return error;
}
