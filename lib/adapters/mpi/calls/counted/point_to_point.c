/* Sends and receives. */
#include "../stand_in.h"

static inline void received(struct prof_mpi_operation *receive, const MPI_Status *status)
{
    prof_mpi_apply_status(receive, status);
    prof_mpi_record(receive);
}

#define SEND_PARAMETERS \
    (const void *buffer, count_type count, MPI_Datatype type, int peer, int tag, MPI_Comm comm)
#define RECEIVE_PARAMETERS \
    (void *buffer, count_type count, MPI_Datatype type, int peer, int tag, MPI_Comm comm)
#define ARGUMENTS (buffer, count, type, peer, tag, comm)

#define SEND prof_mpi_send(count, type, peer, tag, comm)
#define RECEIVE prof_mpi_receive(count, type, peer, tag, comm)

#define SEND_MODE(name, non_blocking_name)                            \
    BLOCKING(name, SEND_PARAMETERS, ARGUMENTS, SEND)                  \
    NON_BLOCKING(non_blocking_name, SEND_PARAMETERS, ARGUMENTS, SEND) \
    PERSISTENT(name##_init, SEND_PARAMETERS, ARGUMENTS, SEND)

/* clang-format off */
SEND_MODE(Send, Isend)
SEND_MODE(Bsend, Ibsend)
SEND_MODE(Ssend, Issend)
SEND_MODE(Rsend, Irsend)

MOVES(Recv, AND(RECEIVE_PARAMETERS, MPI_Status *status), AND(ARGUMENTS, NEEDED(status)),
      prof_mpi_receive(0, type, peer, tag, comm), received(&seen, status))
NON_BLOCKING(Irecv, RECEIVE_PARAMETERS, ARGUMENTS, RECEIVE)
PERSISTENT(Recv_init, RECEIVE_PARAMETERS, ARGUMENTS, RECEIVE)

/* It waits until the buffered messages have left. */
TIMED(Buffer_detach, (void *address, count_type *size), (address, size))
/* clang-format on */

struct exchange {
    struct prof_mpi_operation send;
    struct prof_mpi_operation receive;
};

static inline void exchanged(struct exchange *exchange, const MPI_Status *status)
{
    prof_mpi_record(&exchange->send);
    received(&exchange->receive, status);
}

static void will_exchange(struct exchange *exchange, const MPI_Request *request)
{
    bool has_both = exchange->send.transfer.operation && exchange->receive.transfer.operation;
    exchange->receive.shares_request = has_both;
    /* The status is the receive's. */
    exchange->send.ends_as_posted = has_both;
#ifdef MPICH
    /* MPICH (4.0 and 5.0 were tried) fills the status with what an earlier request left behind. */
    exchange->receive.ends_as_posted = has_both;
#endif
    prof_mpi_post(&exchange->send, request);
    prof_mpi_post(&exchange->receive, request);
}

#define EXCHANGE(room, room_type)                                       \
    ((struct exchange){prof_mpi_send(count, type, receiver, tag, comm), \
                       prof_mpi_receive(room, room_type, sender, wanted_tag, comm)})

#define EXCHANGES(name, non_blocking_name, parameters, arguments, room, room_type)              \
    OBSERVED(prof_is_recording(), name, AND(parameters, MPI_Status *status),                    \
             AND(arguments, NEEDED(status)), EXCHANGE(0, room_type), exchanged(&seen, status),  \
             prof_mpi_operation_drop(&seen.receive))                                            \
    OBSERVED(prof_is_recording(), non_blocking_name, AND(parameters, MPI_Request *request),     \
             AND(arguments, request), EXCHANGE(room, room_type), will_exchange(&seen, request), \
             prof_mpi_operation_drop(&seen.receive))

/* clang-format off */
EXCHANGES(Sendrecv, Isendrecv,
          (const void *from, count_type count, MPI_Datatype type, int receiver, int tag, void *to,
           count_type room, MPI_Datatype to_type, int sender, int wanted_tag, MPI_Comm comm),
          (from, count, type, receiver, tag, to, room, to_type, sender, wanted_tag, comm),
          room, to_type)
EXCHANGES(Sendrecv_replace, Isendrecv_replace,
          (void *buffer, count_type count, MPI_Datatype type, int receiver, int tag, int sender,
           int wanted_tag, MPI_Comm comm),
          (buffer, count, type, receiver, tag, sender, wanted_tag, comm),
          count, type)
/* clang-format on */

/* What the probe noted. The call overwrites the handle. */
static struct prof_mpi_operation take_matched(const MPI_Message *message)
{
    struct prof_mpi_operation receive;
    if (!message ||
        !prof_mpi_handle_take(PROF_MPI_HANDLE(*message, message), PROF_MPI_NOW, false, &receive))
        return PROF_MPI_NOTHING;
    receive.transfer.request = 0;
    return receive;
}

STAND_IN(Mrecv,
         (void *buffer, count_type count, MPI_Datatype type, MPI_Message *message,
          MPI_Status *status),
         (buffer, count, type, message, status))
{
    CALL_REGION(Mrecv);
    struct prof_mpi_operation receive = take_matched(message);
    int error = REAL(Mrecv)(buffer, count, type, message, status);
    if (error == MPI_SUCCESS)
        prof_mpi_record(&receive);
    return error;
}

STAND_IN(Imrecv,
         (void *buffer, count_type count, MPI_Datatype type, MPI_Message *message,
          MPI_Request *request),
         (buffer, count, type, message, request))
{
    CALL_REGION(Imrecv);
    struct prof_mpi_operation receive = take_matched(message);
    int error = REAL(Imrecv)(buffer, count, type, message, request);
    if (error == MPI_SUCCESS)
        prof_mpi_post(&receive, request);
    return error;
}
