#include "analysis/clocks/exchanges.h"

#include "analysis/ranks/rank_messages.h"
#include "analysis/run/roster.h"
#include "analysis/run/scan.h"

#include <errno.h>
#include <stdlib.h>

#define SEVERAL_CLOCKS UINT32_MAX

/* A message is stored as one endpoint, and a collective as one for each side. */
enum {
    IS_MESSAGE = 8
};

struct reading {
    struct prof_exchanges *exchanges;
    const struct prof_timeline *timeline;
    struct prof_run run; /* with no filter, and each part on its own clock */
    struct prof_matching matching;
    struct prof_keyed_list clock_of_rank; /* plus 1, or SEVERAL_CLOCKS */

    struct prof_rank_messages messages;
    uint32_t clock;

    uint64_t collective;          /* the key of the one whose arrivals are coming */
    struct prof_keyed_list sides; /* of that one, by clock */
};

/* With counts for each pair, a rank need not hear from all the others. */
static bool has_counts_for_each(const prof_message_record *message)
{
    const char *name = message->name ? message->name : "";
    return strcasestr(name, "alltoallv") || strcasestr(name, "alltoallw");
}

/* Only data that had to travel proves an order: a library may skip a call that moves none. */
static uint32_t role_in_collective(const struct prof_rank_messages *messages,
                                   const struct prof_catalog *catalog,
                                   const prof_message_record *message)
{
    const prof_communicator_info *group =
        prof_catalog_find(catalog, PROF_KIND_COMMUNICATOR, message->communicator);
    const uint32_t gives = message->sent_bytes ? PROF_SIDE_GIVES : 0;
    const uint32_t takes = message->received_bytes ? PROF_SIDE_TAKES : 0;
    const bool is_root = message->peer == messages->rank;
    if (group && group->remote_count)
        return 0;
    switch (message->operation) {
    case PROF_MESSAGE_BARRIER:
        return PROF_SIDE_GIVES | PROF_SIDE_TAKES;
    case PROF_MESSAGE_BROADCAST:
    case PROF_MESSAGE_SCATTER:
        return is_root ? PROF_SIDE_GIVES : takes;
    case PROF_MESSAGE_GATHER:
    case PROF_MESSAGE_REDUCE:
        return is_root ? PROF_SIDE_TAKES : gives;
    case PROF_MESSAGE_ALLTOALL:
        return has_counts_for_each(message) ? 0 : gives | takes;
    case PROF_MESSAGE_ALLGATHER:
    case PROF_MESSAGE_ALLREDUCE:
    case PROF_MESSAGE_REDUCE_SCATTER:
        return gives | takes;
    case PROF_MESSAGE_SCAN:
        return (group ? group->rank : messages->rank) ? takes : gives;
    default:
        return 0;
    }
}

static uint32_t clock_of(const struct reading *reading, uint32_t rank)
{
    const uint32_t *clock = prof_keyed_find(&reading->clock_of_rank, rank, sizeof *clock);
    return clock ? *clock : 0;
}

/* Both ends of a channel come to the same answer, so leaving it out upsets no count. The peer of a
 * receive is not known while it is only posted. */
static bool stays_on_one_clock(const struct reading *reading, const prof_message_record *message)
{
    if (message->operation != PROF_MESSAGE_SEND &&
        (message->operation != PROF_MESSAGE_RECEIVE || message->phase == PROF_MESSAGE_POSTED))
        return false;
    const uint32_t own = clock_of(reading, reading->messages.rank);
    return own != SEVERAL_CLOCKS && own == clock_of(reading, message->peer);
}

static int offer(struct prof_scan *scan, const prof_record *record, void *user)
{
    struct reading *reading = user;
    const prof_message_record *message = (const prof_message_record *)record;
    prof_rank_messages_note(&reading->messages, record);
    if (record->kind != PROF_KIND_MESSAGE ||
        !prof_rank_messages_own(&reading->messages, &scan->catalog, message))
        return 0;
    if (stays_on_one_clock(reading, message)) {
        prof_rank_messages_pass_over(&reading->messages, message);
        return 0;
    }
    uint32_t flags = message->phase == PROF_MESSAGE_WHOLE ? PROF_SIDE_BLOCKS : 0;
    if (PROF_MESSAGE_IS_COLLECTIVE(message->operation))
        flags |= role_in_collective(&reading->messages, &scan->catalog, message);
    /* A byte is taken to need a nanosecond, which is slow for a network. */
    const uint64_t idle_from_ns = prof_capped_sum(message->start_ns, message->received_bytes);
    struct prof_operation operation = {
        .message = message,
        .site = prof_pair(flags, reading->clock),
        .call = {prof_lesser(idle_from_ns, message->end_ns), message->end_ns},
    };
    return prof_rank_messages_offer(&reading->messages, scan, &operation);
}

static int read_part(struct reading *reading, const struct prof_visit *visit)
{
    reading->clock = reading->timeline->clock_of_part[visit->part];
    reading->messages.shares_part = visit->is_shared;
    struct prof_scan scan;
    prof_query query;
    enum prof_message_gap gap;
    int err = prof_scan_open(&scan, &reading->run, visit->part, NULL);
    if (!err)
        err = prof_rank_messages_query(&scan, &query, &gap);
    if (!err)
        err = prof_scan_records(&scan, query, offer, reading);
    prof_rank_messages_end_part(&reading->messages);
    prof_scan_close(&scan);
    return err;
}

static int note_clocks_of_ranks(struct reading *reading, const struct prof_roster *roster)
{
    for (uint32_t i = 0; i < roster->count; i++) {
        const struct prof_visit *visit = &roster->visits[i];
        const uint32_t own = reading->timeline->clock_of_part[visit->part] + 1;
        uint32_t *clock =
            prof_keyed_obtain(&reading->clock_of_rank, (uint64_t)visit->rank, sizeof *clock);
        if (!clock)
            return -ENOMEM;
        *clock = !*clock || *clock == own ? own : SEVERAL_CLOCKS;
    }
    return 0;
}

static int read_ranks(struct reading *reading, const struct prof_team *team)
{
    struct prof_roster roster;
    int err = prof_roster_make(&roster, &reading->run);
    if (!err)
        err = note_clocks_of_ranks(reading, &roster);
    const struct prof_roster share = prof_roster_share(&roster, team, true);
    for (uint32_t first = 0; first < share.count && !err;) {
        const struct prof_roster group = prof_roster_group(&share, first);
        first += group.count;
        if (group.visits->rank == PROF_NO_RANK)
            continue;
        reading->messages =
            (struct prof_rank_messages){&reading->matching, .rank = (uint32_t)group.visits->rank};
        for (uint32_t i = 0; i < group.count && !err; i++)
            err = read_part(reading, &group.visits[i]);
        prof_rank_messages_finish(&reading->messages);
    }
    free(roster.visits);
    return err;
}

static struct prof_side side_of(const struct prof_endpoint *endpoint)
{
    return (struct prof_side){
        .clock = (uint32_t)endpoint->site,
        .flags = (uint32_t)(endpoint->site >> 32),
        .begin_ns = endpoint->order,
        .end_ns = endpoint->end_ns,
        .waited_ns = endpoint->end_ns - endpoint->start_ns,
    };
}

/* `other` is the sender's clock in a message. The order is only there to be the same each time. */
static void store_side(struct prof_exchanges *exchanges, uint64_t key, const struct prof_side *side,
                       uint32_t other)
{
    const struct prof_endpoint endpoint = {
        .key = key,
        .order = side->flags & IS_MESSAGE ? side->begin_ns : side->clock,
        .start_ns = side->begin_ns,
        .end_ns = side->end_ns,
        .site = side->waited_ns,
        .rank = side->clock,
        .awaited_rank = other,
        .flags = side->flags,
    };
    prof_endpoints_add(&exchanges->sides, &endpoint);
}

static int note_message(const struct prof_endpoint *send, const struct prof_endpoint *receive,
                        void *user)
{
    const struct reading *reading = user;
    struct prof_side side = side_of(receive);
    if (!send || side_of(send).clock == side.clock)
        return 0;
    side.flags |= IS_MESSAGE;
    side.begin_ns = send->order;
    store_side(reading->exchanges, send->key, &side, side_of(send).clock);
    return 0;
}

static void end_collective(struct reading *reading)
{
    const struct prof_side *sides = reading->sides.list.items;
    for (uint32_t i = 0; reading->sides.list.count > 1 && i < reading->sides.list.count; i++)
        store_side(reading->exchanges, reading->collective, &sides[i], 0);
    prof_keyed_free(&reading->sides);
}

static int note_arrival(const struct prof_endpoint *arrival, void *user)
{
    struct reading *reading = user;
    if (arrival->key != reading->collective)
        end_collective(reading);
    reading->collective = arrival->key;
    const struct prof_side own = side_of(arrival);
    if (!(own.flags & (PROF_SIDE_GIVES | PROF_SIDE_TAKES)))
        return 0;
    struct prof_side *side = prof_keyed_obtain(&reading->sides, own.clock, sizeof *side);
    if (!side)
        return -ENOMEM;
    if (own.flags & PROF_SIDE_GIVES)
        side->begin_ns = prof_greater(side->begin_ns, own.begin_ns);
    if (own.flags & PROF_SIDE_TAKES &&
        (!(side->flags & PROF_SIDE_TAKES) || own.end_ns < side->end_ns)) {
        side->end_ns = own.end_ns;
        side->waited_ns = own.waited_ns;
    }
    side->clock = own.clock;
    side->flags |= own.flags;
    return 0;
}

/* Member 0 gets the first failure of any member's files. */
static int gather(struct prof_exchanges *exchanges, const struct prof_team *team)
{
    int err = prof_endpoints_share_out(&exchanges->sides, team, 1);
    exchanges->sides.sorter.repeats = true;
    if (!err && exchanges->sides.error == -ENOMEM)
        err = -ENOMEM;
    const int own = exchanges->file_error ? exchanges->file_error : exchanges->sides.error;
    struct prof_bytes errors = {0};
    prof_bytes_put(&errors, &own, own ? sizeof own : 0);
    if (!err)
        err = prof_team_concatenate(team, &errors);
    if (!err && errors.size)
        memcpy(&exchanges->file_error, errors.data, sizeof own);
    prof_bytes_free(&errors);
    return err;
}

int prof_exchanges_read(struct prof_exchanges *exchanges, const struct prof_timeline *timeline,
                        prof_reader *reader, const struct prof_team *team)
{
    struct reading reading = {
        .exchanges = exchanges, .timeline = timeline, .run = {reader, .team = team}};
    const struct prof_match_visitor visitor = {note_message, note_arrival, &reading};
    int err = read_ranks(&reading, team);
    if (!err)
        err = prof_matching_visit(&reading.matching, team, &visitor, &exchanges->file_error);
    end_collective(&reading);
    prof_matching_free(&reading.matching);
    prof_keyed_free(&reading.clock_of_rank);
    return err ? err : gather(exchanges, team);
}

static int append_side(const struct prof_exchanges *exchanges, struct prof_list *sides,
                       struct prof_side side)
{
    if (exchanges->twins)
        side.clock = prof_timeline_clock(exchanges->twins, side.clock)->twin;
    return prof_list_push(sides, &side, sizeof side) ? 0 : -ENOMEM;
}

static int load_sides(const struct prof_exchanges *exchanges, const struct prof_endpoint *stored,
                      struct prof_list *sides)
{
    struct prof_side side = {stored->rank, stored->flags, stored->start_ns, stored->end_ns,
                             stored->site};
    if (!(stored->flags & IS_MESSAGE))
        return append_side(exchanges, sides, side);
    const struct prof_side sender = {stored->awaited_rank, PROF_SIDE_GIVES,
                                     .begin_ns = stored->start_ns};
    side.flags = (side.flags & PROF_SIDE_BLOCKS) | PROF_SIDE_TAKES;
    const int err = append_side(exchanges, sides, sender);
    return err ? err : append_side(exchanges, sides, side);
}

int prof_exchanges_visit(struct prof_exchanges *exchanges, prof_exchange_visitor *visit, void *user)
{
    struct prof_list sides = {0};
    uint64_t key = 0;
    int err = 0;
    for (bool has_more = true; has_more && !err;) {
        struct prof_endpoint stored;
        has_more = prof_endpoints_next(&exchanges->sides, &stored);
        if (sides.count && (!has_more || stored.key != key || stored.flags & IS_MESSAGE)) {
            err = visit((struct prof_exchange){sides.items, sides.count}, user);
            sides.count = 0;
        }
        if (has_more && !err) {
            key = stored.key;
            err = load_sides(exchanges, &stored, &sides);
        }
    }
    prof_list_free(&sides);
    if (!exchanges->file_error)
        exchanges->file_error = exchanges->sides.error;
    return exchanges->sides.error == -ENOMEM ? -ENOMEM : err;
}

struct bound_visit {
    prof_bound_visitor *visit;
    void *user;
};

static const struct prof_side *first_with(struct prof_exchange exchange, uint32_t flag)
{
    for (uint32_t i = 0; i < exchange.count; i++) {
        if (exchange.sides[i].flags & flag)
            return &exchange.sides[i];
    }
    return NULL;
}

static int visit_pairs(struct prof_exchange exchange, void *user)
{
    const struct bound_visit *bounds = user;
    const struct prof_side *giver = first_with(exchange, PROF_SIDE_GIVES);
    const struct prof_side *taker = first_with(exchange, PROF_SIDE_TAKES);
    int err = 0;
    for (uint32_t i = 0; giver && taker && i < exchange.count && !err; i++) {
        const struct prof_side *side = &exchange.sides[i];
        if (side->flags & PROF_SIDE_TAKES && side->clock != giver->clock)
            err = bounds->visit(giver, side, bounds->user);
        if (!err && side->flags & PROF_SIDE_GIVES && side != giver && side->clock != taker->clock)
            err = bounds->visit(side, taker, bounds->user);
    }
    return err;
}

int prof_exchanges_visit_bounds(struct prof_exchanges *exchanges, prof_bound_visitor *visit,
                                void *user)
{
    return prof_exchanges_visit(exchanges, visit_pairs, &(struct bound_visit){visit, user});
}
