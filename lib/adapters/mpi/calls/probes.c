/* Probes. The receive of a matched message names no communicator, so all is noted at the probe. */
#include "stand_in.h"

static void matched(struct prof_mpi_operation *receive, bool is_found, const MPI_Message *message,
                    const MPI_Status *status)
{
    if (is_found && receive->transfer.operation) {
        prof_mpi_apply_status(receive, status);
        prof_mpi_handle_add(PROF_MPI_HANDLE(*message, message),
                            &(struct prof_mpi_operation){.transfer = receive->transfer});
    }
    prof_mpi_operation_drop(receive);
}

/* clang-format off */
TIMED(Probe, (int peer, int tag, MPI_Comm comm, MPI_Status *status), (peer, tag, comm, status))
TIMED(Iprobe, (int peer, int tag, MPI_Comm comm, int *flag, MPI_Status *status),
      (peer, tag, comm, flag, status))

MOVES(Mprobe, (int peer, int tag, MPI_Comm comm, MPI_Message *message, MPI_Status *status),
      (peer, tag, comm, message, NEEDED(status)),
      prof_mpi_receive(0, MPI_BYTE, peer, tag, comm), matched(&seen, true, message, status))
MOVES(Improbe,
      (int peer, int tag, MPI_Comm comm, int *flag, MPI_Message *message, MPI_Status *status),
      (peer, tag, comm, flag, message, NEEDED(status)),
      prof_mpi_receive(0, MPI_BYTE, peer, tag, comm), matched(&seen, *flag, message, status))
/* clang-format on */
