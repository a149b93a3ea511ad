#include "scenario.h"

typedef int sender(const void *, int, MPI_Datatype, int, int, MPI_Comm);

static int out[16] = {1, 2, 3};
static int in[16];

static void send_with(sender *send, const char *what, int tag)
{
    if (rank == 0) {
        send(out, 3, MPI_INT, 2, tag, MPI_COMM_WORLD);
        expect(what, 2, tag, 12, 0);
    } else if (rank == 2) {
        MPI_Recv(in, 16, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        REQUIRE(in[2] == 3);
        expect("MPI_Recv receive whole", 0, tag, 0, 12);
    }
}

static void modes(void)
{
    static char room[1024 + MPI_BSEND_OVERHEAD];
    MPI_Buffer_attach(room, sizeof room);
    send_with(MPI_Send, "MPI_Send send whole", 1);
    send_with(MPI_Ssend, "MPI_Ssend send whole", 2);
    send_with(MPI_Bsend, "MPI_Bsend send whole", 3);
    MPI_Buffer_detach(&(void *){NULL}, &(int){0});
    PMPI_Barrier(MPI_COMM_WORLD);
}

static void types_with_gaps(void)
{
    MPI_Datatype every_other;
    MPI_Type_vector(4, 1, 2, MPI_INT, &every_other);
    MPI_Type_commit(&every_other);
    MPI_Status status;
    MPI_Sendrecv(out, 1, every_other, right, 4, in, 2, every_other, left, 4, MPI_COMM_WORLD,
                 &status);
    REQUIRE(status.MPI_SOURCE == left && status.MPI_TAG == 4);
    expect("MPI_Sendrecv send whole", right, 4, 16, 0);
    expect("MPI_Sendrecv receive whole", left, 4, 0, 16);
    MPI_Type_free(&every_other);

    MPI_Sendrecv_replace(in, 0, MPI_INT, right, 5, left, 5, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    expect("MPI_Sendrecv_replace send whole", right, 5, 0, 0);
    expect("MPI_Sendrecv_replace receive whole", left, 5, 0, 0);
}

static void probes(void)
{
    for (int tag = 6; tag <= 7; tag++) {
        MPI_Send(out, tag, MPI_INT, right, tag, MPI_COMM_WORLD);
        expect("MPI_Send send whole", right, tag, 4 * tag, 0);
    }
    MPI_Probe(left, 6, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Message first;
    MPI_Message second;
    MPI_Mprobe(MPI_ANY_SOURCE, 6, MPI_COMM_WORLD, &first, MPI_STATUS_IGNORE);
    for (int is_found = 0; !is_found;)
        MPI_Improbe(left, MPI_ANY_TAG, MPI_COMM_WORLD, &is_found, &second, MPI_STATUS_IGNORE);
    MPI_Request request;
    MPI_Imrecv(in, 16, MPI_INT, &second, &request);
    expect("MPI_Imrecv receive posted", left, 7, 0, 28);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    expect("MPI_Wait receive completed", left, 7, 0, 28);
    MPI_Mrecv(in, 16, MPI_INT, &first, MPI_STATUS_IGNORE);
    expect("MPI_Mrecv receive whole", left, 6, 0, 24);
}

static void no_messages(void)
{
    MPI_Send(out, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
    MPI_Recv(in, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Message message;
    MPI_Mprobe(MPI_PROC_NULL, 0, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(in, 1, MPI_INT, &message, MPI_STATUS_IGNORE);

    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    REQUIRE(MPI_Send(out, 1, MPI_INT, size, 0, MPI_COMM_WORLD) != MPI_SUCCESS);
    REQUIRE(MPI_Send(out, 1, MPI_DATATYPE_NULL, 0, 0, MPI_COMM_WORLD) != MPI_SUCCESS);
    REQUIRE(MPI_Barrier(MPI_COMM_NULL) != MPI_SUCCESS);
    REQUIRE(MPI_Wait(NULL, MPI_STATUS_IGNORE) != MPI_SUCCESS);
}

/* Whatever MPI does within is no call of the program's. */
static void files(void)
{
    MPI_File file;
    REQUIRE(MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL,
                          &file) == MPI_SUCCESS);
    MPI_File_write_at_all(file, (MPI_Offset)rank * 12, out, 3, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

void blocking_calls(void)
{
    modes();
    types_with_gaps();
    probes();
    files();
    no_messages();
}
