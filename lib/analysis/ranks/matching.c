#include "analysis/ranks/matching.h"

#include "analysis/ranks/rank_totals.h"

#include <errno.h>
#include <stdlib.h>

enum endpoint_flag {
    COLLECTIVE = 1,
    AWAITED = 2,     /* others may have to wait for this arrival */
    MAY_LEAVE = 4,   /* it can end before the last has arrived, and then has not waited for that */
    SHARES_CALL = 8, /* a call such as MPI_Waitall waits once, for the latest of its operations */
    CUT = 16         /* its end is the window's */
};

/* The order of an arrival that nobody waits for. The others have their time, inverted. */
#define NOT_AWAITED UINT64_MAX

static unsigned collective_flags(const prof_message_record *message, uint32_t rank)
{
    const bool has_root = message->peer != PROF_MESSAGE_NONE;
    switch (message->operation) {
    case PROF_MESSAGE_BROADCAST:
    case PROF_MESSAGE_SCATTER:
        if (!has_root)
            return AWAITED | MAY_LEAVE;
        return message->peer == rank ? AWAITED : 0;
    case PROF_MESSAGE_GATHER:
    case PROF_MESSAGE_REDUCE:
        return message->peer == rank ? AWAITED : AWAITED | MAY_LEAVE;
    case PROF_MESSAGE_BARRIER:
    case PROF_MESSAGE_ALLGATHER:
    case PROF_MESSAGE_ALLTOALL:
    case PROF_MESSAGE_ALLREDUCE:
    case PROF_MESSAGE_REDUCE_SCATTER:
        return AWAITED;
    default:
        return AWAITED | MAY_LEAVE;
    }
}

static uint64_t channel_of(const struct prof_operation *operation, uint32_t from, uint32_t to)
{
    return prof_endpoint_key(prof_endpoint_key(operation->communicator, prof_pair(from, to)),
                             operation->message->tag);
}

void prof_matching_add(struct prof_matching *matching, const struct prof_operation *operation)
{
    const prof_message_record *message = operation->message;
    struct prof_endpoint endpoint = {
        .order = operation->posted_ns,
        .start_ns = operation->call.start_ns,
        .end_ns = operation->call.end_ns,
        .site = operation->site,
        .flags = (message->phase == PROF_MESSAGE_WHOLE ? 0 : SHARES_CALL) |
                 (operation->is_cut ? CUT : 0),
        .rank = operation->rank,
        .awaited_rank = operation->tie, /* which is free until the match, and sorts next */
    };
    if (PROF_MESSAGE_IS_COLLECTIVE(message->operation)) {
        endpoint.key = prof_endpoint_key(0, operation->communicator);
        endpoint.flags |= COLLECTIVE | collective_flags(message, operation->rank);
        prof_endpoints_add(&matching->unnumbered, &endpoint);
    } else if (message->operation == PROF_MESSAGE_SEND) {
        endpoint.key = channel_of(operation, operation->rank, message->peer);
        prof_endpoints_add(&matching->sends, &endpoint);
    } else {
        endpoint.key = channel_of(operation, message->peer, operation->rank);
        prof_endpoints_add(&matching->receives, &endpoint);
    }
}

void prof_matching_void_rank(struct prof_matching *matching, uint32_t rank)
{
    prof_bytes_put(&matching->void_ranks, &rank, sizeof rank);
}

static int compare_ranks(const void *left, const void *right)
{
    const uint32_t a = *(const uint32_t *)left;
    const uint32_t b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static bool next_valid(const struct prof_matching *matching, struct prof_endpoints *endpoints,
                       struct prof_endpoint *endpoint)
{
    const size_t count = matching->void_ranks.size / sizeof(uint32_t);
    while (prof_endpoints_next(endpoints, endpoint)) {
        if (!count || !bsearch(&endpoint->rank, matching->void_ranks.data, count, sizeof(uint32_t),
                               compare_ranks))
            return true;
    }
    return false;
}

void prof_matching_end_rank(struct prof_matching *matching)
{
    struct prof_endpoint arrival;
    uint64_t communicator = 0;
    uint64_t number = 0;
    while (prof_endpoints_next(&matching->unnumbered, &arrival)) {
        number = arrival.key == communicator ? number + 1 : 0;
        communicator = arrival.key;
        arrival.key = prof_endpoint_key(communicator, number);
        arrival.awaited_rank = arrival.rank; /* of those that arrive together, the lowest is last */
        arrival.order = arrival.flags & AWAITED ? ~arrival.order : NOT_AWAITED;
        prof_endpoints_add(&matching->arrivals, &arrival);
    }
    const int error = prof_endpoints_free(&matching->unnumbered);
    if (error)
        matching->arrivals.error = error;
}

/* The delay ends where its waiting does. */
static int count_delay(struct prof_ranks *ranks, const struct prof_endpoint *delay)
{
    const uint64_t ns = delay->end_ns - delay->start_ns;
    const struct prof_waiting waiting = {
        .calls = 1,
        .late_sender_ns = delay->flags & COLLECTIVE ? 0 : ns,
        .collective_ns = delay->flags & COLLECTIVE ? ns : 0,
    };
    return prof_ranks_add_waiting(ranks, delay->rank, delay->site, delay->awaited_rank, &waiting);
}

static int note_wait(struct prof_matching *matching, struct prof_ranks *ranks,
                     struct prof_endpoint waiter, uint32_t awaited_rank, uint64_t ready_ns)
{
    const bool has_left = ready_ns > waiter.end_ns && waiter.flags & MAY_LEAVE;
    waiter.end_ns = prof_lesser(waiter.end_ns, ready_ns);
    waiter.awaited_rank = awaited_rank;
    if (!waiter.site || waiter.end_ns <= waiter.start_ns || (has_left && !(waiter.flags & CUT)))
        return 0;
    if (!(waiter.flags & SHARES_CALL))
        return count_delay(ranks, &waiter);
    waiter.key = prof_endpoint_key(prof_endpoint_key(waiter.site, waiter.rank), waiter.start_ns);
    waiter.order = ~ready_ns;
    prof_endpoints_add(&matching->delays, &waiter);
    return 0;
}

static int pair_messages(struct prof_matching *matching, const struct prof_team *team,
                         prof_pair_visitor *visit, void *user)
{
    struct prof_bytes *ranks = &matching->void_ranks;
    int err = prof_team_concatenate(team, ranks);
    if (!err && ranks->size)
        qsort(ranks->data, ranks->size / sizeof(uint32_t), sizeof(uint32_t), compare_ranks);
    if (!err)
        err = prof_endpoints_share_out(&matching->sends, team, team->size);
    if (!err)
        err = prof_endpoints_share_out(&matching->receives, team, team->size);
    struct prof_endpoint send;
    struct prof_endpoint receive;
    bool has_send = !err && next_valid(matching, &matching->sends, &send);
    while (!err && next_valid(matching, &matching->receives, &receive)) {
        while (has_send && send.key < receive.key)
            has_send = next_valid(matching, &matching->sends, &send);
        const bool is_paired = has_send && send.key == receive.key;
        err = visit(is_paired ? &send : NULL, &receive, user);
        if (is_paired)
            has_send = next_valid(matching, &matching->sends, &send);
    }
    return err;
}

struct waiting {
    struct prof_matching *matching;
    struct prof_ranks *ranks;
    struct prof_endpoint last; /* to arrive at the present collective */
};

static int note_late_sender(const struct prof_endpoint *send, const struct prof_endpoint *receive,
                            void *user)
{
    const struct waiting *waiting = user;
    struct prof_matching_health *health = &waiting->ranks->matching;
    if (!send) {
        health->unmatched_receives += receive->site != 0;
        return 0;
    }
    if (receive->site && !(receive->flags & CUT) && send->order > receive->end_ns)
        health->early_receives++;
    return note_wait(waiting->matching, waiting->ranks, *receive, send->rank, send->order);
}

/* The first of each key is the last to arrive. */
static int note_arrival(const struct prof_endpoint *arrival, void *user)
{
    struct waiting *waiting = user;
    const struct prof_endpoint *last = &waiting->last;
    if (arrival->key == last->key && last->flags & AWAITED)
        return note_wait(waiting->matching, waiting->ranks, *arrival, last->rank, last->order);
    waiting->last = *arrival;
    return 0;
}

/* The first of each key is the longest in its call. */
static int count_shared_calls(struct prof_matching *matching, struct prof_ranks *ranks)
{
    struct prof_endpoint delay;
    uint64_t call = 0;
    int err = 0;
    for (bool is_first = true; !err && prof_endpoints_next(&matching->delays, &delay);) {
        if (is_first || delay.key != call)
            err = count_delay(ranks, &delay);
        is_first = false;
        call = delay.key;
    }
    return err;
}

/* Trouble with the file is no failure of the matching: it goes to `file_error`. */
static int release(struct prof_endpoints *endpoints, int *file_error, int err)
{
    const int error = prof_endpoints_free(endpoints);
    if (!*file_error)
        *file_error = error;
    return error == -ENOMEM ? error : err;
}

int prof_matching_finish(struct prof_matching *matching, const struct prof_team *team,
                         struct prof_ranks *ranks)
{
    int *file_error = &ranks->matching.error;
    struct waiting waiting = {.matching = matching, .ranks = ranks};
    const struct prof_match_visitor visitor = {note_late_sender, note_arrival, &waiting};
    int err = prof_matching_visit(matching, team, &visitor, file_error);
    if (!err)
        err = prof_endpoints_share_out(&matching->delays, team, team->size);
    if (!err)
        err = count_shared_calls(matching, ranks);
    return release(&matching->delays, file_error, err);
}

int prof_matching_visit(struct prof_matching *matching, const struct prof_team *team,
                        const struct prof_match_visitor *visitor, int *file_error)
{
    int err = pair_messages(matching, team, visitor->message, visitor->user);
    err = release(&matching->sends, file_error, err);
    err = release(&matching->receives, file_error, err);
    if (!err)
        err = prof_endpoints_share_out(&matching->arrivals, team, team->size);
    struct prof_endpoint arrival;
    while (!err && next_valid(matching, &matching->arrivals, &arrival)) {
        arrival.order = arrival.flags & AWAITED ? ~arrival.order : arrival.start_ns;
        err = visitor->arrival(&arrival, visitor->user);
    }
    return release(&matching->arrivals, file_error, err);
}

void prof_matching_free(struct prof_matching *matching)
{
    prof_endpoints_free(&matching->sends);
    prof_endpoints_free(&matching->receives);
    prof_endpoints_free(&matching->arrivals);
    prof_endpoints_free(&matching->unnumbered);
    prof_endpoints_free(&matching->delays);
    prof_bytes_free(&matching->void_ranks);
}
