#include "sources/hsa/profiling/serializer.h"

#include "base/arithmetic.h"
#include "base/clock.h"

#include <stdlib.h>

/* The signals have no interrupts, of which a process has too few, so the thread polls. */
#define SHORTEST_PAUSE_NS 10000
#define LONGEST_PAUSE_NS 500000
#define USUAL_TIMEOUT_NS (10 * PROF_SECOND)

/* The values of a turn's `progress`, which two barrier packets count down. */
enum {
    DONE,
    READY,
    QUEUED
};

struct prof_hsa_turn {
    struct prof_hsa_turn *next; /* in its queue, or among the spare ones */
    hsa_handle progress;
    hsa_handle gate; /* the queue goes on when this is 0 */

    struct prof_hsa_kernel *kernel;
    struct prof_hsa_operation *operation; /* with a reference, if it is measured */
    struct prof_hsa_instrument *instruments[PROF_HSA_MAX_INSTRUMENTS];
    size_t passes[PROF_HSA_MAX_INSTRUMENTS];
    uint64_t since_ns; /* when it was seen to be ready, and then when it was let go */
    bool has_gone;
    const char *spoiled_by;
};

_Atomic bool prof_hsa_serializes;

/* Not for prof_lock(), since records are emitted under it. It guards the queues' lists of turns. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct prof_hsa_turn *spare;
static size_t turn_count;
static uint64_t change_count;
static uint64_t timeout_ns;

static unsigned user_count;
static pthread_t thread;
static struct prof_event has_work;

void prof_hsa_instrument_release(struct prof_hsa_instrument *instrument)
{
    if (instrument && atomic_fetch_sub(&instrument->references, 1) == 1)
        instrument->destroy(instrument);
}

static int64_t progress_of(const struct prof_hsa_turn *turn)
{
    /* Acquire pairs with the release fence of the turn's last packet, which follows the results. */
    return atomic_load_explicit(&prof_hsa_signal_block(turn->progress)->value,
                                memory_order_acquire);
}

static void set_signal(hsa_handle signal, int64_t value)
{
    /* Release pairs with the device's reading of the signal, before it overwrites the buffers. */
    atomic_store_explicit(&prof_hsa_signal_block(signal)->value, value, memory_order_release);
}

static void let_go(struct prof_hsa_turn *turn)
{
    turn->has_gone = true;
    turn->since_ns = prof_local_now();
    set_signal(turn->gate, 0);
    change_count++;
}

static void lose_all(struct prof_hsa_turn *turn, const char *why)
{
    for (size_t i = 0; i < PROF_HSA_MAX_INSTRUMENTS && turn->operation; i++)
        if (turn->instruments[i])
            turn->instruments[i]->lose(turn->instruments[i], turn->passes[i], why);
    prof_hsa_operation_release(turn->operation);
    turn->operation = NULL;
}

static void read_all(struct prof_hsa_queue *queue, struct prof_hsa_turn *turn)
{
    /* That gives the dispatch its times, and emits it ahead of its results. */
    prof_hsa_pending_collect(&queue->pending, PROF_HSA_OLDEST, PROF_FOREVER);
    for (size_t i = 0; i < PROF_HSA_MAX_INSTRUMENTS; i++)
        if (turn->instruments[i])
            turn->instruments[i]->read(turn->instruments[i], turn->passes[i],
                                       &turn->operation->record.dispatch);
    prof_hsa_operation_release(turn->operation);
    turn->operation = NULL;
}

static struct prof_hsa_turn *remove_first(struct prof_hsa_queue *queue)
{
    struct prof_hsa_turn *turn = queue->first_turn;
    queue->first_turn = turn->next;
    turn_count--;
    change_count++;
    return turn;
}

/* The device is done with its signals and its instruments. */
static void recycle(struct prof_hsa_turn *turn)
{
    for (size_t i = 0; i < PROF_HSA_MAX_INSTRUMENTS; i++)
        prof_hsa_instrument_release(turn->instruments[i]);
    turn->next = spare;
    spare = turn;
}

static void finish_turns(struct prof_hsa_queue *queue)
{
    while (queue->first_turn && progress_of(queue->first_turn) == DONE) {
        struct prof_hsa_turn *turn = remove_first(queue);
        if (turn->operation && !turn->spoiled_by)
            read_all(queue, turn);
        lose_all(turn, turn->spoiled_by);
        recycle(turn);
    }
}

/* Only the first turn of a queue can be running or ready. */
static struct prof_hsa_turn *first_turn_on(const struct prof_hsa_queue *queue,
                                           const struct prof_hsa_agent *gpu)
{
    return queue->first_turn && queue->agent == gpu ? queue->first_turn : NULL;
}

static struct prof_hsa_turn *longest_waiting(const struct prof_hsa_agent *gpu)
{
    struct prof_hsa_turn *longest = NULL;
    for (struct prof_hsa_queue *queue = prof_hsa_first_queue(); queue; queue = queue->next) {
        struct prof_hsa_turn *turn = first_turn_on(queue, gpu);
        if (!turn || turn->has_gone || progress_of(turn) != READY)
            continue;
        if (!turn->since_ns)
            turn->since_ns = prof_local_now();
        if (!longest || turn->since_ns < longest->since_ns)
            longest = turn;
    }
    return longest;
}

/* The running turn of that queue, if the two cannot run together and both be measured. */
static struct prof_hsa_turn *rival_of(const struct prof_hsa_turn *waiting,
                                      const struct prof_hsa_queue *queue,
                                      const struct prof_hsa_agent *gpu)
{
    struct prof_hsa_turn *turn = first_turn_on(queue, gpu);
    const bool is_running = turn && turn->has_gone;
    return is_running && (waiting->operation || turn->instruments[0] || turn->instruments[1])
               ? turn
               : NULL;
}

/* A kernel that has once held up another for the timeout may well have waited for it. From then on
 * it holds up none, so that the delay is not repeated. */
static bool must_wait(const struct prof_hsa_turn *waiting, const struct prof_hsa_agent *gpu)
{
    bool must = false;
    for (struct prof_hsa_queue *queue = prof_hsa_first_queue(); queue; queue = queue->next) {
        const struct prof_hsa_turn *rival = rival_of(waiting, queue, gpu);
        if (!rival)
            continue;
        if (prof_local_now() - prof_greater(rival->since_ns, waiting->since_ns) >= timeout_ns)
            rival->kernel->may_wait_for_others = true;
        must |= !rival->kernel->may_wait_for_others;
    }
    return must;
}

static void let_next_go(const struct prof_hsa_agent *gpu)
{
    static const char overlap[] =
        "two kernels had to run together, since one had kept the other waiting for the timeout";
    for (struct prof_hsa_turn *next; (next = longest_waiting(gpu)) && !must_wait(next, gpu);) {
        for (struct prof_hsa_queue *queue = prof_hsa_first_queue(); queue; queue = queue->next) {
            struct prof_hsa_turn *rival = rival_of(next, queue, gpu);
            if (rival)
                rival->spoiled_by = next->spoiled_by = overlap;
        }
        let_go(next);
    }
}

static void advance(void)
{
    for (struct prof_hsa_queue *queue = prof_hsa_first_queue(); queue; queue = queue->next)
        finish_turns(queue);
    for (struct prof_hsa_queue *queue = prof_hsa_first_queue(); queue; queue = queue->next)
        if (queue->first_turn && !queue->first_turn->has_gone)
            let_next_go(queue->agent);
}

static void serve(void *unused)
{
    (void)unused;
    for (uint64_t pause_ns = SHORTEST_PAUSE_NS;;) {
        const uint32_t ticket = prof_event_ticket(&has_work);
        if (!atomic_load(&prof_hsa_serializes))
            return;
        pthread_mutex_lock(&mutex);
        const uint64_t changes_before = change_count;
        advance();
        const bool is_idle = !turn_count;
        pause_ns = change_count != changes_before || is_idle
                       ? SHORTEST_PAUSE_NS
                       : prof_lesser(pause_ns + pause_ns / 4, LONGEST_PAUSE_NS);
        pthread_mutex_unlock(&mutex);
        prof_event_sleep(&has_work, ticket, is_idle ? PROF_FOREVER : pause_ns);
    }
}

bool prof_hsa_serializer_start(uint64_t timeout, struct prof_source_status *status)
{
    if (user_count++)
        return true;
    timeout_ns = timeout >= PROF_FOREVER / 4 ? USUAL_TIMEOUT_NS : timeout;
    /* Turns are taken under the mutex, so there is none before the thread is sure. */
    pthread_mutex_lock(&mutex);
    atomic_store(&prof_hsa_serializes, true);
    if (prof_spawn(&thread, "prof-hsa-turns", serve, NULL) != 0) {
        atomic_store(&prof_hsa_serializes, false);
        user_count = 0;
        prof_source_status_set(status, PROF_SOURCE_UNAVAILABLE, "no thread could be started",
                               "raise the limit of ulimit -u");
    }
    pthread_mutex_unlock(&mutex);
    return user_count > 0;
}

void prof_hsa_serializer_stop(void)
{
    if (--user_count)
        return;
    pthread_mutex_lock(&mutex);
    atomic_store(&prof_hsa_serializes, false);
    for (struct prof_hsa_queue *queue = prof_hsa_first_queue(); queue; queue = queue->next) {
        finish_turns(queue);
        for (struct prof_hsa_turn *turn = queue->first_turn; turn; turn = turn->next) {
            lose_all(turn, "the kernel had not ended when the session stopped");
            let_go(turn);
        }
    }
    pthread_mutex_unlock(&mutex);
    prof_event_wake_all(&has_work);
    pthread_join(thread, NULL);
}

static bool create_signal(hsa_handle *signal)
{
    return HSA(amd_signal_create)(1, 0, NULL, HSA_SIGNAL_WITHOUT_INTERRUPT, signal) == HSA_SUCCESS;
}

static void destroy_turn(struct prof_hsa_turn *turn)
{
    if (turn->progress)
        HSA(signal_destroy)(turn->progress);
    if (turn->gate)
        HSA(signal_destroy)(turn->gate);
    free(turn);
}

static struct prof_hsa_turn *new_turn(void)
{
    struct prof_hsa_turn *turn = spare;
    if (turn) {
        spare = turn->next;
    } else if ((turn = calloc(1, sizeof *turn)) &&
               !(create_signal(&turn->progress) && create_signal(&turn->gate))) {
        destroy_turn(turn);
        turn = NULL;
    }
    return turn;
}

/* False if the dispatch goes ahead without a turn, and so unmeasured. */
static bool enqueue(const struct prof_hsa_turn_request *request, struct prof_hsa_turn *wanted)
{
    struct prof_hsa_queue *queue = request->queue;
    pthread_mutex_lock(&mutex);
    const bool is_on = atomic_load(&prof_hsa_serializes);
    struct prof_hsa_turn *turn = is_on ? new_turn() : NULL;
    const bool was_idle = !turn_count;
    if (turn) {
        wanted->progress = turn->progress;
        wanted->gate = turn->gate;
        *turn = *wanted;
        set_signal(turn->progress, QUEUED);
        set_signal(turn->gate, 1);
        *(queue->first_turn ? &queue->last_turn->next : &queue->first_turn) = turn;
        queue->last_turn = turn;
        turn_count++;
    } else {
        lose_all(wanted, is_on ? "no HSA signal was to be had" : "the session was stopping");
        for (size_t i = 0; i < PROF_HSA_MAX_INSTRUMENTS; i++)
            prof_hsa_instrument_release(wanted->instruments[i]);
    }
    pthread_mutex_unlock(&mutex);
    if (was_idle)
        prof_event_wake_all(&has_work);
    return turn != NULL;
}

static union hsa_packet barrier(uint16_t fences, hsa_handle dependency, hsa_handle completion)
{
    return (union hsa_packet){
        .barrier = {.header = HSA_PACKET_BARRIER_AND | HSA_PACKET_BARRIER_BIT | fences,
                    .dependencies = {dependency},
                    .completion = completion}};
}

static union hsa_packet *put(union hsa_packet *at, const union hsa_packet *packets, size_t count)
{
    return (union hsa_packet *)memcpy(at, packets, count * sizeof *at) + count;
}

size_t prof_hsa_take_turn(const struct prof_hsa_turn_request *request, union hsa_packet *packets,
                          size_t count)
{
    const struct prof_hsa_measurement *measurements = request->measurements;
    struct prof_hsa_turn turn = {.kernel = request->kernel};
    for (size_t i = 0; i < PROF_HSA_MAX_INSTRUMENTS; i++) {
        turn.instruments[i] = measurements[i].instrument;
        turn.passes[i] = measurements[i].pass;
        if (turn.instruments[i])
            turn.operation = request->operation;
    }
    if (turn.operation)
        prof_hsa_operation_retain(turn.operation);
    if (!enqueue(request, &turn))
        return count;

    union hsa_packet all[PROF_HSA_LONGEST_TURN];
    union hsa_packet *at = all;
    *at++ = barrier(0, request->dependency, turn.progress);
    *at++ = barrier(0, turn.gate, 0);
    for (size_t i = 0; i < PROF_HSA_MAX_INSTRUMENTS; i++)
        at = put(at, measurements[i].before, measurements[i].before_count);
    at = put(at, packets, count);
    at[-1].any.header |= HSA_PACKET_BARRIER_BIT;
    for (size_t i = PROF_HSA_MAX_INSTRUMENTS; i-- > 0;)
        at = put(at, measurements[i].after, measurements[i].after_count);
    *at++ = barrier(HSA_PACKET_RELEASES_TO_SYSTEM, 0, turn.progress);
    return (size_t)(put(packets, all, (size_t)(at - all)) - packets);
}

size_t prof_hsa_serializer_flush(void)
{
    if (!atomic_load(&prof_hsa_serializes))
        return 0;
    pthread_mutex_lock(&mutex);
    advance();
    const size_t left = turn_count;
    pthread_mutex_unlock(&mutex);
    return left;
}

void prof_hsa_serializer_close(const struct prof_hsa_queue *closed)
{
    pthread_mutex_lock(&mutex);
    for (struct prof_hsa_queue *queue = prof_hsa_first_queue(); queue; queue = queue->next) {
        if (closed && queue != closed)
            continue;
        finish_turns(queue);
        while (queue->first_turn) {
            struct prof_hsa_turn *turn = remove_first(queue);
            lose_all(turn, "the queue was destroyed before the kernel had ended");
            /* A queue that is still there may go on using the turn's signals and buffers. */
            if (closed)
                recycle(turn);
            else
                free(turn);
        }
    }
    while (spare && !closed) {
        struct prof_hsa_turn *turn = spare;
        spare = turn->next;
        destroy_turn(turn);
    }
    pthread_mutex_unlock(&mutex);
}
