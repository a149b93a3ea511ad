/* Measuring each rank's clock against rank 0's. Both are collective over MPI_COMM_WORLD. */
#ifndef PROF_ADAPTERS_MPI_CLOCKS_OFFSETS_H
#define PROF_ADAPTERS_MPI_CLOCKS_OFFSETS_H

#include "../family.h"

/* Records the result, for present and future sessions. */
void prof_mpi_offsets_measure(void) PER_FAMILY(offsets_measure);

/* Frees what the first measurement set up, if there was one. */
void prof_mpi_offsets_end(void) PER_FAMILY(offsets_end);

#endif
