/* The operations that the program holds a handle of: requests, and messages that a probe matched.
 *
 * A handle is no identity. MPI may give one to many sends that finished at once, and may reuse it
 * for another thread before the thread that completed it has looked it up here.
 */
#ifndef PROF_ADAPTERS_MPI_STATE_HANDLES_H
#define PROF_ADAPTERS_MPI_STATE_HANDLES_H

#include "communicators.h"

#include <prof/message.h>

struct prof_mpi_handle {
    uint64_t value;
    const void *place; /* where the program kept it, which tells equal values apart */
};

#define PROF_MPI_HANDLE(handle, place) \
    ((struct prof_mpi_handle){(uint64_t)(uintptr_t)(handle), place})

struct prof_mpi_operation {
    prof_transfer transfer;
    struct prof_mpi_communicator *senders; /* of a wildcard receive, which holds a reference */
    bool is_persistent;
    bool is_started;
    bool ends_as_posted; /* its status is not to be read */
    bool shares_request; /* with the send that was added before it */
};

/* Sets transfer.request. False if there is no memory, which the store is told. */
bool prof_mpi_handle_add(struct prof_mpi_handle handle, struct prof_mpi_operation *operation)
    PER_FAMILY(handle_add);

/* Stands for the present, in the order of additions; 0 while there is no operation. */
uint64_t prof_mpi_handles_horizon(void) PER_FAMILY(handles_horizon);

/* The horizon for a handle that MPI has not taken back yet. */
#define PROF_MPI_NOW UINT64_MAX

/* Marks a persistent operation as started. False if the handle has none. */
bool prof_mpi_handle_start(struct prof_mpi_handle handle, prof_transfer *transfer)
    PER_FAMILY(handle_start);

/* Gives the operation that had the handle at `horizon`, and forgets it. With `keeps_persistent`, a
 * persistent one is only marked as not started, and keeps its reference. */
bool prof_mpi_handle_take(struct prof_mpi_handle handle, uint64_t horizon, bool keeps_persistent,
                          struct prof_mpi_operation *operation) PER_FAMILY(handle_take);

void prof_mpi_handles_clear(void) PER_FAMILY(handles_clear);

#endif
