#include "foreign_mpi.h"

#include <inttypes.h>
#include <stdio.h>

/* NOLINTNEXTLINE(readability-non-const-parameter): as MPI declares it */
int MPI_Init(int *argc, char ***argv)
{
    return argc || argv;
}

int MPI_Sendrecv(const void *from, int count, int64_t type, int receiver, int tag, void *to,
                 int room, int64_t to_type, int sender, int wanted_tag, int64_t comm, void *status)
{
    printf("%s %d %" PRIx64 " %d %d %s %d %" PRIx64 " %d %d %" PRIx64 " %s\n", (const char *)from,
           count, type, receiver, tag, (char *)to, room, to_type, sender, wanted_tag, comm,
           (char *)status);
    return 42;
}
