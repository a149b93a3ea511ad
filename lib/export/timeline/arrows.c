#include "export/timeline/arrows.h"

#include "analysis/ranks/message_gaps.h"
#include "analysis/run/scan.h"

#include <errno.h>
#include <inttypes.h>

enum {
    SORT_BUDGET = 4 << 20,
    GAP_REACHED = 1
};

/* Sorted by communicator and tag, by sender and receiver, and by when it was posted. */
struct end {
    uint64_t moment_ns;
    uint64_t place; /* among the part's selected messages, from 1; 0 if it is not one of them */
    uint64_t part;
};

struct search {
    struct prof_sorter sends;
    struct prof_sorter receives;
    uint64_t sequence;
    uint64_t selected;        /* in this part */
    struct prof_map postings; /* of the unfinished receives, by request */
    bool has_gap;             /* in this part */
    uint64_t sound_before_ns; /* then: messages that end this late may come after the gap */
    uint64_t after_gaps;      /* selected ones */
};

static int read_up_to_gap(const prof_batch *batch, void *user)
{
    uint64_t *before_ns = user;
    PROF_BATCH_FOREACH (record, batch) {
        if (record->kind == PROF_KIND_LOSS && prof_message_gap_of((const prof_loss *)record))
            return GAP_REACHED;
        if (record->kind == PROF_KIND_MESSAGE)
            *before_ns =
                prof_greater(*before_ns, prof_capped_sum(prof_period_of(record).end_ns, 1));
    }
    return 0;
}

/* The time of a loss is when it was noticed, so only its place among the records says where it is.
 */
static int find_gap(const struct prof_export_part *part, void *user)
{
    struct search *search = user;
    enum prof_message_gap gap = PROF_GAP_NONE;
    uint64_t before_ns = 0;
    int err = prof_message_gap_in(part->job->reader, part->index, &gap);
    if (!err && gap == PROF_GAP_IN_PLACE)
        err =
            prof_scan_part(part->job->reader, part->index,
                           (prof_query){.kinds = PROF_KINDS_WITH_GAPS}, read_up_to_gap, &before_ns);
    search->has_gap = gap != PROF_GAP_NONE;
    search->sound_before_ns =
        before_ns ? prof_capped_sum(prof_align(&part->alignment, before_ns - 1), 1) : 0;
    return err == GAP_REACHED ? 0 : err;
}

static struct prof_sort_key key_of(const struct prof_export_part *part,
                                   const prof_message_record *message, uint64_t posting)
{
    const prof_communicator_info *communicator =
        prof_described(&part->descriptions, PROF_KIND_COMMUNICATOR, message->communicator);
    int64_t rank = prof_catalog_process_of(&part->catalog, message->header.thread).rank;
    uint32_t own = rank < 0 ? 0 : (uint32_t)rank;
    bool sends = message->operation == PROF_MESSAGE_SEND;
    return (struct prof_sort_key){
        .major = prof_mix(communicator ? communicator->global_id : 0) + message->tag,
        .middle = sends ? prof_pair(own, message->peer) : prof_pair(message->peer, own),
        .minor = posting,
    };
}

static int add_message(struct search *search, const struct prof_export_part *part,
                       const prof_message_record *message, uint64_t place)
{
    if (search->has_gap && message->end_ns >= search->sound_before_ns) {
        search->after_gaps += place != 0;
        return 0;
    }
    const struct end end = {prof_moment_of(message), place, part->index};
    uint64_t posting = ++search->sequence;
    const bool begins = message->phase <= PROF_MESSAGE_POSTED;
    if (message->operation == PROF_MESSAGE_SEND && begins)
        return prof_sorter_add(&search->sends, key_of(part, message, posting), &end, sizeof end);
    if (message->operation != PROF_MESSAGE_RECEIVE)
        return 0;

    /* Only at its completion is it known what a receive has matched. */
    const uint64_t request = message->request;
    if (message->phase == PROF_MESSAGE_POSTED)
        return !request || prof_map_set(&search->postings, request, posting) ? 0 : -ENOMEM;
    uint64_t posted = request && !begins ? prof_map_get(&search->postings, request) : 0;
    if (posted) {
        posting = posted;
        prof_map_remove(&search->postings, request);
    }
    if (message->phase > PROF_MESSAGE_COMPLETED)
        return 0;
    return prof_sorter_add(&search->receives, key_of(part, message, posting), &end, sizeof end);
}

static int add_selected(const struct prof_export_part *part, const prof_record *record, void *user)
{
    struct search *search = user;
    return add_message(search, part, (const prof_message_record *)record, ++search->selected);
}

static int add_hidden(const struct prof_export_part *part, const prof_record *record, void *user)
{
    return add_message(user, part, (const prof_message_record *)record, 0);
}

static int end_part(const struct prof_export_part *part, void *user)
{
    (void)part;
    struct search *search = user;
    search->selected = 0;
    prof_map_free(&search->postings);
    return 0;
}

static int add_arrow(struct prof_arrows *arrows, const struct end *send, const struct end *receive,
                     uint64_t *backward)
{
    if (!send->place || !receive->place)
        return 0;
    if (receive->moment_ns < send->moment_ns) {
        ++*backward;
        return 0;
    }
    arrows->count++;
    const struct end *ends[] = {send, receive};
    int err = 0;
    for (size_t i = 0; i < 2 && !err; i++) {
        const struct prof_sort_key key = {ends[i]->part, ends[i]->place, ends[i]->moment_ns};
        err = prof_sorter_add(&arrows->ends, key, &arrows->count, sizeof arrows->count);
    }
    return err;
}

/* By all but the minor key. */
static bool is_before(const struct prof_sort_key *a, const struct prof_sort_key *b)
{
    return a->major != b->major ? a->major < b->major : a->middle < b->middle;
}

static int pair_ends(struct prof_arrows *arrows, struct search *search, uint64_t *backward)
{
    struct prof_sorted send;
    struct prof_sorted receive;
    int has_send = prof_sorter_next(&search->sends, &send);
    int has_receive = prof_sorter_next(&search->receives, &receive);
    while (has_send > 0 && has_receive > 0) {
        bool send_is_behind = is_before(&send.key, &receive.key);
        bool receive_is_behind = is_before(&receive.key, &send.key);
        if (!send_is_behind && !receive_is_behind) {
            int err = add_arrow(arrows, send.payload, receive.payload, backward);
            if (err)
                return err;
        }
        if (!receive_is_behind)
            has_send = prof_sorter_next(&search->sends, &send);
        if (!send_is_behind)
            has_receive = prof_sorter_next(&search->receives, &receive);
    }
    if (has_send < 0)
        return has_send;
    return has_receive < 0 ? has_receive : 0;
}

static int advance(struct prof_arrows *arrows)
{
    int found = prof_sorter_next(&arrows->ends, &arrows->next);
    arrows->has_next = found > 0;
    return found < 0 ? found : 0;
}

int prof_arrows_find(struct prof_arrows *arrows, struct prof_export_job *job)
{
    static const struct prof_export_visitor visitor = {
        .kinds = PROF_KIND_BIT(PROF_KIND_MESSAGE),
        .order = PROF_EXPORT_BY_TIME,
        .begin_part = find_gap,
        .record = add_selected,
        .end_part = end_part,
        .hidden_message = add_hidden,
    };
    arrows->ends = (struct prof_sorter){.folder = job->destination->scratch, .budget = SORT_BUDGET};
    struct search search = {.sends = arrows->ends, .receives = arrows->ends};
    uint64_t backward = 0;
    int err = prof_export_scan(job, &visitor, &search);
    if (!err)
        err = pair_ends(arrows, &search, &backward);
    prof_sorter_free(&search.sends);
    prof_sorter_free(&search.receives);
    prof_map_free(&search.postings);
    if (!err && search.after_gaps)
        err = prof_export_note(job, "messages that may follow lost ones have no arrows: it is not "
                                    "known which belong together.");
    if (!err && backward)
        err = prof_export_note(job,
                               "%" PRIu64 " of the messages have no arrow: they seem to arrive "
                               "before they were sent, so clocks differ or records are missing.",
                               backward);
    return err ? err : advance(arrows);
}

int prof_arrows_take(struct prof_arrows *arrows, uint32_t part, const prof_message_record *message,
                     uint64_t *arrow)
{
    if (part != arrows->part)
        arrows->messages_seen = 0;
    arrows->part = part;
    const struct prof_sort_key key = {part, ++arrows->messages_seen, prof_moment_of(message)};
    *arrow = 0;
    int err = 0;
    while (!err && arrows->has_next && !is_before(&key, &arrows->next.key)) {
        /* In a part that has grown since, the place may be another message's. */
        if (memcmp(&key, &arrows->next.key, sizeof key) == 0)
            memcpy(arrow, arrows->next.payload, sizeof *arrow);
        err = advance(arrows);
    }
    return err;
}

void prof_arrows_free(struct prof_arrows *arrows)
{
    prof_sorter_free(&arrows->ends);
}
