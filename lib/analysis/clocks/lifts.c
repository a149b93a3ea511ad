/* This is a search for longest paths, over the sends and receives. A cycle that never stops
 * growing means that the slope is too gentle, or that the messages contradict each other. */
#include "analysis/clocks/lifts.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

enum {
    VISITS_FOR_EACH_EVENT = 32,
    FEWEST_VISITS = 1 << 20,
    /* Times between the points of an alignment are rounded. */
    ROUNDING_NS = 2
};

struct event {
    uint64_t own_ns;
    uint32_t clock;
    uint32_t end; /* twice the index of its tie, plus 1 for the receive */
};

struct clock_events {
    uint32_t first;
    uint32_t count;
    bool is_queued;
};

struct search {
    const struct prof_tie *ties;
    double slope;
    struct event *events; /* by clock and time */
    double *needed_ns;    /* by tie: what its receive must be lifted by */
    double *lifts_ns;     /* by event */
    struct clock_events *clocks;
    uint32_t clock_count;
    uint32_t *queue; /* a ring of the clocks whose receives need more than when last visited */
    uint64_t queued;
};

static int by_clock_and_time(const void *left, const void *right)
{
    const struct event *a = left;
    const struct event *b = right;
    if (a->clock != b->clock)
        return a->clock < b->clock ? -1 : 1;
    if (a->own_ns != b->own_ns)
        return a->own_ns < b->own_ns ? -1 : 1;
    return (a->end > b->end) - (a->end < b->end);
}

static void need(struct search *search, uint32_t tie, double sender_lift_ns)
{
    const double slack_ns = (double)search->ties[tie].slack_ns;
    const bool is_moved = sender_lift_ns > 0 || slack_ns < 0;
    const double ns = sender_lift_ns - slack_ns + (search->slope > 0 && is_moved ? ROUNDING_NS : 0);
    if (ns <= search->needed_ns[tie])
        return;
    search->needed_ns[tie] = ns;
    const uint32_t receiver = search->ties[tie].clocks[1];
    if (!search->clocks[receiver].is_queued)
        search->queue[search->queued++ % search->clock_count] = receiver;
    search->clocks[receiver].is_queued = true;
}

static double needed_at(const struct search *search, uint32_t event)
{
    const uint32_t end = search->events[event].end;
    return end % 2 ? search->needed_ns[end / 2] : 0;
}

static double fall_between(const struct search *search, uint32_t earlier, uint32_t later)
{
    return search->slope * (double)(search->events[later].own_ns - search->events[earlier].own_ns);
}

static void visit_clock(struct search *search, struct clock_events clock)
{
    double *lifts_ns = search->lifts_ns;
    const uint32_t end = clock.first + clock.count;
    for (uint32_t i = clock.first; i < end; i++) {
        const double left_ns =
            i > clock.first ? lifts_ns[i - 1] - fall_between(search, i - 1, i) : 0;
        lifts_ns[i] = fmax(needed_at(search, i), left_ns);
    }
    for (uint32_t i = end; i-- > clock.first;) {
        if (i + 1 < end)
            lifts_ns[i] = fmax(lifts_ns[i], lifts_ns[i + 1] - fall_between(search, i, i + 1));
        if (search->events[i].end % 2 == 0)
            need(search, search->events[i].end / 2, lifts_ns[i]);
    }
}

static bool find_lifts(struct search *search, uint32_t tie_count)
{
    const uint32_t event_count = 2 * tie_count;
    for (uint32_t end = 0; end < event_count; end++) {
        const struct prof_tie *tie = &search->ties[end / 2];
        search->events[end] = (struct event){tie->own_ns[end % 2], tie->clocks[end % 2], end};
    }
    qsort(search->events, event_count, sizeof *search->events, by_clock_and_time);
    for (uint32_t i = event_count; i--;) {
        search->clocks[search->events[i].clock].first = i;
        search->clocks[search->events[i].clock].count++;
    }
    for (uint32_t tie = 0; tie < tie_count; tie++)
        need(search, tie, 0);

    const uint64_t most_visits = FEWEST_VISITS + (uint64_t)VISITS_FOR_EACH_EVENT * event_count;
    for (uint64_t done = 0, visits = 0; done < search->queued; done++) {
        struct clock_events *clock = &search->clocks[search->queue[done % search->clock_count]];
        clock->is_queued = false;
        visit_clock(search, *clock);
        visits += clock->count;
        if (visits > most_visits)
            return false;
    }
    return true;
}

static uint64_t whole_ns(double ns)
{
    return (uint64_t)fmin(ceil(fmax(ns, 0)), 0x1p62);
}

/* An alignment and its lifts are both made of straight lines. Their sum has the corners of both. */
struct redrawing {
    const struct prof_alignment *old;
    struct prof_alignment new;
    uint32_t next_old;
    /* The latest corner of the lifts. */
    uint64_t own_ns;
    double lift_ns;
    int err;
};

static void add_lifted(struct redrawing *drawing, uint64_t own_ns, double lift_ns)
{
    const uint64_t run_ns = prof_capped_sum(prof_align(drawing->old, own_ns), whole_ns(lift_ns));
    if (!drawing->err)
        drawing->err = prof_alignment_add(&drawing->new, own_ns, run_ns);
}

static void add_old_points(struct redrawing *drawing, uint64_t until_ns, double lift_then_ns)
{
    const struct prof_alignment_point *points = drawing->old->points.items;
    for (; drawing->next_old < drawing->old->points.count; drawing->next_old++) {
        const uint64_t own_ns = points[drawing->next_old].own_ns;
        if (own_ns >= until_ns)
            return;
        const double share =
            (double)(own_ns - drawing->own_ns) / (double)(until_ns - drawing->own_ns);
        add_lifted(drawing, own_ns, drawing->lift_ns + share * (lift_then_ns - drawing->lift_ns));
    }
}

static void add_corner(struct redrawing *drawing, uint64_t own_ns, double lift_ns)
{
    add_old_points(drawing, own_ns, lift_ns);
    add_lifted(drawing, own_ns, lift_ns);
    drawing->own_ns = own_ns;
    drawing->lift_ns = lift_ns;
}

/* From one peak the lift falls, to 0 or to where it meets the rise to the next. */
static void add_peak(struct redrawing *drawing, uint64_t own_ns, double lift_ns, double slope)
{
    const uint64_t from_ns = drawing->own_ns;
    const uint64_t apart_ns = own_ns - from_ns;
    const double valley_ns = (drawing->lift_ns + lift_ns - slope * (double)apart_ns) / 2;
    const double floor_ns = fmax(valley_ns, 0);
    const uint64_t fall_ns = prof_lesser(whole_ns((drawing->lift_ns - floor_ns) / slope), apart_ns);
    const uint64_t rise_ns =
        prof_lesser(whole_ns((lift_ns - floor_ns) / slope), apart_ns - fall_ns);
    if (fall_ns && fall_ns < apart_ns)
        add_corner(drawing, from_ns + fall_ns, floor_ns);
    if (valley_ns < 0 || !drawing->new.points.count)
        add_corner(drawing, own_ns - rise_ns, floor_ns);
    add_corner(drawing, own_ns, lift_ns);
}

static int redraw(struct prof_clock *clock, const struct search *search, struct clock_events events)
{
    struct redrawing drawing = {&clock->alignment, .own_ns = prof_unalign(&clock->alignment, 0)};
    double highest_ns = 0;
    for (uint32_t i = events.first; i < events.first + events.count; i++) {
        const uint64_t own_ns = prof_greater(search->events[i].own_ns, drawing.own_ns);
        const double lift_ns = search->lifts_ns[i];
        if (lift_ns <= 0 || needed_at(search, i) < lift_ns)
            continue;
        /* The first rise may begin before the zero of the clock. */
        if (highest_ns <= 0)
            add_corner(&drawing, drawing.own_ns,
                       drawing.lift_ns =
                           fmax(0, lift_ns - search->slope * (double)(own_ns - drawing.own_ns)));
        add_peak(&drawing, own_ns, lift_ns, search->slope);
        highest_ns = fmax(highest_ns, lift_ns);
    }
    if (highest_ns <= 0)
        return 0;
    add_corner(&drawing, prof_capped_sum(drawing.own_ns, whole_ns(drawing.lift_ns / search->slope)),
               0);
    add_old_points(&drawing, UINT64_MAX, 0);
    prof_alignment_free(&clock->alignment);
    clock->alignment = drawing.new;
    prof_capped_add(&clock->error_ns, whole_ns(highest_ns));
    return drawing.err;
}

static int64_t shift_of(const struct search *search, uint32_t clock)
{
    const struct clock_events events = search->clocks[clock];
    return events.count ? (int64_t)whole_ns(search->lifts_ns[events.first]) : 0;
}

/* Where clocks move as a whole, the reference stays, and the others move back by its lift. */
static int move_clocks(struct prof_timeline *timeline, const struct search *search)
{
    int err = 0;
    for (uint32_t i = 0; i < timeline->clocks.count && !err; i++) {
        struct prof_clock *clock = prof_timeline_clock(timeline, i);
        if (search->slope > 0)
            err = redraw(clock, search, search->clocks[i]);
        else if (clock->method != PROF_CLOCK_MEASURED)
            err =
                prof_alignment_shift(&clock->alignment, shift_of(search, i) - shift_of(search, 0));
    }
    return err;
}

int prof_lifts_apply(struct prof_timeline *timeline, const struct prof_tie *ties, uint32_t count,
                     double slope)
{
    struct search search = {
        .ties = ties,
        .slope = slope,
        .events = calloc(2 * (size_t)count, sizeof *search.events),
        .needed_ns = calloc(count, sizeof *search.needed_ns),
        .lifts_ns = calloc(2 * (size_t)count, sizeof *search.lifts_ns),
        .clocks = calloc(timeline->clocks.count, sizeof *search.clocks),
        .clock_count = timeline->clocks.count,
        .queue = calloc(timeline->clocks.count, sizeof *search.queue),
    };
    int err = -ENOMEM;
    if (search.events && search.needed_ns && search.lifts_ns && search.clocks && search.queue)
        err = find_lifts(&search, count) ? move_clocks(timeline, &search) : PROF_LIFTS_IMPOSSIBLE;
    free(search.events);
    free(search.needed_ns);
    free(search.lifts_ns);
    free(search.clocks);
    free(search.queue);
    return err;
}
