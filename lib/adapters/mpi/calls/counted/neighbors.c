/* Collectives over the neighbours in a topology. */
#include "collectives.h"

struct neighbors {
    MPI_Comm comm;
    bool is_grid;
    int senders;
    int receivers;
};

static struct neighbors neighbors_in(MPI_Comm comm)
{
    int topology = MPI_UNDEFINED;
    if (IS_PLAUSIBLE(comm, MPI_COMM_NULL))
        PMPI(Topo_test)(comm, &topology);
    struct neighbors neighbors = {.comm = comm, .is_grid = topology == MPI_CART};
    int unused;
    if (topology == MPI_DIST_GRAPH) {
        PMPI(Dist_graph_neighbors_count)(comm, &neighbors.senders, &neighbors.receivers, &unused);
        return neighbors;
    }
    if (topology == MPI_CART) {
        PMPI(Cartdim_get)(comm, &neighbors.senders);
        neighbors.senders *= 2;
    } else if (topology == MPI_GRAPH) {
        int rank;
        PMPI(Comm_rank)(comm, &rank);
        PMPI(Graph_neighbors_count)(comm, rank, &neighbors.senders);
    }
    neighbors.receivers = neighbors.senders;
    return neighbors;
}

/* A grid has blocks for the neighbours beyond its edges too, which go nowhere. */
static bool exists(struct neighbors neighbors, int index)
{
    int sides[2] = {0};
    if (neighbors.is_grid)
        PMPI(Cart_shift)(neighbors.comm, index / 2, 1, &sides[0], &sides[1]);
    return sides[index % 2] != MPI_PROC_NULL;
}

static uint64_t bytes_between(struct neighbors neighbors, int count, struct blocks blocks)
{
    uint64_t bytes = 0;
    for (int i = 0; i < count; i++)
        if (exists(neighbors, i))
            bytes += bytes_of_one(blocks, i);
    return bytes;
}

static struct prof_mpi_operation exchange(struct blocks sent, struct blocks received, MPI_Comm comm)
{
    struct neighbors neighbors = neighbors_in(comm);
    struct prof_mpi_operation operation =
        prof_mpi_operation(PROF_MESSAGE_NEIGHBOR_EXCHANGE, prof_mpi_communicator_of(comm), -1, -1);
    operation.transfer.sent_bytes = bytes_between(neighbors, neighbors.receivers, sent);
    operation.transfer.received_bytes = bytes_between(neighbors, neighbors.senders, received);
    return operation;
}

/* clang-format off */
COLLECTIVE(Neighbor_allgather, Ineighbor_allgather, AND(EVEN_PARAMETERS, MPI_Comm comm),
           AND(EVEN_ARGUMENTS, comm), exchange(EVEN(count, type), EVEN(to_count, to_type), comm))
COLLECTIVE(Neighbor_allgatherv, Ineighbor_allgatherv, AND(GATHERV_PARAMETERS, MPI_Comm comm),
           AND(GATHERV_ARGUMENTS, comm),
           exchange(EVEN(count, type), VARIED(to_counts, to_type), comm))
COLLECTIVE(Neighbor_alltoall, Ineighbor_alltoall, AND(EVEN_PARAMETERS, MPI_Comm comm),
           AND(EVEN_ARGUMENTS, comm), exchange(EVEN(count, type), EVEN(to_count, to_type), comm))
COLLECTIVE(Neighbor_alltoallv, Ineighbor_alltoallv, ALLTOALLV_PARAMETERS, ALLTOALLV_ARGUMENTS,
           exchange(VARIED(counts, type), VARIED(to_counts, to_type), comm))
COLLECTIVE(Neighbor_alltoallw, Ineighbor_alltoallw, ALLTOALLW_PARAMETERS(MPI_Aint),
           ALLTOALLW_ARGUMENTS, exchange(MIXED(counts, types), MIXED(to_counts, to_types), comm))
/* clang-format on */
