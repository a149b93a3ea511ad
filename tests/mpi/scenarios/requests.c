#include "scenario.h"

#include <stdio.h>
#include <sys/resource.h>

enum {
    /* More than the adapter has room for at first, on the stack or in its table. */
    MANY = 600
};

static int out[4];
static int in[MANY][4];
static MPI_Request pending[2 * MANY];
static int indices[2 * MANY];

static void with_wait(int count)
{
    for (int i = 0; i < count; i++)
        MPI_Wait(&pending[i], MPI_STATUS_IGNORE);
}

static void with_test(int count)
{
    for (int i = 0, is_done = 0; i < count; i += is_done)
        MPI_Test(&pending[i], &is_done, MPI_STATUS_IGNORE);
}

static void with_waitall(int count)
{
    static MPI_Status statuses[2 * MANY];
    MPI_Waitall(count, pending, statuses);
    REQUIRE(statuses[0].MPI_SOURCE == left);
}

static void with_testall(int count)
{
    MPI_Status *volatile ignored = MPI_STATUSES_IGNORE;
    for (int is_done = 0; !is_done;)
        MPI_Testall(count, pending, &is_done, ignored);
}

static void with_waitany(int count)
{
    for (int index = 0; index != MPI_UNDEFINED;)
        MPI_Waitany(count, pending, &index, MPI_STATUS_IGNORE);
}

static void with_testany(int count)
{
    for (int index = 0, is_done = 0; !is_done || index != MPI_UNDEFINED;)
        MPI_Testany(count, pending, &index, &is_done, MPI_STATUS_IGNORE);
}

static void with_waitsome(int count)
{
    MPI_Status *volatile ignored = MPI_STATUSES_IGNORE;
    for (int done = 0; done != MPI_UNDEFINED;)
        MPI_Waitsome(count, pending, &done, indices, ignored);
}

static void with_testsome(int count)
{
    static MPI_Status statuses[2 * MANY];
    for (int done = 0; done != MPI_UNDEFINED;)
        MPI_Testsome(count, pending, &done, indices, statuses);
}

static void exchange(int count, void (*complete)(int), const char *call)
{
    char received[64];
    char sent[64];
    snprintf(received, sizeof received, "%s receive completed", call);
    snprintf(sent, sizeof sent, "%s send completed", call);
    for (int i = 0; i < count; i++) {
        MPI_Irecv(in[i], 4, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &pending[i]);
        expect("MPI_Irecv receive posted", NONE, NONE, 0, 16);
        MPI_Isend(out, i % 4, MPI_INT, right, i, MPI_COMM_WORLD, &pending[count + i]);
        expect("MPI_Isend send posted", right, i, i % 4 * 4, 0);
        expect(received, left, i, 0, i % 4 * 4);
        expect(sent, right, i, i % 4 * 4, 0);
    }
    complete(2 * count);
}

/* Small sends finish at once, and MPI may give them all one handle. */
static void equal_handles(void)
{
    for (int tag = 0; tag < 2; tag++) {
        MPI_Isend(out, 1, MPI_INT, right, tag, MPI_COMM_WORLD, &pending[tag]);
        expect("MPI_Isend send posted", right, tag, 4, 0);
    }
    for (int tag = 0; tag < 2; tag++) {
        MPI_Recv(in, 1, MPI_INT, left, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        expect("MPI_Recv receive whole", left, tag, 0, 4);
    }
    MPI_Wait(&pending[0], MPI_STATUS_IGNORE);
    expect("MPI_Wait send completed", right, 0, 4, 0);
    MPI_Request_free(&pending[1]);
    expect("MPI_Request_free send completed", right, 1, 4, 0);
}

static void persistent(void)
{
    static char room[4 * (16 + MPI_BSEND_OVERHEAD)];
    MPI_Buffer_attach(room, sizeof room);
    MPI_Recv_init(in, 4, MPI_INT, MPI_ANY_SOURCE, 8, MPI_COMM_WORLD, &pending[0]);
    MPI_Bsend_init(out, 2, MPI_INT, right, 8, MPI_COMM_WORLD, &pending[1]);
    with_wait(2);
    for (int round = 0; round < 3; round++) {
        if (round) {
            MPI_Startall(2, pending);
        } else {
            MPI_Start(&pending[0]);
            MPI_Start(&pending[1]);
        }
        expect(round ? "MPI_Startall receive posted" : "MPI_Start receive posted", NONE, 8, 0, 16);
        expect(round ? "MPI_Startall send posted" : "MPI_Start send posted", right, 8, 8, 0);
        with_waitall(2);
        expect("MPI_Waitall receive completed", left, 8, 0, 8);
        expect("MPI_Waitall send completed", right, 8, 8, 0);
        with_wait(2);
    }
    MPI_Request_free(&pending[0]);
    MPI_Request_free(&pending[1]);
    MPI_Buffer_detach(&(void *){NULL}, &(int){0});
}

static void cancelled(void)
{
    MPI_Irecv(in, 1, MPI_INT, left, 999, MPI_COMM_WORLD, pending);
    expect("MPI_Irecv receive posted", left, 999, 0, 4);
    MPI_Cancel(pending);
    with_wait(1);
    expect("MPI_Wait receive cancelled", left, 999, 0, 0);
}

static void truncated(void)
{
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Irecv(in, 1, MPI_INT, left, 9, MPI_COMM_WORLD, pending);
    expect("MPI_Irecv receive posted", left, 9, 0, 4);
    MPI_Send(out, 2, MPI_INT, right, 9, MPI_COMM_WORLD);
    expect("MPI_Send send whole", right, 9, 8, 0);
    MPI_Status status;
    REQUIRE(MPI_Waitsome(1, pending, &(int){0}, indices, &status) != MPI_SUCCESS);
    expect("MPI_Waitsome receive cancelled", left, 9, 0, 0);
}

static long peak_kib(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss;
}

/* As in a program that has an MPI_Waitall of its own. The session's buffers fill in the first half.
 */
void requests_freed_unseen(void)
{
    long before_kib = peak_kib();
    for (int round = 0; round < 100000; round++) {
        MPI_Irecv(in, 1, MPI_INT, rank, 0, MPI_COMM_WORLD, &pending[0]);
        MPI_Send_init(out, 1, MPI_INT, rank, 0, MPI_COMM_WORLD, &pending[1]);
        MPI_Start(&pending[1]);
        MPI_Status statuses[2];
        PMPI_Waitall(2, pending, statuses);
        PMPI_Request_free(&pending[1]);
        if (round == 50000)
            before_kib = peak_kib();
    }
    REQUIRE(peak_kib() - before_kib < 2048);
}

void requests(void)
{
    exchange(3, with_wait, "MPI_Wait");
    exchange(3, with_test, "MPI_Test");
    exchange(MANY, with_waitall, "MPI_Waitall");
    exchange(3, with_testall, "MPI_Testall");
    exchange(40, with_waitany, "MPI_Waitany");
    exchange(3, with_testany, "MPI_Testany");
    exchange(40, with_waitsome, "MPI_Waitsome");
    exchange(3, with_testsome, "MPI_Testsome");
    equal_handles();
    persistent();
    cancelled();
    truncated();
}
