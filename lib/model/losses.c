#include "model/losses.h"

#include "base/clock.h"

static struct prof_loss_total *find(struct prof_losses *losses, struct prof_loss_total like)
{
    for (size_t i = 0; i < losses->count; i++) {
        struct prof_loss_total *total = &losses->totals[i];
        if (total->thread == like.thread && total->kind == like.kind &&
            total->cause == like.cause && total->detail == like.detail)
            return total;
    }
    return NULL;
}

void prof_losses_add(struct prof_losses *losses, struct prof_loss_total loss)
{
    if (!loss.count)
        return;
    if (losses->count >= PROF_DETAILED_LOSSES && !find(losses, loss))
        loss = (struct prof_loss_total){.count = loss.count, .cause = loss.cause};
    const size_t capacity = sizeof losses->totals / sizeof *losses->totals;
    struct prof_loss_total *total = find(losses, loss);
    if (total)
        total->count += loss.count;
    else
        losses->totals[losses->count < capacity ? losses->count++ : capacity - 1] = loss;
}

prof_loss prof_losses_record(const struct prof_losses *losses, size_t index)
{
    const struct prof_loss_total *total = &losses->totals[index];
    return (prof_loss){.header = {sizeof(prof_loss), PROF_KIND_LOSS, 0, total->thread, 0},
                       .time_ns = prof_local_now(),
                       .count = total->count,
                       .cause = total->cause,
                       .lost_kind = total->kind,
                       .detail = total->detail};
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
