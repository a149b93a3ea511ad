/* Matching the program's MPI with an adapter, and looking up all that they need of each other. */
#ifndef PROF_ADAPTERS_MPI_ENTRY_BINDING_H
#define PROF_ADAPTERS_MPI_ENTRY_BINDING_H

#include "../adapter.h"
#include "library.h"

struct prof_mpi_binding {
    struct prof_mpi_library library;
    const struct prof_mpi_adapter *adapter; /* NULL if none fits */
    struct prof_mpi_symbols symbols;
    struct prof_mpi_route {
        void *plain;      /* for MPI_X; NULL if MPI lacks the function */
        void *recorded;   /* for PMPI_X, when it stands for a call of the program's */
        void *unrecorded; /* for PMPI_X otherwise */
        bool has_other_tool;
    } routes[PROF_MPI_RECORDED_COUNT];
};

/* Changes nothing but `binding`, so several threads may do it at once. */
void prof_mpi_binding_fill(const struct prof_mpi_library *library,
                           struct prof_mpi_binding *binding);

/* For the one that is chosen: hides what MPI lacks, and has the store say so if no adapter fits. */
void prof_mpi_binding_announce(const struct prof_mpi_binding *binding);

/* The PMPI name. The MPI name begins one character later. */
const char *prof_mpi_profiling_name(enum prof_mpi_function function);

#endif
