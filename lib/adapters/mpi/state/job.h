/* What the adapter knows of this process while MPI runs: from MPI_Init to MPI_Finalize, and while
 * an MPI session is open. */
#ifndef PROF_ADAPTERS_MPI_STATE_JOB_H
#define PROF_ADAPTERS_MPI_STATE_JOB_H

#include "../family.h"

#include <stdatomic.h>

extern struct prof_mpi_job {
    atomic_bool is_active;
    atomic_bool has_concurrent_calls;
    int rank;
    int size;
} prof_mpi_job PER_FAMILY(job);

static inline bool prof_mpi_is_active(void)
{
    /* Acquire pairs with the release in job.c's activate(). */
    return atomic_load_explicit(&prof_mpi_job.is_active, memory_order_acquire);
}

static inline bool prof_mpi_has_concurrent_calls(void)
{
    return atomic_load_explicit(&prof_mpi_job.has_concurrent_calls, memory_order_relaxed);
}

void prof_mpi_world_begin(void) PER_FAMILY(world_begin);
void prof_mpi_world_end(void) PER_FAMILY(world_end);

/* Begins if MPI_Init was called in a way that the adapter did not see. False if it was not called.
 */
bool prof_mpi_begin_late(void) PER_FAMILY(begin_late);

/* After MPI has opened one, and after it has closed one. */
void prof_mpi_session_begin(prof_mpi_session session) PER_FAMILY(session_begin);
void prof_mpi_session_end(void) PER_FAMILY(session_end);

#endif
