/* The code behind PROF_BEGIN, PROF_END and PROF_SCOPE. Nothing here is for direct use. */
#ifndef PROF_INLINE_H
#define PROF_INLINE_H

#include <prof/common.h>

#ifdef __cplusplus
extern "C" {
#endif

/* One per PROF_BEGIN. The strings are copied at first use, so its library may be unloaded. */
typedef struct prof_inline_site {
    uint32_t id;
    uint32_t line;
    const char *name;
    const char *category;
    const char *file;
} prof_inline_site;

typedef struct prof_inline_slot {
    uint64_t tag;
    uint64_t value;
} prof_inline_slot;

/* The producer's end of a thread's ring. Only that thread writes head. In the child of any kind of
 * fork it reads as zero, so the child cannot write to a ring that it shares with its parent. */
typedef struct prof_inline_ring {
    uint64_t head;
    uint64_t limit;      /* from here on, call into the library */
    uint64_t *published; /* the copy of head that consumers read */
    prof_inline_slot *slots;
} prof_inline_ring;

#define PROF_INLINE_RING_SLOTS (UINT64_C(1) << 16)
#define PROF_INLINE_END_TAG (UINT64_C(1) << 32)

PROF_API void prof_inline_begin_slow(prof_inline_site *site);
PROF_API void prof_inline_end_slow(void);

#if defined(__GNUC__)
extern PROF_API uint32_t prof_inline_enabled;
extern PROF_API __thread prof_inline_ring *prof_inline_producer
    __attribute__((tls_model("initial-exec")));
#endif

#if defined(__GNUC__) && (defined(__x86_64__) || defined(__aarch64__))

#define PROF_INLINE_HAS_TICKS 1
#define PROF_INLINE static inline __attribute__((always_inline, no_instrument_function))

PROF_INLINE uint64_t prof_inline_ticks(void)
{
#if defined(__x86_64__)
    uint32_t low;
    uint32_t high;
    __asm__ __volatile__("rdtsc" : "=a"(low), "=d"(high));
    return (uint64_t)high << 32 | low;
#else
    uint64_t ticks;
    __asm__ __volatile__("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#endif
}

/* The consumer has read these cache lines, and taking one back from another core can cost more
 * than several regions do. Asked for early, it costs nothing. */
PROF_INLINE void prof_inline_claim_ahead(const prof_inline_slot *slot)
{
#if defined(__x86_64__)
    __asm__ __volatile__("prefetchw 1024(%0)" : : "r"(slot));
#else
    __asm__ __volatile__("prfm pstl1keep, [%0, 1024]" : : "r"(slot));
#endif
}

/* Returns 0 if the library has to do it. */
PROF_INLINE int prof_inline_put(uint64_t tag)
{
    prof_inline_ring *ring = prof_inline_producer;
    uint64_t head = ring->head;
    uint64_t *published = ring->published;
    prof_inline_slot *slots = ring->slots;
    if (__builtin_expect(head >= __atomic_load_n(&ring->limit, __ATOMIC_RELAXED), 0))
        return 0;
    prof_inline_slot *slot = &slots[head % PROF_INLINE_RING_SLOTS];
    if (tag != PROF_INLINE_END_TAG)
        prof_inline_claim_ahead(slot);
    slot->tag = tag;
    slot->value = prof_inline_ticks();
    ring->head = head + 1;
    /* Release shows the slot to the acquire in prof_ring_head(). */
    __atomic_store_n(published, head + 1, __ATOMIC_RELEASE);
    return 1;
}

PROF_INLINE void prof_inline_begin(prof_inline_site *site)
{
    if (!__atomic_load_n(&prof_inline_enabled, __ATOMIC_RELAXED))
        return;
    /* Acquire pairs with the release in prof_local_begin_site(): the id's entry exists. */
    uint32_t id = __atomic_load_n(&site->id, __ATOMIC_ACQUIRE);
    if (__builtin_expect(!id || !prof_inline_put(id), 0))
        prof_inline_begin_slow(site);
}

PROF_INLINE void prof_inline_end(void)
{
    if (__atomic_load_n(&prof_inline_enabled, __ATOMIC_RELAXED) &&
        __builtin_expect(!prof_inline_put(PROF_INLINE_END_TAG), 0))
        prof_inline_end_slow();
}

#else

#define PROF_INLINE static inline
#define prof_inline_begin prof_inline_begin_slow
#define prof_inline_end prof_inline_end_slow

#endif

#ifdef __cplusplus
}
#endif

#define PROF_INLINE_BEGIN(category, name)                                            \
    do {                                                                             \
        static prof_inline_site prof_site = {0, __LINE__, name, category, __FILE__}; \
        prof_inline_begin(&prof_site);                                               \
    } while (0)

#define PROF_INLINE_SCOPE(category, name, number) PROF_INLINE_SCOPE_NUMBERED(category, name, number)

#ifdef __cplusplus

struct prof_inline_scope {
    prof_inline_scope() = default;
    prof_inline_scope(const prof_inline_scope &) = delete;
    prof_inline_scope &operator=(const prof_inline_scope &) = delete;
    ~prof_inline_scope()
    {
        prof_inline_end();
    }
};

#define PROF_INLINE_SCOPE_NUMBERED(category, name, number) \
    const prof_inline_scope prof_scope_##number{};         \
    PROF_INLINE_BEGIN(category, name)

#else

PROF_INLINE void prof_inline_scope_end(const char *scope)
{
    (void)scope;
    prof_inline_end();
}

#define PROF_INLINE_SCOPE_NUMBERED(category, name, number)                                      \
    __attribute__((cleanup(prof_inline_scope_end), unused)) const char prof_scope_##number = 0; \
    PROF_INLINE_BEGIN(category, name)

#endif

#endif
