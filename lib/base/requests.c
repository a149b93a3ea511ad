#include "base/requests.h"

#include "base/sanitizers.h"

/* Ends the list of a queue that is open. */
static struct prof_request end_of_list;

/* All accesses to `newest` and `is_done` are sequentially consistent. Posting shows a request to
 * the exchange that takes it, and setting `is_done` shows the results to prof_request_await(). */

void prof_requests_open(struct prof_request_queue *queue)
{
    atomic_store(&queue->newest, &end_of_list);
}

bool prof_requests_post(struct prof_request_queue *queue, struct prof_request *request)
{
    prof_sanitizer_release(request);
    struct prof_request *newest = atomic_load(&queue->newest);
    do {
        if (!newest)
            return false;
        request->next = newest;
    } while (!atomic_compare_exchange_weak(&queue->newest, &newest, request));
    prof_event_wake_all(&queue->posted);
    return true;
}

bool prof_request_is_done(struct prof_request *request)
{
    bool is_done = atomic_load(&request->is_done);
    if (is_done)
        prof_sanitizer_acquire(request);
    return is_done;
}

bool prof_request_await(struct prof_request *request, uint64_t timeout_ns)
{
    while (!prof_request_is_done(request)) {
        prof_futex_wait(&request->is_done, 0, timeout_ns);
        if (timeout_ns != PROF_FOREVER)
            break;
    }
    return prof_request_is_done(request);
}

bool prof_requests_call(struct prof_request_queue *queue, void (*run)(void *), void *argument)
{
    struct prof_request request = {.run = run, .argument = argument};
    return prof_requests_post(queue, &request) && prof_request_await(&request, PROF_FOREVER);
}

static void run_all(struct prof_request *newest)
{
    struct prof_request *oldest = NULL;
    while (newest && newest != &end_of_list) {
        struct prof_request *request = newest;
        newest = request->next;
        request->next = oldest;
        oldest = request;
    }
    while (oldest) {
        struct prof_request *request = oldest;
        oldest = request->next;
        prof_sanitizer_acquire(request);
        request->run(request->argument);
        prof_sanitizer_release(request);
        atomic_store(&request->is_done, true);
        /* The request may be gone by now, but the kernel uses only its address. */
        prof_futex_wake(&request->is_done, 1);
    }
}

bool prof_requests_are_waiting(struct prof_request_queue *queue)
{
    const struct prof_request *newest = atomic_load(&queue->newest);
    return newest && newest != &end_of_list;
}

void prof_requests_serve(struct prof_request_queue *queue)
{
    if (prof_requests_are_waiting(queue))
        run_all(atomic_exchange(&queue->newest, &end_of_list));
}

void prof_requests_close(struct prof_request_queue *queue)
{
    run_all(atomic_exchange(&queue->newest, NULL));
}
