#include "analysis/ranks/rank_messages.h"

#include "analysis/ranks/message_gaps.h"

#include <errno.h>

enum {
    /* Requests that are freed never complete. Past this many, posting times are not kept. */
    MOST_POSTED = 1 << 20
};

int prof_rank_messages_query(prof_reader *reader, uint32_t part, prof_query *query)
{
    *query = (prof_query){
        .kinds = PROF_KIND_BIT(PROF_KIND_MESSAGE) | PROF_KIND_BIT(PROF_KIND_LOSS) |
                 PROF_KIND_BIT(PROF_KIND_COMMUNICATOR) | PROF_KIND_BIT(PROF_KIND_PROCESS) |
                 PROF_KIND_BIT(PROF_KIND_THREAD),
    };
    enum prof_message_gap gap = PROF_GAP_NONE;
    const int err = prof_message_gap_in(reader, part, &gap);
    if (gap)
        query->kinds |= PROF_KINDS_WITH_GAPS;
    return err;
}

static int add_communicator(struct prof_rank_messages *messages, const prof_communicator_info *info)
{
    struct prof_rank_communicator *known =
        prof_keyed_obtain(&messages->communicators, info->id, sizeof *known);
    if (known)
        *known = (struct prof_rank_communicator){info->global_id, info->rank, info->remote_count};
    return known ? 0 : -ENOMEM;
}

int prof_rank_messages_note(struct prof_rank_messages *messages, const prof_record *record)
{
    if (record->kind == PROF_KIND_COMMUNICATOR)
        return add_communicator(messages, (const prof_communicator_info *)record);
    if (record->kind == PROF_KIND_LOSS) {
        const enum prof_message_gap gap = prof_message_gap_of((const prof_loss *)record);
        messages->has_gap |= gap != PROF_GAP_NONE;
        messages->is_void |= gap == PROF_GAP_ANYWHERE;
    }
    return 0;
}

struct prof_rank_communicator prof_rank_communicator_of(const struct prof_rank_messages *messages,
                                                        const prof_message_record *message)
{
    const struct prof_rank_communicator *known =
        prof_keyed_find(&messages->communicators, message->communicator, sizeof *known);
    return known ? *known
                 : (struct prof_rank_communicator){message->communicator, messages->rank, false};
}

bool prof_rank_messages_own(const struct prof_rank_messages *messages,
                            const struct prof_catalog *catalog, const prof_message_record *message)
{
    if (!messages->shares_part)
        return true;
    const int64_t rank = prof_catalog_process_of(catalog, message->header.thread).rank;
    return (rank < 0 ? 0 : rank) == messages->rank;
}

/* When the operation that this record ends was posted. */
static uint64_t take_posted_ns(struct prof_map *posted, const prof_message_record *message)
{
    const uint64_t known = message->request ? prof_map_get(posted, message->request) : 0;
    if (!known)
        return message->start_ns;
    prof_map_remove(posted, message->request);
    return prof_lesser(known - 1, message->start_ns);
}

/* A send counts from when it is posted. The others count once they are complete. */
int prof_rank_messages_offer(struct prof_rank_messages *messages,
                             const struct prof_alignment *alignment,
                             struct prof_operation *operation)
{
    const prof_message_record *message = operation->message;
    uint64_t posted_ns = message->start_ns;
    if (messages->has_gap)
        return 0;
    if (message->operation == PROF_MESSAGE_SEND) {
        if (message->phase > PROF_MESSAGE_POSTED)
            return 0;
    } else if (message->operation != PROF_MESSAGE_RECEIVE &&
               !PROF_MESSAGE_IS_COLLECTIVE(message->operation)) {
        return 0;
    } else if (message->phase == PROF_MESSAGE_POSTED) {
        if (!message->request || messages->posted.count >= MOST_POSTED)
            return 0;
        return prof_map_set(&messages->posted, message->request, prof_capped_sum(posted_ns, 1))
                   ? 0
                   : -ENOMEM;
    } else {
        posted_ns = take_posted_ns(&messages->posted, message);
        if (message->phase > PROF_MESSAGE_COMPLETED)
            return 0;
    }
    operation->rank = messages->rank;
    operation->communicator = prof_rank_communicator_of(messages, message).global_id;
    operation->posted_ns = prof_align(alignment, posted_ns);
    operation->call = prof_align_period(alignment, operation->call);
    prof_matching_add(messages->matching, operation);
    return 0;
}

void prof_rank_messages_pass_over(struct prof_rank_messages *messages,
                                  const prof_message_record *message)
{
    take_posted_ns(&messages->posted, message);
}

void prof_rank_messages_end_part(struct prof_rank_messages *messages)
{
    prof_keyed_free(&messages->communicators);
    prof_map_free(&messages->posted);
}

void prof_rank_messages_finish(struct prof_rank_messages *messages)
{
    if (messages->is_void)
        prof_matching_void_rank(messages->matching, messages->rank);
    prof_matching_end_rank(messages->matching);
}
