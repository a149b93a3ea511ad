#include "analysis/clocks/alignment.h"

#include <errno.h>

__extension__ typedef unsigned __int128 wide;

static bool follows_from(struct prof_alignment_point last, struct prof_alignment_point next)
{
    if (next.own_ns <= last.own_ns || next.run_ns <= last.run_ns)
        return false;
    uint64_t own = next.own_ns - last.own_ns;
    uint64_t run = next.run_ns - last.run_ns;
    return own / 2 < run && run / 2 < own;
}

static struct prof_alignment_point point_at(const struct prof_alignment *alignment, uint32_t index,
                                            bool reversed)
{
    struct prof_alignment_point point =
        ((const struct prof_alignment_point *)alignment->points.items)[index];
    return reversed ? (struct prof_alignment_point){point.run_ns, point.own_ns} : point;
}

int prof_alignment_add(struct prof_alignment *alignment, uint64_t own_ns, uint64_t run_ns)
{
    const struct prof_alignment_point point = {own_ns, run_ns};
    const uint32_t count = alignment->points.count;
    if (count && !follows_from(point_at(alignment, count - 1, false), point))
        return 0;
    return prof_list_push(&alignment->points, &point, sizeof point) ? 0 : -ENOMEM;
}

void prof_alignment_thin(struct prof_alignment *alignment, uint32_t most)
{
    struct prof_alignment_point *points = alignment->points.items;
    const uint64_t count = alignment->points.count;
    if (count <= most)
        return;
    for (uint64_t i = 1; i < most; i++)
        points[i] = points[i * (count - 1) / (most - 1)];
    alignment->points.count = most;
}

int prof_alignment_shift(struct prof_alignment *alignment, int64_t ns)
{
    if (!ns)
        return 0;
    if (!alignment->points.count && prof_alignment_add(alignment, 0, 0))
        return -ENOMEM;
    struct prof_alignment_point *points = alignment->points.items;
    const uint64_t back_ns = ns < 0 ? -(uint64_t)ns : 0;
    const uint64_t forward_ns = ns < 0 ? 0 : (uint64_t)ns;

    /* The run's clock has no times before 0, so the first point moves up the line to there. */
    const struct prof_alignment_point at_zero = {prof_unalign(alignment, back_ns), 0};
    const uint32_t count = alignment->points.count;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        struct prof_alignment_point point = points[i];
        if (point.run_ns < back_ns)
            point = at_zero;
        else
            point.run_ns = prof_capped_sum(point.run_ns - back_ns, forward_ns);
        if (!kept || follows_from(points[kept - 1], point))
            points[kept++] = point;
    }
    alignment->points.count = kept;
    return 0;
}

/* The last point that is not after `ns`, or else the first. */
static uint32_t point_before(const struct prof_alignment *alignment, uint64_t ns, bool reversed)
{
    uint32_t first = 0;
    for (uint32_t count = alignment->points.count; count > 1; count -= count / 2) {
        if (point_at(alignment, first + count / 2, reversed).own_ns <= ns)
            first += count / 2;
    }
    return first;
}

static uint64_t map(const struct prof_alignment *alignment, uint64_t ns, bool reversed)
{
    const uint32_t last = alignment->points.count - 1;
    const uint32_t index = point_before(alignment, ns, reversed);
    const struct prof_alignment_point from = point_at(alignment, index, reversed);
    const bool is_before = ns < from.own_ns;
    uint64_t distance = is_before ? from.own_ns - ns : ns - from.own_ns;
    if (last && (alignment->extends_drift || (!is_before && index < last))) {
        const uint32_t line = index < last ? index : last - 1;
        const struct prof_alignment_point start = point_at(alignment, line, reversed);
        const struct prof_alignment_point end = point_at(alignment, line + 1, reversed);
        wide scaled = (wide)distance * (end.run_ns - start.run_ns) / (end.own_ns - start.own_ns);
        distance = scaled > UINT64_MAX ? UINT64_MAX : (uint64_t)scaled;
    }
    return is_before ? prof_floored_difference(from.run_ns, distance)
                     : prof_capped_sum(from.run_ns, distance);
}

uint64_t prof_alignment_apply(const struct prof_alignment *alignment, uint64_t ns)
{
    return map(alignment, ns, false);
}

uint64_t prof_unalign(const struct prof_alignment *alignment, uint64_t ns)
{
    return alignment->points.count ? map(alignment, ns, true) : ns;
}

static const struct prof_packed_type point_type = {.size = sizeof(struct prof_alignment_point)};

void prof_alignment_pack(const struct prof_alignment *alignment, struct prof_bytes *bytes)
{
    prof_pack_items(bytes, NULL, &point_type, &alignment->points);
}

void prof_alignment_unpack(struct prof_alignment *alignment, struct prof_unpacking *from)
{
    prof_alignment_free(alignment);
    for (struct prof_alignment_point point; prof_unpack_item(from, &point_type, &point);)
        prof_unpack_check(from, prof_list_push(&alignment->points, &point, sizeof point));
}
