/* What a thread writes into its ring.
 *
 * An entry is one 16-byte slot, and then as many more as its payload needs; it may wrap around
 * the ring's end. Crash-safe stores hold rings, so this is part of the store format.
 */
#ifndef PROF_MODEL_SLOTS_H
#define PROF_MODEL_SLOTS_H

#include <prof/inline.h>

#include <string.h>

#define PROF_RING_SLOTS PROF_INLINE_RING_SLOTS

/* Each with its operand, value and payload. */
enum prof_slot_type {
    PROF_SLOT_BEGIN,       /* site; ticks */
    PROF_SLOT_END,         /* how many regions inside it stay open; ticks */
    PROF_SLOT_ARGS,        /* -; -; encoded arguments for the innermost region */
    PROF_SLOT_MARK,        /* site; ticks; encoded arguments */
    PROF_SLOT_COUNTER,     /* name; ticks; a double */
    PROF_SLOT_RANGE,       /* site; ticks; struct prof_slot_range */
    PROF_SLOT_CORRELATION, /* -; the thread's correlation id from here on */
    PROF_SLOT_GAP,         /* -; the same; struct prof_slot_gap */
    PROF_SLOT_RECORD,      /* 1 if it takes the thread's context; -; an encoded record */
    PROF_SLOT_MESSAGE,     /* operation; ticks; struct prof_slot_message */
    PROF_SLOT_RANGE_BEGIN  /* as PROF_SLOT_RANGE, for a consumer that cannot see the open ones */
};

struct prof_slot_message {
    uint32_t phase;
    uint32_t peer;
    uint32_t tag;
    uint32_t communicator;
    uint64_t sent_bytes;
    uint64_t received_bytes;
    uint64_t request;
};

struct prof_slot_range {
    uint64_t start_ticks;
    uint64_t id;
    uint64_t correlation;
    uint64_t start_thread;
};

/* What happened to the nesting while events were being dropped: first ends, then begins. */
struct prof_slot_gap {
    uint64_t ends;
    uint64_t begins;
};

static inline uint64_t prof_slot_tag(enum prof_slot_type type, uint32_t operand,
                                     size_t payload_size)
{
    return (uint64_t)payload_size << 40 | (uint64_t)type << 32 | operand;
}

static inline unsigned prof_tag_type(uint64_t tag)
{
    return tag >> 32 & 0xff;
}

static inline size_t prof_tag_payload_size(uint64_t tag)
{
    return tag >> 40;
}

static inline uint64_t prof_slots_needed(size_t payload_size)
{
    return 1 + (payload_size + sizeof(prof_inline_slot) - 1) / sizeof(prof_inline_slot);
}

/* How many of `size` bytes from `position` on lie before the ring's end. */
static inline size_t prof_bytes_before_wrap(uint64_t position, size_t size)
{
    size_t room = (PROF_RING_SLOTS - position % PROF_RING_SLOTS) * sizeof(prof_inline_slot);
    return size < room ? size : room;
}

/* A ring's memory, private, shared with a recorder, or a file of a crash-safe store. */
struct prof_ring {
    uint64_t head;
    uint64_t unused[3];
    /* In a file: where recovery may start, and whose ring it is. */
    uint64_t first_position;
    uint64_t first_correlation;
    uint64_t start_ns;
    uint32_t thread;
    uint32_t tid;
    char name[64];
    _Alignas(4096) prof_inline_slot slots[PROF_RING_SLOTS];
};

static inline uint64_t prof_ring_head(const struct prof_ring *ring)
{
    /* Acquire pairs with the releases in prof_inline_put() and publish(). */
    return __atomic_load_n(&ring->head, __ATOMIC_ACQUIRE);
}

#endif
