/* Messages. Recording one adds to the network's latency, so the usual case writes straight to the
 * ring. */
#include "capture/annotations.h"

#include "base/clock.h"
#include "capture/emit.h"
#include "capture/ring.h"

static void fill(struct prof_slot_message *message, const prof_transfer *transfer)
{
    *message = (struct prof_slot_message){.phase = transfer->phase,
                                          .peer = transfer->peer,
                                          .tag = transfer->tag,
                                          .communicator = transfer->communicator,
                                          .sent_bytes = transfer->sent_bytes,
                                          .received_bytes = transfer->received_bytes,
                                          .request = transfer->request};
}

/* As prof_inline_put(), for an entry that does not wrap around the ring's end. */
static bool try_inline(const prof_transfer *transfer)
{
#ifdef PROF_INLINE_HAS_TICKS
    const uint64_t needed = prof_slots_needed(sizeof(struct prof_slot_message));
    prof_inline_ring *ring = prof_inline_producer;
    uint64_t head = ring->head;
    if (head + needed > __atomic_load_n(&ring->limit, __ATOMIC_RELAXED) ||
        head % PROF_RING_SLOTS + needed > PROF_RING_SLOTS)
        return false;
    prof_inline_slot *slot = &ring->slots[head % PROF_RING_SLOTS];
    prof_inline_claim_ahead(slot);
    struct prof_slot_message message;
    fill(&message, transfer);
    memcpy(slot + 1, &message, sizeof message);
    slot->tag = prof_slot_tag(PROF_SLOT_MESSAGE, transfer->operation, sizeof message);
    slot->value = prof_inline_ticks();
    ring->head = head + needed;
    /* Release shows the entry to the acquire in prof_ring_head(). */
    __atomic_store_n(ring->published, head + needed, __ATOMIC_RELEASE);
    return true;
#else
    (void)transfer;
    return false;
#endif
}

/* A size that was left zero is taken to mean the first version of the struct. */
static bool is_whole(const prof_transfer *transfer)
{
    return transfer && (!transfer->size || transfer->size >= sizeof *transfer);
}

void prof_local_message(const prof_transfer *transfer)
{
    struct prof_call call;
    if ((is_whole(transfer) && prof_capture_is_recording() && try_inline(transfer)) ||
        !prof_capture_enter(&call, false))
        return;
    struct prof_slot_message message;
    struct prof_entry entry = {.type = PROF_SLOT_MESSAGE,
                               .value = prof_clock_ticks(),
                               .payload = &message,
                               .payload_size = sizeof message,
                               .counted_as.kind = PROF_KIND_MESSAGE};
    if (is_whole(transfer)) {
        entry.operand = transfer->operation;
        fill(&message, transfer);
        prof_ring_write(call.thread, &entry);
    } else {
        entry.counted_as.cause = PROF_LOSS_LIMIT;
        prof_ring_count(call.thread, entry.counted_as);
    }
    prof_capture_leave(&call);
}
