/* Calls that fail. Prints all that the program can see of each, which prof must not change. */
#include "scenario.h"

#include <stdbool.h>
#include <stdio.h>

static MPI_Comm comm;
static int data[8];

static int class_of(int error)
{
    int class;
    MPI_Error_class(error, &class);
    return class;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): as MPI declares it */
static void handle(MPI_Comm *failed, int *error, ...)
{
    printf("handler of %s: %d\n", *failed == comm ? "the copy" : "another", class_of(*error));
}

enum completion {
    WAIT,
    TEST,
    WAITANY,
    TESTANY,
    WAITALL,
    TESTALL,
    WAITSOME,
    TESTSOME,
    COMPLETIONS
};

static int complete(enum completion how, MPI_Request *requests, MPI_Status *statuses)
{
    MPI_Status *status = statuses == MPI_STATUSES_IGNORE ? MPI_STATUS_IGNORE : statuses;
    int flag;
    int indices[3];
    switch (how) {
    case WAIT:
        return MPI_Wait(&requests[1], status);
    case TEST:
        return MPI_Test(&requests[1], &flag, status);
    case WAITANY:
        return MPI_Waitany(2, &requests[1], indices, status);
    case TESTANY:
        return MPI_Testany(2, &requests[1], indices, &flag, status);
    case WAITALL:
        return MPI_Waitall(3, requests, statuses);
    case TESTALL:
        return MPI_Testall(3, requests, &flag, statuses);
    case WAITSOME:
        return MPI_Waitsome(3, requests, &flag, indices, statuses);
    default:
        return MPI_Testsome(3, requests, &flag, indices, statuses);
    }
}

/* Of three receives, which have all ended by the time of the call, the last two are too short. */
static void truncate_receives(enum completion how, bool is_persistent, bool ignores_statuses)
{
    if (rank == 1) {
        for (int tag = 0; tag < 4; tag++)
            MPI_Send(data, 2, MPI_INT, 0, tag, comm);
        return;
    }
    MPI_Recv(data, 2, MPI_INT, 1, 3, comm, MPI_STATUS_IGNORE);
    MPI_Request requests[3];
    for (int i = 0; i < 3; i++)
        (is_persistent ? MPI_Recv_init : MPI_Irecv)(&data[2 * i], i ? 1 : 2, MPI_INT, 1, i, comm,
                                                    &requests[i]);
    if (is_persistent)
        MPI_Startall(3, requests);
    MPI_Status statuses[3];
    int error = complete(how, requests, ignores_statuses ? MPI_STATUSES_IGNORE : statuses);
    printf("call %d, persistent %d, ignored %d: %d, freed", how, is_persistent, ignores_statuses,
           class_of(error));
    for (int i = 0; i < 3; i++)
        printf(" %d", requests[i] == MPI_REQUEST_NULL);
    printf("\n");
    for (int i = 0; i < 3; i++) {
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
        if (requests[i] != MPI_REQUEST_NULL)
            MPI_Request_free(&requests[i]);
    }
}

/* The message is asked for last, so the receive fails while MPI_Waitall waits. */
static void truncate_while_waiting(bool is_persistent, bool ignores_statuses)
{
    if (rank == 1) {
        MPI_Recv(NULL, 0, MPI_INT, 0, 0, comm, MPI_STATUS_IGNORE);
        MPI_Send(data, 2, MPI_INT, 0, 0, comm);
        return;
    }
    MPI_Request request;
    (is_persistent ? MPI_Recv_init : MPI_Irecv)(data, 1, MPI_INT, 1, 0, comm, &request);
    if (is_persistent)
        MPI_Start(&request);
    MPI_Send(NULL, 0, MPI_INT, 1, 0, comm);
    MPI_Status status;
    MPI_Status *volatile statuses = ignores_statuses ? MPI_STATUSES_IGNORE : &status;
    int error = MPI_Waitall(1, &request, statuses);
    printf("waiting, persistent %d, ignored %d: %d, freed %d\n", is_persistent, ignores_statuses,
           class_of(error), request == MPI_REQUEST_NULL);
    if (request != MPI_REQUEST_NULL)
        MPI_Request_free(&request);
}

/* With concurrent calls, Open MPI 4.1's MPI_Waitall hangs on a request that has already failed,
 * also without prof. */
static bool hangs_in_mpi(enum completion how)
{
    int level = MPI_THREAD_SINGLE;
#ifdef OPEN_MPI
    MPI_Query_thread(&level);
#endif
    return how == WAITALL && level == MPI_THREAD_MULTIPLE;
}

#define SHOW(call) printf("%s: %d\n", #call, class_of(call))

static void pass_bad_arguments(void)
{
    MPI_Request request;
    MPI_Comm made;
    MPI_Datatype unknown = MPI_Type_f2c(12345);
    SHOW(MPI_Send(data, 1, MPI_DATATYPE_NULL, 1, 0, comm));
    SHOW(MPI_Send(data, 1, unknown, 1, 0, comm));
    SHOW(MPI_Send(data, 1, MPI_INT, 99, 0, comm));
    SHOW(MPI_Send(data, -1, MPI_INT, 1, 0, comm));
    SHOW(MPI_Isend(data, 1, MPI_INT, 1, 0, MPI_COMM_NULL, &request));
    SHOW(MPI_Recv(data, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_Comm_f2c(12345), MPI_STATUS_IGNORE));
    SHOW(MPI_Irecv(data, 1, MPI_INT, MPI_ANY_SOURCE, -9, comm, &request));
    SHOW(MPI_Bcast(data, 1, MPI_INT, 99, comm));
    SHOW(MPI_Barrier(MPI_COMM_NULL));
    SHOW(MPI_Comm_split(MPI_COMM_NULL, 0, 0, &made));
    SHOW(MPI_Put(data, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_WIN_NULL));
    SHOW(MPI_Wait(NULL, MPI_STATUS_IGNORE));
    SHOW(MPI_Request_free(&(MPI_Request){MPI_REQUEST_NULL}));
}

void errors(void)
{
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(handle, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    for (int how = 0; how < COMPLETIONS; how++)
        for (int kind = 0; kind < 4 && !hangs_in_mpi(how); kind++)
            truncate_receives(how, kind & 1, kind & 2);
    for (int kind = 0; kind < 4; kind++)
        truncate_while_waiting(kind & 1, kind & 2);
    if (rank == 0)
        pass_bad_arguments();
}
