/* Places clocks by a run's messages; see prof_timeline_refine(). A team shares the reading and the
 * matching, and member 0 does the rest. */
#include "analysis/clocks/refine.h"

#include <errno.h>
#include <stdlib.h>

enum {
    /* If no message between two clocks is faster, their times are not to be compared. */
    SLOWEST_CREDIBLE_NS = 1000000000
};

struct twins {
    const struct prof_timeline *timeline;
    uint64_t *fastest_ns; /* for each clock: of its messages with a twin, plus 1; 0 without any */
    bool *is_refuted;     /* for the first of each set of twins */
};

static int compare_twins(const struct prof_side *giver, const struct prof_side *taker, void *user)
{
    const struct twins *twins = user;
    const uint32_t first = prof_timeline_clock(twins->timeline, giver->clock)->twin;
    if (first != prof_timeline_clock(twins->timeline, taker->clock)->twin)
        return 0;
    twins->is_refuted[first] |= taker->end_ns < giver->begin_ns;
    const uint64_t ns = prof_capped_sum(taker->end_ns - giver->begin_ns, 1);
    const uint32_t clocks[] = {giver->clock, taker->clock};
    for (size_t i = 0; i < 2; i++) {
        uint64_t *fastest_ns = &twins->fastest_ns[clocks[i]];
        *fastest_ns = *fastest_ns ? prof_lesser(*fastest_ns, ns) : ns;
    }
    return 0;
}

/* Clocks are one, and their parts keep their exact order, if their times make sense as they are. */
static int refute_twins(struct prof_timeline *timeline, struct prof_exchanges *exchanges)
{
    const uint32_t count = timeline->clocks.count;
    bool has_twins = false;
    for (uint32_t i = 0; i < count; i++)
        has_twins |= prof_timeline_clock(timeline, i)->twin != i;
    if (!has_twins)
        return 0;
    struct twins twins = {timeline, calloc(count, sizeof *twins.fastest_ns),
                          calloc(count, sizeof *twins.is_refuted)};
    const int err = twins.fastest_ns && twins.is_refuted
                        ? prof_exchanges_visit_bounds(exchanges, compare_twins, &twins)
                        : -ENOMEM;
    for (uint32_t i = 0; i < count && !err; i++)
        twins.is_refuted[prof_timeline_clock(timeline, i)->twin] |=
            twins.fastest_ns[i] > SLOWEST_CREDIBLE_NS;
    for (uint32_t i = 0; i < count && !err; i++) {
        struct prof_clock *clock = prof_timeline_clock(timeline, i);
        clock->twin = twins.is_refuted[clock->twin] ? i : clock->twin;
    }
    free(twins.fastest_ns);
    free(twins.is_refuted);
    return err;
}

static void merge_twins(struct prof_timeline *timeline)
{
    for (uint32_t part = 0; timeline->clock_of_part && part < timeline->part_count; part++) {
        struct prof_clock *clock = prof_timeline_clock(timeline, timeline->clock_of_part[part]);
        timeline->clock_of_part[part] = clock->twin;
        clock->parts--;
        prof_timeline_clock(timeline, clock->twin)->parts++;
    }
}

static int place_by_messages(struct prof_timeline *timeline, struct prof_exchanges *exchanges)
{
    struct prof_links links = {0};
    int err = refute_twins(timeline, exchanges);
    exchanges->twins = timeline;
    if (!err)
        err = prof_links_find(&links, timeline, exchanges);
    if (!err && links.links.list.count) {
        err = prof_clocks_fit(timeline, links.order, exchanges);
        if (!err)
            err = prof_clocks_repair(timeline, exchanges);
        if (!err)
            err = prof_links_bound_errors(&links, timeline, exchanges);
    }
    prof_links_free(&links);
    return err;
}

/* The other members only read parts, for which they need no more than this. */
static int share_placement(struct prof_timeline *timeline, const struct prof_team *team)
{
    struct prof_bytes bytes = {0};
    for (uint32_t i = 0; i < timeline->clocks.count && !team->member; i++) {
        prof_bytes_put_varint(&bytes, prof_timeline_clock(timeline, i)->twin);
        prof_alignment_pack(&prof_timeline_clock(timeline, i)->alignment, &bytes);
    }
    int err = prof_team_broadcast(team, &bytes);
    if (!err && team->member) {
        struct prof_unpacking from = {.input = prof_input_of(bytes.data, bytes.size)};
        for (uint32_t i = 0; i < timeline->clocks.count; i++) {
            prof_timeline_clock(timeline, i)->twin = (uint32_t)prof_unpack_number(&from);
            prof_alignment_unpack(&prof_timeline_clock(timeline, i)->alignment, &from);
        }
        err = prof_unpack_result(&from);
    }
    prof_bytes_free(&bytes);
    return err;
}

static int read_and_place(struct prof_timeline *timeline, prof_reader *reader,
                          const struct prof_team *team)
{
    struct prof_exchanges exchanges = {0};
    int err = prof_exchanges_read(&exchanges, timeline, reader, team);
    if (!err && !team->member && !exchanges.file_error)
        err = place_by_messages(timeline, &exchanges);
    timeline->file_error = exchanges.file_error;
    prof_endpoints_free(&exchanges.sides);
    return err || team->size == 1 ? err : share_placement(timeline, team);
}

int prof_timeline_refine(struct prof_timeline *timeline, prof_reader *reader,
                         const struct prof_team *team)
{
    const bool needs_messages = prof_timeline_summary(timeline).unbounded_with_ranks;
    const int err = needs_messages ? read_and_place(timeline, reader, team) : 0;
    if (!err)
        merge_twins(timeline);
    return err;
}
