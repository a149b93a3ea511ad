/* Collectives. A process sends what its send buffer contributes, and receives what lands in its
 * receive buffer, its own share included. Only the arguments that count in it are looked at. */
#include "collectives.h"

static uint64_t bytes_of_all(struct blocks blocks, int length)
{
    int64_t count = blocks.counts ? 0 : (int64_t)blocks.count * length;
    uint64_t bytes = 0;
    for (int i = 0; blocks.counts && i < length; i++) {
        if (blocks.types)
            bytes += bytes_of_one(blocks, i);
        else
            count += blocks.counts[i];
    }
    return bytes + prof_mpi_bytes(count, blocks.type);
}

struct part {
    struct prof_mpi_operation operation;
    int rank;
    int group_size;
    int peer_count;
    bool is_root;
    bool serves_root; /* it has a block for the root, or gets one */
};

static struct part part_in(uint32_t kind, MPI_Comm comm, int root)
{
    const struct prof_mpi_communicator *known = prof_mpi_communicator_of(comm);
    struct part part = {.operation = prof_mpi_operation(kind, known, root, -1)};
    if (!known)
        return part;
    part.rank = known->rank;
    part.group_size = known->own.count;
    part.peer_count = prof_mpi_peers(known)->count;
    part.is_root = root == (known->remote.count ? MPI_ROOT : known->rank);
    part.serves_root = root != MPI_ROOT && root != MPI_PROC_NULL;
    if (part.is_root)
        part.operation.transfer.peer = (uint32_t)prof_mpi_job.rank;
    return part;
}

static struct part part_without_root(uint32_t kind, MPI_Comm comm)
{
    return part_in(kind, comm, MPI_PROC_NULL);
}

static struct prof_mpi_operation with_bytes(struct part part, uint64_t sent, uint64_t received)
{
    part.operation.transfer.sent_bytes = sent;
    part.operation.transfer.received_bytes = received;
    return part.operation;
}

static struct prof_mpi_operation broadcast(count_type count, MPI_Datatype type, int root,
                                           MPI_Comm comm)
{
    struct part part = part_in(PROF_MESSAGE_BROADCAST, comm, root);
    uint64_t bytes = part.is_root || part.serves_root ? prof_mpi_bytes(count, type) : 0;
    return with_bytes(part, part.is_root ? bytes : 0, part.is_root ? 0 : bytes);
}

/* With MPI_IN_PLACE the arguments for the process's own block are ignored, and the block's size is
 * its entry among all the blocks. */
static uint64_t own_bytes(struct part part, const void *buffer, struct blocks own,
                          struct blocks all)
{
    return buffer == MPI_IN_PLACE ? bytes_of_one(all, part.rank) : bytes_of_one(own, 0);
}

static struct prof_mpi_operation gather(const void *from, struct blocks own, struct blocks all,
                                        int root, MPI_Comm comm)
{
    struct part part = part_in(PROF_MESSAGE_GATHER, comm, root);
    return with_bytes(part, part.serves_root ? own_bytes(part, from, own, all) : 0,
                      part.is_root ? bytes_of_all(all, part.peer_count) : 0);
}

static struct prof_mpi_operation scatter(struct blocks all, const void *to, struct blocks own,
                                         int root, MPI_Comm comm)
{
    struct part part = part_in(PROF_MESSAGE_SCATTER, comm, root);
    return with_bytes(part, part.is_root ? bytes_of_all(all, part.peer_count) : 0,
                      part.serves_root ? own_bytes(part, to, own, all) : 0);
}

static struct prof_mpi_operation allgather(const void *from, struct blocks own, struct blocks all,
                                           MPI_Comm comm)
{
    struct part part = part_without_root(PROF_MESSAGE_ALLGATHER, comm);
    return with_bytes(part, own_bytes(part, from, own, all), bytes_of_all(all, part.peer_count));
}

static struct prof_mpi_operation alltoall(const void *from, struct blocks sent,
                                          struct blocks received, MPI_Comm comm)
{
    struct part part = part_without_root(PROF_MESSAGE_ALLTOALL, comm);
    uint64_t bytes = bytes_of_all(received, part.peer_count);
    return with_bytes(part, from == MPI_IN_PLACE ? bytes : bytes_of_all(sent, part.peer_count),
                      bytes);
}

static struct prof_mpi_operation reduce(count_type count, MPI_Datatype type, int root,
                                        MPI_Comm comm)
{
    struct part part = part_in(PROF_MESSAGE_REDUCE, comm, root);
    uint64_t bytes = part.is_root || part.serves_root ? prof_mpi_bytes(count, type) : 0;
    return with_bytes(part, part.serves_root ? bytes : 0, part.is_root ? bytes : 0);
}

static struct prof_mpi_operation allreduce(count_type count, MPI_Datatype type, MPI_Comm comm)
{
    uint64_t bytes = prof_mpi_bytes(count, type);
    return with_bytes(part_without_root(PROF_MESSAGE_ALLREDUCE, comm), bytes, bytes);
}

static struct prof_mpi_operation reduce_scatter(struct blocks all, MPI_Comm comm)
{
    struct part part = part_without_root(PROF_MESSAGE_REDUCE_SCATTER, comm);
    return with_bytes(part, bytes_of_all(all, part.group_size), bytes_of_one(all, part.rank));
}

static struct prof_mpi_operation scan(count_type count, MPI_Datatype type, MPI_Comm comm,
                                      bool is_exclusive)
{
    struct part part = part_without_root(PROF_MESSAGE_SCAN, comm);
    uint64_t bytes = prof_mpi_bytes(count, type);
    return with_bytes(part, bytes, is_exclusive && part.rank == 0 ? 0 : bytes);
}

#define REDUCTION_PARAMETERS \
    (const void *from, void *to, count_type count, MPI_Datatype type, MPI_Op op, MPI_Comm comm)
#define REDUCTION_ARGUMENTS (from, to, count, type, op, comm)

/* clang-format off */
#ifndef PROF_MPI_LARGE_COUNTS
COLLECTIVE(Barrier, Ibarrier, (MPI_Comm comm), (comm),
           part_without_root(PROF_MESSAGE_BARRIER, comm).operation)
#endif
COLLECTIVE(Allreduce, Iallreduce, REDUCTION_PARAMETERS, REDUCTION_ARGUMENTS,
           allreduce(count, type, comm))
COLLECTIVE(Scan, Iscan, REDUCTION_PARAMETERS, REDUCTION_ARGUMENTS, scan(count, type, comm, false))
COLLECTIVE(Exscan, Iexscan, REDUCTION_PARAMETERS, REDUCTION_ARGUMENTS,
           scan(count, type, comm, true))
COLLECTIVE(Reduce_scatter_block, Ireduce_scatter_block, REDUCTION_PARAMETERS, REDUCTION_ARGUMENTS,
           reduce_scatter(EVEN(count, type), comm))
COLLECTIVE(Reduce_scatter, Ireduce_scatter,
           (const void *from, void *to, const count_type counts[], MPI_Datatype type, MPI_Op op,
            MPI_Comm comm),
           (from, to, counts, type, op, comm),
           reduce_scatter(VARIED(counts, type), comm))
COLLECTIVE(Reduce, Ireduce,
           (const void *from, void *to, count_type count, MPI_Datatype type, MPI_Op op, int root,
            MPI_Comm comm),
           (from, to, count, type, op, root, comm),
           reduce(count, type, root, comm))
COLLECTIVE(Bcast, Ibcast,
           (void *buffer, count_type count, MPI_Datatype type, int root, MPI_Comm comm),
           (buffer, count, type, root, comm),
           broadcast(count, type, root, comm))

COLLECTIVE(Gather, Igather, AND(EVEN_PARAMETERS, int root, MPI_Comm comm),
           AND(EVEN_ARGUMENTS, root, comm),
           gather(from, EVEN(count, type), EVEN(to_count, to_type), root, comm))
COLLECTIVE(Gatherv, Igatherv, AND(GATHERV_PARAMETERS, int root, MPI_Comm comm),
           AND(GATHERV_ARGUMENTS, root, comm),
           gather(from, EVEN(count, type), VARIED(to_counts, to_type), root, comm))
COLLECTIVE(Scatter, Iscatter, AND(EVEN_PARAMETERS, int root, MPI_Comm comm),
           AND(EVEN_ARGUMENTS, root, comm),
           scatter(EVEN(count, type), to, EVEN(to_count, to_type), root, comm))
COLLECTIVE(Scatterv, Iscatterv,
           (const void *from, const count_type counts[], const offset_type offsets[], MPI_Datatype type,
            void *to, count_type to_count, MPI_Datatype to_type, int root, MPI_Comm comm),
           (from, counts, offsets, type, to, to_count, to_type, root, comm),
           scatter(VARIED(counts, type), to, EVEN(to_count, to_type), root, comm))

COLLECTIVE(Allgather, Iallgather, AND(EVEN_PARAMETERS, MPI_Comm comm), AND(EVEN_ARGUMENTS, comm),
           allgather(from, EVEN(count, type), EVEN(to_count, to_type), comm))
COLLECTIVE(Allgatherv, Iallgatherv, AND(GATHERV_PARAMETERS, MPI_Comm comm),
           AND(GATHERV_ARGUMENTS, comm),
           allgather(from, EVEN(count, type), VARIED(to_counts, to_type), comm))
COLLECTIVE(Alltoall, Ialltoall, AND(EVEN_PARAMETERS, MPI_Comm comm), AND(EVEN_ARGUMENTS, comm),
           alltoall(from, EVEN(count, type), EVEN(to_count, to_type), comm))
COLLECTIVE(Alltoallv, Ialltoallv, ALLTOALLV_PARAMETERS, ALLTOALLV_ARGUMENTS,
           alltoall(from, VARIED(counts, type), VARIED(to_counts, to_type), comm))
COLLECTIVE(Alltoallw, Ialltoallw, ALLTOALLW_PARAMETERS(offset_type), ALLTOALLW_ARGUMENTS,
           alltoall(from, MIXED(counts, types), MIXED(to_counts, to_types), comm))
/* clang-format on */
