/* The group of all of the job's processes. It comes from MPI_COMM_WORLD or, in a program that does
 * not call MPI_Init, from one of its sessions. */
#ifndef PROF_ADAPTERS_MPI_STATE_WORLD_H
#define PROF_ADAPTERS_MPI_STATE_WORLD_H

#include "../family.h"

/* Whether it is after MPI_Init and before MPI_Finalize. */
bool prof_mpi_world_is_running(void) PER_FAMILY(world_is_running);

/* This process's rank, and the number of ranks. */
void prof_mpi_world_place(int *rank, int *size) PER_FAMILY(world_place);

/* Gives the job's ranks for some of a group's: negative for a process of another job. */
bool prof_mpi_world_translate(MPI_Group group, int count, const int *ranks, int *job_ranks)
    PER_FAMILY(world_translate);

/* False if there is no memory. */
bool prof_mpi_sessions_add(prof_mpi_session session) PER_FAMILY(sessions_add);
/* Before MPI closes it. False if it was not added. */
bool prof_mpi_sessions_remove(prof_mpi_session session) PER_FAMILY(sessions_remove);
bool prof_mpi_sessions_are_open(void) PER_FAMILY(sessions_are_open);

#endif
