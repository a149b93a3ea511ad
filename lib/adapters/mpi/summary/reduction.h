/* Merges the ranks' tables up a binomial tree. MPI's own reductions need the same names in all.
 * Communicators are given as Fortran's handles. */
#ifndef PROF_ADAPTERS_MPI_SUMMARY_REDUCTION_H
#define PROF_ADAPTERS_MPI_SUMMARY_REDUCTION_H

#include "../family.h"
#include "table.h"

/* This process's rank in the job, or -1 if tables cannot be merged over that communicator now. */
int prof_mpi_reducing_rank(int communicator) PER_FAMILY(reducing_rank);

/* Collective. Replaces *table with that of all ranks. A rank that has failed brings its error, and
 * all return the same one. Free *table either way. */
int prof_mpi_reduce_tables(int communicator, int error, struct prof_mpi_table **table)
    PER_FAMILY(reduce_tables);

#endif
