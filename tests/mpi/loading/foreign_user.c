#include "foreign_mpi.h"

#include <stddef.h>

int run(void)
{
    return MPI_Init(NULL, NULL) != 0 || MPI_Sendrecv("from", 1, 0x200000002, -3, 4, "to", 5,
                                                     0x600000006, -7, 8, 0x900000009, "end") != 42;
}
