/* An MPI that prof has no adapter for. Its handles are 64-bit numbers. */
#ifndef TESTS_MPI_LOADING_FOREIGN_MPI_H
#define TESTS_MPI_LOADING_FOREIGN_MPI_H

#include <stdint.h>

int MPI_Init(int *argc, char ***argv);
int MPI_Sendrecv(const void *from, int count, int64_t type, int receiver, int tag, void *to,
                 int room, int64_t to_type, int sender, int wanted_tag, int64_t comm, void *status);

#endif
