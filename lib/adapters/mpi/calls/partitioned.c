/* Partitioned communication. All partitions together are one message. */
#include "stand_in.h"

/* Both sides name the same size, and neither has wildcards. MPICH leaves a send's status unset. */
static struct prof_mpi_operation partitioned(struct prof_mpi_operation operation)
{
    operation.ends_as_posted = true;
    return operation;
}

static int64_t total(int partitions, MPI_Count count)
{
    int64_t product;
    return __builtin_mul_overflow(partitions, count, &product) ? 0 : product;
}

#define PARAMETERS                                                                        \
    (void *buffer, int partitions, MPI_Count count, MPI_Datatype type, int peer, int tag, \
     MPI_Comm comm, MPI_Info info)
#define ARGUMENTS (buffer, partitions, count, type, peer, tag, comm, info)

/* clang-format off */
PERSISTENT(Psend_init, PARAMETERS, ARGUMENTS,
           partitioned(prof_mpi_send(total(partitions, count), type, peer, tag, comm)))
PERSISTENT(Precv_init, PARAMETERS, ARGUMENTS,
           partitioned(prof_mpi_receive(total(partitions, count), type, peer, tag, comm)))

TIMED(Pready, (int partition, MPI_Request request), (partition, request))
TIMED(Pready_range, (int first, int last, MPI_Request request), (first, last, request))
TIMED(Pready_list, (int count, int partitions[], MPI_Request request), (count, partitions, request))
TIMED(Parrived, (MPI_Request request, int partition, int *flag), (request, partition, flag))
/* clang-format on */
