#include "analysis/clocks/refine.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

enum {
    LINKS_FOR_EACH_CLOCK = 8,
    /* Errors are bounded in each of these stretches of the run, and in the whole. */
    STRETCHES = 4,
    WHOLE_RUN = STRETCHES
};

/* Arrays of two are indexed by the end that gives: 0 for the lower clock. */
struct link {
    uint32_t clocks[2];
    bool carries[2];
    float least_slack_ns[2][STRETCHES + 1];
};

struct node {
    uint32_t degree;
    uint32_t parent; /* towards the root of the clocks that it is connected with */
};

struct search {
    struct prof_links *links;
    struct prof_timeline *timeline;
    struct node *nodes;
};

static uint64_t key_of(uint32_t a, uint32_t b)
{
    return a < b ? prof_pair(a, b) : prof_pair(b, a);
}

static uint32_t root_of(struct node *nodes, uint32_t clock)
{
    while (nodes[clock].parent != clock) {
        nodes[clock].parent = nodes[nodes[clock].parent].parent;
        clock = nodes[clock].parent;
    }
    return clock;
}

static void cover(struct prof_clock *clock, uint64_t ns)
{
    if (clock->method != PROF_CLOCK_MEASURED)
        prof_period_cover(&clock->span, (struct prof_period){ns, ns});
}

static int note_link(const struct prof_side *giver, const struct prof_side *taker, void *user)
{
    const struct search *search = user;
    struct node *nodes = search->nodes;
    const uint32_t from = giver->clock;
    const uint32_t to = taker->clock;
    cover(prof_timeline_clock(search->timeline, from), giver->begin_ns);
    cover(prof_timeline_clock(search->timeline, to), taker->end_ns);
    struct link *link = prof_keyed_find(&search->links->links, key_of(from, to), sizeof *link);
    if (!link) {
        if (prof_lesser(nodes[from].degree, nodes[to].degree) >= LINKS_FOR_EACH_CLOCK &&
            root_of(nodes, from) == root_of(nodes, to))
            return 0;
        link = prof_keyed_obtain(&search->links->links, key_of(from, to), sizeof *link);
        if (!link)
            return -ENOMEM;
        link->clocks[from > to] = from;
        link->clocks[from < to] = to;
        nodes[from].degree++;
        nodes[to].degree++;
        nodes[root_of(nodes, from)].parent = root_of(nodes, to);
    }
    link->carries[from > to] = true;
    return 0;
}

static struct link *link_at(const struct prof_links *links, uint32_t end)
{
    return (struct link *)links->links.list.items + end / 2;
}

static int list_ends(struct prof_links *links, const struct node *nodes, uint32_t clock_count)
{
    const uint32_t end_count = 2 * links->links.list.count;
    links->first_end = calloc((size_t)clock_count + 1, sizeof *links->first_end);
    links->ends = calloc((size_t)end_count + 1, sizeof *links->ends);
    if (!links->first_end || !links->ends)
        return -ENOMEM;
    /* Each clock's share is filled from its end, which leaves the index at its start. */
    for (uint32_t clock = 0, sum = 0; clock <= clock_count; clock++)
        links->first_end[clock] = sum += clock < clock_count ? nodes[clock].degree : 0;
    for (uint32_t end = 0; end < end_count; end++)
        links->ends[--links->first_end[link_at(links, end)->clocks[end % 2]]] = end;
    return 0;
}

struct walk {
    struct prof_links *links;
    bool *is_listed;
    uint32_t count;
    /* The first clocks in the order whose links of each sort have not all been followed. */
    uint32_t next_two_way;
    uint32_t next_one_way;
};

static void list_clock(struct walk *walk, uint32_t clock)
{
    if (!walk->is_listed[clock])
        walk->links->order[walk->count++] = clock;
    walk->is_listed[clock] = true;
}

static void list_neighbours(struct walk *walk, uint32_t clock, bool only_two_way)
{
    const struct prof_links *links = walk->links;
    for (uint32_t i = links->first_end[clock]; i < links->first_end[clock + 1]; i++) {
        const struct link *link = link_at(links, links->ends[i]);
        if (!only_two_way || (link->carries[0] && link->carries[1]))
            list_clock(walk, link->clocks[1 - links->ends[i] % 2]);
    }
}

/* Breadth first, so that errors add up over few steps, and along links with messages both ways for
 * as long as there are any. */
static void list_reachable(struct walk *walk)
{
    while (walk->next_one_way < walk->count) {
        const bool only_two_way = walk->next_two_way < walk->count;
        const uint32_t next = only_two_way ? walk->next_two_way++ : walk->next_one_way++;
        list_neighbours(walk, walk->links->order[next], only_two_way);
    }
}

static int find_order(struct prof_links *links, const struct prof_timeline *timeline)
{
    const uint32_t count = timeline->clocks.count;
    struct walk walk = {links, .is_listed = calloc(count, sizeof *walk.is_listed)};
    links->order = calloc(count, sizeof *links->order);
    const int err = walk.is_listed && links->order ? 0 : -ENOMEM;
    for (uint32_t clock = 0; clock < count && !err; clock++) {
        if (prof_clock_is_given(prof_timeline_clock(timeline, clock)))
            list_clock(&walk, clock);
    }
    list_reachable(&walk);
    links->connected = walk.count;
    for (uint32_t clock = 0; clock < count && !err; clock++) {
        list_clock(&walk, clock);
        list_reachable(&walk);
    }
    free(walk.is_listed);
    return err;
}

int prof_links_find(struct prof_links *links, struct prof_timeline *timeline,
                    struct prof_exchanges *exchanges)
{
    const uint32_t count = timeline->clocks.count;
    struct search search = {links, timeline, calloc(count, sizeof *search.nodes)};
    if (!search.nodes)
        return -ENOMEM;
    for (uint32_t clock = 0; clock < count; clock++)
        search.nodes[clock].parent = clock;
    int err = prof_exchanges_visit_bounds(exchanges, note_link, &search);
    if (!err)
        err = list_ends(links, search.nodes, count);
    free(search.nodes);
    return err ? err : find_order(links, timeline);
}

struct slacks {
    const struct prof_links *links;
    const struct prof_timeline *timeline;
    struct prof_period span; /* of all messages, on the timeline */
};

static int note_slack(const struct prof_side *giver, const struct prof_side *taker, void *user)
{
    const struct slacks *slacks = user;
    struct link *link =
        prof_keyed_find(&slacks->links->links, key_of(giver->clock, taker->clock), sizeof *link);
    if (!link)
        return 0;
    const uint64_t ns =
        prof_align(&prof_timeline_clock(slacks->timeline, taker->clock)->alignment, taker->end_ns);
    const uint64_t length = (slacks->span.end_ns - slacks->span.start_ns) / STRETCHES + 1;
    const uint64_t stretch =
        prof_lesser(prof_floored_difference(ns, slacks->span.start_ns) / length, STRETCHES - 1);
    const float slack_ns = fabsf((float)prof_slack_of(slacks->timeline, giver, taker));
    float *least_ns = link->least_slack_ns[giver->clock > taker->clock];
    least_ns[stretch] = fminf(least_ns[stretch], slack_ns);
    least_ns[WHOLE_RUN] = fminf(least_ns[WHOLE_RUN], slack_ns);
    return 0;
}

static int find_slacks(const struct prof_links *links, const struct prof_timeline *timeline,
                       struct prof_exchanges *exchanges)
{
    struct slacks slacks = {links, timeline, PROF_PERIOD_NONE};
    for (uint32_t i = 0; i < timeline->clocks.count; i++) {
        const struct prof_clock *clock = prof_timeline_clock(timeline, i);
        if (clock->span.start_ns <= clock->span.end_ns)
            prof_period_cover(&slacks.span, prof_align_period(&clock->alignment, clock->span));
    }
    for (uint32_t end = 0; end < 2 * links->links.list.count; end++) {
        for (uint32_t stretch = 0; stretch <= STRETCHES; stretch++)
            link_at(links, end)->least_slack_ns[end % 2][stretch] = INFINITY;
    }
    return prof_exchanges_visit_bounds(exchanges, note_slack, &slacks);
}

struct room {
    /* How much earlier, and how much later, the clock could be without reversing a message. */
    double ns[2];
    double widest_ns; /* their greatest finite sum in a stretch; negative while there is none */
};

static bool narrow(const struct prof_links *links, struct room *rooms, uint32_t clock,
                   uint32_t stretch)
{
    bool has_changed = false;
    for (uint32_t i = links->first_end[clock]; i < links->first_end[clock + 1]; i++) {
        const struct link *link = link_at(links, links->ends[i]);
        const uint32_t other = 1 - links->ends[i] % 2;
        for (uint32_t later = 0; later < 2; later++) {
            const double ns =
                rooms[link->clocks[other]].ns[later] + link->least_slack_ns[other ^ later][stretch];
            has_changed |= ns < rooms[clock].ns[later];
            rooms[clock].ns[later] = fmin(rooms[clock].ns[later], ns);
        }
    }
    return has_changed;
}

/* Shortest paths from and to the given clocks. Any path is a bound, so the search may end early. */
static void find_rooms(const struct prof_links *links, const struct prof_timeline *timeline,
                       uint32_t stretch, struct room *rooms)
{
    enum {
        MOST_SWEEPS = 16
    };
    for (uint32_t i = 0; i < timeline->clocks.count; i++) {
        const struct prof_clock *clock = prof_timeline_clock(timeline, i);
        rooms[i].ns[0] = rooms[i].ns[1] =
            prof_clock_is_given(clock) ? (double)clock->error_ns : INFINITY;
    }
    bool has_changed = true;
    for (uint32_t sweep = 0; sweep < MOST_SWEEPS && has_changed; sweep++) {
        has_changed = false;
        for (uint32_t i = 0; i < links->connected; i++)
            has_changed |= narrow(links, rooms, links->order[i], stretch);
        for (uint32_t i = links->connected; i--;)
            has_changed |= narrow(links, rooms, links->order[i], stretch);
    }
}

int prof_links_bound_errors(struct prof_links *links, struct prof_timeline *timeline,
                            struct prof_exchanges *exchanges)
{
    struct room *rooms = calloc(timeline->clocks.count, sizeof *rooms);
    const int err = rooms ? find_slacks(links, timeline, exchanges) : -ENOMEM;
    for (uint32_t stretch = 0; stretch <= WHOLE_RUN && !err; stretch++) {
        find_rooms(links, timeline, stretch, rooms);
        for (uint32_t i = 0; i < timeline->clocks.count; i++) {
            const double width_ns = rooms[i].ns[0] + rooms[i].ns[1];
            rooms[i].widest_ns =
                fmax(stretch ? rooms[i].widest_ns : -1, isinf(width_ns) ? -1 : width_ns);
        }
    }
    for (uint32_t i = 0; i < links->connected && !err; i++) {
        struct prof_clock *clock = prof_timeline_clock(timeline, links->order[i]);
        const double width_ns = rooms[links->order[i]].widest_ns;
        if (prof_clock_is_given(clock))
            continue;
        clock->method = width_ns < 0 ? PROF_CLOCK_ONE_WAY : PROF_CLOCK_MESSAGES;
        prof_capped_add(&clock->error_ns, (uint64_t)fmin(ceil(fmax(width_ns, 0)), 0x1p63));
    }
    free(rooms);
    return err;
}

void prof_links_free(struct prof_links *links)
{
    prof_keyed_free(&links->links);
    free(links->first_end);
    free(links->ends);
    free(links->order);
}
