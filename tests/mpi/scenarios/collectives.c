#include "scenario.h"

#include <ctype.h>
#include <stdio.h>

enum {
    ROOT = 1
};

static int out[32];
static int in[32];
static const int counts[] = {1, 2, 3};
static const int offsets[] = {0, 8, 16};
static const char *communicator = "MPI_COMM_WORLD";

static void expect_both(const char *name, const char *operation, int root, int sent, int received)
{
    char what[96];
    snprintf(what, sizeof what, "MPI_%s %s whole", name, operation);
    expect_in(communicator, what, root, NONE, sent, received);
    snprintf(what, sizeof what, "MPI_I%c%s %s posted", tolower(*name), name + 1, operation);
    expect_in(communicator, what, root, NONE, sent, received);
    snprintf(what, sizeof what, "MPI_Wait %s completed", operation);
    expect_in(communicator, what, root, NONE, sent, received);
}

#define BOTH(name, non_blocking_name, operation, root, sent, received, ...) \
    do {                                                                    \
        MPI_Request request;                                                \
        MPI_##name(__VA_ARGS__);                                            \
        MPI_##non_blocking_name(__VA_ARGS__, &request);                     \
        MPI_Wait(&request, MPI_STATUS_IGNORE);                              \
        expect_both(#name, operation, root, sent, received);                \
    } while (0)

/* What does not count in a rank is invalid there, so looking at it would end the job. */
static void rooted(MPI_Comm comm)
{
    int at_root = rank == ROOT;
    int own = counts[rank];
    MPI_Datatype roots_type = at_root ? MPI_INT : MPI_DATATYPE_NULL;
    MPI_Datatype others_type = at_root ? MPI_DATATYPE_NULL : MPI_INT;
    const int *roots_counts = at_root ? counts : NULL;
    void *in_place = at_root ? MPI_IN_PLACE : out;

    BOTH(Bcast, Ibcast, "broadcast", ROOT, at_root * 8, !at_root * 8, out, 2, MPI_INT, ROOT, comm);
    BOTH(Reduce, Ireduce, "reduce", ROOT, 8, at_root * 8, out, in, 2, MPI_INT, MPI_SUM, ROOT, comm);
    BOTH(Gather, Igather, "gather", ROOT, 8, at_root * 24, in_place, 2, others_type, in, 2,
         roots_type, ROOT, comm);
    BOTH(Gatherv, Igatherv, "gather", ROOT, own * 4, at_root * 24, out, own, MPI_INT, in,
         roots_counts, offsets, roots_type, ROOT, comm);
    BOTH(Scatter, Iscatter, "scatter", ROOT, at_root * 24, 8, out, 2, roots_type, in, 2, MPI_INT,
         ROOT, comm);
    BOTH(Scatterv, Iscatterv, "scatter", ROOT, at_root * 24, own * 4, in, roots_counts, offsets,
         roots_type, in_place, own, others_type, ROOT, comm);
}

static void among_all(MPI_Comm comm)
{
    int own = counts[rank];
    const int owns[] = {own, own, own};
    const MPI_Datatype types[] = {MPI_CHAR, MPI_SHORT, MPI_INT};
    const MPI_Datatype own_types[] = {types[rank], types[rank], types[rank]};
    const int ones[] = {1, 1, 1};

    BOTH(Barrier, Ibarrier, "barrier", NONE, 0, 0, comm);
    BOTH(Allgather, Iallgather, "allgather", NONE, 8, 24, out, 2, MPI_INT, in, 2, MPI_INT, comm);
    BOTH(Allgatherv, Iallgatherv, "allgather", NONE, own * 4, 24, MPI_IN_PLACE, 5,
         MPI_DATATYPE_NULL, in, counts, offsets, MPI_INT, comm);
    BOTH(Alltoall, Ialltoall, "alltoall", NONE, 24, 24, MPI_IN_PLACE, 5, MPI_DATATYPE_NULL, in, 2,
         MPI_INT, comm);
    BOTH(Alltoallv, Ialltoallv, "alltoall", NONE, 24, own * 12, out, counts, offsets, MPI_INT, in,
         owns, offsets, MPI_INT, comm);
    BOTH(Alltoallw, Ialltoallw, "alltoall", NONE, 7, 3 << rank, out, ones, offsets, types, in, ones,
         offsets, own_types, comm);
}

static void reductions(MPI_Comm comm)
{
    out[0] = rank;
    BOTH(Allreduce, Iallreduce, "allreduce", NONE, 8, 8, out, in, 2, MPI_INT, MPI_SUM, comm);
    REQUIRE(in[0] == 3);
    BOTH(Scan, Iscan, "scan", NONE, 8, 8, out, in, 2, MPI_INT, MPI_SUM, comm);
    BOTH(Exscan, Iexscan, "scan", NONE, 8, rank ? 8 : 0, out, in, 2, MPI_INT, MPI_SUM, comm);
    BOTH(Reduce_scatter, Ireduce_scatter, "reduce_scatter", NONE, 24, counts[rank] * 4, out, in,
         counts, MPI_INT, MPI_SUM, comm);
    BOTH(Reduce_scatter_block, Ireduce_scatter_block, "reduce_scatter", NONE, 24, 8, out, in, 2,
         MPI_INT, MPI_SUM, comm);
}

static void with_neighbors(MPI_Comm comm, const char *name, int sent, int received)
{
    const int ones[] = {1, 1};
    const MPI_Aint byte_offsets[] = {0, 8};
    const MPI_Datatype types[] = {MPI_INT, MPI_INT};
    MPI_Comm_set_name(comm, communicator = name);
    BOTH(Neighbor_allgather, Ineighbor_allgather, "neighbors", NONE, sent, received, out, 1,
         MPI_INT, in, 1, MPI_INT, comm);
    BOTH(Neighbor_allgatherv, Ineighbor_allgatherv, "neighbors", NONE, sent, received, out, 1,
         MPI_INT, in, ones, offsets, MPI_INT, comm);
    BOTH(Neighbor_alltoall, Ineighbor_alltoall, "neighbors", NONE, sent, received, out, 1, MPI_INT,
         in, 1, MPI_INT, comm);
    BOTH(Neighbor_alltoallv, Ineighbor_alltoallv, "neighbors", NONE, sent, received, out, ones,
         offsets, MPI_INT, in, ones, offsets, MPI_INT, comm);
    BOTH(Neighbor_alltoallw, Ineighbor_alltoallw, "neighbors", NONE, sent, received, out, ones,
         byte_offsets, types, in, ones, byte_offsets, types, comm);
    MPI_Comm_free(&comm);
}

static void topologies(void)
{
    MPI_Comm comm;
    MPI_Cart_create(MPI_COMM_WORLD, 1, &size, (int[]){0}, 0, &comm);
    with_neighbors(comm, "line", rank == 1 ? 8 : 4, rank == 1 ? 8 : 4);
    MPI_Graph_create(MPI_COMM_WORLD, 3, (int[]){2, 3, 4}, (int[]){1, 2, 0, 0}, 0, &comm);
    with_neighbors(comm, "star", rank ? 4 : 8, rank ? 4 : 8);
    const int weights[] = {1, 1};
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, rank ? 1 : 0, (int[]){0}, weights, rank ? 0 : 2,
                                   (int[]){1, 2}, weights, MPI_INFO_NULL, 0, &comm);
    with_neighbors(comm, "fan", rank ? 0 : 8, rank ? 4 : 0);
}

void collectives(void)
{
    rooted(MPI_COMM_WORLD);
    among_all(MPI_COMM_WORLD);
    reductions(MPI_COMM_WORLD);
    topologies();
}
