#include "transfers.h"

/* In bytes, since the receive's own type may have been freed. */
static uint64_t received_bytes(const MPI_Status *status)
{
    int count = 0;
    PMPI(Get_count)(status, MPI_BYTE, &count);
    if (count >= 0)
        return (uint64_t)count;
    MPI_Count large_count = 0;
    PMPI(Get_elements_x)(status, MPI_BYTE, &large_count);
    return large_count > 0 ? (uint64_t)large_count : 0;
}

void prof_mpi_apply_status(struct prof_mpi_operation *receive, const MPI_Status *status)
{
    if (receive->transfer.operation != PROF_MESSAGE_RECEIVE)
        return;
    if (receive->senders)
        receive->transfer.peer =
            prof_mpi_job_rank(prof_mpi_peers(receive->senders), status->MPI_SOURCE);
    receive->transfer.tag = (uint32_t)status->MPI_TAG;
    receive->transfer.received_bytes = received_bytes(status);
}

static void keep(struct prof_mpi_operation *operation, const MPI_Request *request)
{
    operation->transfer.phase = PROF_MESSAGE_POSTED;
    if (!prof_mpi_handle_add(PROF_MPI_HANDLE(*request, request), operation))
        prof_mpi_operation_drop(operation);
}

void prof_mpi_post(struct prof_mpi_operation *operation, const MPI_Request *request)
{
    if (!operation->transfer.operation)
        return;
    operation->is_started = true;
    keep(operation, request);
    prof_message(&operation->transfer);
}

void prof_mpi_prepare(struct prof_mpi_operation *operation, const MPI_Request *request)
{
    if (!operation->transfer.operation)
        return;
    operation->is_persistent = true;
    keep(operation, request);
}
