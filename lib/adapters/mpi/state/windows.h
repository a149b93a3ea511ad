/* The communicator that each window was made from, as an attribute of the window. */
#ifndef PROF_ADAPTERS_MPI_STATE_WINDOWS_H
#define PROF_ADAPTERS_MPI_STATE_WINDOWS_H

#include "communicators.h"

void prof_mpi_windows_begin(void) PER_FAMILY(windows_begin);

/* Takes over a reference to `known`, which may be NULL. */
void prof_mpi_window_opened(MPI_Win window, struct prof_mpi_communicator *known)
    PER_FAMILY(window_opened);

/* Valid while the window is. NULL if it is not known. */
const struct prof_mpi_communicator *prof_mpi_window_communicator(MPI_Win window)
    PER_FAMILY(window_communicator);

#endif
