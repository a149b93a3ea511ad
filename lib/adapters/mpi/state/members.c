#include "members.h"

#include "world.h"

#include <stdlib.h>
#include <string.h>

static int *list_job_ranks(MPI_Group group, int count, bool is_world)
{
    int *ranks = calloc(2 * (size_t)count, sizeof *ranks);
    if (!ranks)
        return NULL;
    int *own_ranks = is_world ? ranks : ranks + count;
    for (int i = 0; i < count; i++)
        own_ranks[i] = i;
    /* Translating may take a search of the whole job for each member. */
    if (is_world || prof_mpi_world_translate(group, count, own_ranks, ranks))
        return ranks;
    free(ranks);
    return NULL;
}

bool prof_mpi_members_read(MPI_Comm comm, int (*group_of)(MPI_Comm, MPI_Group *),
                           struct prof_mpi_members *members)
{
    MPI_Group group;
    if (group_of(comm, &group) != MPI_SUCCESS)
        return false;
    int count = 0;
    PMPI(Group_size)(group, &count);
    int *ranks = count > 0 ? list_job_ranks(group, count, comm == MPI_COMM_WORLD) : NULL;
    PMPI(Group_free)(&group);
    if (!ranks)
        return false;

    struct prof_mpi_members found = {count, ranks[0], count > 1 ? ranks[1] - ranks[0] : 1, NULL, 0};
    for (int i = 0; i < count; i++) {
        found.hash = prof_mpi_mix(found.hash, (uint64_t)ranks[i]);
        if (ranks[i] < 0 || (i && ranks[i] - ranks[i - 1] != found.step))
            found.list = ranks;
    }
    bool is_whole = prof_mpi_members_copy(&found, members);
    free(ranks);
    return is_whole;
}

bool prof_mpi_members_copy(const struct prof_mpi_members *from, struct prof_mpi_members *to)
{
    *to = *from;
    if (!from->list)
        return true;
    size_t size = (size_t)from->count * sizeof *from->list;
    to->list = malloc(size);
    if (to->list)
        memcpy(to->list, from->list, size);
    return to->list != NULL;
}

void prof_mpi_members_free(struct prof_mpi_members *members)
{
    free(members->list);
}

static bool is_all_in_job(const struct prof_mpi_members *members)
{
    for (int i = 0; members->list && i < members->count; i++)
        if (members->list[i] < 0)
            return false;
    return true;
}

static int64_t step_after(const struct prof_mpi_members *members, int rank)
{
    return (int64_t)prof_mpi_job_rank(members, rank + 1) - prof_mpi_job_rank(members, rank);
}

/* Returns the number of words. Without `words`, it only counts. */
static size_t put_runs(const struct prof_mpi_members *members, uint64_t *words)
{
    size_t length = 0;
    for (int first = 0; first < members->count; length += 3) {
        int64_t step = first + 1 < members->count ? step_after(members, first) : 1;
        int last = members->list ? first : members->count - 1;
        while (last + 1 < members->count && step_after(members, last) == step)
            last++;
        if (words) {
            words[length] = prof_mpi_job_rank(members, first);
            words[length + 1] = (uint64_t)(last - first) + 1;
            words[length + 2] = (uint64_t)step;
        }
        first = last + 1;
    }
    return length;
}

uint64_t *prof_mpi_members_encode(const struct prof_mpi_members *own,
                                  const struct prof_mpi_members *remote, uint64_t *length)
{
    *length = 0;
    size_t needed = put_runs(own, NULL) + put_runs(remote, NULL);
    if (!needed || !is_all_in_job(own) || !is_all_in_job(remote))
        return NULL;
    uint64_t *words = malloc(needed * sizeof *words);
    if (words) {
        put_runs(remote, words + put_runs(own, words));
        *length = needed;
    }
    return words;
}
