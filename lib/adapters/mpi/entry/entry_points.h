/* The functions that take the place of MPI's. */
#ifndef PROF_ADAPTERS_MPI_ENTRY_ENTRY_POINTS_H
#define PROF_ADAPTERS_MPI_ENTRY_ENTRY_POINTS_H

#include "../functions.h"

/* This copy's MPI_X and PMPI_X, whatever else defines those names. */
struct prof_mpi_entry_points {
    void *plain;
    void *profiling;
};

struct prof_mpi_entry_points prof_mpi_entry_points_of(enum prof_mpi_function function);

#endif
