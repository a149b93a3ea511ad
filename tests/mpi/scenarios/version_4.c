/* The calls that MPI 4 added. */
#include "scenario.h"

#if MPI_VERSION >= 4

static int out[8];
static int in[8];

static void large_point_to_point(void)
{
    MPI_Request request;
    MPI_Irecv_c(in, 8, MPI_INT, MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, &request);
    expect("MPI_Irecv_c receive posted", NONE, 1, 0, 32);
    MPI_Send_c(out, 3, MPI_INT, right, 1, MPI_COMM_WORLD);
    expect("MPI_Send_c send whole", right, 1, 12, 0);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect("MPI_Wait receive completed", left, 1, 0, 12);
    MPI_Sendrecv_c(out, 1, MPI_INT, right, 2, in, 8, MPI_INT, left, MPI_ANY_TAG, MPI_COMM_WORLD,
                   MPI_STATUS_IGNORE);
    expect("MPI_Sendrecv_c send whole", right, 2, 4, 0);
    expect("MPI_Sendrecv_c receive whole", left, 2, 0, 4);
    MPI_Barrier(MPI_COMM_WORLD);
    expect("MPI_Barrier barrier whole", NONE, NONE, 0, 0);
}

static void large_collectives(void)
{
    const MPI_Count counts[] = {1, 2, 3};
    const MPI_Aint offsets[] = {0, 1, 3};
    MPI_Allgatherv_c(out, rank + 1, MPI_INT, in, counts, offsets, MPI_INT, MPI_COMM_WORLD);
    expect("MPI_Allgatherv_c allgather whole", NONE, NONE, 4L * (rank + 1), 24);

    const MPI_Count own[] = {rank + 1, rank + 1, rank + 1};
    const MPI_Datatype types[] = {MPI_SHORT, MPI_SHORT, MPI_SHORT};
    const MPI_Aint places[] = {0, 8, 16};
    MPI_Alltoallw_c(out, own, places, types, in, counts, places, types, MPI_COMM_WORLD);
    expect("MPI_Alltoallw_c alltoall whole", NONE, NONE, 6L * (rank + 1), 12);

    /* With one member nothing is moved, so the buffer need not be that large. */
    const MPI_Count beyond_int = 5000000000;
    MPI_Bcast_c(out, beyond_int, MPI_BYTE, 0, MPI_COMM_SELF);
    expect_in("MPI_COMM_SELF", "MPI_Bcast_c broadcast whole", rank, NONE, beyond_int, 0);
}

static void large_one_sided(void)
{
    MPI_Win window;
    int *base;
    MPI_Win_allocate_c(sizeof in, sizeof *in, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &window);
    MPI_Win_fence(0, window);
    MPI_Put_c(out, 2, MPI_INT, right, 0, 2, MPI_INT, window);
    expect("MPI_Put_c put whole", right, NONE, 8, 0);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
}

static void persistent_collectives(void)
{
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Allreduce_init(out, in, 2, MPI_INT, MPI_SUM, MPI_COMM_WORLD, MPI_INFO_NULL, &requests[0]);
    MPI_Bcast_init_c(&in[4], 3, MPI_INT, 1, MPI_COMM_WORLD, MPI_INFO_NULL, &requests[1]);
    for (int round = 0; round < 2; round++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, statuses);
        expect("MPI_Startall allreduce posted", NONE, NONE, 8, 8);
        expect("MPI_Waitall allreduce completed", NONE, NONE, 8, 8);
        expect("MPI_Startall broadcast posted", 1, NONE, rank == 1 ? 12 : 0, rank == 1 ? 0 : 12);
        expect("MPI_Waitall broadcast completed", 1, NONE, rank == 1 ? 12 : 0, rank == 1 ? 0 : 12);
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

static void partitioned(void)
{
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Psend_init(out, 4, 2, MPI_INT, right, 3, MPI_COMM_WORLD, MPI_INFO_NULL, &requests[0]);
    MPI_Precv_init(in, 2, 4, MPI_INT, left, 3, MPI_COMM_WORLD, MPI_INFO_NULL, &requests[1]);
    MPI_Startall(2, requests);
    MPI_Pready(0, requests[0]);
    MPI_Pready_range(1, 3, requests[0]);
    MPI_Waitall(2, requests, statuses);
    expect("MPI_Startall send posted", right, 3, 32, 0);
    expect("MPI_Startall receive posted", left, 3, 0, 32);
    expect("MPI_Waitall send completed", right, 3, 32, 0);
    expect("MPI_Waitall receive completed", left, 3, 0, 32);
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

static void exchanges(void)
{
    MPI_Comm copy;
    MPI_Request request;
    MPI_Comm_idup_with_info(MPI_COMM_WORLD, MPI_INFO_NULL, &copy, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_set_name(copy, "copy");

    out[0] = rank;
    MPI_Isendrecv(out, 2, MPI_INT, right, 4, in, 2, MPI_INT, left, 4, copy, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    REQUIRE(in[0] == left);
    expect_in("copy", "MPI_Isendrecv send posted", right, 4, 8, 0);
    expect_in("copy", "MPI_Isendrecv receive posted", left, 4, 0, 8);
    expect_in("copy", "MPI_Wait send completed", right, 4, 8, 0);
    expect_in("copy", "MPI_Wait receive completed", left, 4, 0, 8);

    /* A chain, whose ends have one side only. */
    int receiver = right ? right : MPI_PROC_NULL;
    int sender = rank ? left : MPI_PROC_NULL;
    MPI_Isendrecv_replace(out, 1, MPI_INT, receiver, 5, sender, 5, copy, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (right) {
        expect_in("copy", "MPI_Isendrecv_replace send posted", right, 5, 4, 0);
        expect_in("copy", "MPI_Wait send completed", right, 5, 4, 0);
    }
    if (rank) {
        expect_in("copy", "MPI_Isendrecv_replace receive posted", left, 5, 0, 4);
        expect_in("copy", "MPI_Wait receive completed", left, 5, 0, 4);
    }
}

void version_4(void)
{
    large_point_to_point();
    large_collectives();
    large_one_sided();
    persistent_collectives();
    partitioned();
    exchanges();
}

#else

void version_4(void)
{
    unsupported("this MPI is older than MPI 4");
}

#endif
