#include "analysis/run/roster.h"

#include "analysis/run/scan.h"
#include "base/rank_list.h"

#include <errno.h>
#include <prof/gpu.h>
#include <prof/message.h>
#include <stdlib.h>

enum {
    /* Opening a part takes about as long as reading this much of it. */
    BYTES_OF_OPENING = 32 * 1024,
    PARTS_ASKED_ABOUT_THE_JOB = 16,
    WORLD_COMMUNICATOR = 1
};

/* Fills a keyed list of the distinct ranks. Beside ranks, a process without one counts as 0. */
static int find_described_ranks(struct prof_scan *scan, struct prof_keyed_list *ranks)
{
    const struct prof_catalog *catalog = &scan->catalog;
    int err = prof_scan_records(scan, (prof_query){.kinds = PROF_KIND_BIT(PROF_KIND_PROCESS)}, NULL,
                                NULL);
    const uint32_t count =
        prof_catalog_has_rank(catalog) ? prof_catalog_count(catalog, PROF_KIND_PROCESS) : 0;
    for (uint32_t i = 0; i < count && !err; i++) {
        const prof_process_info *process = prof_catalog_at(catalog, PROF_KIND_PROCESS, i);
        if (!prof_keyed_match(ranks, &process->rank, sizeof process->rank, sizeof(uint32_t)))
            err = -ENOMEM;
    }
    return err;
}

static int survey_part(struct prof_run *run, uint32_t part, struct prof_bytes *visits)
{
    const struct prof_filter *filter = &run->filter;
    struct prof_scan scan;
    struct prof_keyed_list ranks = {0};
    int err = prof_scan_open(&scan, run, part, NULL);
    const prof_part_info info = scan.info;
    if (!err && info.rank < 0)
        err = find_described_ranks(&scan, &ranks);
    prof_scan_close(&scan);
    struct prof_visit visit = {
        .rank = info.rank < 0 ? PROF_NO_RANK : info.rank,
        .bytes = info.bytes + BYTES_OF_OPENING,
        .part = part,
        .is_selected = prof_filter_may_take_part(filter, info.rank),
        .is_unsplit = ranks.list.count > PROF_MOST_RANKS_IN_PART,
    };
    if (!ranks.list.count || visit.is_unsplit)
        prof_bytes_put(visits, &visit, sizeof visit);
    for (uint32_t i = 0; i < ranks.list.count && !visit.is_unsplit; i++) {
        visit.rank = ((const uint32_t *)ranks.list.items)[i];
        visit.is_selected = prof_filter_may_take_part(filter, visit.rank);
        visit.is_shared = ranks.list.count > 1;
        prof_bytes_put(visits, &visit, sizeof visit);
        visit.is_repeat |= visit.is_selected;
    }
    prof_keyed_free(&ranks);
    return err;
}

static int compare_visits(const void *left, const void *right)
{
    const struct prof_visit *a = left;
    const struct prof_visit *b = right;
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    return (a->part > b->part) - (a->part < b->part);
}

int prof_roster_check_same_run(const struct prof_run *run)
{
    const struct prof_team *team = prof_run_team(run);
    const prof_run_info info = prof_scan_selected_run(run->reader, NULL);
    const uint64_t own = prof_key_of_bytes(info.name, strlen(info.name)) + info.part_count;
    uint64_t first = own;
    const int err = prof_team_broadcast_number(team, &first);
    return !err && first != own ? -ESTALE : err;
}

int prof_roster_make(struct prof_roster *roster, struct prof_run *run)
{
    const struct prof_team *team = prof_run_team(run);
    const uint64_t count = prof_scan_selected_run(run->reader, NULL).part_count;
    const uint64_t end = count * (team->member + 1) / team->size;
    struct prof_bytes visits = {0};
    int err = 0;
    for (uint64_t i = count * team->member / team->size; i < end && !err; i++)
        err = survey_part(run, (uint32_t)i, &visits);
    if (!err)
        err = prof_team_concatenate(team, &visits);
    roster->visits = (struct prof_visit *)(void *)visits.data;
    roster->count = err ? 0 : (uint32_t)(visits.size / sizeof *roster->visits);
    if (roster->count)
        qsort(roster->visits, roster->count, sizeof *roster->visits, compare_visits);
    return err;
}

struct prof_roster prof_roster_group(const struct prof_roster *roster, uint32_t first)
{
    struct prof_roster group = {roster->visits + first, 1};
    while (group.visits->rank != PROF_NO_RANK && first + group.count < roster->count &&
           group.visits[group.count].rank == group.visits->rank)
        group.count++;
    return group;
}

static double weight_of(struct prof_roster roster, bool of_selected)
{
    double bytes = 0;
    for (uint32_t i = 0; i < roster.count; i++)
        bytes += roster.visits[i].is_selected == of_selected ? (double)roster.visits[i].bytes : 0;
    return bytes;
}

struct prof_roster prof_roster_share(const struct prof_roster *roster, const struct prof_team *team,
                                     bool of_selected)
{
    const double whole = weight_of(*roster, of_selected);
    struct prof_roster share = {0};
    double before = 0;
    for (uint32_t first = 0; first < roster->count && whole > 0;) {
        const struct prof_roster group = prof_roster_group(roster, first);
        const double weight = weight_of(group, of_selected);
        const uint64_t owner = (uint64_t)((before + weight / 2) / whole * team->size);
        if (prof_lesser(owner, team->size - 1) == team->member) {
            share.visits = share.visits ? share.visits : group.visits;
            share.count += group.count;
        }
        before += weight;
        first += group.count;
    }
    return share;
}

/* Sets the job's size if the part tells it. */
static int ask_about_job(struct prof_run *run, uint32_t part, struct prof_strings *strings,
                         struct prof_ranks *ranks)
{
    const prof_query query = {
        .kinds = PROF_KIND_BIT(PROF_KIND_PROCESS) | PROF_KIND_BIT(PROF_KIND_COMMUNICATOR) |
                 PROF_KIND_BIT(PROF_KIND_METADATA),
    };
    struct prof_scan scan;
    int err = prof_scan_open(&scan, run, part, strings);
    if (!err)
        err = prof_scan_records(&scan, query, NULL, NULL);
    const struct prof_catalog *catalog = &scan.catalog;
    const prof_communicator_info *world =
        prof_catalog_get(catalog, PROF_KIND_COMMUNICATOR, WORLD_COMMUNICATOR);
    ranks->job_size = world->member_count;
    const prof_process_info *process;
    for (uint32_t i = 0; (process = prof_catalog_at(catalog, PROF_KIND_PROCESS, i)); i++)
        ranks->job_size = process->rank_count ? process->rank_count : ranks->job_size;
    const char *recorded = prof_catalog_metadata(catalog, PROF_RANKS_KEY);
    ranks->recorded = recorded ? recorded : ranks->recorded;
    prof_scan_close(&scan);
    return err;
}

/* All ranks say the same, so the first that can be read will do. */
static int describe_job(struct prof_roster ranked, struct prof_run *run,
                        struct prof_strings *strings, struct prof_ranks *ranks)
{
    const uint64_t asked = prof_lesser(ranked.count, PARTS_ASKED_ABOUT_THE_JOB);
    int err = 0;
    for (uint32_t i = 0; i < asked && !err && !ranks->job_size; i++)
        err = ask_about_job(run, ranked.visits[i].part, strings, ranks);
    const uint64_t highest = (uint64_t)ranked.visits[ranked.count - 1].rank;
    ranks->job_size = (uint32_t)prof_lesser(prof_greater(ranks->job_size, highest + 1), UINT32_MAX);
    return err;
}

static int note_missing(struct prof_ranks *ranks, uint32_t rank)
{
    struct prof_rank_range *ranges = ranks->missing.items;
    struct prof_rank_range *range = ranks->missing.count ? &ranges[ranks->missing.count - 1] : NULL;
    if (!range || range->last + 1 != rank) {
        range = prof_list_append(&ranks->missing, sizeof *range);
        if (!range)
            return -ENOMEM;
        range->first = rank;
    }
    range->last = rank;
    ranks->missing_count++;
    return 0;
}

/* The list is parsed anew for each rank that has no part. */
static bool can_be_checked(const struct prof_ranks *ranks)
{
    const uint64_t most_characters = UINT64_C(1) << 32;
    const uint64_t length = ranks->recorded ? strlen(ranks->recorded) : 0;
    return !ranks->unsplit_parts && ranks->job_size <= PROF_MOST_RANKS &&
           length * ranks->job_size <= most_characters;
}

int prof_roster_check(const struct prof_roster *roster, struct prof_run *run,
                      struct prof_strings *strings, struct prof_ranks *ranks)
{
    struct prof_roster rest = *roster;
    for (; rest.count && rest.visits->rank == PROF_NO_RANK; rest.visits++, rest.count--)
        ranks->unsplit_parts += rest.visits->is_unsplit;
    if (!rest.count)
        return 0;
    int err = describe_job(rest, run, strings, ranks);
    const uint32_t checked = can_be_checked(ranks) ? ranks->job_size : 0;
    for (uint32_t rank = 0; rank < checked && !err; rank++) {
        bool is_there = false;
        for (; rest.count && rest.visits->rank == rank; rest.visits++, rest.count--)
            is_there = true;
        if (!is_there && prof_filter_may_take_part(&run->filter, rank) &&
            prof_rank_list_has(ranks->recorded, rank))
            err = note_missing(ranks, rank);
    }
    return err;
}

int prof_roster_check_run(struct prof_run *run, struct prof_strings *strings,
                          struct prof_ranks *ranks)
{
    struct prof_roster roster;
    int err = prof_roster_make(&roster, run);
    if (!err)
        err = prof_roster_check(&roster, run, strings, ranks);
    free(roster.visits);
    return err;
}
