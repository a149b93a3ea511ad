#include "export/timeline/lanes.h"

#include <errno.h>

struct open_span {
    uint64_t end_ns;
    uint32_t depth;
};

struct lane {
    uint64_t free_ns;
    uint32_t number;
};

static const struct open_span *innermost(const struct prof_lanes *lanes)
{
    const struct open_span *open = lanes->open.items;
    return lanes->open.count ? &open[lanes->open.count - 1] : NULL;
}

bool prof_lanes_close_before(struct prof_lanes *lanes, struct prof_period span, uint32_t depth,
                             uint64_t *end_ns)
{
    const struct open_span *open = innermost(lanes);
    if (!open || open->end_ns > span.start_ns)
        return false;
    if (open->end_ns == span.end_ns && depth != PROF_NO_DEPTH && depth > open->depth)
        return false;
    *end_ns = open->end_ns;
    lanes->open.count--;
    return true;
}

static void replace_first(struct lane *heap, uint32_t count, struct lane lane)
{
    uint32_t at = 0;
    for (uint32_t child = 1; child < count; at = child, child = 2 * at + 1) {
        if (child + 1 < count && heap[child + 1].free_ns < heap[child].free_ns)
            child++;
        if (lane.free_ns <= heap[child].free_ns)
            break;
        heap[at] = heap[child];
    }
    heap[at] = lane;
}

static int place_further(struct prof_list *further, struct prof_period span)
{
    struct lane *heap = further->items;
    if (further->count && heap[0].free_ns <= span.start_ns) {
        const struct lane lane = {span.end_ns, heap[0].number};
        replace_first(heap, further->count, lane);
        return (int)lane.number;
    }
    if (!prof_list_append(further, sizeof *heap))
        return -ENOMEM;
    heap = further->items;
    uint32_t at = further->count - 1;
    for (; at && heap[(at - 1) / 2].free_ns > span.end_ns; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = (struct lane){span.end_ns, further->count};
    return (int)further->count;
}

int prof_lanes_place(struct prof_lanes *lanes, struct prof_period span, uint32_t depth,
                     bool may_nest)
{
    const struct open_span *around = innermost(lanes);
    if (around && (!may_nest || span.end_ns > around->end_ns))
        return place_further(&lanes->further, span);
    const struct open_span open = {span.end_ns, depth};
    return prof_list_push(&lanes->open, &open, sizeof open) ? 0 : -ENOMEM;
}

void prof_lanes_free(struct prof_lanes *lanes)
{
    prof_list_free(&lanes->open);
    prof_list_free(&lanes->further);
}
