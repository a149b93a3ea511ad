/* Turning the arguments of a call into message records. They need not be valid. */
#ifndef PROF_ADAPTERS_MPI_STATE_TRANSFERS_H
#define PROF_ADAPTERS_MPI_STATE_TRANSFERS_H

#include "handles.h"

/* The type is not looked at unless there is something of it. */
static inline uint64_t prof_mpi_bytes(int64_t count, MPI_Datatype type)
{
    MPI_Count size = 0;
    if (count > 0 && IS_PLAUSIBLE(type, MPI_DATATYPE_NULL))
        PMPI(Type_size_x)(type, &size);
    return size > 0 ? (uint64_t)count * (uint64_t)size : 0;
}

/* Whole, and without bytes. `known` may be NULL, and `peer` and `tag` negative. */
static inline struct prof_mpi_operation
prof_mpi_operation(uint32_t kind, const struct prof_mpi_communicator *known, int peer, int tag)
{
    return (struct prof_mpi_operation){
        .transfer = {.size = sizeof(prof_transfer),
                     .operation = kind,
                     .peer =
                         known ? prof_mpi_job_rank(prof_mpi_peers(known), peer) : PROF_MESSAGE_NONE,
                     .tag = tag < 0 ? PROF_MESSAGE_NONE : (uint32_t)tag,
                     .communicator = known ? atomic_load(&known->id) : 0}};
}

/* For a call that moves nothing, as one with MPI_PROC_NULL. All functions here take it. */
#define PROF_MPI_NOTHING ((struct prof_mpi_operation){0})

static inline struct prof_mpi_operation prof_mpi_send(int64_t count, MPI_Datatype type, int peer,
                                                      int tag, MPI_Comm comm)
{
    if (peer == MPI_PROC_NULL)
        return PROF_MPI_NOTHING;
    struct prof_mpi_operation send =
        prof_mpi_operation(PROF_MESSAGE_SEND, prof_mpi_communicator_of(comm), peer, tag);
    send.transfer.sent_bytes = prof_mpi_bytes(count, type);
    return send;
}

/* As it was asked for. A count of 0 saves looking at the type, where a status will follow at once.
 */
static inline struct prof_mpi_operation prof_mpi_receive(int64_t count, MPI_Datatype type, int peer,
                                                         int tag, MPI_Comm comm)
{
    if (peer == MPI_PROC_NULL)
        return PROF_MPI_NOTHING;
    struct prof_mpi_communicator *known = prof_mpi_communicator_of(comm);
    struct prof_mpi_operation receive = prof_mpi_operation(PROF_MESSAGE_RECEIVE, known, peer, tag);
    receive.transfer.received_bytes = prof_mpi_bytes(count, type);
    if (peer == MPI_ANY_SOURCE)
        receive.senders = prof_mpi_communicator_retain(known);
    return receive;
}

/* Gives a receive the peer, tag and size that arrived. */
void prof_mpi_apply_status(struct prof_mpi_operation *receive, const MPI_Status *status)
    PER_FAMILY(apply_status);

/* Each of the rest ends the caller's use of an operation. */

static inline void prof_mpi_operation_drop(struct prof_mpi_operation *operation)
{
    if (operation->senders)
        prof_mpi_communicator_release(operation->senders);
}

/* Records it as whole. */
static inline void prof_mpi_record(struct prof_mpi_operation *operation)
{
    if (operation->transfer.operation)
        prof_message(&operation->transfer);
    prof_mpi_operation_drop(operation);
}

/* Records it as posted, and keeps it for the call that completes it. */
void prof_mpi_post(struct prof_mpi_operation *operation, const MPI_Request *request)
    PER_FAMILY(post);

/* Keeps it for MPI_Start. */
void prof_mpi_prepare(struct prof_mpi_operation *operation, const MPI_Request *request)
    PER_FAMILY(prepare);

#endif
