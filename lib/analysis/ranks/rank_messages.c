#include "analysis/ranks/rank_messages.h"
#include "analysis/regions/nesting.h"
#include "analysis/run/scan.h"

#include <errno.h>

enum {
    /* Requests that are freed never complete. Past this many, posting times are not kept. */
    MOST_POSTED = 1 << 20
};

static enum prof_message_gap gap_of(const prof_loss *loss)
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
        const enum prof_message_gap gap = gap_of((const prof_loss *)record);
        *worst = gap > *worst ? gap : *worst;
    }
    return 0;
}

int prof_rank_messages_query(const struct prof_scan *scan, prof_query *query,
                             enum prof_message_gap *gap)
{
    *query = (prof_query){
        .kinds = PROF_KIND_BIT(PROF_KIND_MESSAGE) | PROF_KIND_BIT(PROF_KIND_LOSS) |
                 PROF_KIND_BIT(PROF_KIND_COMMUNICATOR) | PROF_KIND_BIT(PROF_KIND_PROCESS) |
                 PROF_KIND_BIT(PROF_KIND_THREAD),
    };
    *gap = PROF_GAP_NONE;
    const prof_query losses = {.kinds = PROF_KIND_BIT(PROF_KIND_LOSS)};
    const int err = prof_scan_part(scan->run->reader, scan->index, losses, note_gaps, gap);
    /* The reader tells of lost regions in their place only where regions are asked for. */
    if (*gap)
        query->kinds |= PROF_KIND_BIT(PROF_KIND_REGION);
    return err;
}

void prof_rank_messages_note(struct prof_rank_messages *messages, const prof_record *record)
{
    if (record->kind != PROF_KIND_LOSS)
        return;
    const enum prof_message_gap gap = gap_of((const prof_loss *)record);
    messages->has_gap |= gap != PROF_GAP_NONE;
    messages->is_void |= gap == PROF_GAP_ANYWHERE;
}

bool prof_rank_messages_own(const struct prof_rank_messages *messages,
                            const struct prof_catalog *catalog, const prof_message_record *message)
{
    if (!messages->shares_part)
        return true;
    const int64_t rank = prof_catalog_rank_of(catalog, message->header.thread);
    return (rank < 0 ? 0 : rank) == messages->rank;
}

static int note_posting(struct prof_rank_messages *messages, const prof_message_record *message)
{
    if (!message->request || messages->posted.count >= MOST_POSTED)
        return 0;
    const bool is_tied = messages->posted.count && message->start_ns == messages->latest_posted_ns;
    messages->latest_tie = is_tied ? messages->latest_tie + 1 : 0;
    messages->latest_posted_ns = message->start_ns;
    return prof_map_set(&messages->posted, message->request,
                        prof_capped_sum(message->start_ns, 1)) &&
                   (!is_tied ||
                    prof_map_set(&messages->ties, message->request, messages->latest_tie))
               ? 0
               : -ENOMEM;
}

/* Finds when the operation that its message ends was posted. */
static void take_posting(struct prof_rank_messages *messages, struct prof_operation *operation)
{
    const uint64_t request = operation->message->request;
    const uint64_t known = request ? prof_map_get(&messages->posted, request) : 0;
    if (!known)
        return;
    operation->posted_ns = prof_lesser(known - 1, operation->posted_ns);
    operation->tie = (uint32_t)prof_map_get(&messages->ties, request);
    prof_map_remove(&messages->posted, request);
    prof_map_remove(&messages->ties, request);
}

/* A send counts from when it is posted. The others count once they are complete. */
int prof_rank_messages_offer(struct prof_rank_messages *messages, const struct prof_scan *scan,
                             struct prof_operation *operation)
{
    const prof_message_record *message = operation->message;
    operation->posted_ns = message->start_ns;
    if (messages->has_gap)
        return 0;
    if (message->operation == PROF_MESSAGE_SEND) {
        if (message->phase > PROF_MESSAGE_POSTED)
            return 0;
    } else if (message->operation != PROF_MESSAGE_RECEIVE &&
               !PROF_MESSAGE_IS_COLLECTIVE(message->operation)) {
        return 0;
    } else if (message->phase == PROF_MESSAGE_POSTED) {
        return note_posting(messages, message);
    } else {
        take_posting(messages, operation);
        if (message->phase > PROF_MESSAGE_COMPLETED)
            return 0;
    }
    operation->rank = messages->rank;
    const prof_communicator_info *group =
        prof_catalog_find(&scan->catalog, PROF_KIND_COMMUNICATOR, message->communicator);
    operation->communicator = group ? group->global_id : message->communicator;
    operation->posted_ns = prof_align(&scan->alignment, operation->posted_ns);
    operation->call = prof_align_period(&scan->alignment, operation->call);
    prof_matching_add(messages->matching, operation);
    return 0;
}

void prof_rank_messages_pass_over(struct prof_rank_messages *messages,
                                  const prof_message_record *message)
{
    take_posting(messages, &(struct prof_operation){.message = message});
}

void prof_rank_messages_end_part(struct prof_rank_messages *messages)
{
    prof_map_free(&messages->ties);
    prof_map_free(&messages->posted);
}

void prof_rank_messages_finish(struct prof_rank_messages *messages)
{
    if (messages->is_void)
        prof_matching_void_rank(messages->matching, messages->rank);
    prof_matching_end_rank(messages->matching);
}
