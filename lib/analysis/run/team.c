#include "analysis/run/team.h"

#include <errno.h>

int prof_team_swap(const struct prof_team *team, uint32_t to, const struct prof_bytes *sent,
                   uint32_t from, struct prof_bytes *received)
{
    if (sent && sent->failed)
        return -ENOMEM;
    const uint64_t sent_size = sent ? sent->size : 0;
    uint64_t size = 0;
    team->transport(to, &sent_size, sizeof sent_size, from, &size, sizeof size);
    uint8_t *room = received ? prof_bytes_room(received, size) : NULL;
    if (received && !room)
        return -ENOMEM;
    team->transport(to, sent ? sent->data : NULL, sent_size, from, room, size);
    if (received)
        received->size += size;
    return 0;
}

uint32_t prof_team_child(const struct prof_team *team, uint32_t index)
{
    const uint64_t distance = UINT64_C(1) << index;
    if (team->member % (2 * distance) || team->member + distance >= team->size)
        return PROF_NO_MEMBER;
    return (uint32_t)(team->member + distance);
}

uint32_t prof_team_parent(const struct prof_team *team)
{
    return team->member ? team->member & (team->member - 1) : PROF_NO_MEMBER;
}

int prof_team_broadcast(const struct prof_team *team, struct prof_bytes *bytes)
{
    int err = bytes->failed ? -ENOMEM : 0;
    if (!err && team->member) {
        prof_bytes_clear(bytes);
        err = prof_team_swap(team, PROF_NO_MEMBER, NULL, prof_team_parent(team), bytes);
    }
    /* The last child has the most members below it. */
    for (uint32_t i = 32; i-- && !err;) {
        if (prof_team_child(team, i) != PROF_NO_MEMBER)
            err = prof_team_swap(team, prof_team_child(team, i), bytes, PROF_NO_MEMBER, NULL);
    }
    return err;
}

int prof_team_broadcast_number(const struct prof_team *team, uint64_t *number)
{
    struct prof_bytes bytes = {0};
    prof_bytes_put(&bytes, number, sizeof *number);
    const int err = prof_team_broadcast(team, &bytes);
    if (!err)
        memcpy(number, bytes.data, sizeof *number);
    prof_bytes_free(&bytes);
    return err;
}

int prof_team_concatenate(const struct prof_team *team, struct prof_bytes *bytes)
{
    int err = 0;
    for (uint32_t i = 0; !err && prof_team_child(team, i) != PROF_NO_MEMBER; i++)
        err = prof_team_swap(team, PROF_NO_MEMBER, NULL, prof_team_child(team, i), bytes);
    if (!err && team->member)
        err = prof_team_swap(team, prof_team_parent(team), bytes, PROF_NO_MEMBER, NULL);
    return err ? err : prof_team_broadcast(team, bytes);
}
