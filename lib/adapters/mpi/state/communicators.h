/* What the adapter keeps of each communicator, as an attribute of it. None of this communicates. */
#ifndef PROF_ADAPTERS_MPI_STATE_COMMUNICATORS_H
#define PROF_ADAPTERS_MPI_STATE_COMMUNICATORS_H

#include "members.h"

#include <stdatomic.h>

struct prof_mpi_communicator {
    _Atomic unsigned references;
    _Atomic uint32_t id;     /* 0 until it is described, which is at its first use */
    _Atomic uint64_t splits; /* how many were made by calls that all its members take part in */
    uint64_t global_id;
    int rank;
    struct prof_mpi_members own;
    struct prof_mpi_members remote; /* empty, unless it connects two groups */
};

void prof_mpi_communicators_begin(void) PER_FAMILY(communicators_begin);
/* MPI_COMM_WORLD and MPI_COMM_SELF, which exist only after MPI_Init. */
void prof_mpi_communicators_adopt_predefined(void) PER_FAMILY(communicators_adopt_predefined);
void prof_mpi_communicators_end(void) PER_FAMILY(communicators_end);

/* Described, and valid while `comm` is. NULL for a bad handle, or if there is no memory. */
struct prof_mpi_communicator *prof_mpi_communicator_of(MPI_Comm comm) PER_FAMILY(communicator_of);

/* The same, but with a reference of the caller's, and without describing it. */
struct prof_mpi_communicator *prof_mpi_communicator_hold(MPI_Comm comm)
    PER_FAMILY(communicator_hold);

/* Around a call that duplicates one. The copy may not be usable yet when that returns, so it gets
 * its attribute through MPI's own copying. */
void prof_mpi_communicator_duplicating(bool is_so) PER_FAMILY(communicator_duplicating);

/* After any other call in which all of `parent` took part. Releases `parent`, which may be NULL.
 * `made` may be MPI_COMM_NULL. */
void prof_mpi_communicator_split(struct prof_mpi_communicator *parent, MPI_Comm made)
    PER_FAMILY(communicator_split);

/* After a call in which only the members of `made` took part. */
void prof_mpi_communicator_join(MPI_Comm made, uint64_t tag) PER_FAMILY(communicator_join);

/* After a call that frees one. The program's attribute callbacks may have used it there, when it
 * was too late for an attribute of the adapter's to be deleted. */
void prof_mpi_communicator_freed(void) PER_FAMILY(communicator_freed);

void prof_mpi_communicator_rename(MPI_Comm comm) PER_FAMILY(communicator_rename);

/* Both take NULL. */
struct prof_mpi_communicator *prof_mpi_communicator_retain(struct prof_mpi_communicator *known)
    PER_FAMILY(communicator_retain);
void prof_mpi_communicator_release(struct prof_mpi_communicator *known)
    PER_FAMILY(communicator_release);

/* The group that the ranks in a call refer to. */
static inline const struct prof_mpi_members *
prof_mpi_peers(const struct prof_mpi_communicator *known)
{
    return known->remote.count ? &known->remote : &known->own;
}

#endif
