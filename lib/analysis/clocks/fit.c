/* A clock's clues are cut into short stretches, each gets a line, and neighbours are joined for as
 * long as one line serves as well as two. So steady drift gives one line from all the messages, and
 * changing drift as many as it needs. */
#include "analysis/clocks/line.h"
#include "analysis/clocks/refine.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

enum {
    CLUES_IN_A_STRETCH = 24,
    /* Drift hardly changes in this time, so only the bounds can speak against one line for it. */
    STEADY_NS = 1000000000,
    SHORTEST_STRETCH_NS = 20000000,
    FEWEST_STRETCHES = 16,
    MOST_ROUNDS = 24,
    MISMATCH_NS = 10000,
    /* These bound the memory for one clock's clues, and for all clocks' lines. */
    MOST_CLUES = 1 << 17,
    FEWEST_CLUES_KEPT = 1 << 10,
    CLUES_IN_RUN = 1 << 24,
    /* The calendar is not believed if it has the fastest message take longer. */
    LONGEST_CALENDAR_DELAY_NS = 1000000000
};

/* Sorted by the place of its clock in the order, by its own time, and by the other clock. */
struct sorted_clue {
    uint64_t other_ns;
    float waited_ns;
    uint8_t kind;
    bool blocks;
    uint16_t reserved;
};

struct sorting {
    const struct prof_timeline *timeline;
    uint32_t *places; /* by clock */
    struct prof_sorter sorter;
};

static int sort_clue(struct sorting *sorting, uint32_t clock, uint64_t own_ns, uint32_t other,
                     struct sorted_clue clue)
{
    if (prof_clock_is_given(prof_timeline_clock(sorting->timeline, clock)))
        return 0;
    const struct prof_sort_key key = {sorting->places[clock], own_ns, other};
    return prof_sorter_add(&sorting->sorter, key, &clue, sizeof clue);
}

static int sort_bound(const struct prof_side *giver, const struct prof_side *taker, void *user)
{
    const uint32_t meets = PROF_SIDE_GIVES | PROF_SIDE_TAKES | PROF_SIDE_BLOCKS;
    struct sorting *sorting = user;
    struct sorted_clue clue = {giver->begin_ns, (float)taker->waited_ns, PROF_CLUE_AT_LEAST,
                               .blocks = taker->flags & PROF_SIDE_BLOCKS};
    if (sorting->places[giver->clock] > sorting->places[taker->clock]) {
        clue.other_ns = taker->end_ns;
        clue.kind = PROF_CLUE_AT_MOST;
        return sort_clue(sorting, giver->clock, giver->begin_ns, taker->clock, clue);
    }
    const int err = sort_clue(sorting, taker->clock, taker->end_ns, giver->clock, clue);
    if (err || (giver->flags & taker->flags & meets) != meets)
        return err;
    clue.other_ns = giver->end_ns;
    clue.kind = PROF_CLUE_ABOUT;
    return sort_clue(sorting, taker->clock, taker->end_ns, giver->clock, clue);
}

struct fitting {
    struct prof_clock *clock;
    /* What the times and offsets of the clues count from. */
    uint64_t origin_ns;
    uint64_t base_ns;
    struct prof_list clues;
    struct prof_list lines;
    struct prof_clue last_point; /* of the alignment that is being drawn */
    uint32_t *scratch;
    uint32_t most_clues;
    /* Each clue that is kept is the best of `stride` of its kind. */
    uint64_t stride;
    uint64_t seen[PROF_CLUE_KINDS];
    struct prof_clue best[PROF_CLUE_KINDS];
};

static int by_time(const void *left, const void *right)
{
    const struct prof_clue *a = left;
    const struct prof_clue *b = right;
    if (a->time_ns != b->time_ns)
        return a->time_ns < b->time_ns ? -1 : 1;
    if (a->kind != b->kind)
        return a->kind - b->kind;
    return (a->offset_ns > b->offset_ns) - (a->offset_ns < b->offset_ns);
}

static bool says_more(const struct prof_clue *clue, const struct prof_clue *earlier)
{
    return clue->kind == PROF_CLUE_AT_LEAST
               ? clue->offset_ns > earlier->offset_ns
               : clue->kind == PROF_CLUE_AT_MOST && clue->offset_ns < earlier->offset_ns;
}

static void halve_clues(struct fitting *fitting)
{
    struct prof_clue *clues = fitting->clues.items;
    struct prof_clue *single[PROF_CLUE_KINDS] = {0};
    uint32_t kept = 0;
    for (uint32_t i = 0; i < fitting->clues.count; i++) {
        const struct prof_clue clue = clues[i];
        struct prof_clue *earlier = single[clue.kind];
        single[clue.kind] = earlier ? NULL : &clues[kept];
        if (!earlier)
            clues[kept++] = clue;
        else if (says_more(&clue, earlier))
            *earlier = clue;
    }
    fitting->clues.count = kept;
    fitting->stride *= 2;
}

static int keep_best(struct fitting *fitting, int kind)
{
    if (!prof_list_push(&fitting->clues, &fitting->best[kind], sizeof *fitting->best))
        return -ENOMEM;
    fitting->seen[kind] = 0;
    if (fitting->clues.count == fitting->most_clues)
        halve_clues(fitting);
    return 0;
}

static int add_clue(struct fitting *fitting, const struct prof_timeline *timeline,
                    const struct prof_sorted *item)
{
    const struct sorted_clue *sorted = item->payload;
    const struct prof_clock *other = prof_timeline_clock(timeline, (uint32_t)item->key.minor);
    const uint64_t offset_ns = prof_align(&other->alignment, sorted->other_ns) - item->key.middle;
    if (!fitting->stride) {
        fitting->stride = 1;
        fitting->origin_ns = item->key.middle;
        fitting->base_ns = offset_ns;
    }
    const struct prof_clue clue = {
        (double)(item->key.middle - fitting->origin_ns),
        (double)(int64_t)(offset_ns - fitting->base_ns),
        sorted->waited_ns,
        sorted->kind,
        sorted->blocks,
    };
    if (!fitting->seen[clue.kind]++ || says_more(&clue, &fitting->best[clue.kind]))
        fitting->best[clue.kind] = clue;
    return fitting->seen[clue.kind] >= fitting->stride ? keep_best(fitting, clue.kind) : 0;
}

static bool has_both_sides(const struct prof_line *line)
{
    return !isinf(line->gap_ns);
}

static bool is_steady(const struct prof_line *line)
{
    return has_both_sides(line) && line->end_ns - line->start_ns <= STEADY_NS;
}

static bool stands_in_for(const struct prof_line *joined, const struct prof_line *part)
{
    if (joined->gap_ns < fmin(part->gap_ns, 0) - part->noise_ns / 2)
        return false;
    if (is_steady(joined))
        return true;
    if (!has_both_sides(part) && !(has_both_sides(joined) ? part->has_blocked : part->has_waited))
        return true;
    const double quarter_ns = (part->end_ns - part->start_ns) / 4;
    const double early_ns = part->start_ns + quarter_ns;
    const double late_ns = part->end_ns - quarter_ns;
    return fabs(prof_line_at(joined, early_ns) - prof_line_at(part, early_ns)) <= part->noise_ns &&
           fabs(prof_line_at(joined, late_ns) - prof_line_at(part, late_ns)) <= part->noise_ns;
}

struct stretch {
    struct prof_line line;
    uint32_t first;
    uint32_t count;
    uint32_t level; /* how often it has been joined */
};

static struct stretch stretch_of(const struct fitting *fitting, uint32_t first, uint32_t count)
{
    const struct prof_clue *clues = fitting->clues.items;
    return (struct stretch){prof_line_fit(clues + first, count, fitting->scratch), first, count, 0};
}

/* Each round joins neighbours in pairs, and the rounds end when one joins none. A stretch that
 * stays is tried again only with a neighbour that has changed. */
static void join_stretches(struct fitting *fitting)
{
    struct stretch *all = fitting->lines.items;
    for (uint32_t round = 0, before = 0; fitting->lines.count != before; round++) {
        before = fitting->lines.count;
        uint32_t kept = 0;
        for (uint32_t i = 0; i < before; i++) {
            struct stretch stretch = all[i];
            const struct stretch *next = &all[i + 1];
            if (i + 1 < before && (stretch.level == round || next->level == round) &&
                round < MOST_ROUNDS) {
                struct stretch joined =
                    stretch_of(fitting, stretch.first, stretch.count + next->count);
                joined.level = round + 1;
                if (stands_in_for(&joined.line, &stretch.line) &&
                    stands_in_for(&joined.line, &next->line)) {
                    stretch = joined;
                    i++;
                }
            }
            all[kept++] = stretch;
        }
        fitting->lines.count = kept;
    }
}

/* Where the stretch that begins at `first` ends. It leaves none that is too small. */
static uint32_t end_of_stretch(const struct fitting *fitting, uint32_t first)
{
    const struct prof_clue *clues = fitting->clues.items;
    const uint32_t count = fitting->clues.count;
    const double shortest_ns =
        fmin(SHORTEST_STRETCH_NS, (clues[count - 1].time_ns - clues[0].time_ns) / FEWEST_STRETCHES);
    uint32_t end = first + CLUES_IN_A_STRETCH;
    while (end < count && clues[end].time_ns - clues[first].time_ns < shortest_ns)
        end++;
    return end + CLUES_IN_A_STRETCH > count ? count : end;
}

static int find_lines(struct fitting *fitting)
{
    const struct stretch whole = stretch_of(fitting, 0, fitting->clues.count);
    const bool is_enough = is_steady(&whole.line) && whole.line.gap_ns >= 0;
    fitting->lines.count = 0;
    for (uint32_t first = 0; first < whole.count;) {
        struct stretch *stretch = prof_list_append(&fitting->lines, sizeof *stretch);
        if (!stretch)
            return -ENOMEM;
        *stretch =
            is_enough ? whole : stretch_of(fitting, first, end_of_stretch(fitting, first) - first);
        first += stretch->count;
    }
    join_stretches(fitting);
    return 0;
}

static bool is_contradicted(const struct prof_line *line)
{
    return line->gap_ns < -MISMATCH_NS;
}

/* A message that lay unread says that the clock is no earlier, but not where it is. So of the lines
 * with clues from one side, only those are kept whose messages were waited for. Where few clues
 * contradict each other, they are taken for messages that were matched wrongly. */
static void keep_firm_lines(struct fitting *fitting)
{
    struct stretch *all = fitting->lines.items;
    bool is_two_way = false;
    uint32_t contradicted = 0;
    for (uint32_t i = 0; i < fitting->lines.count; i++) {
        is_two_way |= has_both_sides(&all[i].line);
        contradicted += is_contradicted(&all[i].line) ? all[i].count : 0;
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < fitting->lines.count; i++) {
        const struct prof_line *line = &all[i].line;
        if (is_contradicted(line) && contradicted < fitting->clues.count / 4)
            continue;
        if (has_both_sides(line) || (is_two_way ? line->has_blocked : line->has_waited))
            all[kept++] = all[i];
    }
    fitting->lines.count = kept;
}

static int64_t whole_ns(double ns)
{
    return llround(fmin(fmax(ns, -0x1p62), 0x1p62));
}

/* Lines that disagree are connected no more steeply than a clock can drift. A point before the zero
 * of either clock moves along its offset, up to there. */
static int add_point(struct fitting *fitting, double time_ns, double offset_ns)
{
    struct prof_clue *last = &fitting->last_point;
    if (fitting->clock->alignment.points.count) {
        const double most_ns = PROF_MOST_DRIFT * (time_ns - last->time_ns);
        offset_ns = fmin(fmax(offset_ns, last->offset_ns - most_ns), last->offset_ns + most_ns);
    }
    *last = (struct prof_clue){.time_ns = time_ns, .offset_ns = offset_ns};
    const int64_t offset = (int64_t)(fitting->base_ns + (uint64_t)whole_ns(offset_ns));
    const int64_t since_ns = whole_ns(time_ns);
    uint64_t own_ns = since_ns < 0
                          ? prof_floored_difference(fitting->origin_ns, -(uint64_t)since_ns)
                          : prof_capped_sum(fitting->origin_ns, (uint64_t)since_ns);
    if (offset < 0)
        own_ns = prof_greater(own_ns, -(uint64_t)offset);
    const uint64_t run_ns =
        offset < 0 ? own_ns + (uint64_t)offset : prof_capped_sum(own_ns, (uint64_t)offset);
    return prof_alignment_add(&fitting->clock->alignment, own_ns, run_ns);
}

static int add_point_of(struct fitting *fitting, const struct prof_line *line, double time_ns)
{
    return add_point(fitting, time_ns, prof_line_at(line, time_ns));
}

/* Lines that nearly touch meet halfway, as their ends differ by noise. */
static int connect_lines(struct fitting *fitting, const struct prof_line *a,
                         const struct prof_line *b)
{
    const double shorter_ns = fmin(a->end_ns - a->start_ns, b->end_ns - b->start_ns);
    if (b->start_ns - a->end_ns > shorter_ns) {
        const int err = add_point_of(fitting, a, a->end_ns);
        return err ? err : add_point_of(fitting, b, b->start_ns);
    }
    const double middle_ns = (a->end_ns + b->start_ns) / 2;
    return add_point(fitting, middle_ns,
                     (prof_line_at(a, middle_ns) + prof_line_at(b, middle_ns)) / 2);
}

/* The outer lines go on for their own length. Further out, noise in their drift would grow without
 * bound, so the offset stays. */
static int draw_lines(struct fitting *fitting)
{
    const struct stretch *all = fitting->lines.items;
    const struct prof_line *first = &all[0].line;
    const struct prof_line *last = &all[fitting->lines.count - 1].line;
    const double zero_ns =
        fmax(0, -(double)(int64_t)fitting->base_ns - first->offset_ns) - (double)fitting->origin_ns;
    const double start_ns =
        fmax(2 * first->start_ns - first->end_ns, fmin(zero_ns, first->start_ns));
    prof_alignment_free(&fitting->clock->alignment);
    int err = add_point_of(fitting, first, start_ns);
    for (uint32_t i = 1; i < fitting->lines.count && !err; i++)
        err = connect_lines(fitting, &all[i - 1].line, &all[i].line);
    return err ? err : add_point_of(fitting, last, 2 * last->end_ns - last->start_ns);
}

/* The errors of several lines differ, so the fastest messages of the whole do not bound them. */
static void note_error(struct fitting *fitting)
{
    const struct stretch *all = fitting->lines.items;
    double widest_ns = 0;
    for (uint32_t i = 0; fitting->lines.count > 1 && i < fitting->lines.count; i++) {
        if (has_both_sides(&all[i].line))
            widest_ns = fmax(widest_ns, fabs(all[i].line.gap_ns));
    }
    fitting->clock->error_ns = (uint64_t)whole_ns(widest_ns);
}

static bool calendar_is_credible(const struct fitting *fitting)
{
    const uint64_t offset_ns = (uint64_t)prof_clock_offset_ns(fitting->clock) - fitting->base_ns;
    const struct prof_clue *clues = fitting->clues.items;
    double least_ns = INFINITY;
    for (uint32_t i = 0; i < fitting->clues.count; i++) {
        const double above_ns = (double)(int64_t)offset_ns - clues[i].offset_ns;
        least_ns = fmin(least_ns, clues[i].kind == PROF_CLUE_AT_MOST ? -above_ns : above_ns);
    }
    return least_ns >= 0 && least_ns <= LONGEST_CALENDAR_DELAY_NS;
}

static int place_clock(struct fitting *fitting)
{
    int err = 0;
    for (int kind = 0; kind < PROF_CLUE_KINDS && !err; kind++)
        err = fitting->seen[kind] ? keep_best(fitting, kind) : 0;
    if (err || !fitting->clues.count)
        return err;
    if (fitting->stride > 1)
        qsort(fitting->clues.items, fitting->clues.count, sizeof(struct prof_clue), by_time);
    err = find_lines(fitting);
    if (err)
        return err;
    keep_firm_lines(fitting);
    if (!fitting->lines.count) {
        if (calendar_is_credible(fitting))
            return 0;
        *(struct stretch *)fitting->lines.items = stretch_of(fitting, 0, fitting->clues.count);
        fitting->lines.count = 1;
    }
    note_error(fitting);
    return draw_lines(fitting);
}

static int place_clocks(struct prof_timeline *timeline, const uint32_t *order,
                        struct prof_sorter *sorter)
{
    const uint64_t share = prof_greater(CLUES_IN_RUN / timeline->clocks.count, FEWEST_CLUES_KEPT);
    struct fitting fitting = {.most_clues = (uint32_t)prof_lesser(share, MOST_CLUES)};
    fitting.scratch = calloc(fitting.most_clues, sizeof *fitting.scratch);
    struct prof_sorted item;
    int found = fitting.scratch ? prof_sorter_next(sorter, &item) : -ENOMEM;
    while (found > 0) {
        const uint64_t place = item.key.major;
        fitting.clock = prof_timeline_clock(timeline, order[place]);
        fitting.stride = fitting.clues.count = 0;
        while (found > 0 && item.key.major == place)
            found = add_clue(&fitting, timeline, &item) ? -ENOMEM : prof_sorter_next(sorter, &item);
        if (found >= 0 && place_clock(&fitting))
            found = -ENOMEM;
    }
    free(fitting.scratch);
    prof_list_free(&fitting.clues);
    prof_list_free(&fitting.lines);
    return found;
}

int prof_clocks_fit(struct prof_timeline *timeline, const uint32_t *order,
                    struct prof_exchanges *exchanges)
{
    struct sorting sorting = {timeline,
                              calloc(timeline->clocks.count, sizeof *sorting.places),
                              {.folder = prof_scratch_folder()}};
    if (!sorting.places)
        return -ENOMEM;
    for (uint32_t place = 0; place < timeline->clocks.count; place++)
        sorting.places[order[place]] = place;
    int err = prof_exchanges_visit_bounds(exchanges, sort_bound, &sorting);
    if (!err)
        err = place_clocks(timeline, order, &sorting.sorter);
    prof_sorter_free(&sorting.sorter);
    free(sorting.places);
    if (err != -ENOMEM && !exchanges->file_error)
        exchanges->file_error = err;
    return err == -ENOMEM ? err : 0;
}
