#include "sites.h"

#include "places.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    BUCKET_BITS = 12
};

#define PLACELESS(which, text, group)                                                       \
    [which] = {{.size = sizeof(prof_annotation), .name = "omp " text, .category = (group)}, \
               .construct = (which)}

static const struct prof_ompt_site placeless[PROF_OMPT_CONSTRUCT_COUNT] = {
    PLACELESS(PROF_OMPT_PARALLEL, "parallel", "openmp"),
    PLACELESS(PROF_OMPT_TEAMS, "teams", "openmp"),
    PLACELESS(PROF_OMPT_FOR, "for", "openmp"),
    PLACELESS(PROF_OMPT_SECTIONS, "sections", "openmp"),
    PLACELESS(PROF_OMPT_SINGLE, "single", "openmp"),
    PLACELESS(PROF_OMPT_WORKSHARE, "workshare", "openmp"),
    PLACELESS(PROF_OMPT_DISTRIBUTE, "distribute", "openmp"),
    PLACELESS(PROF_OMPT_TASKLOOP, "taskloop", "openmp"),
    PLACELESS(PROF_OMPT_SCOPE, "scope", "openmp"),
    PLACELESS(PROF_OMPT_MASKED, "masked", "openmp"),
    PLACELESS(PROF_OMPT_TASK, "task", "openmp.task"),
    PLACELESS(PROF_OMPT_BARRIER, "barrier", "openmp.wait"),
    PLACELESS(PROF_OMPT_JOIN, "join", "openmp.wait"),
    PLACELESS(PROF_OMPT_TASKWAIT, "taskwait", "openmp.wait"),
    PLACELESS(PROF_OMPT_TASKGROUP, "taskgroup", "openmp.wait"),
    PLACELESS(PROF_OMPT_REDUCTION, "reduction", "openmp.wait"),
    PLACELESS(PROF_OMPT_CRITICAL, "critical", "openmp.wait"),
    PLACELESS(PROF_OMPT_ORDERED, "ordered", "openmp.wait"),
    PLACELESS(PROF_OMPT_LOCK, "lock", "openmp.wait"),
    PLACELESS(PROF_OMPT_TARGET, "target", "openmp.target"),
    PLACELESS(PROF_OMPT_ENTER_DATA, "target enter data", "openmp.target"),
    PLACELESS(PROF_OMPT_EXIT_DATA, "target exit data", "openmp.target"),
    PLACELESS(PROF_OMPT_UPDATE, "target update", "openmp.target"),
    PLACELESS(PROF_OMPT_SUBMIT, "target submit", "openmp.kernel"),
    PLACELESS(PROF_OMPT_ALLOC, "target alloc", "openmp.memory"),
    PLACELESS(PROF_OMPT_DELETE, "target delete", "openmp.memory"),
    PLACELESS(PROF_OMPT_COPY_TO, "target copy to", "openmp.copy"),
    PLACELESS(PROF_OMPT_COPY_FROM, "target copy from", "openmp.copy"),
};

struct entry {
    const struct entry *next;
    struct prof_ompt_site site;
    char name[];
};

/* Entries are added under the mutex, read without it, and never changed. A prof_map cannot be
 * read while it grows. */
static _Atomic(const struct entry *) buckets[1 << BUCKET_BITS];
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static void lock(void)
{
    pthread_mutex_lock(&mutex);
}

static void unlock(void)
{
    pthread_mutex_unlock(&mutex);
}

void prof_ompt_sites_prepare(uintptr_t address_in_runtime)
{
    prof_ompt_places_prepare(address_in_runtime);
    pthread_atfork(lock, unlock, unlock);
}

static _Atomic(const struct entry *) *bucket_of(const void *address)
{
    return &buckets[(uintptr_t)address * UINT64_C(0x9e3779b97f4a7c15) >> (64 - BUCKET_BITS)];
}

static const struct prof_ompt_site *find(enum prof_ompt_construct construct, const void *address)
{
    /* Acquire pairs with the release in add(): the entries are filled in. */
    const struct entry *entry = atomic_load_explicit(bucket_of(address), memory_order_acquire);
    for (; entry; entry = entry->next)
        if (entry->site.address == address && entry->site.construct == construct)
            return &entry->site;
    return NULL;
}

/* What happens within a target construct may have its address too. */
static bool is_target(enum prof_ompt_construct construct, const void *address)
{
    for (enum prof_ompt_construct target = PROF_OMPT_TARGET; target <= PROF_OMPT_UPDATE; target++)
        if (construct == target || find(target, address))
            return true;
    return false;
}

static const struct prof_ompt_site *add(enum prof_ompt_construct construct, const void *address)
{
    const struct prof_ompt_site *plain = &placeless[construct];
    struct prof_ompt_place place = {0};
    bool has_place =
        prof_ompt_place_find((uintptr_t)address, is_target(construct, address), &place);
    size_t name_size = strlen(plain->annotation.name) + 1 + strlen(place.text) + 1;
    struct entry *entry = malloc(sizeof *entry + name_size);
    if (!entry)
        return plain;
    snprintf(entry->name, name_size, "%s%s%s", plain->annotation.name, has_place ? " " : "",
             place.text);
    entry->site = *plain;
    entry->site.annotation.name = entry->name;
    entry->site.annotation.file = place.file;
    entry->site.annotation.line = place.line;
    entry->site.address = address;
    entry->site.has_place = has_place;
    entry->site.never_ends = construct == PROF_OMPT_SINGLE && place.uses_gnu_single;
    entry->next = atomic_load(bucket_of(address));
    /* Release pairs with the acquire in find(). */
    atomic_store_explicit(bucket_of(address), entry, memory_order_release);
    return &entry->site;
}

static const struct prof_ompt_site *find_or_add(enum prof_ompt_construct construct,
                                                const void *address)
{
    const struct prof_ompt_site *site = address ? find(construct, address) : &placeless[construct];
    if (site)
        return site;
    int saved_errno = errno;
    lock();
    site = find(construct, address);
    if (!site)
        site = add(construct, address);
    unlock();
    errno = saved_errno;
    return site;
}

const struct prof_ompt_site *prof_ompt_site(enum prof_ompt_construct construct, const void *address,
                                            const struct prof_ompt_site *nearby)
{
    const struct prof_ompt_site *site = find_or_add(construct, address);
    return site->has_place || !nearby ? site : find_or_add(construct, nearby->address);
}
