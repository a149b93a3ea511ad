#include "analysis/ranks/endpoints.h"

#include "base/arithmetic.h"

#include <errno.h>

enum {
    /* A whole round of all members may be for one of them. */
    IN_A_ROUND = 1 << 17,
    FEWEST_PER_MEMBER = 256
};

/* What is not in the sort key. */
struct payload {
    uint64_t start_ns;
    uint64_t end_ns;
    uint64_t site;
    uint64_t rank;
};

void prof_endpoints_add(struct prof_endpoints *endpoints, const struct prof_endpoint *endpoint)
{
    if (endpoints->error)
        return;
    const struct prof_sort_key key = {endpoint->key, endpoint->order,
                                      prof_pair(endpoint->awaited_rank, endpoint->flags)};
    const struct payload payload = {endpoint->start_ns, endpoint->end_ns, endpoint->site,
                                    endpoint->rank};
    endpoints->error = prof_sorter_add(&endpoints->sorter, key, &payload, sizeof payload);
}

bool prof_endpoints_next(struct prof_endpoints *endpoints, struct prof_endpoint *endpoint)
{
    struct prof_sorted item;
    const int found = endpoints->error ? 0 : prof_sorter_next(&endpoints->sorter, &item);
    if (found < 0)
        endpoints->error = found;
    if (found <= 0)
        return false;
    const struct payload *payload = item.payload;
    *endpoint = (struct prof_endpoint){
        .key = item.key.major,
        .order = item.key.middle,
        .start_ns = payload->start_ns,
        .end_ns = payload->end_ns,
        .site = payload->site,
        .rank = (uint32_t)payload->rank,
        .awaited_rank = (uint32_t)(item.key.minor >> 32),
        .flags = (uint32_t)item.key.minor,
    };
    return true;
}

/* Moves to `leaving` those that have a step of this length on their way to their owner. */
static void pick_leaving(const struct prof_team *team, uint32_t owners, uint32_t step,
                         struct prof_bytes *carried, struct prof_bytes *leaving)
{
    struct prof_endpoint *all = (struct prof_endpoint *)(void *)carried->data;
    size_t kept = 0;
    for (size_t i = 0; i < carried->size / sizeof *all; i++) {
        const uint64_t way = (all[i].key % owners + team->size - team->member) % team->size;
        if (way & step)
            prof_bytes_put(leaving, &all[i], sizeof *all);
        else
            all[kept++] = all[i];
    }
    carried->size = kept * sizeof *all;
}

/* Steps of 1, 2, 4... members take everything to its owner, so that each member talks to only a
 * few others. The same steps tell all whether any has more to come. */
static int deliver(const struct prof_team *team, uint32_t owners, struct prof_bytes *carried,
                   uint8_t *has_more)
{
    struct prof_bytes leaving = {0};
    int err = carried->failed ? -ENOMEM : 0;
    for (uint32_t step = 1; step < team->size && !err; step *= 2) {
        prof_bytes_clear(&leaving);
        pick_leaving(team, owners, step, carried, &leaving);
        prof_bytes_put(&leaving, has_more, 1);
        err = prof_team_swap(team, (team->member + step) % team->size, &leaving,
                             (team->member + team->size - step) % team->size, carried);
        if (!err)
            *has_more |= carried->data[--carried->size];
    }
    prof_bytes_free(&leaving);
    return err;
}

int prof_endpoints_share_out(struct prof_endpoints *endpoints, const struct prof_team *team,
                             uint32_t owners)
{
    if (team->size == 1)
        return 0;
    const uint64_t round = prof_greater(IN_A_ROUND / team->size, FEWEST_PER_MEMBER);
    struct prof_endpoints own = {0};
    struct prof_bytes carried = {0};
    int err = 0;
    for (uint8_t has_more = 1; has_more && !err;) {
        struct prof_endpoint endpoint;
        uint64_t taken = 0;
        prof_bytes_clear(&carried);
        for (; taken < round && prof_endpoints_next(endpoints, &endpoint); taken++)
            prof_bytes_put(&carried, &endpoint, sizeof endpoint);
        has_more = taken == round;
        err = deliver(team, owners, &carried, &has_more);
        for (size_t at = 0; at < carried.size && !err; at += sizeof endpoint)
            prof_endpoints_add(&own, (const struct prof_endpoint *)(void *)(carried.data + at));
    }
    prof_bytes_free(&carried);
    const int earlier_error = prof_endpoints_free(endpoints);
    *endpoints = own;
    if (earlier_error)
        endpoints->error = earlier_error;
    return err;
}

int prof_endpoints_free(struct prof_endpoints *endpoints)
{
    const int error = endpoints->error;
    prof_sorter_free(&endpoints->sorter);
    endpoints->error = 0;
    return error;
}
