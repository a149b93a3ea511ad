#include "analysis/gpu/use.h"

#include <errno.h>
#include <stdlib.h>

enum {
    MAX_AGENTS = 64,
    MAX_BURSTS = 1 << 14
};

/* A time in which the GPU had work. It has gaps once bursts have been joined to save room. */
struct burst {
    struct prof_period span;
    uint64_t busy_ns;
};

struct agent {
    struct prof_list bursts;
    bool ran_kernels; /* copies may name a CPU */
    bool is_out_of_order;
    bool is_estimate;
};

static uint64_t length_of(struct prof_period span)
{
    return span.end_ns - span.start_ns;
}

static int compare_starts(const void *left, const void *right)
{
    uint64_t a = ((const struct burst *)left)->span.start_ns;
    uint64_t b = ((const struct burst *)right)->span.start_ns;
    return (a > b) - (a < b);
}

/* Where the gaps of a burst are is not known, so work that overlaps it is taken to fill them. */
static void join(struct agent *agent, struct burst *into, const struct burst *next)
{
    bool has_gaps = into->busy_ns < length_of(into->span) || next->busy_ns < length_of(next->span);
    agent->is_estimate |= has_gaps && next->span.start_ns < into->span.end_ns;
    prof_period_cover(&into->span, next->span);
    into->busy_ns =
        prof_lesser(length_of(into->span), prof_capped_sum(into->busy_ns, next->busy_ns));
}

static void close_gaps(struct agent *agent, uint64_t longest_ns)
{
    struct burst *bursts = agent->bursts.items;
    if (agent->is_out_of_order)
        qsort(bursts, agent->bursts.count, sizeof *bursts, compare_starts);
    agent->is_out_of_order = false;
    uint32_t last = 0;
    for (uint32_t i = 1; i < agent->bursts.count; i++) {
        if (prof_floored_difference(bursts[i].span.start_ns, bursts[last].span.end_ns) <=
            longest_ns)
            join(agent, &bursts[last], &bursts[i]);
        else
            bursts[++last] = bursts[i];
    }
    agent->bursts.count = last + 1;
}

/* The shortest gaps go first. */
static void make_room(struct agent *agent)
{
    for (uint64_t gap_ns = 0; agent->bursts.count > MAX_BURSTS / 2; gap_ns = 4 * gap_ns + 3)
        close_gaps(agent, gap_ns);
}

int prof_gpu_work_add(struct prof_gpu_work *work, const struct prof_view *event)
{
    const prof_record *record = event->record;
    struct prof_period span = event->span;
    if (event->kind->shape != PROF_SHAPE_DEVICE_WORK)
        return 0;
    struct agent *agent = prof_keyed_find(&work->agents, record->agent, sizeof *agent);
    if (!agent && work->agents.list.count == MAX_AGENTS)
        return 0;
    if (!agent)
        agent = prof_keyed_obtain(&work->agents, record->agent, sizeof *agent);
    struct burst *burst = agent ? prof_list_append(&agent->bursts, sizeof *burst) : NULL;
    if (!burst)
        return -ENOMEM;

    span.end_ns = prof_greater(span.start_ns, span.end_ns);
    *burst = (struct burst){span, length_of(span)};
    agent->ran_kernels |= event->kind->at.kernel != 0;
    agent->is_out_of_order |= agent->bursts.count > 1 && span.start_ns < burst[-1].span.start_ns;
    if (agent->bursts.count == MAX_BURSTS)
        make_room(agent);
    return 0;
}

static struct prof_gpu_use use_of(struct agent *agent)
{
    close_gaps(agent, 0);
    const struct burst *bursts = agent->bursts.items;
    struct prof_gpu_use use = {
        .pairs = 1,
        .span_ns = bursts[agent->bursts.count - 1].span.end_ns - bursts[0].span.start_ns,
        .busy_ns = bursts[0].busy_ns,
        .estimates = agent->is_estimate,
    };
    for (uint32_t i = 1; i < agent->bursts.count; i++) {
        use.busy_ns += bursts[i].busy_ns;
        use.longest_gap_ns =
            prof_greater(use.longest_gap_ns, bursts[i].span.start_ns - bursts[i - 1].span.end_ns);
    }
    return use;
}

static void merge(struct prof_gpu_use *into, const struct prof_gpu_use *from)
{
    prof_capped_add(&into->pairs, from->pairs);
    prof_capped_add(&into->span_ns, from->span_ns);
    prof_capped_add(&into->busy_ns, from->busy_ns);
    prof_capped_add(&into->estimates, from->estimates);
    into->longest_gap_ns = prof_greater(into->longest_gap_ns, from->longest_gap_ns);
}

void prof_gpu_work_finish(struct prof_gpu_work *work, struct prof_gpu_use *use)
{
    struct agent *agents = work->agents.list.items;
    for (uint32_t i = 0; i < work->agents.list.count; i++) {
        if (agents[i].ran_kernels) {
            const struct prof_gpu_use one = use_of(&agents[i]);
            merge(use, &one);
        }
        prof_list_free(&agents[i].bursts);
    }
    prof_keyed_free(&work->agents);
}

static const struct prof_packed_type use_type = {.size = sizeof(struct prof_gpu_use)};

void prof_gpu_use_pack(const struct prof_gpu_use *use, struct prof_bytes *bytes)
{
    prof_pack_item(bytes, NULL, &use_type, use);
}

void prof_gpu_use_absorb(struct prof_gpu_use *use, struct prof_unpacking *from)
{
    struct prof_gpu_use other = {0};
    prof_unpack_item(from, &use_type, &other);
    merge(use, &other);
}
