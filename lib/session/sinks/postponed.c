#include "session/sinks/postponed.h"

#include "session/engine/catalogue.h"

#include <stdlib.h>

enum {
    /* Threads can come and go without end. The catalogue keeps one of everything else anyway. */
    MOST_WITH_ENDED_THREADS = 4096
};

struct prof_postponed_description {
    struct prof_postponed_description *previous;
    struct prof_postponed_description *next;
    prof_record *record;
};

static void remove_entry(struct prof_postponed *postponed, struct prof_postponed_description *entry)
{
    *(entry->previous ? &entry->previous->next : &postponed->first) = entry->next;
    *(entry->next ? &entry->next->previous : &postponed->last) = entry->previous;
    prof_map_remove(&postponed->by_key, prof_catalogue_key(entry->record));
    postponed->count--;
    free(entry->record);
    free(entry);
}

static struct prof_postponed_description *add_entry(struct prof_postponed *postponed, uint64_t key)
{
    struct prof_postponed_description *entry = calloc(1, sizeof *entry);
    if (!entry || !prof_map_set(&postponed->by_key, key, (uintptr_t)entry)) {
        free(entry);
        return NULL;
    }
    entry->previous = postponed->last;
    *(postponed->last ? &postponed->last->next : &postponed->first) = entry;
    postponed->last = entry;
    postponed->count++;
    return entry;
}

static bool is_ended_thread(const prof_record *description)
{
    return description->kind == PROF_KIND_THREAD && ((const prof_thread_info *)description)->end_ns;
}

bool prof_postponed_add(struct prof_postponed *postponed, const prof_record *description)
{
    uint64_t key = prof_catalogue_key(description);
    struct prof_postponed_description *entry =
        (void *)(uintptr_t)prof_map_get(&postponed->by_key, key);
    if (postponed->count > MOST_WITH_ENDED_THREADS && is_ended_thread(description)) {
        if (entry)
            remove_entry(postponed, entry);
        return false;
    }
    size_t size = prof_record_deep_size(description);
    prof_record *copy = malloc(size);
    if (copy && !entry)
        entry = add_entry(postponed, key);
    if (!copy || !entry) {
        free(copy);
        return false;
    }
    prof_record_deep_copy(description, size, copy);
    free(entry->record);
    entry->record = copy;
    return true;
}

const prof_record *prof_postponed_first(const struct prof_postponed *postponed)
{
    return postponed->first ? postponed->first->record : NULL;
}

void prof_postponed_remove_first(struct prof_postponed *postponed)
{
    remove_entry(postponed, postponed->first);
}

void prof_postponed_free(struct prof_postponed *postponed)
{
    for (struct prof_postponed_description *entry = postponed->first, *next; entry; entry = next) {
        next = entry->next;
        free(entry->record);
        free(entry);
    }
    prof_map_free(&postponed->by_key);
}
