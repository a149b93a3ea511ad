/* Items of one size, from the program's threads to the collector. Each thread fills a page of its
 * own, so that a launch takes no lock. One thread's items keep their order. */
#ifndef PROF_SOURCES_CUDA_CALLS_MAILBOX_H
#define PROF_SOURCES_CUDA_CALLS_MAILBOX_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define PROF_CUDA_PAGE_BYTES 32768

struct prof_cuda_page {
    struct prof_cuda_page *next;
    _Atomic size_t written;
    _Atomic bool is_closed;
    size_t read;
    uint8_t items[PROF_CUDA_PAGE_BYTES];
};

/* Ready when zeroed but for the first two. */
struct prof_cuda_mailbox {
    size_t item_size;
    size_t most_waiting_bytes;
    pthread_mutex_t mutex;
    struct prof_cuda_page *opened; /* since the collector last looked; newest first */
    struct prof_cuda_page *spares;
    size_t waiting_bytes;           /* in closed pages */
    struct prof_cuda_page *watched; /* the collector's own; oldest first */
};

/* Closes a thread's page, if it has one. Due when the thread ends. */
void prof_cuda_mailbox_close(struct prof_cuda_mailbox *mailbox, struct prof_cuda_page **page);

/* Closes it and opens another. False, without a page, if too much waits or memory is short. */
__attribute__((cold)) bool prof_cuda_mailbox_turn(struct prof_cuda_mailbox *mailbox,
                                                  struct prof_cuda_page **page);

/* For x86, __builtin_prefetch() fetches only to read, and the store would still wait. */
static inline void prof_cuda_prefetch_to_write(uintptr_t address)
{
#ifdef __x86_64__
    __asm__("prefetchw (%0)" : : "r"(address));
#else
    __builtin_prefetch((const void *)address, 1);
#endif
}

/* `page` is the thread's own, and NULL at first. `size` is the mailbox's, as a constant. */
static inline bool prof_cuda_mailbox_post(struct prof_cuda_mailbox *mailbox,
                                          struct prof_cuda_page **page, const void *item,
                                          size_t size)
{
    /* Relaxed: only this thread writes it. */
    size_t at = *page ? atomic_load_explicit(&(*page)->written, memory_order_relaxed) : 0;
    if (!*page || at + size > PROF_CUDA_PAGE_BYTES) {
        if (!prof_cuda_mailbox_turn(mailbox, page))
            return false;
        at = 0;
    }
    uint8_t *slot = (*page)->items + at;
    memcpy(slot, item, size);
    /* Release: pairs with the load in prof_cuda_mailbox_collect(). */
    atomic_store_explicit(&(*page)->written, at + size, memory_order_release);
    /* The collector read these lines last. Fetching them now hides the wait behind the launch. */
    for (size_t offset = 0; offset < size; offset += 64)
        prof_cuda_prefetch_to_write((uintptr_t)slot + 2 * size + offset);
    return true;
}

/* For the collector. Takes what was posted before the call; without `receive`, discards it. */
void prof_cuda_mailbox_collect(struct prof_cuda_mailbox *mailbox, void (*receive)(const void *));

/* For the collector. Discards the items, and frees the pages that no thread has open. */
void prof_cuda_mailbox_free(struct prof_cuda_mailbox *mailbox);

/* In the child of a fork, whose thread must drop its page too. */
void prof_cuda_mailbox_forget(struct prof_cuda_mailbox *mailbox);

#endif
