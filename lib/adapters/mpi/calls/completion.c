/* Starting, waiting for, testing and freeing requests. */
#include "hidden_error.h"
#include "stand_in.h"

#include <stdlib.h>
#include <string.h>

enum {
    REQUESTS_ON_STACK = 32
};

/* A call overwrites the handles of what it completes, and fills only the statuses it is given. */
struct watch {
    uint64_t horizon; /* 0 if there is nothing to watch */
    int count;
    bool completes_one;
    const MPI_Request *requests;
    MPI_Request *before;
    MPI_Status *statuses;
    void *allocated;
    MPI_Request few_requests[REQUESTS_ON_STACK];
    MPI_Status few_statuses[REQUESTS_ON_STACK];
};

/* An operation that failed has no status, and counts as cancelled. */
static void record_end(struct prof_mpi_operation *operation, const MPI_Status *status)
{
    prof_transfer *transfer = &operation->transfer;
    int is_cancelled = !status;
    bool reads_status =
        status && !operation->ends_as_posted && transfer->operation <= PROF_MESSAGE_RECEIVE;
    if (reads_status)
        PMPI(Test_cancelled)(status, &is_cancelled);
    transfer->phase = is_cancelled ? PROF_MESSAGE_CANCELLED : PROF_MESSAGE_COMPLETED;
    if (is_cancelled)
        transfer->received_bytes = 0;
    else if (reads_status)
        prof_mpi_apply_status(operation, status);
    prof_message(transfer);
}

static void finish(const struct watch *watch, int index, const MPI_Status *status)
{
    if (index < 0 || index >= watch->count || watch->before[index] == MPI_REQUEST_NULL)
        return;
    const struct prof_mpi_handle handle =
        PROF_MPI_HANDLE(watch->before[index], &watch->requests[index]);
    /* Open MPI frees a persistent request too if it has failed. */
    const bool is_freed = watch->requests[index] == MPI_REQUEST_NULL;
    struct prof_mpi_operation operation;
    do {
        if (!prof_mpi_handle_take(handle, watch->horizon, !is_freed, &operation))
            return;
        if (operation.is_started)
            record_end(&operation, status);
        if (is_freed || !operation.is_persistent)
            prof_mpi_operation_drop(&operation);
    } while (operation.shares_request);
}

/* Returns the statuses to pass on. */
static MPI_Status *begin_watch(struct watch *watch, int count, const MPI_Request *requests,
                               MPI_Status *statuses, bool are_ignored)
{
    watch->horizon = count > 0 && requests ? prof_mpi_handles_horizon() : 0;
    watch->count = count;
    watch->requests = requests;
    watch->before = watch->few_requests;
    watch->statuses = watch->few_statuses;
    watch->allocated = NULL;
    if (watch->horizon && count > REQUESTS_ON_STACK) {
        watch->allocated = malloc((size_t)count * (sizeof(MPI_Request) + sizeof(MPI_Status)));
        if (!watch->allocated) {
            watch->horizon = 0;
            return statuses;
        }
        watch->statuses = watch->allocated;
        watch->before = (MPI_Request *)(void *)(watch->statuses + count);
    }
    if (!watch->horizon)
        return statuses;
    memcpy(watch->before, requests, (size_t)count * sizeof(MPI_Request));
    if (!are_ignored)
        watch->statuses = statuses;
    return watch->statuses;
}

static MPI_Status *watch_one_of(struct watch *watch, int count, const MPI_Request *requests,
                                MPI_Status *status)
{
    watch->completes_one = true;
    return begin_watch(watch, count, requests, status, status == MPI_STATUS_IGNORE);
}

static MPI_Status *watch_each_of(struct watch *watch, int count, const MPI_Request *requests,
                                 MPI_Status *statuses)
{
    watch->completes_one = false;
    return begin_watch(watch, count, requests, statuses, statuses == MPI_STATUSES_IGNORE);
}

static int class_of(int error)
{
    int class = MPI_SUCCESS;
    if (error != MPI_SUCCESS)
        PMPI(Error_class)(error, &class);
    return class;
}

static bool is_in_statuses(int error)
{
    return class_of(error) == MPI_ERR_IN_STATUS;
}

/* For an error that is not in the statuses. Unless it is about the arguments, a call that completes
 * one request has ended that one, though a persistent request keeps its handle. */
static void finish_failed(const struct watch *watch, int error, const int *index)
{
    int class = class_of(error);
    bool has_ended = watch->completes_one && class != MPI_ERR_ARG && class != MPI_ERR_REQUEST &&
                     class != MPI_ERR_COUNT;
    int ended = has_ended && index ? *index : 0;
    for (int i = 0; i < watch->count; i++)
        if ((has_ended && i == ended) || watch->requests[i] == MPI_REQUEST_NULL)
            finish(watch, i, NULL);
}

/* Ends the watch of a call that says it has completed `count` requests: those at `indices`, or else
 * the first. Returns `error`. */
static int end_watch(struct watch *watch, int error, int count, const int *indices)
{
    if (!watch->horizon)
        return error;
    bool each_has_error = is_in_statuses(error);
    if (error != MPI_SUCCESS && !each_has_error) {
        count = 0;
        finish_failed(watch, error, indices);
    }
    for (int i = 0; i < count; i++) {
        int own_error = each_has_error ? watch->statuses[i].MPI_ERROR : MPI_SUCCESS;
        if (class_of(own_error) != MPI_ERR_PENDING)
            finish(watch, indices ? indices[i] : i,
                   own_error == MPI_SUCCESS ? &watch->statuses[i] : NULL);
    }
    free(watch->allocated);
    return error;
}

/* What a call returns through a pointer, if it got that far. */
static int result_of(int error, const int *result)
{
    return error == MPI_SUCCESS || is_in_statuses(error) ? *result : 0;
}

/* Gives each operation of a request that is gone to `last_use`. */
static void forget(struct prof_mpi_handle handle, uint64_t horizon,
                   void (*last_use)(struct prof_mpi_operation *))
{
    struct prof_mpi_operation operation;
    while (prof_mpi_handle_take(handle, horizon, false, &operation)) {
        last_use(&operation);
        if (!operation.shares_request)
            break;
    }
}

static void forget_freed(struct watch *watch, void (*last_use)(struct prof_mpi_operation *))
{
    for (int i = 0; watch->horizon && i < watch->count; i++)
        if (watch->requests[i] == MPI_REQUEST_NULL && watch->before[i] != MPI_REQUEST_NULL)
            forget(PROF_MPI_HANDLE(watch->before[i], &watch->requests[i]), watch->horizon,
                   last_use);
    free(watch->allocated);
}

/* As STAND_IN, for a call that may free requests. A call by its PMPI name is not recorded, but what
 * is kept of the requests must not pile up. */
#define FREES(count, requests, name, parameters, arguments)       \
    int take_##name parameters PER_FAMILY(take_##name);           \
    LISTED(pass_##name, parameters)                               \
    {                                                             \
        struct watch watch;                                       \
        watch_one_of(&watch, count, requests, MPI_STATUS_IGNORE); \
        int error = REAL(name)(ITEMS_OF arguments);               \
        forget_freed(&watch, prof_mpi_operation_drop);            \
        return error;                                             \
    }                                                             \
    STAND_IN(name, parameters, arguments)

FREES(1, request, Wait, (MPI_Request * request, MPI_Status *status), (request, status))
{
    CALL_REGION(Wait);
    struct watch watch;
    int error = REAL(Wait)(request, watch_one_of(&watch, 1, request, status));
    return end_watch(&watch, error, 1, NULL);
}

FREES(1, request, Test, (MPI_Request * request, int *flag, MPI_Status *status),
      (request, flag, status))
{
    CALL_REGION(Test);
    struct watch watch;
    int error = REAL(Test)(request, flag, watch_one_of(&watch, 1, request, status));
    return end_watch(&watch, error, result_of(error, flag) != 0, NULL);
}

FREES(count, requests, Waitany, (int count, MPI_Request requests[], int *index, MPI_Status *status),
      (count, requests, index, status))
{
    CALL_REGION(Waitany);
    struct watch watch;
    int error =
        REAL(Waitany)(count, requests, index, watch_one_of(&watch, count, requests, status));
    return end_watch(&watch, error, 1, index);
}

FREES(count, requests, Testany,
      (int count, MPI_Request requests[], int *index, int *flag, MPI_Status *status),
      (count, requests, index, flag, status))
{
    CALL_REGION(Testany);
    struct watch watch;
    int error =
        REAL(Testany)(count, requests, index, flag, watch_one_of(&watch, count, requests, status));
    return end_watch(&watch, error, result_of(error, flag) != 0, index);
}

FREES(count, requests, Waitall, (int count, MPI_Request requests[], MPI_Status *statuses),
      (count, requests, statuses))
{
    CALL_REGION(Waitall);
    struct watch watch;
    int error = REAL(Waitall)(count, requests, watch_each_of(&watch, count, requests, statuses));
    if (error == MPI_SUCCESS && watch.horizon && statuses == MPI_STATUSES_IGNORE)
        error = prof_mpi_raise_hidden_error(count, requests, watch.statuses);
    return end_watch(&watch, error, count, NULL);
}

FREES(count, requests, Testall,
      (int count, MPI_Request requests[], int *flag, MPI_Status statuses[]),
      (count, requests, flag, statuses))
{
    CALL_REGION(Testall);
    struct watch watch;
    int error =
        REAL(Testall)(count, requests, flag, watch_each_of(&watch, count, requests, statuses));
    return end_watch(&watch, error, error != MPI_SUCCESS || *flag ? count : 0, NULL);
}

#define COMPLETES_SOME(name)                                                                    \
    FREES(count, requests, name,                                                                \
          (int count, MPI_Request requests[], int *done, int indices[], MPI_Status statuses[]), \
          (count, requests, done, indices, statuses))                                           \
    {                                                                                           \
        CALL_REGION(name);                                                                      \
        struct watch watch;                                                                     \
        int error = REAL(name)(count, requests, done, indices,                                  \
                               watch_each_of(&watch, count, requests, statuses));               \
        return end_watch(&watch, error, result_of(error, done), indices);                       \
    }

COMPLETES_SOME(Waitsome)
COMPLETES_SOME(Testsome)

/* Open MPI may hand out a new request in place of one that it still uses for a buffered send. */
static void started(const struct watch *watch, int index)
{
    const MPI_Request *request = &watch->requests[index];
    struct prof_mpi_operation moved;
    if (*request != watch->before[index] &&
        prof_mpi_handle_take(PROF_MPI_HANDLE(watch->before[index], request), watch->horizon, false,
                             &moved))
        prof_mpi_handle_add(PROF_MPI_HANDLE(*request, request), &moved);
    prof_transfer transfer;
    if (prof_mpi_handle_start(PROF_MPI_HANDLE(*request, request), &transfer))
        prof_message(&transfer);
}

static int end_starts(struct watch *watch, int error)
{
    for (int i = 0; error == MPI_SUCCESS && watch->horizon && i < watch->count; i++)
        started(watch, i);
    free(watch->allocated);
    return error;
}

STAND_IN(Start, (MPI_Request * request), (request))
{
    CALL_REGION(Start);
    struct watch watch;
    watch_one_of(&watch, 1, request, MPI_STATUS_IGNORE);
    return end_starts(&watch, REAL(Start)(request));
}

STAND_IN(Startall, (int count, MPI_Request requests[]), (count, requests))
{
    CALL_REGION(Startall);
    struct watch watch;
    watch_one_of(&watch, count, requests, MPI_STATUS_IGNORE);
    return end_starts(&watch, REAL(Startall)(count, requests));
}

/* For a request that the program frees before it completes. A send can be recorded in full, but
 * what a receive gets stays unknown. */
static void abandon(struct prof_mpi_operation *operation)
{
    operation->transfer.phase = PROF_MESSAGE_COMPLETED;
    if (operation->is_started && operation->transfer.operation != PROF_MESSAGE_RECEIVE)
        prof_message(&operation->transfer);
    prof_mpi_operation_drop(operation);
}

FREES(1, request, Request_free, (MPI_Request * request), (request))
{
    CALL_REGION(Request_free);
    struct watch watch;
    watch_one_of(&watch, 1, request, MPI_STATUS_IGNORE);
    int error = REAL(Request_free)(request);
    forget_freed(&watch, abandon);
    return error;
}

/* It leaves the request as it is, for a later call to complete. */
TIMED(Request_get_status, (MPI_Request request, int *flag, MPI_Status *status),
      (request, flag, status))

/* Whether it worked is known, and recorded, when the request completes. */
TIMED(Cancel, (MPI_Request * request), (request))
