/* Where each call goes: to an adapter, to another tool, or straight to MPI.
 *
 * A call is recorded once, at the last entry point before MPI. That is MPI_X, unless the call comes
 * through MPI's Fortran bindings or another tool defines MPI_X too. Both of those call PMPI_X.
 */
#ifndef PROF_ADAPTERS_MPI_ENTRY_ROUTES_H
#define PROF_ADAPTERS_MPI_ENTRY_ROUTES_H

#include "../adapter.h"

#include <stdatomic.h>

/* The targets of the MPI names, once they are known to be the same for every caller. */
extern void *_Atomic prof_mpi_fixed_routes[PROF_MPI_RECORDED_COUNT]
    __attribute__((visibility("hidden")));

/* The targets of a call by the MPI name, and by the PMPI name. Neither is NULL. */
void *prof_mpi_route(enum prof_mpi_function function, const void *return_address);
void *prof_mpi_profiling_route(enum prof_mpi_function function, const void *return_address);

/* The adapter that fits the MPI of that caller, or NULL. */
const struct prof_mpi_adapter *prof_mpi_adapter_for(const void *return_address);

#endif
