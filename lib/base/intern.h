/* A set of byte strings with dense ids and fixed addresses. Only adding one takes a lock,
 * which is why its index is not a prof_map: that frees its entries when it grows. */
#ifndef PROF_BASE_INTERN_H
#define PROF_BASE_INTERN_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PROF_INTERN_MAX_COUNT (UINT32_C(1) << 22)
#define PROF_INTERN_MAX_BYTES (UINT64_C(512) << 20)
#define PROF_INTERN_PAGE 2048

/* Lies right before each string, which is 8-byte aligned and followed by a NUL. */
struct prof_intern_prefix {
    uint32_t id;
    uint32_t size;
};

struct prof_intern {
    pthread_mutex_t mutex;
    _Atomic uint32_t count; /* ids run from 1 to this */
    _Atomic(struct prof_intern_index *) index;
    struct prof_intern_block *block;
    uint64_t bytes;
    const void **pages[PROF_INTERN_MAX_COUNT / PROF_INTERN_PAGE + 1];
};

/* A zeroed table is empty and ready: glibc and musl both have all-zero mutexes. */
void prof_intern_free(struct prof_intern *table);

/* The table's copy. NULL past the limits or out of memory. */
const void *prof_intern_add(struct prof_intern *table, const void *data, size_t size);

/* For rebuilding a stored table, on one thread: ids may have gaps, and nothing can be added. */
bool prof_intern_place(struct prof_intern *table, uint32_t id, const void *data, size_t size);

/* The same, with an entry of another table, which keeps the id that it has there. */
bool prof_intern_alias(struct prof_intern *table, uint32_t id, const void *entry);

static inline uint32_t prof_intern_count(const struct prof_intern *table)
{
    /* Acquire pairs with the release in prof_intern_alias(): entries up to the count are complete.
     */
    return atomic_load_explicit(&table->count, memory_order_acquire);
}

/* NULL if there is no such id. */
static inline const void *prof_intern_get(const struct prof_intern *table, uint64_t id)
{
    if (id > prof_intern_count(table))
        return NULL;
    const void **page = table->pages[id / PROF_INTERN_PAGE];
    return page ? page[id % PROF_INTERN_PAGE] : NULL;
}

static inline const struct prof_intern_prefix *prof_intern_prefix(const void *interned)
{
    return (const struct prof_intern_prefix *)interned - 1;
}

#endif
