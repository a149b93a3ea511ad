/* The error that Open MPI's MPI_Waitall hides when it is given statuses.
 *
 * If a persistent request has failed before the call, the call raises that error only when the
 * statuses are ignored. The adapter needs the statuses, so it has to raise the error itself.
 */
#ifndef PROF_ADAPTERS_MPI_CALLS_HIDDEN_ERROR_H
#define PROF_ADAPTERS_MPI_CALLS_HIDDEN_ERROR_H

#include "../family.h"

/* After an MPI_Waitall that succeeded. Does what it would have done with its statuses ignored, and
 * returns what it would have returned. */
int prof_mpi_raise_hidden_error(int count, MPI_Request *requests, const MPI_Status *statuses)
    PER_FAMILY(raise_hidden_error);

#endif
