#include "analysis/ranks/pairs.h"

#include "analysis/ranks/rank_messages.h"
#include "base/error.h"

#include <inttypes.h>

enum {
    SORT_BUDGET = 4 << 20,
    /* An endpoint's site is its part, and then its place. */
    PLACE_BITS = 40
};

struct search {
    struct prof_message_pairs *pairs;
    struct prof_matching matching;
    struct prof_rank_messages messages;
    int32_t launcher_rank; /* of the latest part */
    uint64_t selected;     /* in this part */
    uint64_t after_gaps;
    uint64_t backward;
};

static uint64_t site_of(const struct prof_scan *scan, uint64_t place)
{
    return (uint64_t)scan->index << PLACE_BITS | place;
}

static int offer(struct prof_scan *scan, const prof_record *record, void *user)
{
    struct search *search = user;
    prof_rank_messages_note(&search->messages, record);
    if (record->kind != PROF_KIND_MESSAGE)
        return 0;
    const prof_message_record *message = (const prof_message_record *)record;
    struct prof_operation operation = {.message = message,
                                       .call = {message->start_ns, message->end_ns}};
    struct prof_view view;
    if (prof_scan_selects(scan, record, &view))
        operation.site = site_of(scan, ++search->selected);
    search->after_gaps += operation.site && search->messages.has_gap;
    if (PROF_MESSAGE_IS_COLLECTIVE(message->operation))
        return 0;
    /* A part from a writer may hold several ranks. */
    const int64_t rank = prof_catalog_rank_of(&scan->catalog, record->thread);
    search->messages.rank = rank < 0 ? 0 : (uint32_t)rank;
    return prof_rank_messages_offer(&search->messages, scan, &operation);
}

static int read_part(struct prof_scan *scan, void *user)
{
    struct search *search = user;
    prof_query query;
    enum prof_message_gap gap;
    if (prof_rank_messages_query(scan, &query, &gap))
        return -ENOMEM;
    const bool is_same_rank = scan->info.rank >= 0 && scan->info.rank == search->launcher_rank;
    search->messages.has_gap =
        gap == PROF_GAP_ANYWHERE || (is_same_rank && search->messages.has_gap);
    search->launcher_rank = scan->info.rank;
    search->selected = 0;
    const int err = prof_scan_records(scan, query, offer, search);
    prof_rank_messages_end_part(&search->messages);
    return err;
}

static int add_pair(const struct prof_endpoint *send, const struct prof_endpoint *receive,
                    void *user)
{
    struct search *search = user;
    struct prof_message_pairs *pairs = search->pairs;
    if (!send || !send->site || !receive->site || pairs->count == UINT32_MAX)
        return 0;
    if (receive->end_ns < send->start_ns) {
        search->backward++;
        return 0;
    }
    pairs->count++;
    const struct prof_endpoint *ends[] = {send, receive};
    int err = 0;
    for (size_t i = 0; i < 2 && !err; i++)
        err = prof_sorter_add(&pairs->ends,
                              (struct prof_sort_key){ends[i]->site, ends[i]->start_ns, 0},
                              &pairs->count, sizeof pairs->count);
    return err;
}

static int advance(struct prof_message_pairs *pairs)
{
    const int found = prof_sorter_next(&pairs->ends, &pairs->next);
    pairs->has_next = found > 0;
    return found < 0 ? found : 0;
}

int prof_message_pairs_find(struct prof_message_pairs *pairs, struct prof_run *run)
{
    pairs->ends = (struct prof_sorter){.folder = run->scratch, .budget = SORT_BUDGET};
    struct search search = {
        .pairs = pairs,
        .matching = {.sends.sorter = pairs->ends, .receives.sorter = pairs->ends},
        .messages.matching = &search.matching,
    };
    int file_error = 0;
    int err = prof_scan_parts(run, NULL, read_part, &search);
    if (!err)
        err = prof_matching_visit(&search.matching, prof_run_team(run),
                                  &(struct prof_match_visitor){add_pair, .user = &search},
                                  &file_error);
    prof_matching_free(&search.matching);
    if (err || file_error)
        return err ? err : file_error;
    if (search.after_gaps)
        err = prof_run_note(run, "messages that may follow lost ones have no arrows: it is not "
                                 "known which belong together.");
    if (!err && search.backward)
        err = prof_run_note(run,
                            "%" PRIu64 " of the messages have no arrow: they seem to arrive "
                            "before they were sent, so clocks differ or records are missing.",
                            search.backward);
    return err ? err : advance(pairs);
}

int prof_message_pairs_take(struct prof_message_pairs *pairs, const struct prof_scan *scan,
                            uint64_t place, const prof_message_record *message, uint32_t *number)
{
    const struct prof_sort_key *next = &pairs->next.key;
    *number = 0;
    int err = 0;
    while (!err && pairs->has_next && next->major <= site_of(scan, place)) {
        /* In a part that has grown since, the place may be another message's. */
        if (next->major == site_of(scan, place) &&
            next->middle == prof_align(&scan->alignment, message->start_ns))
            *number = (uint32_t) * (const uint64_t *)pairs->next.payload;
        err = advance(pairs);
    }
    return err;
}
