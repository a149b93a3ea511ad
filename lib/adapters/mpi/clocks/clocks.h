/* When the ranks measure their clocks against rank 0's, which they do only under `mpi-align on`.
 * All of them take part, recording or not. */
#ifndef PROF_ADAPTERS_MPI_CLOCKS_CLOCKS_H
#define PROF_ADAPTERS_MPI_CLOCKS_CLOCKS_H

#include "../family.h"

/* At the end of MPI_Init. It also arranges for the measurement in MPI_Finalize. */
void prof_mpi_clocks_begin(void) PER_FAMILY(clocks_begin);

/* prof_mpi_align_clocks(). */
int prof_mpi_clocks_align(void) PER_FAMILY(clocks_align);

#endif
