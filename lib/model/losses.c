#include "model/losses.h"

#include "base/clock.h"

static struct prof_loss_total *find(struct prof_losses *losses, uint32_t thread, uint32_t kind,
                                    uint32_t cause)
{
    for (size_t i = 0; i < losses->count; i++) {
        struct prof_loss_total *total = &losses->totals[i];
        if (total->thread == thread && total->kind == kind && total->cause == cause)
            return total;
    }
    return NULL;
}

void prof_losses_add(struct prof_losses *losses, uint32_t thread, uint32_t kind, uint32_t cause,
                     uint64_t count)
{
    if (!count)
        return;
    struct prof_loss_total *total = find(losses, thread, kind, cause);
    if (!total && losses->count >= PROF_DETAILED_LOSSES) {
        thread = 0;
        kind = 0;
        total = find(losses, thread, kind, cause);
    }
    if (!total) {
        size_t capacity = sizeof losses->totals / sizeof *losses->totals;
        total = &losses->totals[losses->count < capacity ? losses->count++ : capacity - 1];
        *total = (struct prof_loss_total){0, thread, (uint16_t)kind, (uint16_t)cause};
    }
    total->count += count;
}

prof_loss prof_losses_record(const struct prof_losses *losses, size_t index)
{
    const struct prof_loss_total *total = &losses->totals[index];
    return (prof_loss){.header = {sizeof(prof_loss), PROF_KIND_LOSS, 0, total->thread, 0},
                       .time_ns = prof_local_now(),
                       .count = total->count,
                       .cause = total->cause,
                       .lost_kind = total->kind};
}

void prof_stats_add_loss(prof_stats *stats, uint32_t cause, uint64_t count)
{
    if (PROF_LOSS_IS_DROP(cause))
        stats->dropped += count;
    else if (cause == PROF_LOSS_EXTRA_END)
        stats->extra_ends += count;
    else if (cause == PROF_LOSS_MISSING_END)
        stats->missing_ends += count;
    else if (cause == PROF_LOSS_TRUNCATED)
        stats->truncated += count;
}
