#include "handles.h"

#include "job.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    FIRST_BUCKET_BITS = 8,
    /* MPI may give one handle to many requests that have finished already. This bounds the search
     * among their entries: taking one for another only changes the order of their records. */
    MOST_TWINS_COMPARED = 32
};

struct entry {
    struct entry *next; /* an older one */
    struct prof_mpi_handle handle;
    struct prof_mpi_operation operation;
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
/* Not a prof_map: a handle may have several entries, and with chains, adding and taking one each
 * need a single probe, on the path of every request. */
static struct entry **buckets;
static unsigned bucket_bits;
static struct entry *spares;
static size_t entry_count;
static uint64_t latest_request;

static void lock(void)
{
    if (prof_mpi_has_concurrent_calls())
        pthread_mutex_lock(&mutex);
}

static void unlock(void)
{
    if (prof_mpi_has_concurrent_calls())
        pthread_mutex_unlock(&mutex);
}

static size_t bucket_count(void)
{
    return buckets ? (size_t)1 << bucket_bits : 0;
}

static size_t bucket_of(uint64_t value, unsigned bits)
{
    return (size_t)(value * UINT64_C(0x9e3779b97f4a7c15) >> (64 - bits));
}

/* Each bucket splits into two neighbours, in order. Without memory, the chains just get longer. */
static void grow(void)
{
    unsigned bits = buckets ? bucket_bits + 1 : FIRST_BUCKET_BITS;
    struct entry **larger = calloc((size_t)1 << bits, sizeof(struct entry *));
    if (!larger)
        return;
    for (size_t i = 0; i < bucket_count(); i++) {
        struct entry **ends[2] = {&larger[2 * i], &larger[2 * i + 1]};
        for (struct entry *entry = buckets[i]; entry; entry = entry->next) {
            size_t half = bucket_of(entry->handle.value, bits) % 2;
            *ends[half] = entry;
            ends[half] = &entry->next;
        }
        *ends[0] = *ends[1] = NULL;
    }
    free(buckets);
    buckets = larger;
    bucket_bits = bits;
}

static struct entry *new_entry(void)
{
    if (entry_count >= bucket_count())
        grow();
    struct entry *entry = spares;
    if (!entry)
        return buckets ? malloc(sizeof *entry) : NULL;
    spares = entry->next;
    return entry;
}

bool prof_mpi_handle_add(struct prof_mpi_handle handle, struct prof_mpi_operation *operation)
{
    lock();
    operation->transfer.request = ++latest_request;
    struct entry *entry = new_entry();
    if (entry) {
        struct entry **bucket = &buckets[bucket_of(handle.value, bucket_bits)];
        *entry = (struct entry){*bucket, handle, *operation};
        *bucket = entry;
        entry_count++;
    }
    unlock();
    if (!entry)
        prof_mpi_report_gap("some requests are not followed to their end, since memory ran out",
                            "give the job more");
    return entry != NULL;
}

uint64_t prof_mpi_handles_horizon(void)
{
    lock();
    uint64_t horizon = entry_count ? latest_request : 0;
    unlock();
    return horizon;
}

static struct entry **find(struct prof_mpi_handle handle, uint64_t horizon)
{
    if (!buckets)
        return NULL;
    struct entry **newest = NULL;
    unsigned twins = 0;
    for (struct entry **link = &buckets[bucket_of(handle.value, bucket_bits)];
         *link && twins < MOST_TWINS_COMPARED; link = &(*link)->next) {
        if ((*link)->handle.value != handle.value || (*link)->operation.transfer.request > horizon)
            continue;
        if ((*link)->handle.place == handle.place)
            return link;
        if (!twins++)
            newest = link;
        /* MPI never gives two live receives or persistent requests one handle, so any older entry
         * with this handle belongs to another thread. */
        if ((*link)->operation.transfer.operation == PROF_MESSAGE_RECEIVE ||
            (*link)->operation.is_persistent)
            break;
    }
    return newest;
}

bool prof_mpi_handle_start(struct prof_mpi_handle handle, prof_transfer *transfer)
{
    lock();
    struct entry **link = find(handle, PROF_MPI_NOW);
    bool starts = link && (*link)->operation.is_persistent;
    if (starts) {
        (*link)->operation.is_started = true;
        *transfer = (*link)->operation.transfer;
    }
    unlock();
    return starts;
}

bool prof_mpi_handle_take(struct prof_mpi_handle handle, uint64_t horizon, bool keeps_persistent,
                          struct prof_mpi_operation *operation)
{
    lock();
    struct entry **link = find(handle, horizon);
    if (link) {
        struct entry *entry = *link;
        *operation = entry->operation;
        entry->operation.is_started = false;
        if (!keeps_persistent || !operation->is_persistent) {
            *link = entry->next;
            entry->next = spares;
            spares = entry;
            entry_count--;
        }
    }
    unlock();
    return link != NULL;
}

static void free_chain(struct entry *entry, bool holds_references)
{
    while (entry) {
        struct entry *next = entry->next;
        if (holds_references)
            prof_mpi_communicator_release(entry->operation.senders);
        free(entry);
        entry = next;
    }
}

void prof_mpi_handles_clear(void)
{
    lock();
    for (size_t i = 0; i < bucket_count(); i++)
        free_chain(buckets[i], true);
    free_chain(spares, false);
    free(buckets);
    buckets = NULL;
    spares = NULL;
    entry_count = 0;
    unlock();
}
