#include "analysis/run/health.h"

#include "base/text.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

void prof_health_add_part(struct prof_health *health, const prof_part_info *part)
{
    health->parts++;
    health->parts_in_state[part->state < PROF_HEALTH_STATES ? part->state : PROF_PART_UNKNOWN]++;
    if (part->state == PROF_PART_FAILED && part->problem && !health->first_failure[0])
        snprintf(health->first_failure, sizeof health->first_failure, "%s", part->problem);
}

/* Once one rank has died, a launcher ends the rest, with SIGTERM and then SIGKILL. */
static int blame_of(uint32_t signal)
{
    return !signal ? 0 : signal == SIGTERM ? 1 : signal == SIGKILL ? 2 : 3;
}

static void add_killed(struct prof_health *health, uint32_t count, uint32_t signal, int32_t rank)
{
    health->killed += count;
    if (blame_of(signal) > blame_of(health->signal)) {
        health->signal = signal;
        health->killed_rank = rank;
    }
}

void prof_health_add_exit(struct prof_health *health, const char *ending, int32_t rank)
{
    static const char killed[] = "signal ";
    if (ending && prof_starts_with(ending, killed))
        add_killed(health, 1, (uint32_t)strtoul(ending + strlen(killed), NULL, 10), rank);
}

static void add_detailed(struct prof_health *health, const struct prof_detailed_drops *drops)
{
    for (size_t i = 0; drops->count && i < PROF_HEALTH_DETAILS; i++) {
        struct prof_detailed_drops *row = &health->detailed[i];
        const int order = row->count ? memcmp(&drops->why, &row->why, sizeof row->why) : -1;
        if (order < 0) {
            memmove(row + 1, row, (PROF_HEALTH_DETAILS - 1 - i) * sizeof *row);
            *row = *drops;
        } else if (order == 0) {
            prof_capped_add(&row->count, drops->count);
        }
        if (order <= 0)
            return;
    }
}

void prof_health_add_loss(struct prof_health *health, const prof_loss *loss)
{
    if (loss->cause < PROF_HEALTH_CAUSES)
        prof_capped_add(&health->losses[loss->cause], loss->count);
    if (PROF_LOSS_IS_DROP(loss->cause))
        prof_capped_add(&health->dropped, loss->count);
    if (loss->cause == PROF_LOSS_DAMAGED && !health->damages++ && loss->detail)
        snprintf(health->first_damage, sizeof health->first_damage, "%s", loss->detail);
    /* The store's own trouble has its findings. */
    if (PROF_LOSS_IS_DROP(loss->cause) && loss->cause != PROF_LOSS_DAMAGED &&
        loss->cause != PROF_LOSS_STORE && loss->detail && *loss->detail) {
        struct prof_detailed_drops drops = {.why.cause = loss->cause, .count = loss->count};
        snprintf(drops.why.detail, sizeof drops.why.detail, "%s", loss->detail);
        add_detailed(health, &drops);
    }
}

static const struct prof_packed_type health_type = {.size = sizeof(struct prof_health)};

void prof_health_pack(const struct prof_health *health, struct prof_bytes *bytes)
{
    prof_pack_item(bytes, NULL, &health_type, health);
}

void prof_health_absorb(struct prof_health *health, struct prof_unpacking *from)
{
    struct prof_health other = {0};
    prof_unpack_item(from, &health_type, &other);
    health->parts += other.parts;
    for (size_t i = 0; i < PROF_HEALTH_STATES; i++)
        health->parts_in_state[i] += other.parts_in_state[i];
    prof_add_sums(health->losses, other.losses, sizeof health->losses);
    prof_capped_add(&health->dropped, other.dropped);
    health->damages += other.damages;
    for (size_t i = 0; i < PROF_HEALTH_DETAILS; i++)
        add_detailed(health, &other.detailed[i]);
    add_killed(health, other.killed, other.signal, other.killed_rank);
    if (!health->first_damage[0])
        memcpy(health->first_damage, other.first_damage, sizeof other.first_damage - 1);
    if (!health->first_failure[0])
        memcpy(health->first_failure, other.first_failure, sizeof other.first_failure - 1);
}

bool prof_health_is_complete(const struct prof_health *health)
{
    return health->parts && health->parts_in_state[PROF_PART_COMPLETE] == health->parts &&
           !health->damages;
}
