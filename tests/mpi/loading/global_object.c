/* A library that starts MPI before main() and ends it afterwards. */
#include <mpi.h>
#include <stddef.h>

static int value;

__attribute__((constructor)) static void begin(void)
{
    MPI_Init(NULL, NULL);
    MPI_Bcast(&value, 1, MPI_INT, 0, MPI_COMM_WORLD);
}

int run(void)
{
    return MPI_Barrier(MPI_COMM_WORLD);
}

__attribute__((destructor)) static void end(void)
{
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    MPI_Finalize();
}
