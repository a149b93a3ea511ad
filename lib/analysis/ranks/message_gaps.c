#include "analysis/ranks/message_gaps.h"

#include "analysis/regions/nesting.h"
#include "analysis/run/scan.h"

enum prof_message_gap prof_message_gap_of(const prof_loss *loss)
{
    /* A message is part of its call's region until it is stored, and is lost with it. */
    if (!prof_loss_leaves_gap(loss) || (loss->lost_kind && loss->lost_kind != PROF_KIND_REGION &&
                                        loss->lost_kind != PROF_KIND_MESSAGE))
        return PROF_GAP_NONE;
    /* The reader tells of these at the end of the part, not where they are. */
    return loss->cause == PROF_LOSS_DAMAGED || loss->cause == PROF_LOSS_EVICTED ? PROF_GAP_ANYWHERE
                                                                                : PROF_GAP_IN_PLACE;
}

static int note_gaps(const prof_batch *batch, void *user)
{
    enum prof_message_gap *worst = user;
    PROF_BATCH_FOREACH (record, batch) {
        const enum prof_message_gap gap = prof_message_gap_of((const prof_loss *)record);
        *worst = gap > *worst ? gap : *worst;
    }
    return 0;
}

int prof_message_gap_in(prof_reader *reader, uint32_t part, enum prof_message_gap *worst)
{
    const prof_query query = {.kinds = PROF_KIND_BIT(PROF_KIND_LOSS)};
    *worst = PROF_GAP_NONE;
    return prof_scan_part(reader, part, query, note_gaps, worst);
}
