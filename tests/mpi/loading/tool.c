/* Another tool on MPI's profiling interface. It prints how many barriers it saw. */
#include <mpi.h>
#include <stdio.h>

static int barriers;

int MPI_Barrier(MPI_Comm comm)
{
    barriers++;
    return PMPI_Barrier(comm);
}

int MPI_Finalize(void)
{
    int error = PMPI_Finalize();
    printf("%d barriers\n", barriers);
    return error;
}
