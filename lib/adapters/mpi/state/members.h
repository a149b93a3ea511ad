/* The members of a group, by their ranks in the whole job. */
#ifndef PROF_ADAPTERS_MPI_STATE_MEMBERS_H
#define PROF_ADAPTERS_MPI_STATE_MEMBERS_H

#include "../family.h"

#include <prof/message.h>

struct prof_mpi_members {
    int count;
    /* Most groups are evenly spaced, and need no list. */
    int first;
    int step;
    int *list; /* negative for a process of another job */
    uint64_t hash;
};

/* `group_of` picks one of the communicator's groups. Both are false if there is no memory. */
bool prof_mpi_members_read(MPI_Comm comm, int (*group_of)(MPI_Comm, MPI_Group *),
                           struct prof_mpi_members *members) PER_FAMILY(members_read);
bool prof_mpi_members_copy(const struct prof_mpi_members *from, struct prof_mpi_members *to)
    PER_FAMILY(members_copy);
void prof_mpi_members_free(struct prof_mpi_members *members) PER_FAMILY(members_free);

/* As prof_communicator_info.members, for free(). NULL if not all are in this job. */
uint64_t *prof_mpi_members_encode(const struct prof_mpi_members *own,
                                  const struct prof_mpi_members *remote, uint64_t *length)
    PER_FAMILY(members_encode);

/* PROF_MESSAGE_NONE for a wildcard, or a process of another job. */
static inline uint32_t prof_mpi_job_rank(const struct prof_mpi_members *members, int rank)
{
    if (rank < 0 || rank >= members->count)
        return PROF_MESSAGE_NONE;
    int job_rank = members->list ? members->list[rank] : members->first + rank * members->step;
    return job_rank < 0 ? PROF_MESSAGE_NONE : (uint32_t)job_rank;
}

static inline uint64_t prof_mpi_mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ hash >> 31) * UINT64_C(0xbf58476d1ce4e5b9) + value + 1;
    hash = (hash ^ hash >> 29) * UINT64_C(0x94d049bb133111eb);
    return hash ^ hash >> 32;
}

#endif
