#include "base/intern.h"

#include "base/map.h"
#include "base/sanitizers.h"
#include "base/sync.h"

#include <stdlib.h>
#include <string.h>

enum {
    BLOCK_BYTES = 32 * 1024,
    FIRST_INDEX_CAPACITY = 512
};

struct prof_intern_block {
    struct prof_intern_block *previous;
    size_t used;
    size_t capacity;
    char data[];
};

/* An outgrown index is kept, since a thread may still be searching it. */
struct prof_intern_index {
    struct prof_intern_index *previous;
    size_t capacity;
    _Atomic uint32_t ids[];
};

static const void *search(const struct prof_intern *table, const void *data, size_t size,
                          uint64_t hash)
{
    /* Both acquires pair with releases in index_entry() and grow_index(). */
    struct prof_intern_index *index = atomic_load_explicit(&table->index, memory_order_acquire);
    for (; index; hash++) {
        uint32_t id =
            atomic_load_explicit(&index->ids[hash & (index->capacity - 1)], memory_order_acquire);
        const void *entry = id ? prof_intern_get(table, id) : NULL;
        if (!entry || (prof_intern_prefix(entry)->size == size && memcmp(entry, data, size) == 0))
            return entry;
    }
    return NULL;
}

static void index_entry(struct prof_intern_index *index, const void *entry)
{
    const struct prof_intern_prefix *prefix = prof_intern_prefix(entry);
    size_t mask = index->capacity - 1;
    size_t slot = prof_key_of_bytes(entry, prefix->size) & mask;
    while (atomic_load_explicit(&index->ids[slot], memory_order_relaxed))
        slot = (slot + 1) & mask;
    /* Release shows the entry to the acquire in search(). */
    atomic_store_explicit(&index->ids[slot], prefix->id, memory_order_release);
}

/* An index with room for one more entry, or NULL. */
static struct prof_intern_index *grow_index(struct prof_intern *table)
{
    struct prof_intern_index *old = atomic_load_explicit(&table->index, memory_order_relaxed);
    uint32_t count = prof_intern_count(table);
    if (old && count < old->capacity / 2)
        return old;
    size_t capacity = old ? old->capacity * 2 : FIRST_INDEX_CAPACITY;
    struct prof_intern_index *index = calloc(1, sizeof *index + capacity * sizeof *index->ids);
    if (!index)
        return NULL;
    index->previous = old;
    index->capacity = capacity;
    for (uint32_t id = 1; id <= count; id++)
        index_entry(index, prof_intern_get(table, id));
    /* Release shows the filled index to the acquire in search(). */
    atomic_store_explicit(&table->index, index, memory_order_release);
    return index;
}

static void *allocate(struct prof_intern *table, size_t size)
{
    size = (size + 7) & ~(size_t)7;
    struct prof_intern_block *block = table->block;
    if (!block || block->capacity - block->used < size) {
        size_t capacity = size > BLOCK_BYTES ? size : BLOCK_BYTES;
        block = malloc(sizeof *block + capacity);
        if (!block)
            return NULL;
        *block = (struct prof_intern_block){table->block, 0, capacity};
        table->block = block;
    }
    block->used += size;
    return block->data + block->used - size;
}

bool prof_intern_alias(struct prof_intern *table, uint32_t id, const void *entry)
{
    if (!id || id > PROF_INTERN_MAX_COUNT)
        return false;
    const void ***page = &table->pages[id / PROF_INTERN_PAGE];
    if (!*page && !(*page = calloc(PROF_INTERN_PAGE, sizeof **page)))
        return false;
    (*page)[id % PROF_INTERN_PAGE] = entry;
    /* Release shows the entry to the acquire in prof_intern_count(). */
    if (id > prof_intern_count(table))
        atomic_store_explicit(&table->count, id, memory_order_release);
    return true;
}

static const void *store_entry(struct prof_intern *table, uint32_t id, const void *data,
                               size_t size)
{
    if (!id || id > PROF_INTERN_MAX_COUNT || size > PROF_INTERN_MAX_BYTES - table->bytes)
        return NULL;
    struct prof_intern_prefix *prefix = allocate(table, sizeof *prefix + size + 1);
    if (!prefix)
        return NULL;
    *prefix = (struct prof_intern_prefix){id, (uint32_t)size};
    char *entry = (char *)(prefix + 1);
    if (size)
        memcpy(entry, data, size);
    entry[size] = '\0';
    prof_sanitizer_publish(entry, size + 1);
    table->bytes += size;
    return prof_intern_alias(table, id, entry) ? entry : NULL;
}

const void *prof_intern_add(struct prof_intern *table, const void *data, size_t size)
{
    uint64_t hash = prof_key_of_bytes(data, size);
    const void *entry = search(table, data, size, hash);
    if (entry || prof_intern_count(table) == PROF_INTERN_MAX_COUNT)
        return entry;

    prof_lock(&table->mutex);
    entry = search(table, data, size, hash);
    struct prof_intern_index *index = entry ? NULL : grow_index(table);
    if (index) {
        entry = store_entry(table, prof_intern_count(table) + 1, data, size);
        if (entry)
            index_entry(index, entry);
    }
    prof_unlock(&table->mutex);
    return entry;
}

bool prof_intern_place(struct prof_intern *table, uint32_t id, const void *data, size_t size)
{
    return prof_intern_get(table, id) || store_entry(table, id, data, size);
}

void prof_intern_free(struct prof_intern *table)
{
    for (struct prof_intern_index *index = atomic_load(&table->index); index;) {
        struct prof_intern_index *previous = index->previous;
        free(index);
        index = previous;
    }
    while (table->block) {
        struct prof_intern_block *previous = table->block->previous;
        free(table->block);
        table->block = previous;
    }
    for (size_t i = 0; i < sizeof table->pages / sizeof *table->pages; i++)
        free((void *)table->pages[i]);
}
