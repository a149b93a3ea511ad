/* Uses MPI as mpi4py does: it asks which of MPI 4's functions exist. It prints the answers. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

/* NOLINTNEXTLINE(readability-redundant-declaration): not every mpi.h has it */
int MPI_Bcast_c(void *buffer, MPI_Count count, MPI_Datatype datatype, int root, MPI_Comm comm)
    __attribute__((weak));

int run(void)
{
    int level;
    int value = 0;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level);
    /* prof's look-ups must leave no error behind. UCX, under MPICH, leaves one of its own. */
    const char *leftover = dlerror();
    if (leftover && !strstr(leftover, "ucs_"))
        return 1;
    printf("weak %d, by name %d\n", MPI_Bcast_c != NULL, dlsym(RTLD_DEFAULT, "MPI_Send_c") != NULL);
    dlerror();
    int error = MPI_Bcast_c ? MPI_Bcast_c(&value, 1, MPI_INT, 0, MPI_COMM_WORLD)
                            : MPI_Bcast(&value, 1, MPI_INT, 0, MPI_COMM_WORLD);
    MPI_Finalize();
    dlerror();
    return error;
}
