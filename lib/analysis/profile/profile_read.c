/* Reads a run rank by rank, each into a profile of its own, which the whole then absorbs. The
 * members of a team do the same with their shares and with each other's results. */
#include "analysis/profile/part_reading.h"
#include "analysis/ranks/rank_totals.h"

#include <errno.h>
#include <stdlib.h>

struct reading {
    const struct prof_team *team;
    struct prof_profile *whole;
    struct prof_roster roster;
    struct prof_matching matching;
    struct prof_bytes packed;
    bool has_messages;
};

static int read_rank(struct reading *reading, struct prof_roster group, struct prof_profile *own)
{
    const uint32_t number = (uint32_t)group.visits->rank;
    const struct prof_filter *filter = own->filter;
    struct prof_choice choice = {.low = number, .high = number};
    struct prof_filter only_this_rank = *filter;
    only_this_rank.ranks = (struct prof_list){&choice, 1, 1};

    struct prof_rank_reading rank = prof_rank_reading_begin(own, &reading->matching, number);
    int err = 0;
    for (uint32_t i = 0; i < group.count && !err; i++) {
        const struct prof_visit *visit = &group.visits[i];
        rank.messages.shares_part = visit->is_shared;
        own->filter = visit->is_shared && visit->is_selected ? &only_this_rank : filter;
        err = prof_part_read(visit, own, &rank);
    }
    own->filter = filter;
    reading->has_messages |= rank.has_messages;
    return err ? err : prof_rank_reading_finish(&rank);
}

static int read_group(struct reading *reading, struct prof_roster group)
{
    struct prof_profile *whole = reading->whole;
    struct prof_profile *own = prof_profile_create(whole->run);
    if (!own)
        return -ENOMEM;
    own->breaks_down = whole->breaks_down;
    own->ranks.keeps_regions = whole->ranks.keeps_regions;
    int err = group.visits->rank == PROF_NO_RANK ? prof_part_read(group.visits, own, NULL)
                                                 : read_rank(reading, group, own);
    if (!err)
        err = prof_profile_pack(own, &reading->packed);
    prof_profile_destroy(own);
    return err ? err : prof_profile_absorb(whole, &reading->packed);
}

static int read_share(struct reading *reading, bool of_selected)
{
    const struct prof_roster share =
        prof_roster_share(&reading->roster, reading->team, of_selected);
    int err = 0;
    for (uint32_t first = 0; first < share.count && !err;) {
        const struct prof_roster group = prof_roster_group(&share, first);
        if (group.visits->is_selected == of_selected)
            err = read_group(reading, group);
        first += group.count;
    }
    return err;
}

/* The selected ranks may have waited for any of the others. */
static int find_waiting(struct reading *reading)
{
    struct prof_bytes *flags = &reading->packed;
    prof_bytes_clear(flags);
    prof_bytes_put(flags, "", reading->has_messages);
    int err = prof_team_concatenate(reading->team, flags);
    if (err || !flags->size)
        return err;
    err = read_share(reading, false);
    if (!err)
        err = prof_matching_finish(&reading->matching, reading->team, &reading->whole->ranks);
    return err;
}

static int reduce(struct reading *reading)
{
    const struct prof_team *team = reading->team;
    struct prof_bytes *packed = &reading->packed;
    int err = 0;
    for (uint32_t i = 0; !err && prof_team_child(team, i) != PROF_NO_MEMBER; i++) {
        prof_bytes_clear(packed);
        err = prof_team_swap(team, PROF_NO_MEMBER, NULL, prof_team_child(team, i), packed);
        if (!err)
            err = prof_profile_absorb(reading->whole, packed);
    }
    if (!err && team->member)
        err = prof_profile_pack(reading->whole, packed);
    if (!err && team->member)
        err = prof_team_swap(team, prof_team_parent(team), packed, PROF_NO_MEMBER, NULL);
    return err;
}

static int read_by_rank(struct reading *reading)
{
    struct prof_profile *whole = reading->whole;
    int err = prof_roster_make(&reading->roster, whole->run);
    if (!err)
        err = read_share(reading, true);
    if (!err)
        err = find_waiting(reading);
    if (!err)
        err = reduce(reading);
    if (err || reading->team->member)
        return err;
    err = prof_ranks_finish(&whole->ranks);
    if (!err)
        err = prof_roster_check(&reading->roster, whole->run, &whole->strings, &whole->ranks);
    return err;
}

/* A plain program's run goes straight into the profile. */
static int read_run(struct reading *reading)
{
    if (reading->team->size > 1 || reading->whole->run->timeline.part_count != 1)
        return read_by_rank(reading);
    int err = prof_part_read(NULL, reading->whole, NULL);
    if (err != PROF_PART_HAS_RANK)
        return err;
    err = prof_profile_clear(reading->whole);
    return err ? err : read_by_rank(reading);
}

int prof_profile_read(struct prof_profile *profile)
{
    struct reading reading = {.team = prof_run_team(profile->run), .whole = profile};
    /* Totals alone compare no times of different processes. */
    enum prof_placement placement =
        profile->breaks_down ? PROF_CLOCKS_ALIGNED : PROF_CLOCKS_SURVEYED;
    if (prof_filter_has_window(profile->filter))
        placement = PROF_ORIGIN_KNOWN;
    int err = prof_roster_check_same_run(profile->run);
    if (!err)
        err = prof_run_place(profile->run, placement);
    if (!err)
        err = read_run(&reading);
    free(reading.roster.visits);
    prof_matching_free(&reading.matching);
    prof_bytes_free(&reading.packed);
    return err;
}
