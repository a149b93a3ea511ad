/* How far the numbers from a run can be trusted: the states of its parts, and its losses. */
#ifndef PROF_ANALYSIS_RUN_HEALTH_H
#define PROF_ANALYSIS_RUN_HEALTH_H

#include "analysis/profile/packing.h"

#include <prof/reader.h>
#include <stdbool.h>

enum {
    PROF_HEALTH_CAUSES = 64,
    PROF_HEALTH_DETAILS = 8,
    PROF_HEALTH_STATES = PROF_PART_UNKNOWN + 1
};

/** Starts as all zero. */
struct prof_health {
    uint32_t parts;
    uint32_t parts_in_state[PROF_HEALTH_STATES];
    uint64_t losses[PROF_HEALTH_CAUSES]; /**< by enum prof_loss_cause */
    uint64_t dropped;
    uint32_t killed;         /**< processes that a signal ended */
    uint32_t signal;         /**< that of the likeliest cause among them */
    int32_t killed_rank;     /**< and its rank, or -1 */
    uint64_t damages;        /**< places where the store is damaged, or could not be read */
    char first_damage[512];  /**< what is wrong at the first of them */
    char first_failure[512]; /**< why writing failed, in the first part where it did */
    /** Those drops among `losses` that say why. Of too many reasons, the first in sorted order
     *  are kept, so that the order of the parts does not matter. */
    struct prof_detailed_drops {
        struct {
            uint32_t cause;
            char detail[252];
        } why;
        uint64_t count; /**< 0 in a free row */
    } detailed[PROF_HEALTH_DETAILS];
};

void prof_health_add_part(struct prof_health *health, const prof_part_info *part);
/** `ending` is the metadata prof.exit, or NULL. */
void prof_health_add_exit(struct prof_health *health, const char *ending, int32_t rank);
void prof_health_add_loss(struct prof_health *health, const prof_loss *loss);

void prof_health_pack(const struct prof_health *health, struct prof_bytes *bytes);
void prof_health_absorb(struct prof_health *health, struct prof_unpacking *from);

/** Every part was closed in good order, and none is damaged. Events may still have been dropped. */
bool prof_health_is_complete(const struct prof_health *health);

#endif
