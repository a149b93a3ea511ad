#include "capture/shadow.h"

#include "capture/consumer.h"
#include "model/assembler.h"

static void push(struct prof_shadow *shadow, uint32_t site)
{
    if (!shadow->excess_depth && shadow->sites.size < PROF_MAX_DEPTH * sizeof site &&
        prof_bytes_room(&shadow->sites, sizeof site))
        prof_bytes_put(&shadow->sites, &site, sizeof site);
    else
        shadow->excess_depth++;
}

static void pop(struct prof_shadow *shadow, uint32_t inner)
{
    if (shadow->excess_depth > inner) {
        shadow->excess_depth--;
        return;
    }
    size_t above = (inner - shadow->excess_depth) * sizeof(uint32_t);
    if (shadow->sites.size > above)
        prof_bytes_remove(&shadow->sites, shadow->sites.size - above, sizeof(uint32_t));
}

static void restart_at(struct prof_shadow *shadow, uint64_t position)
{
    prof_bytes_clear(&shadow->sites);
    shadow->excess_depth = 0;
    shadow->position = position;
}

void prof_shadow_catch_up(struct prof_thread *thread)
{
    struct prof_shadow *shadow = &thread->shadow;
    if (!thread->ring)
        return;
    uint64_t head = prof_ring_head(thread->ring);
    uint32_t epoch = atomic_load(&prof_capture.epoch);
    /* For the recorder, recording never pauses. */
    if (shadow->epoch != epoch && !thread->shared)
        restart_at(shadow, atomic_load(&thread->epoch_position));
    shadow->epoch = epoch;
    if (!atomic_load(&prof_capture.context_users) || head - shadow->position > PROF_RING_SLOTS)
        restart_at(shadow, head);

    const prof_inline_slot *slots = thread->ring->slots;
    while (shadow->position < head) {
        uint64_t tag = slots[shadow->position % PROF_RING_SLOTS].tag;
        if (prof_tag_type(tag) == PROF_SLOT_BEGIN) {
            push(shadow, (uint32_t)tag);
        } else if (prof_tag_type(tag) == PROF_SLOT_END) {
            pop(shadow, (uint32_t)tag);
        } else if (prof_tag_type(tag) == PROF_SLOT_GAP) {
            struct prof_slot_gap gap;
            memcpy(&gap, &slots[(shadow->position + 1) % PROF_RING_SLOTS], sizeof gap);
            for (; gap.ends; gap.ends--)
                pop(shadow, 0);
            for (; gap.begins; gap.begins--)
                push(shadow, 0);
        }
        shadow->position += prof_slots_needed(prof_tag_payload_size(tag));
    }
}

void prof_shadow_forget(struct prof_thread *thread)
{
    restart_at(&thread->shadow, 0);
}

uint32_t prof_shadow_innermost(const struct prof_thread *thread)
{
    const struct prof_shadow *shadow = &thread->shadow;
    uint32_t site = 0;
    if (shadow->sites.size && !shadow->excess_depth && !thread->gap.begins)
        memcpy(&site, shadow->sites.data + shadow->sites.size - sizeof site, sizeof site);
    return site;
}
