#include "hidden_error.h"

#include <stddef.h>

/* Other MPIs leave MPI_ERROR unset after a call that succeeds, as the standard allows. */
#ifdef OPEN_MPI
#define SETS_EVERY_ERROR true
#else
#define SETS_EVERY_ERROR false
#endif

static int report_failure(void *error, MPI_Status *status)
{
    status->MPI_ERROR = *(const int *)error;
    return status->MPI_ERROR;
}

static int free_nothing(void *error)
{
    (void)error;
    return MPI_SUCCESS;
}

static int cancel_nothing(void *error, int is_complete)
{
    (void)error;
    (void)is_complete;
    return MPI_SUCCESS;
}

/* Once any request makes MPI_Waitall fail, Open MPI frees those that hold an error, and calls the
 * handler of the first with its code. So waiting again, beside a request that fails, gives the
 * program the handler, communicator and message that it would have had. */
static int raise_in_waitall(MPI_Request *failed, int error)
{
    MPI_Request pair[] = {*failed, MPI_REQUEST_NULL};
    PMPI(Grequest_start)(report_failure, free_nothing, cancel_nothing, &error, &pair[1]);
    PMPI(Grequest_complete)(pair[1]);
    MPI_Status *volatile ignored = MPI_STATUSES_IGNORE; /* GCC takes the constant for an array */
    int result = PMPI(Waitall)(2, pair, ignored);
    *failed = pair[0];
    return result;
}

int prof_mpi_raise_hidden_error(int count, MPI_Request *requests, const MPI_Status *statuses)
{
    int first = -1;
    for (int i = 0; SETS_EVERY_ERROR && i < count; i++) {
        if (statuses[i].MPI_ERROR == MPI_SUCCESS || requests[i] == MPI_REQUEST_NULL)
            continue;
        if (first < 0)
            first = i;
        else
            PMPI(Request_free)(&requests[i]);
    }
    return first < 0 ? MPI_SUCCESS : raise_in_waitall(&requests[first], statuses[first].MPI_ERROR);
}
