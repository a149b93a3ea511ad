/* Losses that wait to be reported, added up by thread, kind, cause and detail in a fixed space.
 */
#ifndef PROF_MODEL_LOSSES_H
#define PROF_MODEL_LOSSES_H

#include <prof/session.h>

#include <stdbool.h>

/* Past this many combinations, further ones keep only their cause and count. */
#define PROF_DETAILED_LOSSES 22
#define PROF_LOSS_CAUSES 11

struct prof_losses {
    size_t count;
    struct prof_loss_total {
        uint64_t count;
        uint32_t thread;
        uint16_t kind;
        uint16_t cause;
        const char *detail; /* lasts for ever, and is compared by address */
    } totals[PROF_DETAILED_LOSSES + PROF_LOSS_CAUSES];
};

void prof_losses_add(struct prof_losses *losses, struct prof_loss_total loss);

/* The total at `index` as a record, noticed now. */
prof_loss prof_losses_record(const struct prof_losses *losses, size_t index);

/* Whether a consumer of `kinds` should hear of it. One that takes no events hears of all. */
static inline bool prof_loss_concerns(const prof_loss *loss, uint64_t kinds)
{
    return !loss->lost_kind || !(kinds & PROF_KINDS_EVENTS) ||
           loss->lost_kind >= PROF_KIND_SUMMARY || kinds & PROF_KIND_BIT(loss->lost_kind);
}

/* What goes with a range that is delivered as open. */
static inline prof_loss prof_missing_end_of(const prof_range_record *range)
{
    return (prof_loss){.header = {sizeof(prof_loss), PROF_KIND_LOSS, 0, range->start_thread, 0},
                       .time_ns = range->end_ns,
                       .count = 1,
                       .cause = PROF_LOSS_MISSING_END,
                       .lost_kind = PROF_KIND_RANGE};
}

void prof_stats_add_loss(prof_stats *stats, uint32_t cause, uint64_t count);

#endif
