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

void prof_health_add_loss(struct prof_health *health, const prof_loss *loss)
{
    if (loss->cause < PROF_HEALTH_CAUSES)
        health->losses[loss->cause] = prof_capped_sum(health->losses[loss->cause], loss->count);
    if (PROF_LOSS_IS_DROP(loss->cause))
        health->dropped = prof_capped_sum(health->dropped, loss->count);
    if (loss->cause == PROF_LOSS_DAMAGED && !health->damages++ && loss->detail)
        snprintf(health->first_damage, sizeof health->first_damage, "%s", loss->detail);
}

void prof_health_pack(const struct prof_health *health, struct prof_bytes *bytes)
{
    prof_bytes_put_varint(bytes, health->parts);
    for (size_t i = 0; i < PROF_HEALTH_STATES; i++)
        prof_bytes_put_varint(bytes, health->parts_in_state[i]);
    prof_pack_sums(bytes, health->losses, sizeof health->losses);
    prof_bytes_put_varint(bytes, health->dropped);
    prof_bytes_put_varint(bytes, health->damages);
    prof_bytes_put_varint(bytes, health->killed);
    prof_bytes_put_varint(bytes, health->signal);
    prof_bytes_put_varint(bytes, (uint32_t)health->killed_rank);
    prof_pack_text(bytes, health->first_damage);
    prof_pack_text(bytes, health->first_failure);
}

static void absorb_first(struct prof_unpacking *from, char *first, size_t size)
{
    const char *text = prof_unpack_text(from);
    if (text && !first[0])
        snprintf(first, size, "%s", text);
}

void prof_health_absorb(struct prof_health *health, struct prof_unpacking *from)
{
    health->parts += prof_unpack_u32(from);
    for (size_t i = 0; i < PROF_HEALTH_STATES; i++)
        health->parts_in_state[i] += prof_unpack_u32(from);
    prof_absorb_sums(from, health->losses, sizeof health->losses);
    prof_capped_add(&health->dropped, prof_unpack_number(from));
    health->damages += prof_unpack_number(from);
    uint32_t killed = prof_unpack_u32(from);
    uint32_t signal = prof_unpack_u32(from);
    add_killed(health, killed, signal, (int32_t)prof_unpack_u32(from));
    absorb_first(from, health->first_damage, sizeof health->first_damage);
    absorb_first(from, health->first_failure, sizeof health->first_failure);
}

bool prof_health_is_complete(const struct prof_health *health)
{
    return health->parts && health->parts_in_state[PROF_PART_COMPLETE] == health->parts &&
           !health->damages;
}
