#include "analysis/health.h"

#include "analysis/arithmetic.h"

#include <stdio.h>

void prof_health_add_part(struct prof_health *health, const prof_part_info *part)
{
    health->parts++;
    health->parts_in_state[part->state < PROF_HEALTH_STATES ? part->state : PROF_PART_UNKNOWN]++;
    if (part->state == PROF_PART_FAILED && part->problem && !health->first_failure[0])
        snprintf(health->first_failure, sizeof health->first_failure, "%s", part->problem);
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

bool prof_health_is_complete(const struct prof_health *health)
{
    return health->parts && health->parts_in_state[PROF_PART_COMPLETE] == health->parts &&
           !health->damages;
}
