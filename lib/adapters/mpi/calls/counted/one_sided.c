/* One-sided communication. A transfer is recorded as whole by the call that asks for it, unless it
 * has a request. A window's messages carry the communicator that it was made from. */
#include "../../state/windows.h"
#include "../stand_in.h"

/* One that both writes and fetches is a put that also receives. */
static struct prof_mpi_operation access_to(MPI_Win window, int peer, uint32_t kind, uint64_t sent,
                                           uint64_t received)
{
    if (peer == MPI_PROC_NULL)
        return PROF_MPI_NOTHING;
    struct prof_mpi_operation access =
        prof_mpi_operation(kind, prof_mpi_window_communicator(window), peer, -1);
    access.transfer.sent_bytes = sent;
    access.transfer.received_bytes = received;
    return access;
}

static struct prof_mpi_operation fetch_from(MPI_Win window, int peer, MPI_Op op, count_type count,
                                            MPI_Datatype type, uint64_t received)
{
    return op == MPI_NO_OP
               ? access_to(window, peer, PROF_MESSAGE_GET, 0, received)
               : access_to(window, peer, PROF_MESSAGE_PUT, prof_mpi_bytes(count, type), received);
}

#define OPENS(name, parameters, arguments)                                         \
    OBSERVED(true, name, AND(parameters, MPI_Win *window), AND(arguments, window), \
             prof_mpi_communicator_retain(prof_mpi_communicator_of(comm)),         \
             prof_mpi_window_opened(*window, seen), prof_mpi_communicator_release(seen))

#define ACCESS(name, name_with_request, parameters, arguments, look) \
    BLOCKING(name, parameters, arguments, look)                      \
    NON_BLOCKING(name_with_request, parameters, arguments, look)

#define TARGET int peer, MPI_Aint offset, count_type target_count, MPI_Datatype target_type

/* clang-format off */
OPENS(Win_create, (void *base, MPI_Aint size, offset_type unit, MPI_Info info, MPI_Comm comm),
      (base, size, unit, info, comm))
OPENS(Win_allocate, (MPI_Aint size, offset_type unit, MPI_Info info, MPI_Comm comm, void *base),
      (size, unit, info, comm, base))
OPENS(Win_allocate_shared,
      (MPI_Aint size, offset_type unit, MPI_Info info, MPI_Comm comm, void *base),
      (size, unit, info, comm, base))

ACCESS(Put, Rput, (const void *from, count_type count, MPI_Datatype type, TARGET, MPI_Win window),
       (from, count, type, peer, offset, target_count, target_type, window),
       access_to(window, peer, PROF_MESSAGE_PUT, prof_mpi_bytes(count, type), 0))
ACCESS(Get, Rget, (void *to, count_type count, MPI_Datatype type, TARGET, MPI_Win window),
       (to, count, type, peer, offset, target_count, target_type, window),
       access_to(window, peer, PROF_MESSAGE_GET, 0, prof_mpi_bytes(count, type)))
ACCESS(Accumulate, Raccumulate,
       (const void *from, count_type count, MPI_Datatype type, TARGET, MPI_Op op, MPI_Win window),
       (from, count, type, peer, offset, target_count, target_type, op, window),
       access_to(window, peer, PROF_MESSAGE_PUT, prof_mpi_bytes(count, type), 0))
ACCESS(Get_accumulate, Rget_accumulate,
       (const void *from, count_type count, MPI_Datatype type, void *to, count_type to_count,
        MPI_Datatype to_type, TARGET, MPI_Op op, MPI_Win window),
       (from, count, type, to, to_count, to_type, peer, offset, target_count, target_type, op,
        window),
       fetch_from(window, peer, op, count, type, prof_mpi_bytes(to_count, to_type)))

#ifndef PROF_MPI_LARGE_COUNTS

OPENS(Win_create_dynamic, (MPI_Info info, MPI_Comm comm), (info, comm))
TIMED(Win_free, (MPI_Win *window), (window))

BLOCKING(Fetch_and_op,
         (const void *from, void *to, MPI_Datatype type, int peer, MPI_Aint offset, MPI_Op op,
          MPI_Win window),
         (from, to, type, peer, offset, op, window),
         fetch_from(window, peer, op, 1, type, prof_mpi_bytes(1, type)))
BLOCKING(Compare_and_swap,
         (const void *from, const void *expected, void *to, MPI_Datatype type, int peer,
          MPI_Aint offset, MPI_Win window),
         (from, expected, to, type, peer, offset, window),
         access_to(window, peer, PROF_MESSAGE_PUT, prof_mpi_bytes(2, type), prof_mpi_bytes(1, type)))

TIMED(Win_fence, (int promises, MPI_Win window), (promises, window))
TIMED(Win_post, (MPI_Group group, int promises, MPI_Win window), (group, promises, window))
TIMED(Win_start, (MPI_Group group, int promises, MPI_Win window), (group, promises, window))
TIMED(Win_complete, (MPI_Win window), (window))
TIMED(Win_wait, (MPI_Win window), (window))
TIMED(Win_test, (MPI_Win window, int *flag), (window, flag))
TIMED(Win_lock, (int type, int peer, int promises, MPI_Win window), (type, peer, promises, window))
TIMED(Win_lock_all, (int promises, MPI_Win window), (promises, window))
TIMED(Win_unlock, (int peer, MPI_Win window), (peer, window))
TIMED(Win_unlock_all, (MPI_Win window), (window))
TIMED(Win_flush, (int peer, MPI_Win window), (peer, window))
TIMED(Win_flush_all, (MPI_Win window), (window))
TIMED(Win_flush_local, (int peer, MPI_Win window), (peer, window))
TIMED(Win_flush_local_all, (MPI_Win window), (window))
TIMED(Win_sync, (MPI_Win window), (window))

#endif
/* clang-format on */
