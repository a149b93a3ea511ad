/* Every communicator here has a name of its own, so names and job-wide ids must go together. */
#include "scenario.h"

static void meet(MPI_Comm comm, const char *name)
{
    if (comm == MPI_COMM_NULL)
        return;
    MPI_Barrier(comm);
    MPI_Comm_set_name(comm, name);
    expect_in(name, "MPI_Barrier barrier whole", NONE, NONE, 0, 0);
    MPI_Comm_free(&comm);
}

static void copies(void)
{
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    meet(comm, "copy");
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    meet(comm, "second-copy");
    MPI_Request request;
    MPI_Comm_idup(MPI_COMM_WORLD, &comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    meet(comm, "late-copy");
    PMPI_Comm_split(MPI_COMM_WORLD, 0, 0, &comm);
    meet(comm, "unseen");
}

static void subsets(void)
{
    MPI_Comm comm;
    MPI_Comm_split(MPI_COMM_WORLD, rank == 1 ? MPI_UNDEFINED : 0, 0, &comm);
    meet(comm, "ends");
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, 0, &comm);
    meet(comm, rank % 2 ? "odd" : "even");
    MPI_Group world;
    MPI_Group pair;
    MPI_Comm_group(MPI_COMM_WORLD, &world);
    MPI_Group_incl(world, 2, (int[]){2, 1}, &pair);
    for (int i = 0; i < 2 && rank; i++) {
        MPI_Comm_create_group(MPI_COMM_WORLD, pair, 5, &comm);
        meet(comm, i ? "second-pair" : "pair");
    }
    MPI_Comm_create(MPI_COMM_WORLD, pair, &comm);
    meet(comm, "third-pair");
    MPI_Group_free(&pair);
    MPI_Group_free(&world);
}

/* Its members are 1, 2, 0, and it is freed while a wildcard receive is pending. */
static void shuffled(void)
{
    MPI_Comm comm;
    MPI_Comm_split(MPI_COMM_WORLD, 0, left, &comm);
    MPI_Comm_set_name(comm, "shuffled");
    int got;
    MPI_Request request;
    MPI_Irecv(&got, 1, MPI_INT, MPI_ANY_SOURCE, 1, comm, &request);
    expect_in("shuffled", "MPI_Irecv receive posted", NONE, 1, 0, 4);
    MPI_Send(&rank, 1, MPI_INT, rank, 1, comm);
    expect_in("shuffled", "MPI_Send send whole", right, 1, 4, 0);
    MPI_Bcast(&(int){0}, 1, MPI_INT, 0, comm);
    expect_in("shuffled", "MPI_Bcast broadcast whole", 1, NONE, rank == 1 ? 4 : 0,
              rank == 1 ? 0 : 4);
    MPI_Comm_free(&comm);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    REQUIRE(got == left);
    expect_in("shuffled", "MPI_Wait receive completed", left, 1, 0, 4);
}

/* Between 0 and 2 on one side, and 1 on the other. */
static void bridge(void)
{
    MPI_Comm side;
    MPI_Comm comm;
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, 0, &side);
    MPI_Intercomm_create(side, 0, MPI_COMM_WORLD, !(rank % 2), 3, &comm);
    MPI_Comm_set_name(comm, "bridge");
    int values[2] = {0};
    if (rank == 1) {
        MPI_Send(values, 1, MPI_INT, 1, 2, comm);
        expect_in("bridge", "MPI_Send send whole", 2, 2, 4, 0);
    } else if (rank == 2) {
        MPI_Recv(values, 1, MPI_INT, MPI_ANY_SOURCE, 2, comm, MPI_STATUS_IGNORE);
        expect_in("bridge", "MPI_Recv receive whole", 1, 2, 0, 4);
    }
    const int roots[] = {MPI_PROC_NULL, 1, MPI_ROOT};
    MPI_Gather(&rank, 1, MPI_INT, values, 1, MPI_INT, roots[rank], comm);
    expect_in("bridge", "MPI_Gather gather whole", rank ? 2 : NONE, NONE, rank == 1 ? 4 : 0,
              rank == 2 ? 4 : 0);

    MPI_Comm merged;
    MPI_Intercomm_merge(comm, rank % 2, &merged);
    meet(merged, "merged");
    MPI_Comm_free(&comm);
    MPI_Comm_free(&side);
}

static int meet_at_deletion(MPI_Comm comm, int key, void *value, void *user)
{
    (void)key, (void)value, (void)user;
    return MPI_Barrier(comm);
}

/* The adapter first meets one while it is being freed, and the next may have the same handle. */
static void used_while_freed(void)
{
    int key;
    MPI_Comm comm;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, meet_at_deletion, &key, NULL);
    PMPI_Comm_split(MPI_COMM_WORLD, 0, 0, &comm);
    MPI_Comm_set_name(comm, "dying");
    MPI_Comm_set_attr(comm, key, NULL);
    MPI_Comm_free(&comm);
    expect_in("dying", "MPI_Barrier barrier whole", NONE, NONE, 0, 0);
    MPI_Comm_free_keyval(&key);

    static const char *const names[] = {"heir-0", "heir-1", "heir-2"};
    MPI_Comm_split(MPI_COMM_WORLD, rank, 0, &comm);
    MPI_Comm_set_name(comm, names[rank]);
    int got;
    MPI_Allgatherv(&rank, 1, MPI_INT, &got, (int[]){1}, (int[]){0}, MPI_INT, comm);
    expect_in(names[rank], "MPI_Allgatherv allgather whole", NONE, NONE, 4, 4);
    MPI_Comm_free(&comm);
}

void communicators(void)
{
    copies();
    subsets();
    shuffled();
    bridge();
    used_while_freed();
}
