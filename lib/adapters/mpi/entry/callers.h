/* What is known of each module that has called an entry point. */
#ifndef PROF_ADAPTERS_MPI_ENTRY_CALLERS_H
#define PROF_ADAPTERS_MPI_ENTRY_CALLERS_H

#include "library.h"

enum prof_mpi_caller_kind {
    PROF_MPI_CALLER_PROGRAM,
    /* MPI's Fortran bindings, which convert the arguments and may then call the PMPI name. */
    PROF_MPI_CALLER_FORTRAN,
    PROF_MPI_CALLER_MPI
};

struct prof_mpi_caller {
    const struct prof_mpi_caller *next;
    struct prof_mpi_module module;
    struct prof_mpi_library library;
    enum prof_mpi_caller_kind kind;
};

/* Takes a return address. The result is in `spare` if it cannot be kept. */
const struct prof_mpi_caller *prof_mpi_caller_at(const void *address,
                                                 struct prof_mpi_caller *spare);

#endif
