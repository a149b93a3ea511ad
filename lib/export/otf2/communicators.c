#include "export/otf2/communicators.h"

#include "base/error.h"

#include <inttypes.h>
#include <stdlib.h>

#define ABSENT UINT32_MAX

enum origin {
    DESCRIBED,
    WHOLE_JOB,
    TEAM
};

/* As in prof_communicator_info.members. */
struct run {
    uint64_t first;
    uint64_t count;
    int64_t step;
};

struct communicator {
    struct communicator_key {
        uint64_t id; /* the job's, or the team */
        uint32_t origin;
        uint32_t size; /* of both groups */
    } key;
    OTF2_StringRef name;
    uint32_t first_group_size;
    struct run *runs; /* NULL if its members are not known */
    size_t run_count;
};

static struct communicator *communicator_at(const struct prof_otf2_communicators *communicators,
                                            OTF2_CommRef self)
{
    return (struct communicator *)communicators->all.list.items + self;
}

/* True if it is new. */
static bool obtain(struct prof_otf2_communicators *communicators, struct communicator_key key,
                   const char *name, OTF2_CommRef *self)
{
    struct prof_otf2_archive *archive = communicators->definitions->archive;
    const bool is_new = prof_otf2_is_new(archive, &communicators->all, &key, sizeof key,
                                         sizeof(struct communicator), self);
    if (is_new)
        communicator_at(communicators, *self)->name = prof_otf2_string(archive, name);
    return is_new;
}

static void count_rank(struct prof_otf2_communicators *communicators, uint64_t rank)
{
    struct prof_otf2_archive *archive = communicators->definitions->archive;
    if (rank < archive->most_members)
        communicators->rank_count = (uint32_t)prof_greater(communicators->rank_count, rank + 1);
    else if (!archive->err)
        archive->err = PROF_FAIL(E2BIG,
                                 "a message names rank %" PRIu64 ", but an OTF2 export of this run "
                                 "can have only %" PRIu32 " ranks",
                                 rank, archive->most_members);
}

static uint64_t member_of(const struct run *run, uint64_t index)
{
    return run->first + index * (uint64_t)run->step;
}

static struct run run_at(const prof_communicator_info *info, size_t index)
{
    const uint64_t *words = info->members + 3 * index;
    return (struct run){words[0], words[1], words[1] > 1 ? (int64_t)words[2] : 1};
}

static bool has_sound_members(const prof_communicator_info *info)
{
    uint64_t total = 0;
    for (size_t i = 0; i < info->members_length / 3; i++) {
        const struct run run = run_at(info, i);
        if (!run.count || run.count > INT32_MAX || run.first > INT32_MAX || !run.step ||
            run.step > INT32_MAX || run.step < -INT32_MAX ||
            member_of(&run, run.count - 1) > INT32_MAX)
            return false;
        total += run.count;
    }
    return info->member_count && total == (uint64_t)info->member_count + info->remote_count &&
           total <= INT32_MAX;
}

uint32_t prof_otf2_own_rank(const prof_communicator_info *info)
{
    uint64_t index = info ? info->rank : 0;
    for (size_t i = 0; info && i < info->members_length / 3; i++) {
        const struct run run = run_at(info, i);
        if (index < run.count)
            return (uint32_t)member_of(&run, index);
        index -= run.count;
    }
    return 0;
}

static void keep_members(struct prof_otf2_communicators *communicators,
                         struct communicator *communicator, const prof_communicator_info *info)
{
    const size_t count = info->members_length / 3;
    communicator->runs =
        prof_otf2_allocated(communicators->definitions->archive, calloc(count, sizeof(struct run)));
    if (!communicator->runs)
        return;
    communicator->run_count = count;
    communicator->first_group_size = info->member_count;
    count_rank(communicators, communicator->key.size - 1);
    for (size_t i = 0; i < count; i++) {
        const struct run run = communicator->runs[i] = run_at(info, i);
        count_rank(communicators, prof_greater(run.first, member_of(&run, run.count - 1)));
    }
}

/* NULL if its members are not known. */
static const struct communicator *described(struct prof_otf2_communicators *communicators,
                                            const prof_communicator_info *info, OTF2_CommRef *self)
{
    if (!info)
        return NULL;
    const struct communicator_key key = {info->global_id, DESCRIBED,
                                         info->member_count + info->remote_count};
    const bool is_new = obtain(communicators, key, info->name, self);
    if (communicators->definitions->archive->err)
        return NULL;
    struct communicator *communicator = communicator_at(communicators, *self);
    if (is_new && info->members_length >= 3 && has_sound_members(info))
        keep_members(communicators, communicator, info);
    return communicator->runs ? communicator : NULL;
}

/* Counts through both groups. */
static uint32_t index_of(const struct communicator *communicator, uint32_t rank)
{
    uint64_t before = 0;
    for (size_t i = 0; i < communicator->run_count; i++) {
        const struct run *run = &communicator->runs[i];
        const int64_t distance = (int64_t)rank - (int64_t)run->first;
        if (distance % run->step == 0 && (uint64_t)(distance / run->step) < run->count)
            return (uint32_t)(before + (uint64_t)(distance / run->step));
        before += run->count;
    }
    return ABSENT;
}

static bool has_root(uint32_t operation)
{
    return operation == PROF_MESSAGE_BROADCAST || operation == PROF_MESSAGE_GATHER ||
           operation == PROF_MESSAGE_SCATTER || operation == PROF_MESSAGE_REDUCE;
}

/* Between two groups, a rank counts within its own, and the root's group names it another way. */
static uint32_t rank_between_groups(const struct communicator *communicator, uint32_t own,
                                    const prof_message_record *message, uint32_t index)
{
    const uint32_t split = communicator->first_group_size;
    if (index == ABSENT)
        return has_root(message->operation) ? OTF2_COLLECTIVE_ROOT_THIS_GROUP : ABSENT;
    if (has_root(message->operation) && (index < split) == (index_of(communicator, own) < split))
        return message->peer == own ? OTF2_COLLECTIVE_ROOT_SELF : OTF2_COLLECTIVE_ROOT_THIS_GROUP;
    return index < split ? index : index - split;
}

struct prof_otf2_address prof_otf2_peer(struct prof_otf2_communicators *communicators,
                                        const prof_communicator_info *info, uint32_t own,
                                        const prof_message_record *message)
{
    count_rank(communicators, own);
    const bool has_peer =
        message->peer != PROF_MESSAGE_NONE &&
        (!PROF_MESSAGE_IS_COLLECTIVE(message->operation) || has_root(message->operation));
    OTF2_CommRef self = 0;
    const struct communicator *communicator = described(communicators, info, &self);
    uint32_t rank = communicator && has_peer ? index_of(communicator, message->peer) : ABSENT;
    if (!communicator || (has_peer && rank == ABSENT)) {
        rank = has_peer ? message->peer : ABSENT;
        count_rank(communicators, has_peer ? rank : 0);
        obtain(communicators, (struct communicator_key){0, WHOLE_JOB, 0}, "(unknown communicator)",
               &self);
    } else if (communicator->first_group_size < communicator->key.size) {
        rank = rank_between_groups(communicator, own, message, rank);
    }
    return (struct prof_otf2_address){self, rank};
}

struct prof_otf2_address prof_otf2_join(struct prof_otf2_communicators *communicators,
                                        enum prof_otf2_team team, OTF2_Paradigm paradigm,
                                        OTF2_LocationRef location)
{
    struct prof_keyed_list *locations = &communicators->teams[team].locations;
    if (!locations->list.count)
        communicators->teams[team].paradigm = paradigm;
    struct prof_otf2_address address;
    prof_otf2_is_new(communicators->definitions->archive, locations, &location, sizeof location,
                     sizeof location, &address.rank);
    obtain(communicators, (struct communicator_key){team, TEAM, 0},
           team == PROF_OTF2_THREADS ? "Threads" : "GPU copies", &address.communicator);
    return address;
}

OTF2_RmaWinRef prof_otf2_window(struct prof_otf2_communicators *communicators,
                                OTF2_CommRef communicator)
{
    OTF2_RmaWinRef window;
    prof_otf2_is_new(communicators->definitions->archive, &communicators->windows, &communicator,
                     sizeof communicator, sizeof communicator, &window);
    return window;
}

static void write_locations(struct prof_otf2_communicators *communicators, OTF2_Paradigm paradigm,
                            const uint64_t *locations, uint32_t count)
{
    if (!count)
        return;
    prof_otf2_use_paradigm(communicators->definitions, paradigm);
    prof_otf2_group(communicators->definitions->archive, NULL, OTF2_GROUP_TYPE_COMM_LOCATIONS,
                    paradigm, locations, count);
}

/* Fills `members`, and gives their number. One whose members are not known has them all. */
static uint32_t list_members(const struct prof_otf2_communicators *communicators,
                             const struct communicator *communicator, uint64_t *members)
{
    uint32_t count = 0;
    for (size_t i = 0; i < communicator->run_count; i++) {
        for (uint64_t k = 0; k < communicator->runs[i].count; k++)
            members[count++] = member_of(&communicator->runs[i], k);
    }
    if (count)
        return count;
    const uint32_t all = communicator->key.origin == TEAM
                             ? communicators->teams[communicator->key.id].locations.list.count
                             : communicators->rank_count;
    for (; count < all; count++)
        members[count] = count;
    return count;
}

static void write_communicator(struct prof_otf2_communicators *communicators, OTF2_CommRef self,
                               uint64_t *members)
{
    struct prof_otf2_archive *archive = communicators->definitions->archive;
    const struct communicator *communicator = communicator_at(communicators, self);
    const OTF2_Paradigm paradigm = communicator->key.origin == TEAM
                                       ? communicators->teams[communicator->key.id].paradigm
                                       : OTF2_PARADIGM_MPI;
    const uint32_t count = list_members(communicators, communicator, members);
    const uint32_t split = communicator->runs ? communicator->first_group_size : count;
    const OTF2_GroupRef group =
        prof_otf2_group(archive, NULL, OTF2_GROUP_TYPE_COMM_GROUP, paradigm, members, split);
    if (split == count) {
        PROF_OTF2_CALL(archive, OTF2_GlobalDefWriter_WriteComm(
                                    archive->definitions, self, communicator->name, group,
                                    OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE));
        return;
    }
    const OTF2_GroupRef other = prof_otf2_group(archive, NULL, OTF2_GROUP_TYPE_COMM_GROUP, paradigm,
                                                members + split, count - split);
    PROF_OTF2_CALL(archive, OTF2_GlobalDefWriter_WriteInterComm(
                                archive->definitions, self, communicator->name, group, other,
                                OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE));
}

void prof_otf2_finish_communicators(struct prof_otf2_communicators *communicators,
                                    const uint64_t *ranks)
{
    struct prof_otf2_archive *archive = communicators->definitions->archive;
    write_locations(communicators, OTF2_PARADIGM_MPI, ranks, communicators->rank_count);
    for (size_t i = 0; i < PROF_OTF2_TEAM_COUNT; i++) {
        const struct prof_list *team = &communicators->teams[i].locations.list;
        write_locations(communicators, communicators->teams[i].paradigm, team->items, team->count);
    }
    /* None is larger, or one of those calls has failed. */
    uint64_t *members =
        prof_otf2_allocated(archive, calloc(archive->most_members, sizeof *members));
    for (uint32_t i = 0; i < communicators->all.list.count; i++) {
        if (members && !archive->err)
            write_communicator(communicators, i, members);
        free(communicator_at(communicators, i)->runs);
    }
    free(members);

    const OTF2_CommRef *windows = communicators->windows.list.items;
    for (uint32_t i = 0; i < communicators->windows.list.count; i++)
        PROF_OTF2_CALL(archive, OTF2_GlobalDefWriter_WriteRmaWin(
                                    archive->definitions, i,
                                    communicator_at(communicators, windows[i])->name, windows[i],
                                    OTF2_RMA_WIN_FLAG_NONE));
    for (size_t i = 0; i < PROF_OTF2_TEAM_COUNT; i++)
        prof_keyed_free(&communicators->teams[i].locations);
    prof_keyed_free(&communicators->windows);
    prof_keyed_free(&communicators->all);
}
